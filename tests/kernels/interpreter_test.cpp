// The interpreter: known results, and the same bits as its checking mode.
#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "tests/kernels/assembler.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::kernels::assembled {
namespace {

using testing::ElementsAre;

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
  arguments.hooks.native[store_hook] = [](double* parts, const std::int64_t* index, std::int64_t, const void*,
                                          const void* constants) {
    parts[1] += static_cast<double>(index[0] * index[1] + index[5] + *static_cast<const std::int64_t*>(constants));
  };
  Interpreter(a.program).run(arguments, 1);
  arguments.pointers[2] = outs[1].data();
  run_checked(a.program, arguments, 1, {{{}, std::as_bytes(std::span(in)), std::as_bytes(std::span(outs[1]))}});
  for (const auto& out : outs) EXPECT_THAT(out, ElementsAre(-128, 1127, 3, 1006, 0, 0));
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
  expect_agreement<std::uint16_t>(Scalar::f16, half::to_f16);
  expect_agreement<std::uint16_t>(Scalar::bf16, half::to_bf16);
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

}  // namespace
}  // namespace whitecap::kernels::assembled
