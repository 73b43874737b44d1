// Counts the bank conflicts and the sectors of a wave's access.
#include "kernels/checker/costs.hpp"

#include <algorithm>
#include <vector>

namespace whitecap::kernels::checker {
namespace {

constexpr int banks = 32;
constexpr int bank_bytes = 4;
constexpr int sector_bytes = 32;

/// The numbers of the aligned units that the addresses fall in, each once.
std::vector<std::uintptr_t> distinct(std::span<const std::uintptr_t> addresses, int unit_bytes) {
  std::vector<std::uintptr_t> units;
  for (const std::uintptr_t address : addresses) {
    if (address != no_address) units.push_back(address / unit_bytes);
  }
  std::ranges::sort(units);
  units.erase(std::unique(units.begin(), units.end()), units.end());
  return units;
}

// The banks serve as many lanes at a time as could fill them: 32 words, 16 pairs or 8 quadruples.
void count_wavefronts(Profile& profile, int bytes, std::span<const std::uintptr_t> addresses) {
  const int unit_bytes = std::max(bytes, bank_bytes);
  const std::size_t together = banks * bank_bytes / unit_bytes;
  for (std::size_t first = 0; first < addresses.size(); first += together) {
    std::array<int, banks> queues{};
    const auto served = addresses.subspan(first, std::min(together, addresses.size() - first));
    for (const std::uintptr_t unit : distinct(served, unit_bytes)) ++queues[unit % together];
    const int turns = std::ranges::max(queues);
    profile.shared_wavefronts += turns;
    profile.bank_conflicts += std::max(0, turns - 1);
  }
}

}  // namespace

void count_access(Profile& profile, Op op, Space space, int bytes, std::span<const std::uintptr_t> addresses) {
  if (space == Space::shared) return count_wavefronts(profile, bytes, addresses);
  const std::int64_t sectors = std::ssize(distinct(addresses, sector_bytes));
  if (space == Space::constant) {
    profile.constant_sectors += sectors;
    return;
  }
  (op == Op::load ? profile.loaded_sectors : profile.stored_sectors) += sectors;
  (op == Op::load ? profile.loaded_bytes : profile.stored_bytes) += std::ssize(distinct(addresses, bytes)) * bytes;
}

}  // namespace whitecap::kernels::checker
