// Places short-lived arrays in one block of memory, so that later ones reuse the room of earlier ones.
#pragma once

#include <cstdint>
#include <map>

namespace whitecap::kernels {

class Arena {
 public:
  explicit Arena(std::int64_t alignment) : alignment_(alignment) {}

  /// The lowest offset that is free from step `first` to step `last`. Arrays must come in the order of their `first`.
  std::int64_t place(std::int64_t bytes, std::size_t first, std::size_t last);

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  struct Held {
    std::int64_t end;
    std::size_t last;
  };

  std::int64_t alignment_;
  std::int64_t bytes_ = 0;
  std::multimap<std::int64_t, Held> held_;  ///< By offset.
};

}  // namespace whitecap::kernels
