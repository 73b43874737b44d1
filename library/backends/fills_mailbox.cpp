// Lends mailboxes, and watches them for verdicts.
#include "library/backends/fills_mailbox.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "rng/machine.hpp"

namespace whitecap::library {
namespace {

/// An idle GPU answers in a few microseconds. After so long the stream has other work, or the runtime is holding the
/// launch back, and the runtime's own wait is the better one.
constexpr std::chrono::microseconds patience{100};

}  // namespace

class Mailbox::Pool final : public ContextPart {
 public:
  explicit Pool(Driver& owner) : driver(owner) {}
  ~Pool() override { trim(); }

  Slot take() {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(idle_, false, &Slot::in_doubt);
    if (found == idle_.end()) {
      idle_.reserve(++made_);  // So that giving one back cannot fail.
      return {static_cast<std::byte*>(driver.allocate_host(rng::Machine::mailbox_bytes)), nullptr, 0};
    }
    Slot slot = std::move(*found);
    idle_.erase(found);
    return slot;
  }

  void give_back(Slot slot) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(slot));
  }

  void trim() override {
    const std::lock_guard lock(mutex_);
    for (const Slot& slot : idle_) clean_up(driver, [&] { driver.release_host(slot.bytes); });
    made_ -= idle_.size();
    idle_.clear();
  }

  Driver& driver;

 private:
  std::mutex mutex_;
  std::vector<Slot> idle_;
  std::size_t made_ = 0;
};

Mailbox::Mailbox(Context& context, Stream stream)
    : context_(context),
      stream_(stream),
      pool_(context.part<Pool>([&] { return std::make_unique<Pool>(context.driver()); })),
      slot_(pool_.take()) {}

Mailbox::~Mailbox() {
  // A kernel that is still queued would post its verdict to whichever call had the slot by then.
  if (std::uncaught_exceptions() > exceptions_) {
    slot_.in_doubt = true;
    clean_up(pool_.driver, [&] {
      pool_.driver.synchronize(stream_);
      slot_.in_doubt = false;
    });
  }
  pool_.give_back(std::move(slot_));
}

std::uint32_t* Mailbox::new_verdict() const { return new (slot_.bytes) std::uint32_t{rng::Verdict::pending}; }

rng::Guard Mailbox::new_guard() {
  if (!slot_.state) slot_.state = context_.upload(std::array<std::byte, sizeof(rng::CheckState)>{});
  return {static_cast<rng::CheckState*>(slot_.state->data()), ++slot_.checks};
}

bool Mailbox::verdict_is_good() const {
  const auto verdict = [&] { return __atomic_load_n(reinterpret_cast<std::uint32_t*>(slot_.bytes), __ATOMIC_ACQUIRE); };
  const auto end = std::chrono::steady_clock::now() + patience;
  while (verdict() == rng::Verdict::pending) {
    if (std::chrono::steady_clock::now() < end) continue;
    pool_.driver.synchronize(stream_);
    break;
  }
  return verdict() == rng::Verdict::good;
}

}  // namespace whitecap::library
