#include "plan/cpu/affine.hpp"

#include <algorithm>

namespace whitecap::plan::cpu {
namespace {

std::int64_t wrapping_sum(std::uint64_t a, std::uint64_t b) { return static_cast<std::int64_t>(a + b); }
std::int64_t wrapping_product(std::uint64_t a, std::uint64_t b) { return static_cast<std::int64_t>(a * b); }

Affine without_zeros(Affine x) {
  std::erase_if(x.terms, [](const auto& term) { return term.second == 0; });
  return x;
}

}  // namespace

Region all_of(const std::vector<std::int64_t>& shape) {
  Region region;
  for (const std::int64_t length : shape) region.push_back({0, length});
  return region;
}

double elements_in(const Region& region) {
  double size = 1;
  for (const Interval& interval : region) size *= static_cast<double>(interval.length());
  return size;
}

std::int64_t Affine::factor_of(int variable) const {
  const auto found = std::ranges::find(terms, variable, &std::pair<int, std::int64_t>::first);
  return found == terms.end() ? 0 : found->second;
}

Affine operator+(const Affine& a, const Affine& b) {
  Affine sum{wrapping_sum(a.constant, b.constant), a.terms};
  for (const auto& [variable, factor] : b.terms) {
    const auto place = std::ranges::lower_bound(sum.terms, variable, {}, &std::pair<int, std::int64_t>::first);
    if (place != sum.terms.end() && place->first == variable) {
      place->second = wrapping_sum(place->second, factor);
    } else {
      sum.terms.emplace(place, variable, factor);
    }
  }
  return without_zeros(std::move(sum));
}

Affine operator*(const Affine& a, std::int64_t factor) {
  Affine product{wrapping_product(a.constant, factor), a.terms};
  for (auto& term : product.terms) term.second = wrapping_product(term.second, factor);
  return without_zeros(std::move(product));
}

Affine address_of(const std::vector<Affine>& indices, const std::vector<std::int64_t>& strides) {
  Affine address;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) address = address + indices[axis] * strides[axis];
  return address;
}

Interval Variables::bounds(const Affine& x) const {
  constexpr std::int64_t far = std::int64_t{1} << 61;
  __int128 least = x.constant;
  __int128 most = x.constant;
  for (const auto& [variable, factor] : x.terms) {
    const __int128 first = __int128{factor} * bounds_[variable].begin;
    const __int128 last = __int128{factor} * (bounds_[variable].end - 1);
    least += std::min(first, last);
    most += std::max(first, last);
    if (least < -far || most > far) return {-far, far};
  }
  return {static_cast<std::int64_t>(least), static_cast<std::int64_t>(most) + 1};
}

Affine Variables::quotient(const Affine& x, std::int64_t divisor) {
  Affine whole{floor_quotient(x.constant, divisor)};
  Quotient rest{{x.constant - whole.constant * divisor}, divisor};
  for (const auto& [variable, factor] : x.terms) {
    factor % divisor == 0 ? whole.terms.emplace_back(variable, factor / divisor)
                          : rest.dividend.terms.emplace_back(variable, factor);
  }
  const Interval range = bounds(rest.dividend);
  const Interval values{floor_quotient(range.begin, divisor), floor_quotient(range.end - 1, divisor) + 1};
  if (values.length() == 1) return whole + Affine{values.begin};
  const auto number = std::ranges::find(quotients_, rest) - quotients_.begin();
  if (number == std::ssize(quotients_)) {
    quotients_.push_back(std::move(rest));
    bounds_.push_back(values);
  }
  return whole + Affine::variable(rank_ + static_cast<int>(number));
}

std::vector<int> Variables::quotients_in(const std::vector<const Affine*>& all) const {
  std::vector<bool> used(bounds_.size());
  const auto use = [&](const Affine& x) {
    for (const auto& term : x.terms) used[term.first] = true;
  };
  for (const Affine* x : all) use(*x);
  std::vector<int> found;
  for (int variable = count(); variable-- > rank_;) {
    if (!used[variable]) continue;
    use(definition(variable).dividend);
    found.push_back(variable);
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace whitecap::plan::cpu
