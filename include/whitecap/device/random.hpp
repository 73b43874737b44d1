// Whitecap's random numbers inside your own CUDA or HIP kernels, or in host code: C++17, nothing to link.
//
//     whitecap::rng::Generator<whitecap::rng::Philox> generator(seed, /*stream=*/thread);
//     const float z = generator(whitecap::rng::Normal<float>());
//
// The values are those that the library's fills write. Do not compile with -ffast-math, which may reorder sums.
#pragma once

#include "whitecap/device/counts.hpp"
#include "whitecap/device/generator.hpp"
#include "whitecap/device/mrg32k3a.hpp"
#include "whitecap/device/quantiles.hpp"
#include "whitecap/device/ratios.hpp"
#include "whitecap/device/sobol.hpp"
#include "whitecap/device/xorwow.hpp"
