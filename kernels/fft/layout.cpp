#include "kernels/fft/layout.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <utility>

namespace whitecap::kernels {
namespace {

constexpr int bank_row_bytes = 128;
constexpr int sampled_groups = 8;

/// Some groups of threads that access shared memory together, with the digits of the elements that they touch.
class Samples {
 public:
  Samples(const Pass& pass, const Stage& reader, int element_bytes)
      : pass_(pass), reader_(reader), group_(bank_row_bytes / element_bytes), values_(pass.sizes.size()) {}

  /// Adds the reads of a stage, or its writes.
  void add(const Stage& stage, bool reads) {
    const std::int64_t lanes = std::min<std::int64_t>(pass_.lane_count(stage), pass_.threads);
    const std::int64_t groups = (lanes + group_ - 1) / group_;
    const std::int64_t count = std::min<std::int64_t>(groups, sampled_groups);
    const std::int64_t step = groups > 2 * count ? (groups / count - 1) | 1 : 1;
    for (std::int64_t g = 0; g < count; ++g) {
      const std::int64_t first = g * step * group_;
      groups_.push_back({.weight = 1.0 / static_cast<double>(count), .remote = stage.spread != reader_.spread});
      for (std::int64_t lane = first; lane < std::min(first + group_, lanes); ++lane)
        add_lane(stage, reads, lane * stage.run);
    }
  }

  /// Whether a digit differs within any group, from the `first` group on.
  [[nodiscard]] bool varies(Digit digit, std::size_t first = 0) const {
    for (std::size_t g = first; g < groups_.size(); ++g) {
      const auto* const begin = values_[digit][g].data();
      const auto* const end = begin + groups_[g].lanes;
      if (std::adjacent_find(begin, end, std::not_equal_to{}) != end) return true;
    }
    return false;
  }

  /// The turns that a write and a read take together: 2 if there are no conflicts. Infinite if they are over `most`.
  [[nodiscard]] double turns(const Sum& address, double most) const {
    double total = 0;
    double at_least = 2;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const Group& group = groups_[g];
      Lanes banks{};
      for (const auto& [digit, weight] : address) {
        const Lanes values = values_[digit][g];
        for (std::size_t i = 0; i < banks.size(); ++i) banks[i] += static_cast<std::uint8_t>(weight) * values[i];
      }
      Lanes hits{};
      std::uint8_t fullest = 0;
      for (int lane = 0; lane < group.lanes; ++lane) fullest = std::max(fullest, ++hits[banks[lane] & (group_ - 1)]);
      int sectors = 1;
      for (int lane = 1; group.remote && lane < group.lanes; ++lane)
        sectors += (banks[lane] ^ banks[lane - 1]) >= group_ / 4 ? 1 : 0;
      const int taken = fullest + (group.remote ? std::max({0, sectors - 4, gaps(address, g) - 1}) : 0);
      total += group.weight * taken;
      at_least += group.weight * (taken - 1);
      if (at_least > most + 1e-9) return std::numeric_limits<double>::infinity();
    }
    return total;
  }

  [[nodiscard]] int group() const { return group_; }
  [[nodiscard]] std::size_t groups() const { return groups_.size(); }

 private:
  using Lanes = std::array<std::uint8_t, bank_row_bytes / 4>;

  struct Group {
    int lanes = 0;
    double weight;
    bool remote;  ///< Sent to other blocks, a sector at a time.
  };

  /// How often a thread's element does not follow its neighbour's. Runs under 64 bytes are slow to send.
  [[nodiscard]] int gaps(const Sum& address, std::size_t g) const {
    int count = 0;
    for (int lane = 1; lane < groups_[g].lanes; ++lane) {
      std::int64_t step = 0;
      for (const auto& [digit, weight] : address)
        step += weight * static_cast<std::int8_t>(values_[digit][g][lane] - values_[digit][g][lane - 1]);
      count += std::abs(step) == 1 ? 0 : 1;
    }
    return count;
  }

  void add_lane(const Stage& stage, bool reads, std::int64_t lane) {
    std::vector<std::int64_t>& at = at_;
    at.assign(pass_.sizes.size(), 0);
    for (const Digit digit : stage.lanes) {
      if (lane == 0) break;
      const std::int64_t size = pass_.block_size(digit, stage);
      at[digit] = lane % size;
      lane /= size;
    }
    // Reindexings are followed outwards from the registers, each as its first tap.
    for (std::size_t i = 0; i < stage.steps.size(); ++i) {
      const auto* reindex = std::get_if<Reindex>(&stage.steps[reads ? stage.steps.size() - 1 - i : i]);
      if (reindex == nullptr || reindex->gather != reads) continue;
      at[reindex->whole] = 0;
      for (const auto& [digit, weight] : reindex->parts) at[reindex->whole] += weight * at[digit];
      if (!reindex->permutes()) at[reindex->whole] *= std::abs(reindex->taps[0].slope);
    }
    for (std::size_t digit = 0; digit < at.size(); ++digit) {
      if (at[digit] == 0) continue;
      values_[digit][groups_.size() - 1][groups_.back().lanes] =
          static_cast<std::uint8_t>(at[digit] % pass_.block_size(static_cast<Digit>(digit), reader_));
    }
    ++groups_.back().lanes;
  }

  const Pass& pass_;
  const Stage& reader_;
  int group_;
  std::vector<std::int64_t> at_;
  std::vector<Group> groups_;
  /// By digit, group and lane, modulo 256, which is all that banks see.
  std::vector<std::array<Lanes, std::size_t{2} * sampled_groups>> values_;
};

}  // namespace

Layout exchange_layout(const Pass& pass, const Stage& writer, const Stage& reader, int element_bytes,
                       std::int64_t capacity) {
  Samples samples(pass, reader, element_bytes);
  samples.add(reader, true);
  const std::size_t first_write = samples.groups();
  samples.add(writer, false);

  // Padding is cheapest on the slowest digits, so a third order puts there those in which only the writers differ.
  std::array orders{digits_before(reader), digits_after(writer), digits_before(reader)};
  double elements = 1;
  for (const Digit digit : orders[0]) elements *= static_cast<double>(pass.block_size(digit, reader));
  const auto first_slow = std::find_if(orders[2].begin(), orders[2].end(), [&, run = std::int64_t{1}](Digit d) mutable {
    return std::exchange(run, run * pass.block_size(d, reader)) >= samples.group();
  });
  std::stable_partition(first_slow, orders[2].end(), [&](Digit digit) { return !samples.varies(digit, first_write); });

  Layout best;
  double best_cost = std::numeric_limits<double>::infinity();
  for (std::vector<Digit>& order : orders) {
    std::erase_if(order, [&](Digit digit) { return pass.block_size(digit, reader) == 1; });
    std::vector<int> pads(order.size());
    Layout layout;
    double least = std::numeric_limits<double>::infinity();
    const auto cost = [&] {
      layout.address.clear();
      layout.elements = 1;
      for (std::size_t i = 0; i < order.size(); ++i) {
        layout.address.push_back({order[i], layout.elements + pads[i]});
        layout.elements = layout.address.back().weight * pass.block_size(order[i], reader);
      }
      const auto size = static_cast<double>(layout.elements);
      if (layout.elements > capacity && size > elements) return std::numeric_limits<double>::infinity();
      const double value = samples.turns(layout.address, least - size / elements) + size / elements;
      if (value < best_cost) std::tie(best, best_cost) = std::tie(layout, value);
      return value;
    };
    least = cost();
    for (int sweep = 0; sweep < 2 && best_cost > 3.07; ++sweep) {
      for (std::size_t i = 1; i < order.size(); ++i) {
        if (!samples.varies(order[i])) continue;
        int chosen = pads[i];
        for (pads[i] = 0; pads[i] < samples.group(); ++pads[i]) {
          if (const double value = cost(); value < least) std::tie(least, chosen) = std::tie(value, pads[i]);
        }
        pads[i] = chosen;
      }
    }
  }
  return best;
}

}  // namespace whitecap::kernels
