// Pinned memory in which kernels leave the host a few bytes, so that a check needs no copy in either direction.
#pragma once

#include "library/runtime/context.hpp"
#include "rng/guard.hpp"

namespace whitecap::library {

/// One call's, from those that the context keeps. No queued kernel may still write to it when it ends.
class Mailbox {
 public:
  explicit Mailbox(Context& context);
  ~Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  /// Of rng::Machine::mailbox_bytes.
  [[nodiscard]] std::byte* data() const { return slot_.bytes; }

  /// Where the next kernel is to put its rng::Verdict.
  [[nodiscard]] std::uint32_t* new_verdict() const;
  /// The same verdict's place on the device, for the kernels after that one.
  [[nodiscard]] rng::Guard new_guard();
  /// Waits for that verdict, but not for the rest of the kernel.
  [[nodiscard]] bool verdict_is_good(Stream stream) const;

 private:
  class Pool;

  struct Slot {
    std::byte* bytes;
    std::shared_ptr<DeviceMemory> state;  ///< An rng::CheckState, from the first guard on.
    rng::u64 checks;
  };

  Context& context_;
  Pool& pool_;
  Slot slot_;
};

}  // namespace whitecap::library
