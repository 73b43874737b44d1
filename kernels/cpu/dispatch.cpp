#include "kernels/cpu/dispatch.hpp"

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
  // The sets run from the best to the portable one.
  const int excluded = static_cast<int>(best_instruction_set()) - static_cast<int>(allowed_instruction_set());
  return *vector_sets().at(excluded);
}

}  // namespace whitecap::kernels::cpu
