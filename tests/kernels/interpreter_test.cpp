// The interpreter and its checking mode, on programs assembled by hand so that they can be wrong on purpose.
#include "kernels/interpreter.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "kernels/checker.hpp"
#include "kernels/half.hpp"
#include "kernels/workers.hpp"

namespace whitecap::kernels {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint8_t input = 0;
constexpr std::uint8_t output = 1;
constexpr std::uint8_t shared = 2;
constexpr std::uint8_t table = 3;

struct Access {
  Value guard = no_value;
  Value owner = no_value;
  std::int64_t offset = 0;
};

/// Appends instructions as they are, claiming nothing about their ranges.
struct Assembler {
  Program program;
  Value thread;
  Value rank;
  Value cluster;

  explicit Assembler(int threads, int blocks = 1, Scalar stored = Scalar::f32) {
    const Scalar working = working_precision(stored);
    program = {.precision = working,
               .threads = threads,
               .cluster = blocks,
               .shared_bytes = 1024 * size_of(working) + (blocks > 1 ? 2 * mailbox_bytes : 0),
               .buffers = {{Space::global, stored, 1},
                           {Space::global, stored, 2},
                           {Space::shared, working},
                           {Space::constant, Scalar::i32, 0}}};
    thread = emit(Op::thread, Type::integer);
    rank = emit(Op::rank, Type::integer);
    cluster = emit(Op::cluster, Type::integer);
  }

  Value emit(Op op, Type type, std::vector<Value> operands = {}, std::int64_t immediate = 0) {
    Instruction instruction{.op = op, .type = type, .immediate = immediate, .low = INT64_MIN, .high = INT64_MAX};
    std::ranges::copy(operands, instruction.operands.begin());
    program.code.push_back(instruction);
    return static_cast<Value>(program.code.size()) - 1;
  }

  Value integer(std::int64_t n) { return emit(Op::integer, Type::integer, {}, n); }
  Value add(Value a, Value b) { return emit(Op::add, Type::integer, {a, b}); }
  Value times(Value a, std::int64_t n) { return emit(Op::scale, Type::integer, {a}, n); }
  Value over(Value a, std::int64_t n) { return emit(Op::quotient, Type::integer, {a}, n); }
  Value modulo(Value a, std::int64_t n) { return add(a, times(over(a, n), -n)); }
  Value mirror(Value a, std::int64_t n) { return add(integer(n - 1), times(a, -1)); }
  Value below(Value a, std::int64_t n) { return emit(Op::less, Type::flag, {a, integer(n)}); }
  Value in_grid() { return add(times(add(times(cluster, program.cluster), rank), program.threads), thread); }
  void barrier(bool whole_cluster = false) { emit(Op::barrier, Type::none, {}, whole_cluster ? 1 : 0); }
  void deliver(int bytes) { emit(Op::deliver, Type::none, {integer(bytes)}); }

  Value real(double number) {
    const Value value = emit(Op::real, Type::real);
    program.code.back().number = number;
    return value;
  }

  Value access(Op op, std::uint8_t buffer, Value address, const std::vector<Value>& values, int width, Access how) {
    const Value value = emit(op, Type::none, values, how.offset);
    Instruction& made = program.code.back();
    std::tie(made.buffer, made.width, made.address) = std::tuple(buffer, width, address);
    std::tie(made.guard, made.owner) = std::tuple(how.guard, how.owner);
    return value;
  }

  std::vector<Value> load(std::uint8_t buffer, Value address, int width = 1, Access how = {}) {
    const Value loaded = access(Op::load, buffer, address, {}, width, how);
    std::vector<Value> parts(width);
    for (int w = 0; w < width; ++w)
      parts[w] = emit(Op::part, buffer == table ? Type::integer : Type::real, {loaded}, w);
    return parts;
  }

  void store(std::uint8_t buffer, Value address, const std::vector<Value>& values, Access how = {}) {
    access(Op::store, buffer, address, values, static_cast<int>(values.size()), how);
  }
};

/// The memory behind an Assembler's buffers.
template <class T>
struct Memory {
  std::vector<T> in;
  std::vector<T> out;
  std::vector<std::int32_t> indices{0};
  bool in_place = false;

  explicit Memory(int size) : in(size), out(size, T(-1)) { std::iota(in.begin(), in.end(), T{0}); }

  Arguments arguments() {
    return {.pointers = {indices.data(), in.data(), in_place ? in.data() : out.data()},
            .integers = {3, 1 << 20},
            .reals = {0.1, -2.5, 0.3},
            .single_reals = {0.1F, -2.5F, 0.3F}};
  }

  void check(const Program& program, int clusters = 1, Profile* profile = nullptr) {
    const Regions regions{std::as_bytes(std::span(indices)), std::as_bytes(std::span(in)),
                          std::as_bytes(std::span(in_place ? in : out))};
    run_checked(program, arguments(), clusters, regions, profile);
  }

  /// Runs the checker, and the interpreter with each instruction set that the processor has, expecting the same bits.
  const std::vector<T>& run(const Program& program, int clusters = 1) {
    const Memory before = *this;
    check(program, clusters);
    for (const auto set : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
      if (set > best_instruction_set()) break;
      Memory fast = before;
      Interpreter(program, set).run(fast.arguments(), clusters);
      EXPECT_EQ(std::memcmp(fast.out.data(), out.data(), out.size() * sizeof(T)), 0) << "set " << static_cast<int>(set);
    }
    return out;
  }
};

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

Assembler reversal(int threads, bool with_barrier) {
  Assembler a(threads);
  a.store(shared, a.thread, a.load(input, a.in_grid()));
  if (with_barrier) a.barrier();
  a.store(output, a.in_grid(), a.load(shared, a.mirror(a.thread, threads)));
  return a;
}

/// Each of three blocks passes its values to the next. Without a flag, a block's barrier stands in.
Assembler rotation(int threads, bool meet_before, bool delivered) {
  Assembler a(threads, 3);
  a.barrier(meet_before);
  a.store(shared, a.thread, a.load(input, a.in_grid()), {.owner = a.modulo(a.add(a.rank, a.integer(1)), 3)});
  delivered ? a.deliver(4 * threads) : a.barrier();
  a.store(output, a.in_grid(), a.load(shared, a.thread));
  return a;
}

TEST(Interpreter, ExchangesThroughSharedMemoryAtAnyBlockSize) {
  for (const int threads : {1, 7, 64, 65, 243, 1024}) {
    const std::vector<float> out = Memory<float>(5 * threads).run(reversal(threads, true).program, 5);
    for (int i = 0; i < 5 * threads; ++i) ASSERT_EQ(out[i], i / threads * threads + threads - 1 - i % threads);
  }
}

TEST(Interpreter, StoresToTheOtherBlocksOfACluster) {
  EXPECT_THAT(Memory<float>(12).run(rotation(2, true, true).program, 2),
              ElementsAre(4, 5, 0, 1, 2, 3, 10, 11, 6, 7, 8, 9));
}

TEST(Interpreter, GuardsLoadZeroAndStoreNothing) {
  Assembler a(4);
  const auto values = a.load(input, a.times(a.thread, 3), 1, {.guard = a.below(a.thread, 2), .offset = 1});
  a.store(output, a.thread, values, {.guard = a.below(a.thread, 3)});
  EXPECT_THAT(Memory<float>(5).run(a.program), ElementsAre(1, 4, 0, -1, -1));
}

TEST(Interpreter, FusedMultiplyAddRoundsOnceWithEverySign) {
  Assembler a(1);
  const Value x = a.real(1 + 0x1p-20);
  for (int signs = 0; signs < 4; ++signs) {
    a.store(output, a.integer(signs), {a.emit(Op::fma, Type::real, {x, x, a.real(1 + 0x1p-19)}, signs)});
  }
  EXPECT_THAT(Memory<float>(4).run(a.program), ElementsAre(2 + 0x1p-18F, -0x1p-40F, 0x1p-40F, -2 - 0x1p-18F));
}

TEST(Interpreter, CallsAHookOnSamplesWhereItsGuardHolds) {
  Assembler a(3);
  a.program.buffers[input].scalar = Scalar::i8;
  const auto sample = a.load(input, a.times(a.thread, 2), 2);
  const Value guard = a.below(a.thread, 2);
  const Value call = a.emit(Op::call, Type::none, {sample[0], sample[1], a.integer(10), a.thread}, store_hook);
  a.program.code[call].guard = guard;
  a.program.code[call].width = 2;
  a.store(output, a.times(a.thread, 2),
          {a.emit(Op::part, Type::real, {call}, 0), a.emit(Op::part, Type::real, {call}, 1)});

  alignas(2) std::array<std::int8_t, 6> in{-128, 127, 3, -4, 5, 6};
  std::array<std::vector<float>, 2> outs{std::vector<float>(6, -1), std::vector<float>(6, -1)};
  Arguments arguments{.pointers = {nullptr, in.data(), outs[0].data()}, .hooks = {.constants = {1000}}};
  arguments.hooks.native[store_hook] = [](void* element, const std::int64_t* index, const void*,
                                          const void* constants) {
    static_cast<float*>(element)[1] +=
        static_cast<float>(index[0] * index[1] + index[5] + *static_cast<const std::int64_t*>(constants));
  };
  Interpreter(a.program).run(arguments, 1);
  arguments.pointers[2] = outs[1].data();
  run_checked(a.program, arguments, 1, {{{}, std::as_bytes(std::span(in)), std::as_bytes(std::span(outs[1]))}});
  for (const auto& out : outs) EXPECT_THAT(out, ElementsAre(-128, 1127, 3, 1006, 0, 0));
}

TEST(Interpreter, CallsAHookForAPairFromAnEvenIndexOn) {
  const auto pairs = [](std::int64_t apart) {
    Assembler a(2);
    const Value zero = a.emit(Op::real, Type::real);
    const Value call = a.emit(Op::call, Type::none, {zero, zero, a.integer(7), a.times(a.thread, apart)}, load_hook);
    a.program.code[call].width = 4;
    std::vector<Value> parts;
    for (int part = 0; part < 4; ++part) parts.push_back(a.emit(Op::part, Type::real, {call}, part));
    a.store(output, a.times(a.thread, 4), parts);
    return a.program;
  };
  alignas(16) std::array<std::array<float, 8>, 2> outs{};
  Arguments arguments{.pointers = {nullptr, nullptr, outs[0].data()}};
  arguments.hooks.native[load_hook] = [](void* element, const std::int64_t* index, const void*, const void*) {
    std::copy_n(index, 2, static_cast<float*>(element));
  };
  Interpreter(pairs(2)).run(arguments, 1);
  arguments.pointers[2] = outs[1].data();
  const auto check = [&](std::int64_t apart) {
    run_checked(pairs(apart), arguments, 1, {{{}, {}, std::as_bytes(std::span(outs[1]))}});
  };
  check(2);
  for (const auto& out : outs) EXPECT_THAT(out, ElementsAre(7, 0, 7, 1, 7, 2, 7, 3));
  EXPECT_THROW(check(3), ProgramFault);
}

TEST(Interpreter, DividesClusterNumbersOfAnySize) {
  for (const std::int64_t first : {INT64_C(0), (INT64_C(1) << 31) - 9, INT64_C(1) << 45}) {
    for (const std::int64_t divisor : {1, 3, 7, 64, 641, INT32_MAX}) {
      Assembler a(8);
      const Value index = a.modulo(a.over(a.add(a.cluster, a.thread), divisor), 61);
      a.store(output, a.thread, a.load(input, index));
      Memory<float> memory(61);
      Arguments arguments = memory.arguments();
      arguments.first_cluster = first;
      Interpreter(a.program).run(arguments, 1);
      for (int i = 0; i < 8; ++i) ASSERT_EQ(memory.out[i], (first + i) / divisor % 61);
    }
  }
}

/// Every operation and every pattern of access, drawn at random but free of races.
Assembler random_program(std::mt19937& random, Scalar stored, int threads, int blocks, int rounds) {
  Assembler a(threads, blocks, stored);
  const auto draw = [&](int n) { return static_cast<int>(random() % n); };
  const auto any = [&](const std::vector<Value>& values) { return values[draw(static_cast<int>(values.size()))]; };
  std::vector integers{a.thread, a.rank, a.cluster, a.in_grid(), a.emit(Op::integer_argument, Type::integer, {}, 1)};
  std::vector flags{a.below(a.thread, 1 + draw(threads)), a.below(a.in_grid(), 2 * threads + 5)};
  std::vector reals{a.real(0.7), a.emit(Op::real_argument, Type::real, {}, 2)};
  for (int round = 0; round < rounds; ++round) {
    const int width = 1 << draw(stored == Scalar::f64 ? 2 : 3);
    const auto maybe_guard = [&] { return Access{.guard = draw(3) == 0 ? any(flags) : no_value}; };
    integers.push_back(a.add(a.over(any(integers), 1 + draw(40)), a.times(any(integers), draw(3))));
    integers.push_back(a.emit(Op::minimum, Type::integer, {any(integers), any(integers)}));
    integers.push_back(a.load(table, a.modulo(any(integers), 100), 1, maybe_guard())[0]);
    flags.push_back(a.emit(Op::less, Type::flag, {any(integers), any(integers)}));
    flags.push_back(a.emit(Op::both, Type::flag, {any(flags), any(flags)}));

    const auto loaded = a.load(input, a.times(a.modulo(any(integers), 200), width), width, maybe_guard());
    reals.insert(reals.end(), loaded.begin(), loaded.end());
    for (const Op op : {Op::sum, Op::difference, Op::product}) {
      reals.push_back(a.emit(op, Type::real, {any(reals), any(loaded)}));
    }
    reals.push_back(a.emit(Op::fma, Type::real, {any(reals), any(loaded), any(reals)}, draw(4)));
    reals.push_back(a.emit(Op::negate, Type::real, {any(reals)}));

    std::vector<Value> values(width);
    std::ranges::generate(values, [&] { return any(reals); });
    a.barrier(true);
    const Value owner = draw(2) != 0 ? a.mirror(a.rank, blocks) : no_value;
    a.store(shared, a.times(draw(2) != 0 ? a.thread : a.mirror(a.thread, threads), width), values, {.owner = owner});
    owner != no_value ? a.deliver(threads * width * size_of(a.program.precision)) : a.barrier();
    values = a.load(shared, a.times(a.modulo(any(integers), threads), width), width);
    reals.push_back(values[0]);
    Access how = maybe_guard();
    how.offset = std::int64_t{round} * 4 * 3 * threads * blocks;
    a.store(output, a.times(a.in_grid(), draw(2) != 0 ? width : 4), values, how);
  }
  return a;
}

template <class T>
void expect_agreement(Scalar stored, T (*convert)(float)) {
  std::mt19937 random(static_cast<unsigned>(stored));
  for (int trial = 0; trial < 30; ++trial) {
    const int threads = 1 + static_cast<int>(random() % 256);
    const int blocks = 1 + trial % 3;
    constexpr int rounds = 12;
    Memory<T> memory(std::max(800, rounds * 4 * 3 * threads * blocks));
    std::ranges::generate(memory.in, [&] { return convert(std::uniform_real_distribution<float>(-1, 1)(random)); });
    memory.indices.resize(100);
    std::ranges::generate(memory.indices, [&] { return random() % 1000; });
    const std::vector<T>& out = memory.run(random_program(random, stored, threads, blocks, rounds).program, 3);
    EXPECT_LT(std::ranges::count(out, T(-1)), std::ssize(out));
  }
}

TEST(Interpreter, AgreesWithTheCheckerOnRandomPrograms) {
  expect_agreement<float>(Scalar::f32, [](float x) { return x; });
  expect_agreement<double>(Scalar::f64, [](float x) { return x / 3.0; });
  expect_agreement<std::uint16_t>(Scalar::f16, to_f16);
  expect_agreement<std::uint16_t>(Scalar::bf16, to_bf16);
}

TEST(Interpreter, IsSharedByThreads) {
  const Interpreter interpreter(reversal(100, true).program);
  std::vector<Memory<float>> memories(4, Memory<float>(500'000));
  {
    std::vector<std::jthread> threads;
    threads.reserve(memories.size());
    for (auto& memory : memories) threads.emplace_back([&] { interpreter.run(memory.arguments(), 5000); });
  }
  for (const auto& memory : memories) {
    for (int i = 0; i < 500'000; ++i) ASSERT_EQ(memory.out[i], i / 100 * 100 + 99 - i % 100);
  }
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

/// Checks every finite value against the format's definition, and every rounding boundary between two of them.
void expect_format(float (*widen)(std::uint16_t), std::uint16_t (*narrow)(float), int fraction_bits, int bias) {
  const auto definition = [&](int bits) {
    const int exponent = bits >> fraction_bits;
    const int significand = (bits & ((1 << fraction_bits) - 1)) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
  };
  const int infinity = (2 * bias + 1) << fraction_bits;
  for (int bits = 0; bits < infinity; ++bits) {
    ASSERT_EQ(widen(bits), definition(bits));
    ASSERT_EQ(narrow(widen(bits | 0x8000)), bits | 0x8000);
    const auto middle = static_cast<float>((definition(bits) + definition(bits + 1)) / 2);
    ASSERT_EQ(narrow(std::nextafter(middle, 0.0F)), bits);
    ASSERT_EQ(narrow(middle), bits + bits % 2);
    ASSERT_EQ(narrow(std::nextafter(middle, INFINITY)), bits + 1);
  }
  EXPECT_EQ(widen(narrow(-INFINITY)), -INFINITY);
  EXPECT_TRUE(std::isnan(widen(narrow(std::bit_cast<float>(0x7f800001)))));
}

TEST(Half, ConversionsRoundToNearestEven) {
  expect_format(from_f16, to_f16, 10, 15);
  expect_format(from_bf16, to_bf16, 7, 127);
}

TEST(Workers, CoverTheRangeOnceAndPassOnFailures) {
  std::vector<std::atomic<int>> visits(1000);
  parallel_for(1000, 7, [&](std::int64_t begin, std::int64_t end) {
    for (; begin < end; ++begin) ++visits[begin];
  });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1000);
  EXPECT_THROW(parallel_for(100, 1, [](auto, auto) { throw std::length_error("failed"); }), std::length_error);
}

TEST(Workers, UseEveryCore) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const auto everyone_came = [&] {
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
    return std::ssize(seen) == core_count();
  };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  parallel_for(core_count(), 1, [&](auto, auto) {
    while (!everyone_came() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  });
  EXPECT_EQ(std::ssize(seen), core_count());
}

}  // namespace
}  // namespace whitecap::kernels
