#include "kernels/support/arena.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"

namespace whitecap::kernels {

std::int64_t Arena::place(std::int64_t bytes, std::size_t first, std::size_t last) {
  std::erase_if(held_, [&](const auto& entry) { return entry.second.last < first; });
  std::int64_t offset = 0;
  for (auto other = held_.begin(); other != held_.end() && other->first < offset + bytes; ++other)
    offset = std::max(offset, round_up(other->second.end, alignment_));
  held_.insert({offset, {offset + bytes, last}});
  bytes_ = std::max(bytes_, offset + bytes);
  return offset;
}

}  // namespace whitecap::kernels
