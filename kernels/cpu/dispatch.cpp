#include "kernels/cpu/dispatch.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "kernels/backends/interpreter.hpp"

namespace whitecap::kernels::cpu {
namespace {

template <int VectorBytes>
const VectorSet* vector_set(const char* name, int registers) {
  static const VectorSet set = [&] {
    VectorSet made{name, {VectorBytes, VectorBytes / 4, registers}, {VectorBytes, VectorBytes / 8, registers}};
    set_moves<VectorBytes>(made.f32, made.f64);
    set_arithmetic<VectorBytes>(made.f32, made.f64);
    set_butterflies<VectorBytes>(made.f32, made.f64);
    set_strip_moves<VectorBytes>(made.strips[0], made.strips[1]);
    set_strip_arithmetic<VectorBytes>(made.strips[0], made.strips[1]);
    return made;
  }();
  return &set;
}

}  // namespace

std::vector<const VectorSet*> vector_sets() {
#ifdef __x86_64__
  std::vector<const VectorSet*> sets;
  if (best_instruction_set() >= InstructionSet::avx512) sets.push_back(vector_set<64>("avx512", 32));
  if (best_instruction_set() >= InstructionSet::avx2) sets.push_back(vector_set<32>("avx2", 16));
  sets.push_back(vector_set<16>("portable", 16));
  return sets;
#else
  return {vector_set<16>("portable", 32)};
#endif
}

const VectorSet& chosen_vector_set() {
  const char* const variable = std::getenv("WHITECAP_SIMD");
  const std::string cap = variable == nullptr || *variable == '\0' ? "avx512" : variable;
  const int most = cap == "avx512" ? 64 : cap == "avx2" ? 32 : cap == "portable" ? 16 : 0;
  for (const VectorSet* set : vector_sets()) {
    if (set->f32.vector_bytes <= most) return *set;
  }
  throw std::invalid_argument("WHITECAP_SIMD is '" + cap + "', not avx512, avx2 or portable");
}

}  // namespace whitecap::kernels::cpu
