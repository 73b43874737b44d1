// The Whitecap context that a plan or a generator runs on, and the little that the drop-ins ask of the GPU's driver.
#pragma once

#include <memory>

#include "whitecap/context.hpp"

namespace whitecap::dropin {

/// The context of this thread's GPU, which all of its plans and generators share, or its twin that allows plans no
/// workspace. WHITECAP_DEVICE overrides the GPU, and without one it is the CPU.
std::shared_ptr<const Context> current_context(bool without_workspace = false);

/// Whether the stream's work goes into a graph.
bool is_capturing(whitecap_stream stream);

/// While it lives, this thread may allocate and load kernels although a stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture();
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture();

 private:
  int mode_ = 2;
  bool swapped_;
};

}  // namespace whitecap::dropin
