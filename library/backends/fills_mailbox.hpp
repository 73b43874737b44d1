// Pinned memory in which kernels leave the host a few bytes, so that a check needs no copy in either direction.
#pragma once

#include <exception>

#include "library/runtime/context.hpp"
#include "rng/guard.hpp"

namespace whitecap::library {

/// One call's, from those that the context keeps. When the call returns, no queued kernel may still write to it.
/// If the call throws, the mailbox sees to that itself.
class Mailbox {
 public:
  Mailbox(Context& context, Stream stream);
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
  [[nodiscard]] bool verdict_is_good() const;

 private:
  class Pool;

  struct Slot {
    std::byte* bytes;
    std::shared_ptr<DeviceMemory> state;  ///< An rng::CheckState, from the first guard on.
    rng::u64 checks;
    bool in_doubt = false;  ///< Its stream could not be waited for, so it is never lent again.
  };

  Context& context_;
  Stream stream_;
  Pool& pool_;
  Slot slot_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace whitecap::library
