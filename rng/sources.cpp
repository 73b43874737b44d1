// The kernels' definitions: each instantiates one body of gpu_kernels.hpp.
#include "rng/sources.hpp"

#include <array>

#include "rng/dense.hpp"

namespace whitecap::rng {
namespace {

std::string engine_type(whitecap_engine engine) { return std::array{"Philox", "Xorwow", "Mrg32k3a"}.at(engine); }

/// Asking for one resident block keeps the compiler from spilling registers to fit more.
std::string define(int threads, const std::string& parameters, const std::string& body) {
  return "extern \"C\" __global__ void __launch_bounds__(" + std::to_string(threads) + ", 1) " + kernel_entry + "(" +
         parameters + ") { " + body + "; }";
}

std::string origin_parameters(bool state_on_device) {
  return std::string(state_on_device ? "const Origin*" : "Origin") + " origin, const JumpTable* jumps, ";
}

}  // namespace

std::string dense_kernel(whitecap_engine engine, const Sampler& sampler, bool state_on_device) {
  return define(engine == WHITECAP_PHILOX ? philox_threads : linear_threads,
                origin_parameters(state_on_device) + "DenseFill fill, " + sampler.type + " distribution",
                "fill_dense<" + engine_type(engine) + ">(load(origin), jumps, fill, distribution)");
}

std::string view_kernel(whitecap_engine engine, const Sampler& sampler, bool state_on_device) {
  return define(
      default_threads,
      origin_parameters(state_on_device) + "View view, u64 run, void* output, " + sampler.type + " distribution",
      "fill_view<" + engine_type(engine) + ">(load(origin), jumps, view, run, output, distribution)");
}

std::string vendor_kernel(whitecap_engine engine, VendorKind kind) {
  const std::string output = std::array{"words", "uniform", "normal"}.at(static_cast<int>(kind.output));
  const std::string type = kind.output == VendorOutput::words ? "u32" : kind.wide ? "double" : "float";
  return define(default_threads, "VendorFill fill, const JumpTable* jumps, u32 blocks_per_piece",
                "fill_vendor<" + engine_type(engine) + ", VendorOutput::" + output + ", " + type +
                    ">(fill, jumps, blocks_per_piece)");
}

std::string advance_kernel(whitecap_engine engine) {
  return define(1, "Origin* state, const JumpTable* jumps, u64 words",
                "advance<" + engine_type(engine) + ">(*state, jumps, words)");
}

std::string store_kernel() { return define(1, "Origin* state, Origin origin", "*state = origin"); }

std::string check_kernel() {
  return define(default_threads, "Lambdas lambdas, u64 count, u64* found", "find_invalid(lambdas, count, found)");
}

std::string kernel_text(const std::string& definition) {
  return std::string(device_header_text()) + std::string(kernel_header_text()) + "using namespace whitecap::rng;\n" +
         definition + "\n";
}

std::vector<std::string> representative_kernels() {
  const auto sampler = [](whitecap_distribution_kind kind, whitecap_type type) {
    return make_sampler({.kind = kind, .type = type, .a = 0.5, .b = 1});
  };
  return {dense_kernel(WHITECAP_PHILOX, sampler(WHITECAP_BITS, WHITECAP_TYPE_U32), false),
          dense_kernel(WHITECAP_PHILOX, sampler(WHITECAP_UNIFORM, WHITECAP_TYPE_F32), true),
          dense_kernel(WHITECAP_PHILOX, sampler(WHITECAP_NORMAL, WHITECAP_TYPE_F32), false),
          dense_kernel(WHITECAP_PHILOX, sampler(WHITECAP_NORMAL, WHITECAP_TYPE_F64), false),
          dense_kernel(WHITECAP_PHILOX, sampler(WHITECAP_POISSON, WHITECAP_TYPE_U32), false),
          dense_kernel(WHITECAP_PHILOX, sampler(WHITECAP_GAMMA, WHITECAP_TYPE_F32), false),
          dense_kernel(WHITECAP_XORWOW, sampler(WHITECAP_NORMAL, WHITECAP_TYPE_F64), false),
          dense_kernel(WHITECAP_MRG32K3A, make_sampler(whitecap_poisson(WHITECAP_TYPE_U64, 1000)), false),
          dense_kernel(WHITECAP_XORWOW, sampler(WHITECAP_LOG_NORMAL, WHITECAP_TYPE_F16), false),
          dense_kernel(WHITECAP_XORWOW, sampler(WHITECAP_INTEGERS, WHITECAP_TYPE_I64), true),
          dense_kernel(WHITECAP_MRG32K3A, sampler(WHITECAP_BERNOULLI, WHITECAP_TYPE_U8), false),
          view_kernel(WHITECAP_PHILOX, sampler(WHITECAP_POISSON_EACH, WHITECAP_TYPE_I64), false),
          view_kernel(WHITECAP_XORWOW, sampler(WHITECAP_EXPONENTIAL, WHITECAP_TYPE_BF16), true),
          view_kernel(WHITECAP_MRG32K3A, sampler(WHITECAP_GAMMA, WHITECAP_TYPE_F64), false),
          vendor_kernel(WHITECAP_PHILOX, {VendorOutput::normal, false}),
          vendor_kernel(WHITECAP_XORWOW, {VendorOutput::words, false}),
          vendor_kernel(WHITECAP_MRG32K3A, {VendorOutput::uniform, true}),
          advance_kernel(WHITECAP_XORWOW),
          store_kernel(),
          check_kernel()};
}

}  // namespace whitecap::rng
