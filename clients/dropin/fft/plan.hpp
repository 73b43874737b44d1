// A cuFFT or hipFFT plan: Whitecap's immutable one, with the stream and the work area that the vendors keep in theirs.
#pragma once

#include <optional>

#include "clients/dropin/common/device.hpp"
#include "clients/dropin/common/handles.hpp"
#include "clients/dropin/common/tally.hpp"
#include "clients/dropin/fft/staging.hpp"

namespace whitecap::dropin::fft {

constexpr int forward = -1;
constexpr int inverse = 1;

/// A planning call's. cuFFT checks the type, and at times the rank, before the handle, and the rest after it.
struct Arguments {
  std::optional<int> type;
  int rank;
  std::function<Layout()> layout;
};

/// A plan of the vendor's, as Create leaves it.
std::unique_ptr<Twin> new_twin(const VendorLibrary& vendor);

class Plan {
 public:
  static constexpr int stale_status = invalid_plan;
  static constexpr const char* destroy_call = "Destroy";

  ~Plan();

  /// Plans on the current device, and writes the work size if there is a place for it. A failure changes nothing.
  void make(const Arguments& arguments, std::size_t* work_size);

  /// Plans again, for no workspace at all.
  void forgo_workspace();

  /// Enough out of place, and nearly always for much data in place. An execution that needs more borrows from the pool.
  std::size_t work_size();

  /// The program may size this plan's work area by an answer of Whitecap's.
  void note_size_told() { size_told_ = true; }

  /// With it, each execution that has no work area borrows from the pool that all plans share.
  void set_auto_allocation(bool wanted);
  void set_work_area(void* area) { settings_.workspace = area; }
  void set_stream(whitecap_stream stream) { settings_.stream = stream; }
  void set_scale(double scale) { settings_.scale = scale; }

  void execute(const void* input, void* output, int direction);

  /// See Handles.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] std::unique_ptr<Twin> twin(const VendorLibrary& vendor, const Refusal& refusal) const;

 private:
  void require_made() const;
  bool work_area_suffices(bool in_place);
  void run(const void* input, void* output, int direction, bool whole_elements);

  Layout layout_{};
  std::shared_ptr<const Context> context_;
  std::optional<whitecap::Plan> transform_;
  std::optional<StagedTransform> staged_;
  std::optional<std::size_t> work_size_;
  std::optional<std::size_t> in_place_bytes_;
  bool size_told_ = false;
  bool auto_allocation_ = true;
  bool borrowed_ = false;
  whitecap_execution settings_ = whitecap_execution_defaults();
  std::optional<Tally> runs_;
};

}  // namespace whitecap::dropin::fft
