// Turns an engine's, a distribution's or a type's number into the type that implements it.
#pragma once

#include <type_traits>

#include "rng/list.hpp"
#include "rng/parameters.hpp"

namespace whitecap::rng {

/// Calls `visitor.template operator()<Member>()` for a member of the list.
template <typename First, typename... Rest, typename Visitor>
auto visit_member(List<First, Rest...> /*list*/, int index, const Visitor& visitor) {
  if constexpr (sizeof...(Rest) > 0) {
    if (index > 0) return visit_member(List<Rest...>(), index - 1, visitor);
  }
  return visitor.template operator()<First>();
}

template <typename Visitor>
auto visit_real(Type type, const Visitor& visitor) {
  return visit_member(List<float, double, Half, BFloat16>(), static_cast<int>(type), visitor);
}

/// A type is drawn as the unsigned one of its size wherever only its bits matter.
template <typename Visitor>
auto visit_unsigned(Type type, const Visitor& visitor) {
  return visit_member(List<u8, u16, u32, u64>(), __builtin_ctz(bytes_of(type)), visitor);
}

template <typename Visitor>
auto visit_count(Type type, const Visitor& visitor) {
  return visit_member(List<u32, u64>(), bytes_of(type) / 8, visitor);
}

}  // namespace whitecap::rng
