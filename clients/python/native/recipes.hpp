// What random.cpp shares with the recipes of repeated fills.
#pragma once

#include "binding.hpp"
#include "whitecap/random.h"

namespace whitecap::python {

/// Takes a distribution's real parameters. False unless each is one of Python's own numbers.
bool read_numbers(const nb::tuple& parameters, whitecap_distribution& distribution);

void bind_recipes(nb::module_& module);

}  // namespace whitecap::python
