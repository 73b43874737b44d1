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
    const int apart = pass_.paired(stage) == no_digit ? 1 : 2;
    const std::int64_t groups = (lanes + group_ - 1) / group_;
    const std::int64_t count = std::min<std::int64_t>(groups, sampled_groups);
    const std::int64_t step = groups > 2 * count ? (groups / count - 1) | 1 : 1;
    for (std::int64_t g = 0; g < count; ++g) {
      const std::int64_t first = g * step * group_;
      for (std::int64_t lane = first; lane < std::min(first + group_, lanes); ++lane)
        add_lane(stage, reads, lane * apart);
      groups_.push_back(
          {.end = lanes_, .weight = 1.0 / static_cast<double>(count), .remote = stage.spread != reader_.spread});
    }
  }

  /// Whether a digit differs within any group, from the `first` group on.
  [[nodiscard]] bool varies(Digit digit, std::size_t first = 0) const {
    for (std::size_t g = first; g < groups_.size(); ++g) {
      const auto begin = values_[digit].begin() + (g == 0 ? 0 : groups_[g - 1].end);
      const auto end = values_[digit].begin() + groups_[g].end;
      if (std::adjacent_find(begin, end, std::not_equal_to{}) != end) return true;
    }
    return false;
  }

  /// The turns that a write and a read take together: 2 if there are no conflicts.
  [[nodiscard]] double turns(const Sum& address) const {
    std::array<std::uint8_t, 2 * sampled_groups * bank_row_bytes / 4> banks{};
    for (const auto& [digit, weight] : address) {
      for (int i = 0; i < lanes_; ++i) banks[i] += static_cast<std::uint8_t>(weight) * values_[digit][i];
    }
    double total = 0;
    int lane = 0;
    for (const Group& group : groups_) {
      std::array<std::uint8_t, bank_row_bytes / 4> hits{};
      std::uint8_t most = 0;
      int sectors = 0;
      for (const int first = lane; lane < group.end; ++lane) {
        most = std::max(most, ++hits[banks[lane] & (group_ - 1)]);
        if (group.remote && (lane == first || (banks[lane] ^ banks[lane - 1]) >= group_ / 4)) ++sectors;
      }
      total += group.weight * (most + std::max(0, sectors - 4));
    }
    return total;
  }

  [[nodiscard]] int group() const { return group_; }
  [[nodiscard]] std::size_t groups() const { return groups_.size(); }

 private:
  struct Group {
    int end;
    double weight;
    bool remote;  ///< Sent to other blocks, a sector at a time.
  };

  void add_lane(const Stage& stage, bool reads, std::int64_t lane) {
    std::vector<std::int64_t> at(pass_.sizes.size());
    for (const Digit digit : stage.lanes) {
      at[digit] = lane % pass_.block_size(digit, stage);
      lane /= pass_.block_size(digit, stage);
    }
    // Reindexings are followed outwards from the registers, each as its first tap.
    for (std::size_t i = 0; i < stage.steps.size(); ++i) {
      const auto* reindex = std::get_if<Reindex>(&stage.steps[reads ? stage.steps.size() - 1 - i : i]);
      if (reindex == nullptr || reindex->gather != reads) continue;
      at[reindex->whole] = 0;
      for (const auto& [digit, weight] : reindex->parts) at[reindex->whole] += weight * at[digit];
      if (!reindex->taps.empty()) at[reindex->whole] *= std::abs(reindex->taps[0].slope);
    }
    for (std::size_t digit = 0; digit < at.size(); ++digit) {
      values_[digit].push_back(
          static_cast<std::uint8_t>(at[digit] % pass_.block_size(static_cast<Digit>(digit), reader_)));
    }
    ++lanes_;
  }

  const Pass& pass_;
  const Stage& reader_;
  int group_;
  int lanes_ = 0;
  std::vector<Group> groups_;
  std::vector<std::vector<std::uint8_t>> values_;  ///< By digit and lane, modulo 256, which is all that banks see.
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
    double turns = 0;
    const auto cost = [&] {
      layout.address.clear();
      layout.elements = 1;
      for (std::size_t i = 0; i < order.size(); ++i) {
        layout.address.push_back({order[i], layout.elements + pads[i]});
        layout.elements = layout.address.back().weight * pass.block_size(order[i], reader);
      }
      const auto size = static_cast<double>(layout.elements);
      if (layout.elements > capacity && size > elements) return std::numeric_limits<double>::infinity();
      turns = samples.turns(layout.address);
      const double value = turns + size / elements;
      if (value < best_cost) std::tie(best, best_cost) = std::tie(layout, value);
      return value;
    };
    double least = cost();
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
