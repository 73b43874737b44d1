// A list of types that is chosen from by number. Host and device code.
#pragma once

namespace whitecap::rng {

template <typename... Types>
struct List {
  static constexpr int size = sizeof...(Types);
};

template <typename AnyList, int Index>
struct Member;

template <typename First, typename... Rest>
struct Member<List<First, Rest...>, 0> {
  using Type = First;
};

template <typename First, typename... Rest, int Index>
struct Member<List<First, Rest...>, Index> : Member<List<Rest...>, Index - 1> {};

template <typename AnyList, int Index>
using At = typename Member<AnyList, Index>::Type;

}  // namespace whitecap::rng
