#include "kernels/fft/pass.hpp"

#include <algorithm>
#include <utility>

#include "kernels/support/numbers.hpp"

namespace whitecap::kernels {

std::int64_t Pass::tile_size(Digit digit) const {
  for (const Spectator& spectator : spectators) {
    if (spectator.digit == digit) return spectator.width;
  }
  return sizes[digit];
}

std::int64_t Pass::block_size(Digit digit, const Stage& stage) const {
  return digit == stage.spread ? ceil_quotient(tile_size(digit), cluster) : tile_size(digit);
}

std::int64_t Pass::lane_count(const Stage& stage) const {
  std::int64_t count = 1;
  for (const Digit digit : stage.lanes) count *= block_size(digit, stage);
  return count;
}

int Pass::channels() const {
  int most = 1;
  for (const Stage& stage : stages) {
    for (const Step& step : stage.steps) most = std::max(most, channels_after({&step, 1}, 0));
  }
  return most;
}

bool Pass::reduces() const {
  const auto has_reduction = [](const Step& step) {
    return std::holds_alternative<Map>(step) && !std::get<Map>(step).reductions.empty();
  };
  return std::ranges::any_of(stages,
                             [&](const Stage& stage) { return std::ranges::any_of(stage.steps, has_reduction); });
}

std::int64_t Pass::bypassed_values() const {
  std::int64_t most = 0;
  for (const Stage& stage : stages) {
    for (const Step& step : stage.steps) {
      const auto* reindex = std::get_if<Reindex>(&step);
      if (reindex == nullptr || !reindex->permutes()) continue;
      std::int64_t transforms = 1;
      for (const Digit digit : stage.lanes) transforms *= contains(reindex->parts, digit) ? 1 : tile_size(digit);
      most = std::max(most, transforms);
    }
  }
  return most == 0 ? 0 : most * channels();
}

std::int64_t Pass::tiles(std::int64_t last) const {
  std::int64_t count = 1;
  for (const Spectator& spectator : spectators) {
    count *= ceil_quotient(&spectator == &spectators.back() ? last : sizes[spectator.digit], spectator.width);
  }
  return count;
}

std::int64_t Pass::tiles() const { return spectators.empty() ? 1 : tiles(sizes[spectators.back().digit]); }

std::vector<Digit> held_digits(const Stage& stage) {
  std::vector<Digit> held;
  for (auto step = stage.steps.rbegin(); step != stage.steps.rend(); ++step) {
    if (const auto* butterfly = std::get_if<Butterfly>(&*step)) {
      std::erase(held, butterfly->to);
      held.insert(held.begin(), butterfly->from);
    }
  }
  return held;
}

int channels_after(std::span<const Step> steps, int before) {
  for (const Step& step : steps) {
    if (const auto* map = std::get_if<Map>(&step)) before = map->channels;
  }
  return before;
}

void advance(std::vector<Digit>& digits, const Step& step) {
  if (const auto* butterfly = std::get_if<Butterfly>(&step)) {
    std::replace(digits.begin(), digits.end(), butterfly->from, butterfly->to);
  } else if (const auto* reindex = std::get_if<Reindex>(&step)) {
    const auto consumed = [&](Digit d) { return reindex->gather ? d == reindex->whole : contains(reindex->parts, d); };
    auto place = std::find_if(digits.begin(), digits.end(), consumed) - digits.begin();
    std::erase_if(digits, consumed);
    if (!reindex->gather) {
      digits.insert(digits.begin() + place, reindex->whole);
      return;
    }
    for (const Term& term : reindex->parts) {
      if (std::count(digits.begin(), digits.end(), term.digit) == 0)
        digits.insert(digits.begin() + place++, term.digit);
    }
  }
}

namespace {

bool is_gather(const Step& step) { return std::holds_alternative<Reindex>(step) && std::get<Reindex>(step).gather; }

std::vector<Digit> digits_in_registers(const Stage& stage) {
  std::vector<Digit> digits = stage.lanes;
  for (const Digit digit : held_digits(stage)) digits.push_back(digit);
  return digits;
}

}  // namespace

std::vector<Digit> digits_before(const Stage& stage) {
  std::vector<Digit> digits = digits_in_registers(stage);
  for (auto step = stage.steps.rbegin(); step != stage.steps.rend(); ++step) {
    if (is_gather(*step)) advance(digits, adjoint(*step));
  }
  return digits;
}

std::vector<Digit> digits_after(const Stage& stage) {
  std::vector<Digit> digits = digits_in_registers(stage);
  for (const Step& step : stage.steps) {
    if (!is_gather(step)) advance(digits, step);
  }
  return digits;
}

Step adjoint(Step step) {
  std::visit(
      [](auto& any) {
        if constexpr (requires { any.gather; }) {
          any.gather = !any.gather;
        } else if constexpr (requires { any.inverse; }) {
          any.inverse = !any.inverse;
        }
        if constexpr (requires { any.from; }) std::swap(any.from, any.to);
      },
      step);
  return step;
}

std::vector<Step> adjoint(const std::vector<Step>& steps) {
  std::vector<Step> reversed;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) reversed.push_back(adjoint(*step));
  return reversed;
}

std::vector<Stage> adjoint(std::vector<Stage> stages) {
  std::reverse(stages.begin(), stages.end());
  for (Stage& stage : stages) stage.steps = adjoint(stage.steps);
  return stages;
}

bool contains(const Sum& sum, Digit digit) {
  return std::any_of(sum.begin(), sum.end(), [&](const Term& term) { return term.digit == digit; });
}

std::int64_t extent(const Sum& sum, const std::vector<std::int64_t>& sizes) {
  std::int64_t largest = 0;
  for (const Term& term : sum) largest += term.weight * (sizes[term.digit] - 1);
  return largest + 1;
}

}  // namespace whitecap::kernels
