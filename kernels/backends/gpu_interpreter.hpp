// One fixed GPU kernel for each precision that runs any program's bytecode, with the bits of its compiled kernel.
#pragma once

#include <cstdint>
#include <string>

#include "kernels/backends/bytecode.hpp"
#include "kernels/ir/target.hpp"

namespace whitecap::kernels {

constexpr const char* interpreter_name = "whitecap_interpret";

/// Self-contained source. The kernel takes one Interpretation, and runs on the program's own grid; a cluster's size is
/// given at the launch. It moves one scalar at a time, so pointers need only a scalar's alignment.
std::string interpreter_source(Scalar precision, const Target& target);

struct Interpretation {
  const void* code = nullptr;
  int cluster = 1;
  int frames = -1;  ///< The byte of shared memory at which the threads' frames start; −1 if they are on the stack.
  Arguments arguments;
};

/// How a program is best interpreted on a target.
struct InterpreterShape {
  int frames = -1;         ///< As in Interpretation.
  int shared_bytes = 0;    ///< With the frames.
  double latency = 0;      ///< About the seconds of a launch of one cluster,
  double per_cluster = 0;  ///< and of each cluster in a long one.
};

InterpreterShape interpreter_shape(const Program& program, const bytecode::Code& code, const Target& target);

}  // namespace whitecap::kernels
