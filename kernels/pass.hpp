// The description of a pass.
#pragma once

namespace whitecap::kernels {

struct Pass {};

}  // namespace whitecap::kernels
