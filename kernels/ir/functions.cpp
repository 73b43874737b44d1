#include "kernels/ir/functions.hpp"

#include <array>

namespace whitecap::kernels {
namespace {

struct Row {
  const char* name;
  double cost;
  const char* body;
  /// For f32 on NVIDIA cards, where the library's version branches, and so keeps a thread's elements from overlapping.
  /// These are within two units of the last place.
  const char* without_branches = nullptr;
};

// Scaling by a power of two keeps the squares in range.
constexpr const char* scaled_hypot = R"(const real m = fmaxf(fabsf(a), fabsf(b));
  const real down = m > 0x1p40f ? 0x1p-80f : m < 0x1p-40f ? 0x1p90f : 1.0f;
  const real up = m > 0x1p40f ? 0x1p80f : m < 0x1p-40f ? 0x1p-90f : 1.0f;
  a *= down; b *= down;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(a) : "f"(fmaf(a, a, b * b)));
  return a * up;)";

constexpr std::array<Row, function_count> rows{{
    {"sqrt", 4, "return sqrt(a);", R"(asm("sqrt.approx.f32 %0, %0;" : "+f"(a)); return a;)"},
    {"abs", 0, "return fabs(a);"},
    {"floor", 2, "return floor(a);"},
    {"exp", 9, "return exp(a);"},
    {"expm1", 20, "return expm1(a);"},
    {"log", 22, "return log(a);"},
    // CUDA's own falls short of 3 at 8.
    {"log2", 30, "int exponent; return frexp(a, &exponent) == real(0.5) ? real(exponent - 1) : log2(a);"},
    {"log10", 24, "return log10(a);"},
    {"log1p", 25, "return log1p(a);"},
    {"sin", 20, "return sin(a);"},
    {"cos", 20, "return cos(a);"},
    {"tanh", 18, "return tanh(a);"},
    {"round_to_f32", 1, "return (float)a;"},
    {"round_to_f16", 2, "return widen(to_f16((float)a));"},
    {"round_to_bf16", 4, "return widen(to_bf16((float)a));"},
    {"divide", 6, "return a / b;", R"(asm("div.full.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); return a;)"},
    {"hypot", 13, "return hypot(a, b);", scaled_hypot},
    {"atan2", 45, "return atan2(a, b);"},
    {"pow", 70, "return pow(a, b);"},
    {"fmod", 30, "return fmod(a, b);"},
    {"copysign", 1, "return copysign(a, b);"},
    {"minimum", 2, "return a < b || a != a ? a : b;"},
    {"maximum", 2, "return a > b || a != a ? a : b;"},
    {"less", 1, "return a < b ? 1 : 0;"},
    {"less_equal", 1, "return a <= b ? 1 : 0;"},
    {"equal", 1, "return a == b ? 1 : 0;"},
    {"select", 1, "return a != 0 ? b : c;"},
}};

const Row& row_of(Function function) { return rows[static_cast<std::size_t>(function)]; }

}  // namespace

const char* name_of(Function function) { return row_of(function).name; }

double cost_of(Function function, Scalar precision) {
  const double cost = row_of(function).cost;
  return precision == Scalar::f64 && cost > 2 ? 2 * cost + 6 : cost;
}

std::string definition_of(Function function, Scalar precision, Dialect dialect) {
  constexpr std::array parameters{"(real a)", "(real a, real b)", "(real a, real b, real c)"};
  const Row& row = row_of(function);
  const bool special = row.without_branches != nullptr && precision == Scalar::f32 && dialect == Dialect::cuda;
  return std::string("__device__ __forceinline__ real apply_") + row.name + parameters[arity(function) - 1] + " {\n  " +
         (special ? row.without_branches : row.body) + "\n}\n";
}

}  // namespace whitecap::kernels
