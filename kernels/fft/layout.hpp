// Places a tile in shared memory so that neither side of an exchange meets bank conflicts.
#pragma once

#include "kernels/fft/pass.hpp"

namespace whitecap::kernels {

struct Layout {
  Sum address;
  std::int64_t elements = 1;
};

/// The best layout found for the exchange from `writer` to `reader`. Padding stays within `capacity` elements.
Layout exchange_layout(const Pass& pass, const Stage& writer, const Stage& reader, int element_bytes,
                       std::int64_t capacity);

}  // namespace whitecap::kernels
