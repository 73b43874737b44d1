#include "rng/cpu/ratios.hpp"

#include <algorithm>

#include "rng/cpu/batches.hpp"
#include "rng/cpu/instructions.hpp"

namespace whitecap::rng {
namespace {

/// The run's own bits, and then each of its side draws in turn.
class Draws {
 public:
  explicit Draws(const RatioRun& run) : run_(run) { std::fill_n(run.doubts, run.count, 0); }

  /// As `law_bits` gives them, but for words so near an end that they are in the normal's tails, and so in doubt.
  const u64* own() {
    const u32* const words = run_.words;
    for (u64 i = 0; i < run_.count; ++i)
      drawn_[0][i] = run_.words_each == 2 ? joined(words[2 * i], words[2 * i + 1]) : joined(0x80000000, words[i]);
    return drawn_[0];
  }

  /// They last until the next call.
  const u64* side() {
    if (taken_ % 2 == 0) side_blocks(run_.first, run_.words_each, run_.count, taken_ / 2, drawn_[0], drawn_[1]);
    return drawn_[taken_++ % 2];
  }

 private:
  const RatioRun& run_;
  u64 taken_ = 0;
  u64 drawn_[2][cpu_run];
};

struct Gammas {
  double cores[cpu_run];
  double log_boosts[cpu_run];

  GammaParts operator[](u64 i) const { return {cores[i], log_boosts[i]}; }
};

void find_normals(const u64* __restrict bits, u64 count, double* __restrict normals, u64* __restrict doubts) {
  central_normals([&](u64 i) { return bits[i]; }, count, normals);
  for (u64 i = 0; i < count; ++i) doubts[i] |= in_tails(bits[i]) ? 1 : 0;
}

/// `cores` holds the normal values at first.
void try_gammas(const Gamma<double> gamma, Draws& draws, u64 count, Gammas& __restrict out, u64* __restrict doubts) {
  const u64* const tests = draws.side();
  for (u64 i = 0; i < count; ++i) {
    doubts[i] |= gamma.surely_accepts(out.cores[i], open_unit(tests[i])) ? 0 : 1;
    out.cores[i] = gamma.core(out.cores[i]);
    out.log_boosts[i] = 0;
  }
  if (!gamma.boosted()) return;
  const u64* const boosts = draws.side();
  for (u64 i = 0; i < count; ++i) out.log_boosts[i] = gamma.log_boost(boosts[i]);
}

void guess_gammas(const Gamma<double>& gamma, const u64* bits, Draws& draws, const RatioRun& run, Gammas& out) {
  with_widest_vectors<find_normals>()(bits, run.count, out.cores, run.doubts);
  with_widest_vectors<try_gammas>()(gamma, draws, run.count, out, run.doubts);
}

template <typename Law, typename First>
void combine(const Law law, const First& first, const Gammas& second, u64 count, double* __restrict values) {
  for (u64 i = 0; i < count; ++i) values[i] = law.value_of(first[i], second[i]);
}

template <typename Law>
void guess_from_two(const Law& law, const RatioRun& run) {
  Draws draws(run);
  Gammas x;
  Gammas y;
  guess_gammas(law.x(), draws.own(), draws, run, x);
  guess_gammas(law.y(), draws.side(), draws, run, y);
  with_widest_vectors<combine<Law, Gammas>>()(law, x, y, run.count, run.values);
}

}  // namespace

void guess_ratios(const BetaLaw& law, const RatioRun& run) { guess_from_two(law, run); }

void guess_ratios(const FisherFLaw& law, const RatioRun& run) { guess_from_two(law, run); }

void guess_ratios(const StudentTLaw& law, const RatioRun& run) {
  Draws draws(run);
  double normals[cpu_run];
  Gammas x;
  with_widest_vectors<find_normals>()(draws.own(), run.count, normals, run.doubts);
  guess_gammas(law.x(), draws.side(), draws, run, x);
  with_widest_vectors<combine<StudentTLaw, decltype(normals)>>()(law, normals, x, run.count, run.values);
}

}  // namespace whitecap::rng
