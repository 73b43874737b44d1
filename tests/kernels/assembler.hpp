// Programs assembled by hand, so that they can be wrong on purpose, and memory to run them on.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/backends/interpreter.hpp"
#include "kernels/checker/checker.hpp"

namespace whitecap::kernels::assembled {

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
                           {Space::constant, Scalar::index, 0}}};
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

inline Assembler reversal(int threads, bool with_barrier) {
  Assembler a(threads);
  a.store(shared, a.thread, a.load(input, a.in_grid()));
  if (with_barrier) a.barrier();
  a.store(output, a.in_grid(), a.load(shared, a.mirror(a.thread, threads)));
  return a;
}

/// Each of three blocks passes its values to the next. Without a flag, a block's barrier stands in.
inline Assembler rotation(int threads, bool meet_before, bool delivered) {
  Assembler a(threads, 3);
  a.barrier(meet_before);
  a.store(shared, a.thread, a.load(input, a.in_grid()), {.owner = a.modulo(a.add(a.rank, a.integer(1)), 3)});
  delivered ? a.deliver(4 * threads) : a.barrier();
  a.store(output, a.in_grid(), a.load(shared, a.thread));
  return a;
}

}  // namespace whitecap::kernels::assembled
