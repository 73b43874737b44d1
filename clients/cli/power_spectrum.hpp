// A field's power spectrum: the one that a law asks for, and the one measured.
#pragma once

#include <cstdint>
#include <vector>

#include "whitecap/whitecap.hpp"

namespace whitecap::cli {

/// Fills the field's table with P = amplitude · k^slope. The rows that two resolutions of one box share are equal.
void set_power_law(Field& field, double amplitude, double slope);

/// Means over the modes in a range of wavenumbers.
struct Shell {
  std::int64_t modes = 0;
  double wavenumber = 0;
  double asked = 0;
  double measured = 0;
};

/// Transforms a field's values forward, and sorts the modes into three shells an octave. Empty shells are left out.
std::vector<Shell> measure_spectrum(const Context& context, const Field& field, const void* values);

/// Throws std::range_error, with both ranges of k, if the field is zero because its table misses every mode.
void require_power(const Field& field, const std::vector<Shell>& shells);

}  // namespace whitecap::cli
