// The checking mode notices each kind of fault, and counts what a program costs.
#include <gmock/gmock.h>

#include "kernels/ir/lowering.hpp"
#include "tests/kernels/assembler.hpp"

namespace whitecap::kernels::assembled {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The checker's complaint, or nothing.
std::string fault_of(const Assembler& a, int clusters = 1, bool in_place = false) {
  Memory<float> memory(64);
  memory.in_place = in_place;
  try {
    memory.check(a.program, clusters);
  } catch (const ProgramFault& fault) {
    return fault.what();
  }
  return "";
}

TEST(Checker, FindsAMissingBarrier) {
  EXPECT_EQ(fault_of(reversal(8, true)), "");
  EXPECT_THAT(fault_of(reversal(8, false)), HasSubstr("thread 0: race on scalar 7, written by block 0, thread 7"));

  Assembler reuse = reversal(8, true);
  reuse.store(shared, reuse.thread, {reuse.real(1)});
  EXPECT_THAT(fault_of(reuse), HasSubstr("race on scalar 0, read by block 0, thread 7"));
}

TEST(Checker, RemembersEveryReader) {
  Assembler a = reversal(8, true);
  a.barrier();
  const auto first = a.load(shared, a.integer(0));
  a.store(shared, a.integer(0), first, {.guard = a.below(a.mirror(a.thread, 8), 1)});
  EXPECT_THAT(fault_of(a), HasSubstr("read by block 0, thread (several)"));
}

TEST(Checker, DemandsAClusterBarrierBeforeRemoteStoresAndADeliveryAfter) {
  EXPECT_EQ(fault_of(rotation(4, true, true)), "");
  EXPECT_THAT(fault_of(rotation(4, true, false)), HasSubstr("race on scalar 0, not yet delivered but sent by block 2"));
  EXPECT_THAT(fault_of(rotation(4, false, true)), HasSubstr("may not have started"));

  Assembler unfinished = rotation(4, true, true);
  unfinished.store(shared, unfinished.thread, {unfinished.real(1)},
                   {.owner = unfinished.mirror(unfinished.rank, 3), .offset = 4});
  EXPECT_THAT(fault_of(unfinished), HasSubstr("may have exited"));
  unfinished.deliver(12);
  EXPECT_THAT(fault_of(unfinished), HasSubstr("16 bytes arrive, not 12"));
}

TEST(Checker, SeesBothHalvesOfAClustersBarrier) {
  // A second rotation overwrites what the first has read.
  Assembler a = rotation(4, true, true);
  a.barrier(true);
  a.store(shared, a.thread, {a.real(1)}, {.owner = a.mirror(a.rank, 3)});
  a.deliver(16);
  a.program = lowered(a.program);
  EXPECT_EQ(fault_of(a), "");

  const auto fault_with_last = [&](Op op, const Instruction& replacement) {
    Assembler changed = a;
    *std::ranges::find(changed.program.code.rbegin(), changed.program.code.rend(), op, &Instruction::op) = replacement;
    return fault_of(changed);
  };
  EXPECT_THAT(fault_with_last(Op::await, {.op = Op::barrier}), HasSubstr("race on scalar 0, read by block 2"));
  EXPECT_THAT(fault_with_last(Op::arrive, {.op = Op::arrive}), HasSubstr("race on scalar 0, read by block 2"));
  EXPECT_THAT(fault_with_last(Op::arrive, {.op = Op::barrier}), HasSubstr("has not arrived"));
}

TEST(Checker, KnowsThatADeliveryOrdersOnlyWhatWasSent) {
  Assembler local(4, 2);
  local.barrier(true);
  local.store(shared, local.thread, {local.real(1)});
  local.deliver(0);
  local.load(shared, local.mirror(local.thread, 4));
  EXPECT_THAT(fault_of(local), HasSubstr("race on scalar 3, written by block 0, thread 3"));

  Assembler overwrite = rotation(4, true, true);
  overwrite.barrier();
  overwrite.store(shared, overwrite.thread, {overwrite.real(1)}, {.owner = overwrite.mirror(overwrite.rank, 3)});
  EXPECT_THAT(fault_of(overwrite), HasSubstr("race on scalar 0, read by block 2"));
}

TEST(Checker, FindsUnwrittenSharedMemoryInEachCluster) {
  Assembler a(4);
  a.store(shared, a.thread, {a.real(1)}, {.guard = a.below(a.cluster, 1)});
  a.load(shared, a.thread);
  EXPECT_EQ(fault_of(a, 1), "");
  EXPECT_THAT(fault_of(a, 2), HasSubstr("cluster 1, block 0, thread 0: nothing has written"));
}

TEST(Checker, FindsAccessesOutOfBoundsOrMisaligned) {
  const auto fault = [](std::uint8_t buffer, int width, std::int64_t offset) {
    Assembler a(1);
    a.store(buffer, a.thread, std::vector(width, a.real(1)), {.offset = offset});
    return fault_of(a);
  };
  EXPECT_EQ(fault(output, 2, 62), "");
  EXPECT_THAT(fault(output, 1, 64), HasSubstr("scalar 64 is out of bounds [0, 64)"));
  EXPECT_THAT(fault(output, 1, -1), HasSubstr("out of bounds"));
  EXPECT_THAT(fault(shared, 1, 1024), HasSubstr("out of bounds"));
  EXPECT_THAT(fault(output, 2, 1), HasSubstr("misaligned"));
  EXPECT_THAT(fault(shared, 4, 2), HasSubstr("misaligned"));
}

TEST(Checker, FindsIntegersThatAGpuWouldGetWrong) {
  Assembler narrow(8);
  narrow.program.code[narrow.thread].high = 6;
  EXPECT_THAT(fault_of(narrow), HasSubstr("the integer 7 is outside its claimed range"));

  Assembler negative(8);
  negative.over(negative.mirror(negative.thread, 4), 2);
  EXPECT_THAT(fault_of(negative), HasSubstr("the dividend -1 is negative"));
}

TEST(Checker, FindsIllTypedInstructions) {
  Assembler sum(1);
  sum.add(sum.thread, sum.real(1));
  EXPECT_THAT(fault_of(sum), HasSubstr("an operand has the wrong type"));

  Assembler early(1);
  early.add(early.thread, 99);
  EXPECT_THAT(fault_of(early), HasSubstr("not made before it"));
}

TEST(Checker, FindsGlobalRaces) {
  Assembler twice(8);
  twice.store(output, twice.over(twice.thread, 2), {twice.real(1)});
  EXPECT_THAT(fault_of(twice), HasSubstr("written by block 0, thread 0"));

  Assembler same_tile(8);
  same_tile.store(output, same_tile.thread, {same_tile.real(1)});
  EXPECT_THAT(fault_of(same_tile, 2), HasSubstr("written by another cluster"));

  Assembler shift(1);
  shift.store(output, shift.cluster, shift.load(input, shift.cluster, 1, {.offset = 1}));
  EXPECT_EQ(fault_of(shift, 2), "");
  EXPECT_THAT(fault_of(shift, 2, true), HasSubstr("read by another cluster"));

  Assembler in_place = reversal(8, true);
  EXPECT_EQ(fault_of(in_place, 2, true), "");
  in_place.program.buffers[input].space = Space::constant;
  EXPECT_THAT(fault_of(in_place, 2, true), HasSubstr("race"));
}

TEST(Checker, CountsBankConflictsAndSectors) {
  const auto profile_of = [](int stride, int width) {
    Assembler a(64);
    const Value address = a.times(a.thread, std::int64_t{stride} * width);
    a.store(shared, address, a.load(input, address, width));
    Memory<float> memory(1024 + 8);
    const auto misalignment = reinterpret_cast<std::uintptr_t>(memory.in.data()) % 32 / sizeof(float);
    for (Instruction& instruction : a.program.code) {
      if (instruction.op == Op::load) instruction.immediate = static_cast<std::int64_t>((8 - misalignment) % 8);
    }
    Profile profile;
    memory.check(a.program, 1, &profile);
    return std::array{profile.shared_wavefronts, profile.bank_conflicts, profile.loaded_sectors, profile.loaded_bytes};
  };
  EXPECT_THAT(profile_of(1, 1), ElementsAre(2, 0, 8, 256));
  EXPECT_THAT(profile_of(1, 2), ElementsAre(4, 0, 16, 512));
  EXPECT_THAT(profile_of(16, 1), ElementsAre(32, 30, 64, 256));
  EXPECT_THAT(profile_of(15, 1), ElementsAre(2, 0, 64, 256));
  EXPECT_THAT(profile_of(4, 2), ElementsAre(16, 12, 64, 512));
}

}  // namespace
}  // namespace whitecap::kernels::assembled
