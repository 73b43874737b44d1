// The intermediate representation: a kernel as straight-line code that every thread of a block runs.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace whitecap::kernels {

/// How a number is stored in memory. An `index` has 32 bits and a `wide_index` 64, and they are loaded as integers. All
/// others become reals of the program's precision.
enum class Scalar : std::uint8_t { f32, f64, f16, bf16, index, i8, i16, i32, i64, u8, wide_index };

constexpr int size_of(Scalar scalar) {
  constexpr std::array sizes{4, 8, 2, 2, 4, 1, 2, 4, 8, 1, 8};
  return sizes[static_cast<std::size_t>(scalar)];
}

constexpr bool is_16_bit(Scalar scalar) { return scalar == Scalar::f16 || scalar == Scalar::bf16; }

constexpr bool is_index(Scalar scalar) { return scalar == Scalar::index || scalar == Scalar::wide_index; }

/// Samples are integers of the caller's. Only u8 can be stored, from a real that it holds exactly.
constexpr bool is_sample(Scalar scalar) { return scalar > Scalar::index && !is_index(scalar); }

/// The precision in which stored numbers are computed with.
constexpr Scalar working_precision(Scalar stored) { return stored == Scalar::f64 ? Scalar::f64 : Scalar::f32; }

/// A value is named by the position of the instruction that makes it.
using Value = std::int32_t;
constexpr Value no_value = -1;

enum class Type : std::uint8_t { none, flag, integer, real };

/// Below, a, b and c are an instruction's operands.
enum class Op : std::uint8_t {
  integer,           ///< `immediate`
  thread,            ///< the thread's index in its block
  rank,              ///< the block's index in its cluster
  cluster,           ///< the cluster's index in the grid, plus Arguments::first_cluster
  integer_argument,  ///< Arguments::integers[immediate]
  add,               ///< a + b
  scale,             ///< a · immediate
  quotient,          ///< a / immediate, for a ≥ 0
  minimum,           ///< min(a, b)
  less,              ///< a < b, on integers
  both,              ///< a and b, on flags
  real,              ///< `number`, rounded to the program's precision
  real_argument,     ///< Arguments::reals[immediate]; exactly, if the type is an integer
  negate,            ///< −a
  sum,               ///< a + b
  difference,        ///< a − b
  product,           ///< a · b
  fma,               ///< ±a · b ± c, rounded once; `immediate` holds the two sign bits below
  function,          ///< Function number `immediate` (functions.hpp) of a, b and c
  convert,           ///< the integer or flag a as a real
  load,              ///< `width` adjacent scalars, which only `part` reads; zeros where the guard is false
  call,      ///< what Routine `immediate` makes of a + ib at the indices c, …; read and guarded as a load of 2
  part,      ///< scalar number `immediate` of the load or call a; an integer from an index buffer, else a real
  store,     ///< the first `width` operands, rounded to nearest even, to adjacent scalars
  retire,    ///< threads in which the flag a is false may end here, since none of them stores again
  prefetch,  ///< asks for the scalar's cache line, which need not exist; CUDA only
  barrier,   ///< among a block's threads, or a cluster's if `immediate` is 1
  deliver,   ///< a cluster's barrier after stores with an owner, which bring this block a bytes in all
  arrive,    ///< the first half of a cluster's barrier, which only lowering.hpp makes. It orders shared memory
             ///< alone, and if `immediate` is 0, only that this block has started
  await,     ///< the second half: waits until every block has arrived
};

constexpr std::int64_t negate_product = 1;
constexpr std::int64_t negate_addend = 2;

/// See routines.hpp. A plan brings the first three with it, and back ends have the others.
enum Routine : std::uint8_t { load_hook, store_hook, field_mode, uniform_f32, uniform_f64, normal_f32, normal_f64 };
constexpr int own_routines = field_mode + 1;
constexpr int routine_count = normal_f64 + 1;
constexpr int hook_indices = 6;  ///< Those that a call leaves out are 0.

/// An instruction's operands. Those not given are no_value.
struct Values : std::array<Value, 2 + hook_indices> {
  constexpr Values() : array{} { fill(no_value); }
  constexpr Values(std::initializer_list<Value> given) : Values() { std::copy(given.begin(), given.end(), begin()); }
};

struct Instruction {
  Op op = Op::integer;
  Type type = Type::none;
  std::uint8_t buffer = 0;  ///< Loads and stores: an index into Program::buffers.
  std::uint8_t width = 0;   ///< 1, 2 or 4 scalars: in a load or store at most 16 bytes, aligned to their size.
  Values operands;
  Value address = no_value;  ///< Loads and stores touch scalar number `address + immediate`, which may be negative.
  Value guard = no_value;    ///< A flag; where it is false, memory is not touched.
  Value owner = no_value;    ///< Shared stores: the rank of the block written to, if it may be another.
  std::int64_t immediate = 0;
  double number = 0;
  std::int64_t low = 0;  ///< An integer lies in [low, high] in every thread. The printer picks its width from these.
  std::int64_t high = 0;

  bool operator==(const Instruction&) const = default;
};

/// Whether an integer needs 64 bits.
constexpr bool is_wide(const Instruction& integer) { return integer.low < -INT32_MAX || integer.high > INT32_MAX; }

enum class Space : std::uint8_t {
  global,    ///< Read and written; two global buffers may be the same memory.
  constant,  ///< Global memory that no kernel in flight writes.
  shared,    ///< The block's own; every shared buffer starts at its first byte.
};

struct Buffer {
  Space space = Space::global;
  Scalar scalar = Scalar::f32;
  int pointer = 0;  ///< An index into Arguments::pointers, unless shared.
};

/// The end of a clustered program's shared memory, where the printed code counts the bytes delivered.
constexpr int mailbox_bytes = 8;

struct Program {
  Scalar precision = Scalar::f32;  ///< Of every real value.
  int threads = 1;                 ///< A block.
  int cluster = 1;                 ///< Blocks that can write to each other's shared memory.
  int resident = 1;                ///< Blocks that the compiler should fit on one multiprocessor.
  int shared_bytes = 0;            ///< A block; dynamic shared memory on a GPU.
  std::vector<Buffer> buffers;
  std::vector<Instruction> code;
};

/// A program with the constants that it reads through `Arguments::pointers[tables_pointer]`.
struct Kernel {
  Program program;
  std::vector<std::byte> tables;
};

/// A routine on the CPU. It changes `count` elements of two parts each. The first is at `index`, and each of the others
/// is the next along the last axis. A hook is given one at a time.
using NativeRoutine = void (*)(double* elements, const std::int64_t* index, std::int64_t count, const void* data,
                               const void* constants);
constexpr int most_native_elements = 256;

/// What routines are given besides an element and its indices.
struct HookArguments {
  std::array<const void*, 2> data{};                  ///< The second is the store hook's.
  std::array<std::uint64_t, 16> constants{};          ///< A field's. A GPU reads them at no cost.
  std::array<NativeRoutine, routine_count> native{};  ///< Only the CPU reads them.

  void call(std::int64_t routine, double* elements, const std::int64_t* index, std::int64_t count = 1) const {
    native[routine](elements, index, count, data[routine == store_hook ? 1 : 0], constants.data());
  }
};

/// The one parameter of every generated kernel, passed by value.
struct Arguments {
  std::array<void*, 32> pointers{};
  std::int64_t first_cluster = 0;  ///< Lets a launch be cut to the device's grid limit.
  std::array<std::int64_t, 2> integers{};
  std::array<double, 12> reals{};
  std::array<float, 12> single_reals{};  ///< `reals` rounded, which f32 programs read.
  HookArguments hooks;
};

constexpr int tables_pointer = 0;

}  // namespace whitecap::kernels
