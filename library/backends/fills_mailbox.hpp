// Pinned memory in which kernels leave the host a few bytes, so that a check needs no copy in either direction.
#pragma once

#include "library/runtime/context.hpp"

namespace whitecap::library {

/// One call's, from those that the context keeps. No queued kernel may still write to it when it ends.
class Mailbox {
 public:
  explicit Mailbox(Context& context);
  ~Mailbox();
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  /// Of rng::Machine::mailbox_bytes.
  [[nodiscard]] std::byte* data() const { return bytes_; }

  /// Where the next kernel is to put its rng::Verdict.
  [[nodiscard]] std::uint32_t* new_verdict() const;
  /// Waits for that verdict, but not for the rest of the kernel.
  [[nodiscard]] bool verdict_is_good(Stream stream) const;

 private:
  class Pool;

  Pool& pool_;
  std::byte* bytes_;
};

}  // namespace whitecap::library
