#include "plan/algorithms/recipe.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/fft/butterfly.hpp"
#include "kernels/support/numbers.hpp"
#include "plan/problem/problem.hpp"

namespace whitecap::plan {
namespace {

using Radices = std::vector<std::int64_t>;

constexpr std::int64_t largest_radix = 36;
/// Recipes are kept apart by how many elements a thread holds, since the best number depends on the whole tile.
constexpr std::array<double, 5> register_classes{8, 12, 18, 26, largest_radix};
/// Instructions an element for a stage's twiddle, and for that with its exchange.
constexpr double twiddle_cost = 5;
constexpr double stage_cost = 9;

/// In Rader's convolution the values are permuted, so coprime radices need no twiddles between them.
enum class Values : std::uint8_t { complex, real, permuted };

Values values_of(bool real) { return real ? Values::real : Values::complex; }

struct Scored {
  Recipe recipe;
  double cost = 0;  ///< About the instructions an element.
  double held = 1;  ///< Complex elements a thread.
};

void sort_by_cost(std::vector<Scored>& all) {
  std::stable_sort(all.begin(), all.end(), [](const Scored& a, const Scored& b) { return a.cost < b.cost; });
}

/// The cheapest `each` of every register class, but none that is far behind.
std::vector<Scored> shortlist(std::vector<Scored> all, int each) {
  sort_by_cost(all);
  std::array<int, register_classes.size() + 1> taken{};
  std::vector<Scored> kept;
  for (Scored& scored : all) {
    const auto group =
        std::lower_bound(register_classes.begin(), register_classes.end(), scored.held) - register_classes.begin();
    if (taken[group]++ < each && (kept.empty() || scored.cost < 1.7 * kept[0].cost)) kept.push_back(std::move(scored));
  }
  return kept;
}

/// Scores butterflies, counting the threads that idle where a smaller radix does not divide the largest.
Scored score(const Radices& radices, Values values) {
  const bool real = values == Values::real;
  const auto held = [&](std::size_t i) { return static_cast<double>(radices[i]) * (real && i == 0 ? 0.5 : 1); };
  const double kept = real ? std::floor(held(0) + 1) / held(0) : 1;
  Scored scored;
  scored.recipe.reserve(radices.size());
  for (std::size_t i = 0; i < radices.size(); ++i) scored.held = std::max(scored.held, held(i));
  for (std::size_t i = 0; i < radices.size(); ++i) {
    const double idle = std::ceil(scored.held / held(i)) * held(i) / scored.held;
    scored.cost +=
        (kernels::dft_cost(static_cast<int>(radices[i])) + stage_cost) * (1 + idle) / 2 * (i == 0 ? 1 : kept);
    scored.recipe.push_back({radices[i]});
  }
  if (values != Values::permuted) return scored;
  const std::vector<std::size_t> groups = coprime_groups(radices);
  for (std::size_t i = 1; i < groups.size(); ++i) scored.cost -= groups[i] == i ? twiddle_cost : 0;
  return scored;
}

/// Calls `visit` with each way to extend `radices` by at most `count` descending ones whose product is n.
template <class Visit>
void factorings(std::int64_t n, std::int64_t largest, int count, Radices& radices, const Visit& visit) {
  if (n == 1) return visit();
  if (count == 0 || (count == 1 && n > largest)) return;
  for (std::int64_t r = std::min(n, largest); r > 1; --r) {
    if (n % r != 0) continue;
    std::int64_t reach = 1;
    for (int i = 0; i < count && reach < n; ++i) reach *= r;
    if (reach < n) return;
    radices.push_back(r);
    factorings(n / r, r, count - 1, radices, visit);
    radices.pop_back();
  }
}

/// Descending butterflies for a smooth length, after a first one for real values.
std::vector<Scored> butterflies(std::int64_t length, Values values, int each) {
  if (length == 1) return {score({1}, values)};
  std::vector<Scored> all;
  Radices radices;
  const auto visit = [&] { all.push_back(score(radices, values)); };
  const auto search = [&](int count) {
    all.clear();
    if (values != Values::real) return factorings(length, largest_radix, count, radices, visit);
    for (std::int64_t first = std::min(length, 2 * largest_radix); first > 1; --first) {
      if (length % first != 0) continue;
      radices = {first};
      factorings(length / first, largest_radix, count - 1, radices, visit);
    }
  };
  int fewest = 0;
  while (all.empty()) search(++fewest);
  search(fewest + (length >= 512 && std::has_single_bit(static_cast<std::uint64_t>(length)) ? 2 : 1));
  return shortlist(std::move(all), each);
}

/// Convolutions that do a DFT of this length as one factor.
std::vector<Scored> convolutions(std::int64_t length, bool real, std::int64_t capacity) {
  std::vector<std::int64_t> periods = chirp_periods(length, real);
  if (kernels::prime_factors(length).size() == 1 && is_smooth(length - 1)) periods.push_back(length - 1);
  std::vector<Scored> all;
  for (const std::int64_t period : periods) {
    if (period > capacity) continue;
    for (const Scored& inner : butterflies(period, period < length ? Values::permuted : Values::complex, 2)) {
      Factor factor{length};
      for (const Factor& radix : inner.recipe) factor.radices.push_back(radix.size);
      const double permutations = period < length ? 3 * stage_cost : 0;
      const double cost =
          (2 * inner.cost - stage_cost) * static_cast<double>(period) / static_cast<double>(length) + permutations;
      all.push_back({{factor}, cost, inner.held});
      std::reverse(factor.radices.begin(), factor.radices.end());
      if (factor != all.back().recipe[0]) all.push_back({{factor}, cost * 1.001, inner.held});
    }
  }
  return shortlist(std::move(all), 4);
}

/// Each large prime as a convolution of its own. Butterflies on either side can read and write memory in order.
std::vector<Scored> around_large_primes(std::int64_t length, bool real, std::int64_t capacity) {
  std::vector<std::int64_t> large = kernels::prime_factors(length);
  std::erase_if(large, [](std::int64_t p) { return p <= largest_butterfly_prime; });
  std::int64_t rest = length;
  for (const std::int64_t p : large) rest /= p;
  std::vector<Scored> all = rest == 1 ? std::vector<Scored>(1) : butterflies(rest, values_of(real), 1);
  for (const std::int64_t p : large) {
    std::vector<Scored> longer;
    for (const Scored& convolution : convolutions(p, real && p == length, capacity / (length / p) * (real ? 2 : 1))) {
      for (Scored scored : all) {
        scored.recipe.insert(scored.recipe.end() - (scored.recipe.size() > 1 ? 1 : 0), convolution.recipe[0]);
        scored.cost += convolution.cost;
        scored.held = std::max(scored.held, convolution.held);
        longer.push_back(std::move(scored));
      }
    }
    all = shortlist(std::move(longer), 4);
  }
  return all;
}

}  // namespace

bool is_smooth(std::int64_t length) {
  for (int p = 2; p <= largest_butterfly_prime && length > 1; ++p) {
    while (length % p == 0) length /= p;
  }
  return length == 1;
}

std::vector<std::int64_t> chirp_periods(std::int64_t length, bool real) {
  // The chirp is even, so its values at ±(length − 1) may share a place. For real values k − j runs only from
  // −(length − 1) to length / 2.
  const std::int64_t least = real ? length + length / 2 : 2 * length - 2;
  const std::int64_t power_of_two = kernels::power_of_two_from(least);
  std::vector<std::int64_t> periods{power_of_two};
  for (std::int64_t period = next_fast_length(least); period < power_of_two && periods.size() < 8;
       period = next_fast_length(period + 1)) {
    periods.push_back(period);
  }
  return periods;
}

std::vector<std::size_t> coprime_groups(const std::vector<std::int64_t>& radices) {
  std::vector<std::size_t> groups(radices.size());
  for (std::size_t i = 0; i < radices.size(); ++i) {
    groups[i] = i;
    for (std::size_t j = 0; j < i; ++j) {
      if (std::gcd(radices[i], radices[j]) == 1) continue;
      const auto [first, second] = std::minmax({groups[i], groups[j]});
      std::ranges::replace(groups, second, first);
    }
  }
  return groups;
}

std::vector<Recipe> recipes(std::int64_t length, bool real, std::int64_t capacity) {
  std::vector<Scored> all;
  if (is_smooth(length)) {
    for (const Scored& descending : butterflies(length, values_of(real), 2)) {
      // The first and the last radix decide how the threads meet memory.
      all.push_back(descending);
      const std::ptrdiff_t fixed = real ? 1 : 0;
      Scored other = descending;
      other.cost *= 1.001;
      std::reverse(other.recipe.begin() + fixed, other.recipe.end());
      all.push_back(other);
      if (std::ssize(other.recipe) < 3) continue;
      other.recipe = descending.recipe;
      std::reverse(other.recipe.begin() + 1, other.recipe.end());
      all.push_back(other);
    }
  } else {
    all = around_large_primes(length, real, capacity);
    if (kernels::prime_factors(length).size() > 1) {
      const std::vector<Scored> whole = convolutions(length, real, capacity);
      all.insert(all.end(), whole.begin(), whole.end());
    }
  }
  sort_by_cost(all);
  std::vector<Recipe> distinct;
  for (Scored& scored : all) {
    if (std::count(distinct.begin(), distinct.end(), scored.recipe) == 0) distinct.push_back(std::move(scored.recipe));
  }
  return distinct;
}

}  // namespace whitecap::plan
