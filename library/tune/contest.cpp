#include "library/tune/contest.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "kernels/support/workers.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

constexpr std::size_t most_packings = 4;
constexpr std::size_t tilings_a_pass = 8;
constexpr double sample_seconds = 1e-3;
constexpr int most_repeats = 500;
/// A winner takes at most this part of the model's time, in five rounds of six.
constexpr double clear_win = 0.97;

/// Rounds past the fewest stop once the samples add up to `seconds`.
struct Rounds {
  int fewest;
  int most;
  double seconds;
};
constexpr Rounds heats{2, 5, 1};
constexpr Rounds finals{5, 12, 2};

using Samples = std::vector<double>;
using Variants = std::vector<std::unique_ptr<Variant>>;

double median(Samples samples) {
  std::ranges::sort(samples);
  return samples[(samples.size() - 1) / 2];
}

bool wins_clearly(const Samples& rival, const Samples& model) {
  std::size_t lost = 0;
  for (std::size_t round = 0; round < rival.size(); ++round) lost += rival[round] > clear_win * model[round];
  return lost <= rival.size() / 6;
}

std::string microseconds(double seconds) {
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), &digits.back(), 1e6 * seconds, std::chars_format::fixed, 1);
  return digits.data() + std::string(" us");
}

/// The schedule that makes only the launches of one pass, in another tiling.
plan::Schedule alone(const plan::Schedule& whole, std::size_t pass, const kernels::Pass& tiling) {
  plan::Schedule schedule{{whole.passes[pass]}, whole.loop, whole.workspace_bytes, whole.scalars};
  schedule.passes[0].pass = tiling;
  return schedule;
}

class Contest {
 public:
  Contest(Context& context, const Entrants& entrants, Trial& trial, const Progress& progress)
      : context_(context), entrants_(entrants), trial_(trial), progress_(progress) {}

  Tuning run() {
    const std::span packings(entrants_.packings.data(), std::min(entrants_.packings.size(), most_packings));
    for (const plan::Candidate& packing : packings) steps_ += static_cast<int>(packing.schedule.passes.size()) + 1;

    finalists_.push_back(prepare(entrants_.usual));
    const Expectation expected = trial_.expect(*finalists_[0]);
    for (std::size_t index = 0; index < packings.size(); ++index) {
      const std::string name = "packing " + std::to_string(index + 1);
      const int last_step = step_ + static_cast<int>(packings[index].schedule.passes.size());
      try {
        const plan::Choices passes = fastest_tilings(packings[index], name);
        report(name + ": " + enter(passes, entrants_.numbered ? index : 0, expected));
      } catch (const Error& error) {
        if (error.status() != WHITECAP_OUT_OF_MEMORY && error.status() != WHITECAP_COMPILE_ERROR) throw;
        step_ = last_step;
        report(name + ": left out: " + error.what());
      }
    }
    return decide();
  }

 private:
  void report(const std::string& finding) {
    log("tune %s: %s", entrants_.name.c_str(), finding.c_str());
    if (progress_) progress_(++step_, steps_, finding);
  }

  [[nodiscard]] std::unique_ptr<Variant> prepare(plan::Schedule schedule) const {
    auto variant = std::make_unique<Variant>(context_, std::move(schedule), "tuning " + entrants_.name);
    variant->prepare_aligned();
    return variant;
  }

  /// The variants take turns, so that a change of clock or load meets them all alike.
  std::vector<Samples> race(const Variants& variants, Rounds rounds) {
    for (const auto& variant : variants) trial_.seconds(*variant, 1);  // The first launch is slow.
    const double once = std::max(trial_.seconds(*variants[0], 1), sample_seconds / most_repeats);
    const auto repeats = static_cast<int>(std::ceil(sample_seconds / once));
    std::vector<Samples> samples(variants.size());
    double spent = 0;
    for (int round = 0; round < (spent < rounds.seconds ? rounds.most : rounds.fewest); ++round) {
      for (std::size_t turn = 0; turn < variants.size(); ++turn) {
        const std::size_t index = (turn + round) % variants.size();
        spent += repeats * samples[index].emplace_back(trial_.seconds(*variants[index], repeats));
      }
    }
    return samples;
  }

  plan::Choices fastest_tilings(const plan::Candidate& packing, const std::string& name) {
    plan::Choices passes;
    for (std::size_t pass = 0; pass < packing.schedule.passes.size(); ++pass) {
      const std::vector<kernels::Pass> tilings = varied_tilings(packing, pass, context_.target(), tilings_a_pass);
      Variants variants(tilings.size());
      kernels::parallel_for(std::ssize(tilings), 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) variants[i] = prepare(alone(packing.schedule, pass, tilings[i]));
      });
      Samples times;
      std::string finding = name + ", pass " + std::to_string(pass + 1) + ":";
      for (const Samples& samples : race(variants, heats)) {
        finding += times.empty() ? " " : ", ";
        finding += microseconds(times.emplace_back(std::ranges::min(samples)));  // Disturbance only adds time.
      }
      passes.push_back(plan::choice_of(tilings[std::ranges::min_element(times) - times.begin()]));
      report(finding);
    }
    return passes;
  }

  /// Admits passes to the final if they are new and right, and says which. It goes by their choices, as plans will.
  std::string enter(const plan::Choices& passes, std::size_t packing, const Expectation& expected) {
    for (std::size_t k = 0; k < finalists_.size(); ++k) {
      if (packings_[k] == packing && plan::choices_of(finalists_[k]->schedule()) == passes)
        return "its fastest tilings are in the final already";
    }
    std::optional<plan::Schedule> schedule =
        plan::recall(std::span(entrants_.packings).subspan(packing), context_.target(), passes);
    if (!schedule) return "left out: its passes cannot be found again";
    std::unique_ptr<Variant> variant = prepare(std::move(*schedule));
    if (!expected.admits(trial_.digest(*variant))) return "left out: its result differs from the default plan's";
    finalists_.push_back(std::move(variant));
    packings_.push_back(packing);
    return "its fastest tilings give the right result, and go to the final";
  }

  Tuning decide() {
    const std::vector<Samples> samples = race(finalists_, finals);
    Tuning best{.model_seconds = median(samples[0]), .seconds = median(samples[0])};
    std::string finding = "final: the default plan " + microseconds(best.seconds);
    for (std::size_t rival = 1; rival < samples.size(); ++rival) {
      const double seconds = median(samples[rival]);
      finding += (rival == 1 ? ", against " : ", ") + microseconds(seconds);
      if (seconds >= best.seconds || !wins_clearly(samples[rival], samples[0])) continue;
      best.passes = plan::choices_of(finalists_[rival]->schedule());
      best.packing = packings_[rival];
      best.seconds = seconds;
    }
    report(finding);
    return best;
  }

  Context& context_;
  const Entrants& entrants_;
  Trial& trial_;
  const Progress& progress_;
  Variants finalists_;                    ///< The model's choice first.
  std::vector<std::size_t> packings_{0};  ///< Each finalist's, as wisdom would keep it.
  int step_ = 0;
  int steps_ = 1;
};

}  // namespace

std::string Tuning::summary() const {
  if (passes.empty()) return microseconds(seconds) + "; nothing clearly beat the default plan";
  return microseconds(seconds) + ", against " + microseconds(model_seconds) + " for the default plan";
}

Tuning measure(Context& context, const Entrants& entrants, Trial& trial, const Progress& progress) {
  return Contest(context, entrants, trial, progress).run();
}

}  // namespace whitecap::library
