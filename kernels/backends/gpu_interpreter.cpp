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

// A second bound of 1 lets NVIDIA's assembler use 64 registers.
constexpr std::string_view for_cuda = R"(
#define BOUNDS 1024, 1
__device__ inline unsigned byte_of(unsigned word, int i) {
  asm("prmt.b32 %0, %0, 0, %1;" : "+r"(word) : "r"(0x4440 + i));
  return word;
}
__device__ inline Run<unsigned, 4> fetch(const void* address) {
  Run<unsigned, 4> r;
  asm("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
      : "=r"(r.at[0]), "=r"(r.at[1]), "=r"(r.at[2]), "=r"(r.at[3]) : "l"(address));
  return r;
}
)";

constexpr std::string_view for_hip = R"(
#define BOUNDS 1024
__device__ inline unsigned byte_of(unsigned word, int i) { return word >> 8 * i & 255; }
__device__ inline Run<unsigned, 4> fetch(const void* address) { return *(const Run<unsigned, 4>*)address; }
)";

constexpr std::string_view body = R"(
typedef unsigned long long Bits;
struct alignas(16) Step {
  unsigned head, places, low, high;
  __device__ unsigned action() const { return head & 63; }
  __device__ unsigned pointer() const { return head >> 6 & shared_memory; }
  __device__ unsigned scalar() const { return head >> 12 & 15; }
  __device__ bool has(unsigned flag) const { return (head & flag << 16) != 0; }
  __device__ unsigned a() const { return head >> 24; }
  __device__ unsigned b() const { return byte_of(places, 0); }
  __device__ unsigned c() const { return byte_of(places, 1); }
  __device__ unsigned d() const { return byte_of(places, 2); }
  __device__ unsigned d2() const { return places >> 24; }
  __device__ wide immediate() const { return (wide)(low | (Bits)high << 32); }
};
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

__device__ __forceinline__ Step step_at(const Step* place) {
  const Run<unsigned, 4> words = fetch(place);
  return {words.at[0], words.at[1], words.at[2], words.at[3]};
}

struct Bundle { Step at[bundle]; };

__device__ __forceinline__ Bundle bundle_at(const Step* place) {
  Bundle steps;
  #pragma unroll
  for (int i = 0; i < bundle; ++i) steps.at[i] = step_at(place + i);
  return steps;
}

__device__ __forceinline__ void multiply_add(const Bundle& steps, const Frame frame) {
  real first[bundle], second[bundle];
  #pragma unroll
  for (int i = 0; i < bundle; ++i) {
    const Step s = steps.at[i];
    const real x = frame.get_real(s.a());
    const real y = s.has(has_b) ? frame.get_real(s.b()) : real_of(s.immediate());
    const real z = s.has(has_c) ? frame.get_real(s.c()) : (real)-0.0;
    first[i] = fused(s.has(1) ? -x : x, y, s.has(2) ? -z : z);
    second[i] = fused(s.has(4) ? -x : x, y, s.has(8) ? -z : z);
  }
  #pragma unroll
  for (int i = 0; i < bundle; ++i) {
    frame.set_real(steps.at[i].d(), first[i]);
    if (steps.at[i].has(twin)) frame.set_real(steps.at[i].d2(), second[i]);
  }
}

__device__ __forceinline__ wide place_of(const Step s, const Frame frame) {
  return frame.get(s.a(), s.has(wide_a)) + s.immediate();
}

__device__ __forceinline__ bool is_wanted(const Step s, const Frame frame) {
  return !s.has(has_b) || frame.get(s.b(), false) != 0;
}

__device__ __forceinline__ void load_reals(const Bundle& steps, const real* memory, const Frame frame) {
  real first[bundle], second[bundle];
  #pragma unroll
  for (int i = 0; i < bundle; ++i) {
    const wide at = place_of(steps.at[i], frame);
    const bool wanted = is_wanted(steps.at[i], frame);
    first[i] = wanted ? memory[at] : 0;
    second[i] = wanted && steps.at[i].has(twin) ? memory[at + 1] : 0;
  }
  #pragma unroll
  for (int i = 0; i < bundle; ++i) {
    frame.set_real(steps.at[i].d(), first[i]);
    if (steps.at[i].has(twin)) frame.set_real(steps.at[i].d2(), second[i]);
  }
}

__device__ __forceinline__ void load(const Step s, const char* memory, const Frame frame) {
  const wide at = place_of(s, frame);
  const bool wanted = is_wanted(s, frame);
  frame.set(s.d(), wanted ? read_other(memory, at, s.scalar()) : 0, s.has(wide_d));
  if (s.has(twin)) frame.set(s.d2(), wanted ? read_other(memory, at + 1, s.scalar()) : 0, s.has(wide_d));
}

__device__ __forceinline__ void store(const Step s, char* memory, const Frame frame) {
  const wide at = place_of(s, frame);
  const real first = frame.get_real(s.d()), second = frame.get_real(s.d2());
  if (!is_wanted(s, frame)) return;
  if (s.has(has_c)) memory = in_block(memory, (int)frame.get(s.c(), false));
  if (s.scalar() == scalar_real) {
    ((real*)memory)[at] = first;
    if (s.has(twin)) ((real*)memory)[at + 1] = second;
  } else {
    write_other(memory, at, s.scalar(), first);
    if (s.has(twin)) write_other(memory, at + 1, s.scalar(), second);
  }
}

__device__ __forceinline__ Bits compute(const Step s, const Interpretation& job, const Frame frame) {
  const wide x = frame.get(s.a(), s.has(wide_a));
  const wide y = s.has(has_b) ? frame.get(s.b(), s.has(wide_b)) : s.immediate();
  switch (s.action()) {
    case do_add: return (Bits)x + (Bits)y;
    case do_minimum: return x < y ? x : y;
    case do_less: return x < y;
    case do_both: return x & y;
    case do_scale: return (Bits)x * (Bits)y;
    case do_quotient: {
      const Bits dividend = s.has(wide_a) ? (Bits)x : (unsigned)x;
      return (dividend | y) >> 32 == 0 ? (unsigned)dividend / (unsigned)y : dividend / (Bits)y;
    }
    case do_thread: return threadIdx.x;
    case do_rank: return blockIdx.x % job.cluster;
    case do_cluster: return blockIdx.x / job.cluster + job.arguments.first_cluster;
    case do_integer_argument: return job.arguments.integers[s.low];
    case do_real_argument:
      return bits_of(sizeof(real) == 4 ? (real)job.arguments.single_reals[s.low] : (real)job.arguments.reals[s.low]);
    case do_convert: return bits_of((real)x);
    case do_function: return bits_of(apply(s.low, real_of(x), real_of(y), frame.get_real(s.c())));
    default: return y;
  }
}

__device__ __forceinline__ void interpret(const Interpretation& job, char* shared, const Frame frame) {
  const auto memory_of = [&](const Step s) {
    return s.pointer() == shared_memory ? shared : (char*)job.arguments.pointers[s.pointer()];
  };
  for (const Step* place = job.steps;;) {
    Step step = step_at(place);
    if (step.action() <= do_load_reals) {
      // Each bundle is fetched while the one before it runs.
      Bundle steps = bundle_at(place);
      do {
        const Bundle next = bundle_at(place += bundle);
        if (steps.at[0].action() == do_multiply_add) {
          multiply_add(steps, frame);
        } else {
          load_reals(steps, (const real*)memory_of(steps.at[0]), frame);
        }
        steps = next;
      } while (steps.at[0].action() <= do_load_reals);
      step = steps.at[0];
    }
    ++place;
    const unsigned action = step.action();
    if (action == do_store) {
      store(step, memory_of(step), frame);
    } else if (action == do_load) {
      load(step, memory_of(step), frame);
    } else if (action < do_block_barrier) {
      frame.set(step.d(), compute(step, job, frame), step.has(wide_d));
    } else if (action == do_block_barrier) {
      __syncthreads();
    } else if (action == do_end) {
      return;
    } else {
      wait_for_cluster();
    }
  }
}

extern "C" __global__ void __launch_bounds__(BOUNDS) whitecap_interpret(const Interpretation job) {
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
                                     {"do_load_reals", Action::load_reals},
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
  define("bundle", bundle);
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
  text.append(target.dialect == Dialect::cuda ? for_cuda : for_hip);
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
  constexpr double step_latency = 70e-9;
  constexpr double wave_step_seconds = 9e-9;
  const auto steps = static_cast<double>(code.steps.size());
  const auto waves = static_cast<double>(ceil_quotient(program.threads, target.wave));
  shape.latency = steps * std::max(step_latency, waves * wave_step_seconds);
  shape.per_cluster = steps * waves * wave_step_seconds * program.cluster / target.multiprocessors;
  return shape;
}

}  // namespace whitecap::kernels
