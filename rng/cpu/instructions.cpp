// Asks the processor, once, which instructions it has.
#include "rng/cpu/instructions.hpp"

#include <cstdlib>
#include <string_view>

namespace whitecap::rng {

Instructions instructions() {
  static const Instructions best = [] {
#ifdef __x86_64__
    const char* const variable = std::getenv("WHITECAP_SIMD");
    const std::string_view limit = variable != nullptr ? variable : "";
    if (limit != "portable" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
      return wide && limit != "avx2" ? Instructions::avx512 : Instructions::avx2;
    }
#endif
    return Instructions::portable;
  }();
  return best;
}

}  // namespace whitecap::rng
