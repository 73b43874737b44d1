// Asks once which instructions the processor has, and which WHITECAP_SIMD allows.
#include "rng/cpu/instructions.hpp"

#include <cstdlib>
#include <string_view>

#include "kernels/backends/interpreter.hpp"

namespace whitecap::rng {

Instructions instructions() {
  static const Instructions chosen = [] {
    const char* const variable = std::getenv("WHITECAP_SIMD");
    const std::string_view limit = variable != nullptr ? variable : "";
    const kernels::InstructionSet best = kernels::best_instruction_set();
    if (limit == "portable" || best < kernels::InstructionSet::avx2) return Instructions::portable;
    return limit == "avx2" || best < kernels::InstructionSet::avx512 ? Instructions::avx2 : Instructions::avx512;
  }();
  return chosen;
}

}  // namespace whitecap::rng
