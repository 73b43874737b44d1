// The trace that WHITECAP_LOG sends to standard error.
#pragma once

#include <chrono>

namespace whitecap::library {

/// Writes one line, formatted as by printf, unless WHITECAP_LOG is unset, empty or 0.
[[gnu::format(printf, 1, 2)]] void log(const char* format, ...) noexcept;

bool logging() noexcept;

/// Holds back this thread's lines, whose cost would spoil a timing.
class Silence {
 public:
  Silence();
  ~Silence();
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
};

class Stopwatch {
 public:
  [[nodiscard]] long microseconds() const { return (Clock::now() - start_) / std::chrono::microseconds(1); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace whitecap::library
