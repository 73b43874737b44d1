#include "plan/cpu/strip_code.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/ir/routines.hpp"
#include "plan/cpu/machine.hpp"

namespace whitecap::plan::cpu {
namespace {

using kernels::cpu::Arithmetic;
using kernels::cpu::strip_slack;

constexpr std::int64_t uniform_bytes = strip_slack * sizeof(double);

bool is(const Term& term, Arithmetic which) {
  return term.kind == Term::Kind::arithmetic && term.code == static_cast<int>(which);
}

/// A formula's terms, after products have joined the sums that are their only users.
struct Terms {
  explicit Terms(const Formula& formula) : all(formula.terms), result(formula.result) {
    for (int& part : result) {
      if (part == none || !all[part].uniform) continue;
      // Only strips can be stored, and a selection copies a number to one.
      all.push_back(
          {Term::Kind::function, all[part].wide, static_cast<int>(kernels::Function::select), {part, part, part}});
      part = static_cast<int>(all.size()) - 1;
    }
    uses.resize(all.size());
    for (const Term& term : all) count_uses(term.operands);
    count_uses(result);
    // Grids such as linspace's must round as NumPy's and a GPU's do, or a point would miss its 0.
    std::vector<bool> reads_data;
    for (Term& term : all) {
      reads_data.push_back(term.kind == Term::Kind::access
                               ? formula.accesses[term.code].array != none
                               : std::ranges::any_of(term.operands, [&](int x) { return x != none && reads_data[x]; }));
      if (reads_data.back() && (is(term, Arithmetic::add) || is(term, Arithmetic::subtract))) absorb_product(term);
    }
  }

  void count_uses(const auto& operands) {
    for (const int operand : operands) {
      if (operand != none) ++uses[operand];
    }
  }

  void absorb_product(Term& sum) {
    for (const int side : {1, 0}) {
      const int product = sum.operands[side];
      if (!is(all[product], Arithmetic::multiply) || uses[product] > 1 || all[product].uniform) continue;
      sum.code = static_cast<int>(is(sum, Arithmetic::add) ? Arithmetic::multiply_add
                                  : side == 0              ? Arithmetic::multiply_subtract
                                                           : Arithmetic::subtract_product);
      sum.operands = {all[product].operands[0], all[product].operands[1], sum.operands[1 - side]};
      uses[product] = 0;
      return;
    }
  }

  std::vector<Term> all;
  std::array<int, 2> result;
  std::vector<int> uses;  ///< 0 for a product that has been absorbed.
};

/// By term, the number of its strip, and for a complex access also that of the imaginary part's. Uniform terms are
/// numbered apart.
struct Allocation {
  Allocation(Terms terms, const std::vector<bool>& is_complex) : strips(terms.all.size()) {
    std::vector<int> free;
    const auto take = [&] {
      if (free.empty()) return count++;
      const int strip = free.back();
      free.pop_back();
      return strip;
    };
    for (std::size_t t = 0; t < terms.all.size(); ++t) {
      const Term& term = terms.all[t];
      if (terms.uses[t] == 0 && term.kind != Term::Kind::imaginary) continue;
      if (terms.all[t].uniform) {
        strips[t][0] = uniforms++;
        continue;
      }
      const bool apart = term.kind == Term::Kind::imaginary || is(term, Arithmetic::convert);
      if (apart) strips[t][0] = term.kind == Term::Kind::imaginary ? strips[term.operands[0]][1] : take();
      for (const int operand : term.operands) {
        if (operand != none && !terms.all[operand].uniform && --terms.uses[operand] == 0)
          free.push_back(strips[operand][0]);
      }
      if (!apart) strips[t][0] = take();
      if (is_complex[t]) strips[t][1] = take();
      if (terms.uses[t] == 0) free.push_back(strips[t][0]);
    }
  }

  std::vector<std::array<int, 2>> strips;
  int count = 0;
  int uniforms = 0;
};

}  // namespace

StripCode::StripCode(const kernels::cpu::VectorSet& set, const Formula& formula) {
  const Terms terms(formula);
  std::vector<bool> is_complex(terms.all.size());
  std::int64_t number_bytes = sizeof(float);
  for (std::size_t t = 0; t < terms.all.size(); ++t) {
    if (terms.all[t].kind == Term::Kind::imaginary) is_complex[terms.all[t].operands[0]] = true;
    if (terms.all[t].wide && !terms.all[t].uniform) number_bytes = sizeof(double);
  }
  const Allocation allocation(terms, is_complex);
  length = std::clamp<std::int64_t>(l1_bytes * 5 / 8 / (allocation.count * number_bytes) / 64 * 64, 128, longest);
  const std::int64_t strip_bytes = (length + strip_slack) * number_bytes;
  bytes = allocation.count * strip_bytes + allocation.uniforms * uniform_bytes;

  for (int t = 0; t < std::ssize(terms.all); ++t) {
    const int strip = allocation.strips[t][0];
    offsets.push_back(terms.all[t].uniform ? bytes - (strip + 1) * uniform_bytes : strip * strip_bytes);
    const Term& term = terms.all[t];
    if (terms.uses[t] == 0 || term.kind == Term::Kind::imaginary) continue;
    if (term.kind == Term::Kind::literal || term.kind == Term::Kind::scalar) {
      numbers.emplace_back(t, term);
    } else if (term.kind == Term::Kind::access) {
      calls.push_back({nullptr, {t, {t + 1}}, static_cast<int>(term.code), is_complex[t]});
    } else {
      const kernels::cpu::StripCodelets& codelets = set.strips[term.wide];
      Call call{.operands = {t}, .complex = is_complex[t]};
      if (term.kind == Term::Kind::draw) {
        call.draw = {static_cast<kernels::Routine>(term.code), term.wide};
      } else {
        call.codelet =
            term.kind == Term::Kind::function ? codelets.functions[term.code] : codelets.arithmetic[term.code];
      }
      for (int k = 0; k < 3 && term.operands[k] != none; ++k) {
        const Term& operand = terms.all[term.operands[k]];
        if (call.draw) call.draw->bits[k] = operand.kind == Term::Kind::access && formula.accesses[operand.code].bits;
        call.operands.from[k] = term.operands[k];
        call.operands.moves[k] = operand.uniform ? 0 : 1;
      }
      (terms.all[t].uniform ? once : calls).push_back(call);
    }
  }
  const auto [real, imaginary] = terms.result;
  calls.push_back({nullptr, {real, {imaginary}}, static_cast<int>(formula.accesses.size()), imaginary != none});
}

// A result may take the strip of an index, so each run's indices are read before it is written.
void StripCode::draw(const Call& call, std::byte* const* strips, std::int64_t count,
                     const kernels::HookArguments& hooks) {
  const auto [routine, wide, bits] = *call.draw;
  const auto number = [&](int k, std::int64_t i) {
    return reinterpret_cast<const double*>(strips[call.operands.from[k]])[i * call.operands.moves[k]];
  };
  const auto same = [](double a, double b) { return std::bit_cast<std::int64_t>(a) == std::bit_cast<std::int64_t>(b); };
  const double step = wide && !call.complex ? 2 : 1;
  std::array<double, std::size_t{2} * kernels::most_native_elements> elements;
  for (std::int64_t first = 0, end = 0; first < count; first = end) {
    const std::int64_t last = std::min(count, first + kernels::most_native_elements);
    for (end = first + 1; end < last && number(2, end) == number(2, end - 1) + step &&
                          same(number(0, end), number(0, first)) && same(number(1, end), number(1, first));)
      ++end;
    std::array<std::int64_t, 4> index{};
    for (int k = 0; k < 3; ++k)
      index[k] = bits[k] ? std::bit_cast<std::int64_t>(number(k, first)) : std::llround(number(k, first));
    index[3] = index[2] % facts_of(routine).group;
    index[2] /= facts_of(routine).group;
    hooks.call(routine, elements.data(), index.data(), end - first);
    for (int part = 0; part < (call.complex ? 2 : 1); ++part) {
      const auto copy_to = [&]<class Real>(Real* strip) {
        for (std::int64_t i = first; i < end; ++i) strip[i] = static_cast<Real>(elements[2 * (i - first) + part]);
      };
      std::byte* const strip = strips[call.operands.to + part];
      wide ? copy_to(reinterpret_cast<double*>(strip)) : copy_to(reinterpret_cast<float*>(strip));
    }
  }
}

void StripCode::begin(std::byte* memory, std::byte** strips, const double* scalars) const {
  for (std::size_t t = 0; t < offsets.size(); ++t) strips[t] = memory + offsets[t];
  for (const auto& [strip, term] : numbers) {
    const double value = term.kind == Term::Kind::scalar ? scalars[term.code] : std::bit_cast<double>(term.code);
    if (term.wide) {
      std::fill_n(reinterpret_cast<double*>(strips[strip]), strip_slack, value);
    } else {
      std::fill_n(reinterpret_cast<float*>(strips[strip]), strip_slack, static_cast<float>(value));
    }
  }
  for (const Call& call : once) call.codelet(strips, call.operands, strip_slack);
}

}  // namespace whitecap::plan::cpu
