// Kernels that between them hold every engine, every basic distribution and every kind of fill.
#pragma once

#include <vector>

#include "library/compile/compiler.hpp"
#include "rng/sources.hpp"

namespace whitecap::test {

/// Engines in f64 are for NVIDIA's cards alone, and hiprtc 5.2 never finishes compiling one of them.
inline std::vector<library::KernelSource> random_kernel_sources(kernels::Dialect dialect) {
  const bool quick_f64 = dialect == kernels::Dialect::cuda;
  const auto on_device = [](whitecap_distribution_kind kind, whitecap_type type, double a = 0.5) {
    return rng::Sampler({.kind = kind, .type = type, .a = a, .b = 1}).on_device();
  };
  using rng::dense_kernel, rng::view_kernel, rng::vendor_kernel, rng::step_kernel, rng::VendorOutput;
  const rng::Sampler each(whitecap_poisson_each(WHITECAP_TYPE_I64, nullptr, WHITECAP_TYPE_F32));
  std::vector<library::KernelSource> sources;
  for (const rng::KernelDefinition& definition :
       {dense_kernel(WHITECAP_PHILOX, on_device(WHITECAP_BITS, WHITECAP_TYPE_U32), false),
        dense_kernel(WHITECAP_PHILOX, on_device(WHITECAP_UNIFORM, WHITECAP_TYPE_F32), true),
        dense_kernel(WHITECAP_PHILOX, on_device(WHITECAP_NORMAL, WHITECAP_TYPE_F32), false, quick_f64),
        dense_kernel(WHITECAP_PHILOX, on_device(WHITECAP_NORMAL, WHITECAP_TYPE_F64), false),
        dense_kernel(WHITECAP_PHILOX, on_device(WHITECAP_POISSON, WHITECAP_TYPE_U32), false),
        dense_kernel(WHITECAP_PHILOX, on_device(WHITECAP_GAMMA, WHITECAP_TYPE_F32), false),
        dense_kernel(WHITECAP_XORWOW, on_device(WHITECAP_NORMAL, WHITECAP_TYPE_F64), false),
        dense_kernel(WHITECAP_MRG32K3A, on_device(WHITECAP_POISSON, WHITECAP_TYPE_U64, 1000), false),
        dense_kernel(WHITECAP_XORWOW, on_device(WHITECAP_LOG_NORMAL, WHITECAP_TYPE_F16), false),
        dense_kernel(WHITECAP_XORWOW, on_device(WHITECAP_INTEGERS, WHITECAP_TYPE_I64), true),
        dense_kernel(WHITECAP_MRG32K3A, on_device(WHITECAP_BERNOULLI, WHITECAP_TYPE_U8), false, quick_f64),
        dense_kernel(WHITECAP_PHILOX, on_device(WHITECAP_NORMAL, WHITECAP_TYPE_F32, 0), false, quick_f64),
        rng::guarded(dense_kernel(WHITECAP_PHILOX, each.on_device(), false)),
        view_kernel(WHITECAP_PHILOX, each.on_device(), false, 1),
        view_kernel(WHITECAP_XORWOW, on_device(WHITECAP_EXPONENTIAL, WHITECAP_TYPE_BF16), true, 0),
        view_kernel(WHITECAP_MRG32K3A, on_device(WHITECAP_GAMMA, WHITECAP_TYPE_F64), false, 5),
        vendor_kernel(WHITECAP_PHILOX, {VendorOutput::normal, false}),
        vendor_kernel(WHITECAP_XORWOW, {VendorOutput::words, false}),
        vendor_kernel(WHITECAP_MRG32K3A, {VendorOutput::uniform, true}),
        step_kernel("Advance<Xorwow>"),
        step_kernel("LinkSwaps"),
        step_kernel("Search<" + each.check_spelling(5) + ">"),
        rng::guard_kernel(each.check_spelling(0)),
        rng::script_kernel(WHITECAP_PHILOX, "DirichletScript", false),
        rng::script_kernel(WHITECAP_PHILOX, "InversionScript", false),
        rng::guarded(step_kernel("SumGammaLevels", true)),
        rng::guarded(step_kernel("FinishShortRows", true)),
        rng::guarded(step_kernel("FinishLongRows", true)),
        step_kernel("FactorPanel", true),
        step_kernel("SobolFill<u32, Normal<float>, 1, false>"),
        step_kernel("SobolFill<u32, Normal<float>, 4, true>")}) {
    sources.push_back({definition.text(), rng::kernel_entry});
  }
  return sources;
}

}  // namespace whitecap::test
