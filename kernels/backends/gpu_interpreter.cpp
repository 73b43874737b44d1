// The source of the GPU's interpreter. All threads take the same steps, so its branches never diverge but at guards.
#include "kernels/backends/gpu_interpreter.hpp"

#include <string_view>

#include "kernels/backends/prelude.hpp"
#include "kernels/ir/functions.hpp"
#include "kernels/support/numbers.hpp"

namespace whitecap::kernels {
namespace {

using namespace bytecode;

constexpr std::string_view with_clusters = R"(
__device__ inline void wait_for_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }
__device__ inline char* in_block(char* address, int rank) {
  asm("mapa.u64 %0, %0, %1;" : "+l"(address) : "r"(rank));
  return address;
}
)";

constexpr std::string_view without_clusters = R"(
__device__ inline void wait_for_cluster() {}
__device__ inline char* in_block(char* address, int) { return address; }
)";

constexpr std::string_view body = R"(
typedef unsigned long long Bits;
struct alignas(16) Step { unsigned head, places; Bits immediate; };
struct Interpretation { const Step* steps; int cluster; int frames; Arguments arguments; };
union Number { real value; Bits bits; };
__device__ inline real real_of(Bits bits) { Number n; n.bits = bits; return n.value; }
__device__ inline Bits bits_of(real value) { Number n; n.bits = 0; n.value = value; return n.bits; }
__device__ inline float fused(float a, float b, float c) { return fmaf(a, b, c); }
__device__ inline double fused(double a, double b, double c) { return fma(a, b, c); }

struct Frame {
  unsigned* words;
  unsigned stride;
  __device__ __forceinline__ wide get(unsigned at, bool two_words) const {
    const unsigned low = words[at * stride];
    return two_words ? (wide)(low | (Bits)words[(at + 1) * stride] << 32) : (wide)(int)low;
  }
  __device__ __forceinline__ void set(unsigned at, Bits bits, bool two_words) const {
    words[at * stride] = (unsigned)bits;
    if (two_words) words[(at + 1) * stride] = (unsigned)(bits >> 32);
  }
  __device__ __forceinline__ real get_real(unsigned at) const { return real_of(get(at, sizeof(real) == 8)); }
  __device__ __forceinline__ void set_real(unsigned at, real x) const { set(at, bits_of(x), sizeof(real) == 8); }
};

__device__ __attribute__((noinline)) Bits read_other(const char* memory, wide at, unsigned scalar) {
  switch (scalar) {
    case scalar_index: return ((const int*)memory)[at];
    case scalar_f32: return bits_of((real)((const float*)memory)[at]);
    case scalar_f64: return bits_of((real)((const double*)memory)[at]);
    case scalar_f16: return bits_of((real)widen(((const f16*)memory)[at]));
    case scalar_bf16: return bits_of((real)widen(((const bf16*)memory)[at]));
    case scalar_i8: return bits_of((real)((const signed char*)memory)[at]);
    case scalar_i16: return bits_of((real)((const short*)memory)[at]);
    case scalar_i32: return bits_of((real)((const int*)memory)[at]);
    case scalar_i64: return bits_of((real)((const wide*)memory)[at]);
    default: return bits_of((real)((const unsigned char*)memory)[at]);
  }
}

__device__ __attribute__((noinline)) void write_other(char* memory, wide at, unsigned scalar, real x) {
  switch (scalar) {
    case scalar_f32: ((float*)memory)[at] = (float)x; break;
    case scalar_f64: ((double*)memory)[at] = (double)x; break;
    case scalar_f16: ((f16*)memory)[at] = to_f16(x); break;
    case scalar_bf16: ((bf16*)memory)[at] = to_bf16(x); break;
    default: ((unsigned char*)memory)[at] = (unsigned char)x;
  }
}

__device__ __forceinline__ void interpret(const Interpretation& job, char* shared, const Frame frame) {
  const Step* coming = job.steps;
  for (Step next = *coming;;) {
    const Step step = next;
    next = *++coming;
    const unsigned action = step.head & 63, flags = step.head >> 16, a = step.head >> 24;
    const unsigned b = step.places & 255, c = step.places >> 8 & 255, d = step.places >> 16 & 255, d2 = step.places >> 24;
    const wide immediate = (wide)step.immediate;

    if (action == do_multiply_add) {
      const real x = frame.get_real(a);
      const real y = flags & has_b ? frame.get_real(b) : real_of(step.immediate);
      const real z = flags & has_c ? frame.get_real(c) : (real)-0.0;
      frame.set_real(d, fused(flags & 1 ? -x : x, y, flags & 2 ? -z : z));
      if (flags & twin) frame.set_real(d2, fused(flags & 4 ? -x : x, y, flags & 8 ? -z : z));
      continue;
    }

    if (action <= do_store) {
      const unsigned pointer = step.head >> 6 & shared_memory, scalar = step.head >> 12 & 15;
      char* memory = pointer == shared_memory ? shared : (char*)job.arguments.pointers[pointer];
      const wide at = frame.get(a, flags & wide_a) + immediate;
      const bool wanted = !(flags & has_b) || frame.get(b, false) != 0;
      if (action == do_load) {
        Bits first = 0, second = 0;
        if (wanted && scalar == scalar_real) {
          first = bits_of(((const real*)memory)[at]);
          if (flags & twin) second = bits_of(((const real*)memory)[at + 1]);
        } else if (wanted) {
          first = read_other(memory, at, scalar);
          if (flags & twin) second = read_other(memory, at + 1, scalar);
        }
        frame.set(d, first, flags & wide_d);
        if (flags & twin) frame.set(d2, second, flags & wide_d);
      } else if (wanted) {
        if (flags & has_c) memory = in_block(memory, (int)frame.get(c, false));
        if (scalar == scalar_real) {
          ((real*)memory)[at] = frame.get_real(d);
          if (flags & twin) ((real*)memory)[at + 1] = frame.get_real(d2);
        } else {
          write_other(memory, at, scalar, frame.get_real(d));
          if (flags & twin) write_other(memory, at + 1, scalar, frame.get_real(d2));
        }
      }
      continue;
    }

    if (action >= do_block_barrier) {
      if (action == do_end) return;
      if (action == do_block_barrier) __syncthreads(); else wait_for_cluster();
      continue;
    }

    const wide x = frame.get(a, flags & wide_a);
    const wide y = flags & has_b ? frame.get(b, flags & wide_b) : immediate;
    Bits result = step.immediate;
    switch (action) {
      case do_add: result = (Bits)x + (Bits)y; break;
      case do_minimum: result = x < y ? x : y; break;
      case do_less: result = x < y; break;
      case do_both: result = x & y; break;
      case do_scale: result = (Bits)x * (Bits)y; break;
      case do_quotient: {
        const Bits dividend = flags & wide_a ? (Bits)x : (unsigned)x;
        result = (dividend | y) >> 32 == 0 ? (unsigned)dividend / (unsigned)y : dividend / (Bits)y;
        break;
      }
      case do_thread: result = threadIdx.x; break;
      case do_rank: result = blockIdx.x % job.cluster; break;
      case do_cluster: result = blockIdx.x / job.cluster + job.arguments.first_cluster; break;
      case do_integer_argument: result = job.arguments.integers[immediate]; break;
      case do_real_argument:
        result = bits_of(sizeof(real) == 4 ? (real)job.arguments.single_reals[immediate]
                                           : (real)job.arguments.reals[immediate]);
        break;
      case do_convert: result = bits_of((real)x); break;
      case do_function: result = bits_of(apply((int)immediate, real_of(x), real_of(y), frame.get_real(c))); break;
    }
    frame.set(d, result, flags & wide_d);
  }
}

extern "C" __global__ void __launch_bounds__(1024) whitecap_interpret(const Interpretation job) {
  extern __shared__ Run<double, 2> shared[];
  if (job.frames >= 0) {
    interpret(job, (char*)shared, {(unsigned*)((char*)shared + job.frames) + threadIdx.x, blockDim.x});
  } else {
    unsigned words[max_frame_words];
    interpret(job, (char*)shared, {words, 1});
  }
}
)";

/// The host's numbers, under the names that the source uses.
std::string constants(Scalar precision) {
  std::string text = "enum : unsigned {\n";
  const auto define = [&](const char* name, auto value) {
    text += std::string("  ") + name + " = " + std::to_string(static_cast<int>(value)) + ",\n";
  };
  for (const auto& [name, action] : {std::pair{"do_multiply_add", Action::multiply_add},
                                     {"do_load", Action::load},
                                     {"do_store", Action::store},
                                     {"do_add", Action::add},
                                     {"do_minimum", Action::minimum},
                                     {"do_less", Action::less},
                                     {"do_both", Action::both},
                                     {"do_scale", Action::scale},
                                     {"do_quotient", Action::quotient},
                                     {"do_thread", Action::thread},
                                     {"do_rank", Action::rank},
                                     {"do_cluster", Action::cluster},
                                     {"do_integer_argument", Action::integer_argument},
                                     {"do_real_argument", Action::real_argument},
                                     {"do_convert", Action::convert},
                                     {"do_function", Action::function},
                                     {"do_block_barrier", Action::block_barrier},
                                     {"do_end", Action::end}})
    define(name, action);
  for (const auto& [name, scalar] : {std::pair{"scalar_real", precision},
                                     {"scalar_f32", Scalar::f32},
                                     {"scalar_f64", Scalar::f64},
                                     {"scalar_f16", Scalar::f16},
                                     {"scalar_bf16", Scalar::bf16},
                                     {"scalar_index", Scalar::index},
                                     {"scalar_i8", Scalar::i8},
                                     {"scalar_i16", Scalar::i16},
                                     {"scalar_i32", Scalar::i32},
                                     {"scalar_i64", Scalar::i64}})
    define(name, scalar);
  for (const auto& [name, bit] : {std::pair{"has_b", flag::has_b},
                                  {"has_c", flag::has_c},
                                  {"twin", flag::twin},
                                  {"wide_a", flag::wide_a},
                                  {"wide_b", flag::wide_b},
                                  {"wide_d", flag::wide_d}})
    define(name, bit);
  define("shared_memory", shared_memory);
  define("max_frame_words", max_frame_words);
  return text + "};\n";
}

std::string function_table() {
  constexpr std::array arguments{"(a)", "(a, b)", "(a, b, c)"};
  std::string text = "__device__ __attribute__((noinline)) real apply(int function, real a, real b, real c) {\n";
  text += "  switch (function) {\n";
  for (int number = 0; number < function_count; ++number) {
    const auto function = static_cast<Function>(number);
    text += "    case " + std::to_string(number) + ": return apply_" + name_of(function) +
            arguments[arity(function) - 1] + ";\n";
  }
  return text + "  }\n  return 0;\n}\n";
}

}  // namespace

std::string interpreter_source(Scalar precision, const Target& target) {
  // The compiled kernels' own conversions and functions, which a program that uses them all begins with.
  Program everything{.precision = precision, .buffers = {{.scalar = Scalar::f16}, {.scalar = Scalar::bf16}}};
  for (int function = 0; function < function_count; ++function)
    everything.code.push_back({.op = Op::function, .immediate = function});
  std::string text = prelude(everything, target.dialect) + constants(precision) + function_table();
  return text.append(target.max_cluster > 1 ? with_clusters : without_clusters).append(body);
}

InterpreterShape interpreter_shape(const Program& program, const Code& code, const Target& target) {
  // Frames on the stack would let so many threads be resident that they crowd each other out of the caches. A cluster
  // past the portable size may not find room for larger blocks.
  constexpr int portable_cluster = 8;
  const auto frames = static_cast<int>(round_up(program.shared_bytes, 16));
  const int with_frames = frames + 4 * code.frame_words * program.threads;
  const bool fits = with_frames <= target.shared_bytes && program.cluster <= portable_cluster;
  InterpreterShape shape{.frames = fits ? frames : -1, .shared_bytes = fits ? with_frames : program.shared_bytes};

  // Measured on an H200: one wave alone, and a full multiprocessor.
  constexpr double step_latency = 120e-9;
  constexpr double wave_step_seconds = 10e-9;
  const auto steps = static_cast<double>(code.steps.size());
  const auto waves = static_cast<double>(ceil_quotient(program.threads, target.wave));
  shape.latency = steps * std::max(step_latency, waves * wave_step_seconds);
  shape.per_cluster = steps * waves * wave_step_seconds * program.cluster / target.multiprocessors;
  return shape;
}

}  // namespace whitecap::kernels
