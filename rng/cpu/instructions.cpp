// Asks once which instructions the processor has, and which WHITECAP_SIMD allows.
#include "rng/cpu/instructions.hpp"

#include "kernels/backends/interpreter.hpp"

namespace whitecap::rng {

Instructions instructions() {
  static const Instructions chosen = [] {
    const kernels::InstructionSet allowed = kernels::allowed_instruction_set();
    if (allowed == kernels::InstructionSet::baseline) return Instructions::portable;
    return allowed == kernels::InstructionSet::avx2 ? Instructions::avx2 : Instructions::avx512;
  }();
  return chosen;
}

}  // namespace whitecap::rng
