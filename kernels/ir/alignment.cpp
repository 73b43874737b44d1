// Finds a program's wide accesses to the caller's arrays, and splits them.
#include "kernels/ir/alignment.hpp"

#include "kernels/ir/builder.hpp"

namespace whitecap::kernels {
namespace {

bool needs_alignment(const Program& program, const Instruction& instruction) {
  if ((instruction.op != Op::load && instruction.op != Op::store) || instruction.width == 1) return false;
  const Buffer& buffer = program.buffers[instruction.buffer];
  return buffer.space == Space::global || (buffer.space == Space::constant && buffer.pointer != tables_pointer);
}

}  // namespace

Alignment::Alignment(const Program& program) {
  for (const Instruction& access : program.code) {
    if (!needs_alignment(program, access)) continue;
    const Buffer& buffer = program.buffers[access.buffer];
    const std::pair<int, std::uintptr_t> mask{buffer.pointer, access.width * size_of(buffer.scalar) - 1};
    if (std::ranges::count(masks_, mask) == 0) masks_.push_back(mask);
  }
}

Program for_any_alignment(const Program& program) {
  Program split = program;
  split.code.clear();
  std::vector<Value> renamed(program.code.size());
  for (std::size_t i = 0; i < program.code.size(); ++i) {
    const Instruction& original = program.code[i];
    Instruction instruction = original;
    for_each_use(instruction, [&](Value& use) { use = renamed[use]; });
    renamed[i] = static_cast<Value>(split.code.size());
    // The pieces of a load follow one another.
    if (original.op == Op::part && needs_alignment(program, program.code[original.operands[0]]))
      instruction.operands[0] += static_cast<Value>(std::exchange(instruction.immediate, 0));
    if (!needs_alignment(program, original)) {
      split.code.push_back(instruction);
      continue;
    }
    for (int part = 0; part < original.width; ++part) {
      Instruction& piece = split.code.emplace_back(instruction);
      piece.width = 1;
      piece.operands = {instruction.operands[part]};
      piece.immediate += part;
    }
  }
  return split;
}

}  // namespace whitecap::kernels
