// Runs programs on the CPU: each operation as a loop over a block's threads, and the blocks over the cores.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels {

/// All give the same bits. The baseline of x86-64 has no fused multiply-add, which makes it several times slower.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// The widest that this processor has.
InstructionSet best_instruction_set();

/// The widest of those that WHITECAP_SIMD allows. Throws std::invalid_argument for an unknown name.
InstructionSet allowed_instruction_set();

/// A program prepared for the CPU. Immutable, so any number of threads may run one at once.
class Interpreter {
 public:
  explicit Interpreter(const Program& program, InstructionSet instructions = best_instruction_set());

  /// Runs that many clusters of blocks, numbered from `arguments.first_cluster`, and returns when all have finished.
  void run(const Arguments& arguments, std::int64_t clusters) const;

 private:
  struct Prepared;
  std::shared_ptr<const Prepared> prepared_;
};

}  // namespace whitecap::kernels
