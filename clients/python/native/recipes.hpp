// What random.cpp shares with the recipes of repeated fills.
#pragma once

#include <array>
#include <span>
#include <tuple>

#include "binding.hpp"
#include "whitecap/random.hpp"

namespace whitecap::python {

/// A fill from a generator, less what changes from call to call: its numbers, and the addresses of its arrays.
struct DirectFill {
  /// Which parameter it is, then its type and strides.
  using ParameterArray = std::tuple<int, int, Lengths>;

  int kind;
  int type;
  Lengths shape;
  Lengths strides;
  std::vector<ParameterArray> arrays;

  /// Integers' `bounds` are given modulo 2^64, so that they serve signed and unsigned types.
  void run(const Generator& generator, std::span<const double> numbers, std::array<std::uint64_t, 2> bounds,
           std::span<const Address> addresses, Address output, Address stream) const;
};

/// Takes a distribution's real parameters. False unless each is one of Python's own numbers.
bool read_numbers(const nb::tuple& parameters, whitecap_distribution& distribution);

void bind_recipes(nb::module_& module);

}  // namespace whitecap::python
