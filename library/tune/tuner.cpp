// Times the planner's alternatives for a problem against the cost model's choice, and keeps a clear win as wisdom.
#include "library/tune/tuner.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "kernels/support/workers.hpp"
#include "library/fft/batches.hpp"
#include "library/fft/names.hpp"
#include "library/fft/planner.hpp"
#include "library/support/log.hpp"
#include "plan/search/alternatives.hpp"

namespace whitecap::library {
namespace {

constexpr std::size_t tilings_a_pass = 6;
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
plan::Schedule alone(plan::Schedule schedule, std::size_t pass, const kernels::Pass& tiling) {
  schedule.passes = {schedule.passes[pass]};
  schedule.passes[0].pass = tiling;
  return schedule;
}

class Contest {
 public:
  Contest(Context& context, const plan::Problem& problem, const plan::Request& request, Trial& trial,
          const Progress& progress)
      : context_(context), problem_(problem), request_(request), trial_(trial), progress_(progress) {}

  Tuning run() {
    const std::vector<plan::Alternative> packings =
        plan::alternatives(problem_, context_.target(), request_, tilings_a_pass);
    for (const plan::Alternative& packing : packings) steps_ += static_cast<int>(packing.tilings.size()) + 1;

    finalists_.push_back(prepare(usual_schedule(problem_, context_.target(), request_)));
    const Digest expected = trial_.digest(*finalists_[0]);
    for (std::size_t index = 0; index < packings.size(); ++index) {
      const std::string name = "packing " + std::to_string(index + 1);
      const int last_step = step_ + static_cast<int>(packings[index].tilings.size());
      try {
        const plan::Choices passes = fastest_tilings(packings[index], name);
        report(name + ": " + enter(passes, expected));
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
    log("tune %s: %s", name_of(problem_).c_str(), finding.c_str());
    if (progress_) progress_(++step_, steps_, finding);
  }

  [[nodiscard]] std::unique_ptr<Variant> prepare(plan::Schedule schedule) const {
    auto variant = std::make_unique<Variant>(context_, std::move(schedule), "tuning " + name_of(problem_));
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

  plan::Choices fastest_tilings(const plan::Alternative& packing, const std::string& name) {
    plan::Choices passes;
    for (std::size_t pass = 0; pass < packing.tilings.size(); ++pass) {
      const std::vector<kernels::Pass>& tilings = packing.tilings[pass];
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
  std::string enter(const plan::Choices& passes, const Digest& expected) {
    for (const auto& finalist : finalists_) {
      if (plan::choices_of(finalist->schedule()) == passes) return "its fastest tilings are in the final already";
    }
    std::optional<plan::Schedule> schedule = plan::recall(problem_, context_.target(), request_, passes);
    if (!schedule) return "left out: its passes cannot be found again";
    std::unique_ptr<Variant> variant = prepare(std::move(*schedule));
    if (!trial_.agree(expected, trial_.digest(*variant))) return "left out: its result differs from the default plan's";
    finalists_.push_back(std::move(variant));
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
      best.seconds = seconds;
    }
    report(finding);
    return best;
  }

  Context& context_;
  const plan::Problem& problem_;
  const plan::Request& request_;
  Trial& trial_;
  const Progress& progress_;
  Variants finalists_;  ///< The model's choice first.
  int step_ = 0;
  int steps_ = 1;
};

plan::Request request_of(const Context& context, bool in_place) {
  return {.in_place = in_place, .workspace_limit = context.workspace().limit()};
}

bool is_covered(Context& context, const plan::Problem& problem, const plan::Request& request) {
  const std::optional<plan::Choices> passes = planner_of(context).wisdom().find(problem, request);
  if (!passes || passes->empty()) return passes.has_value();
  return plan::choices_of(*planner_of(context).schedule(problem, request, *passes)) == *passes;
}

}  // namespace

Tuning measure(Context& context, const plan::Problem& problem, const plan::Request& request, Trial& trial,
               const Progress& progress) {
  return Contest(context, problem, request, trial, progress).run();
}

Tuning tune(Context& context, const plan::Problem& problem, bool in_place, const Progress& progress) {
  if (!plan::is_tunable(problem)) return {};
  const plan::Request request = request_of(context, in_place);
  if (own_plan(context.target(), problem, request, name_of(problem)))
    return {};  // Its own plans have no passes to choose.
  planner_of(context).schedule(problem, request,
                               {});  // Refuses an impossible placement or limit before anything is allocated.
  WisdomStore& wisdom = planner_of(context).wisdom();
  const std::lock_guard lock(wisdom.tuning);
  Trial trial(context, problem, in_place);
  Tuning tuning = measure(context, problem, request, trial, progress);
  const std::string verdict = tuning.passes.empty()
                                  ? "; nothing clearly beat the default plan"
                                  : ", against " + microseconds(tuning.model_seconds) + " for the default plan";
  wisdom.add(problem, request, {tuning.passes, microseconds(tuning.seconds) + verdict});
  if (!wisdom.file().empty()) wisdom.save();
  return tuning;
}

void tune_if_new(Context& context, const plan::Problem& problem) {
  const std::lock_guard lock(planner_of(context).wisdom().tuning);
  for (const bool in_place : {false, true}) {
    const auto give_up = [&](const std::exception& error) {
      log("tune %s %s: %s", name_of(problem).c_str(), in_place ? "in place" : "out of place", error.what());
    };
    try {
      if (!is_covered(context, problem, request_of(context, in_place))) tune(context, problem, in_place, {});
    } catch (const Error& error) {
      if (error.status() == WHITECAP_DEVICE_ERROR) throw;
      give_up(error);
    } catch (const std::invalid_argument& impossible_placement) {
      give_up(impossible_placement);
    } catch (const std::length_error& past_the_limit) {
      give_up(past_the_limit);
    }
  }
}

}  // namespace whitecap::library
