#include "kernels/backends/prelude.hpp"

#include <algorithm>
#include <string_view>

#include "kernels/backends/ptx.hpp"
#include "kernels/ir/functions.hpp"
#include "kernels/ir/routines.hpp"

namespace whitecap::kernels {
namespace {

constexpr std::string_view common_prelude = R"(typedef long long wide;
template <class T, int N> struct alignas(N * sizeof(T)) Run { T at[N]; };
)";

constexpr std::string_view bf16_prelude = R"(struct bf16 { unsigned short bits; };
union Word { float number; unsigned bits; };
__device__ inline float widen(bf16 x) { Word w; w.bits = (unsigned)x.bits << 16; return w.number; }
__device__ inline float widen_bf16(unsigned word, int half) {
  Word w; w.bits = half == 0 ? word << 16 : word & 0xffff0000u; return w.number;
}
__device__ inline bf16 to_bf16(float x) {
#if __CUDA_ARCH__ >= 800
  bf16 y; asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(y.bits) : "f"(x)); return y;
#else
  Word w; w.number = x;
  return {(unsigned short)(x != x ? 0x7fff : (w.bits + 0x7fff + (w.bits >> 16 & 1)) >> 16)};
#endif
}
)";

constexpr std::string_view hip_f16_prelude = R"(typedef _Float16 f16;
__device__ inline float widen(f16 x) { return (float)x; }
__device__ inline f16 to_f16(float x) { return (f16)x; }
)";

constexpr std::string_view call_prelude = R"(template <auto Routine>
__device__ __forceinline__ Run<real, 2> call(const void* data, const void* constants, real re, real im, wide i = 0,
                                             wide j = 0, wide k = 0, wide l = 0, wide m = 0, wide n = 0) {
  const wide index[] = {i, j, k, l, m, n};
  Routine(re, im, index, data, constants);
  return {{re, im}};
}
)";

/// Arguments, as far as the program reads it: a launch copies only what the kernel declares.
std::string arguments_type(bool hooked) {
  const auto list = [](const char* declaration, const auto& array) {
    return std::string(" ") + declaration + "[" + std::to_string(array.size()) + "];";
  };
  const Arguments a;
  std::string text = hooked ? "struct Constants {" + list("wide at", a.hooks.constants) + " };\n" : "";
  text += "struct Arguments {\n " + list("void* pointers", a.pointers) + " wide first_cluster;" +
          list("wide integers", a.integers) + list("double reals", a.reals) +
          list("float single_reals", a.single_reals);
  if (hooked) text += list("const void* hook_data", a.hooks.data) + " Constants hook_constants;";
  return text + "\n};\n";
}

bool applies(const Program& program, Function function) {
  return std::ranges::any_of(program.code, [&](const Instruction& i) {
    return i.op == Op::function && static_cast<Function>(i.immediate) == function;
  });
}

}  // namespace

std::string type_name(Scalar scalar) {
  constexpr std::array names{"float", "double", "f16",  "bf16",          "int", "signed char",
                             "short", "int",    "wide", "unsigned char", "wide"};
  return names[static_cast<std::size_t>(scalar)];
}

std::string routine_head(Routine routine) {
  return std::string("__device__ __forceinline__ void ") + facts_of(routine).name +
         "(real& re, real& im, const wide* index, const void* address, const void* constants)";
}

std::string prelude(const Program& program, Dialect dialect) {
  const auto uses = [&](Scalar scalar) {
    return std::any_of(program.buffers.begin(), program.buffers.end(),
                       [&](const Buffer& b) { return b.scalar == scalar; });
  };
  std::string text(common_prelude);
  const bool calling = calls(program);
  text += arguments_type(calling);
  if (uses(Scalar::bf16) || applies(program, Function::round_to_bf16)) text += bf16_prelude;
  if (uses(Scalar::f16) || applies(program, Function::round_to_f16))
    text += dialect == Dialect::hip ? hip_f16_prelude : ptx::f16_prelude;
  if (program.cluster > 1) text += ptx::cluster_prelude;
  text += "typedef " + type_name(program.precision) + " real;\n";
  for (int f = 0; f < function_count; ++f) {
    const auto function = static_cast<Function>(f);
    if (applies(program, function)) text += definition_of(function, program.precision, dialect);
  }
  if (calling) text += call_prelude;
  for (int r = 0; calling && r < routine_count; ++r) {
    if (calls(program, static_cast<Routine>(r))) text += routine_head(static_cast<Routine>(r)) + ";\n";
  }
  return text;
}

}  // namespace whitecap::kernels
