// Lends mailboxes, and watches them for verdicts.
#include "library/backends/fills_mailbox.hpp"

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

  std::byte* take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      idle_.reserve(++made_);  // So that giving one back cannot fail.
      return static_cast<std::byte*>(driver.allocate_host(rng::Machine::mailbox_bytes));
    }
    std::byte* const bytes = idle_.back();
    idle_.pop_back();
    return bytes;
  }

  void give_back(std::byte* bytes) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(bytes);
  }

  void trim() override {
    const std::lock_guard lock(mutex_);
    for (std::byte* const bytes : idle_) clean_up(driver, [&] { driver.release_host(bytes); });
    made_ -= idle_.size();
    idle_.clear();
  }

  Driver& driver;

 private:
  std::mutex mutex_;
  std::vector<std::byte*> idle_;
  std::size_t made_ = 0;
};

Mailbox::Mailbox(Context& context)
    : pool_(context.part<Pool>([&] { return std::make_unique<Pool>(context.driver()); })), bytes_(pool_.take()) {}

Mailbox::~Mailbox() { pool_.give_back(bytes_); }

std::uint32_t* Mailbox::new_verdict() const { return new (bytes_) std::uint32_t{rng::Verdict::pending}; }

bool Mailbox::verdict_is_good(Stream stream) const {
  const auto verdict = [&] { return __atomic_load_n(reinterpret_cast<std::uint32_t*>(bytes_), __ATOMIC_ACQUIRE); };
  const auto end = std::chrono::steady_clock::now() + patience;
  while (verdict() == rng::Verdict::pending) {
    if (std::chrono::steady_clock::now() < end) continue;
    pool_.driver.synchronize(stream);
    break;
  }
  return verdict() == rng::Verdict::good;
}

}  // namespace whitecap::library
