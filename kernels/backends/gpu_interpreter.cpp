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

// A second bound of 1 lets NVIDIA's assembler use 64 registers. A dot product picks a byte, scales it and adds in one
// instruction, and that gives the whole address if a place in shared memory counts from its very start.
constexpr std::string_view for_cuda = R"(
#define BOUNDS 1024, 1
__device__ __forceinline__ unsigned scaled_byte(unsigned word, int i, unsigned factor, unsigned addend) {
  if (i < 2) asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(addend) : "r"(factor << 16 * (i & 1)), "r"(word));
  if (i > 1) asm("dp2a.hi.u32.u32 %0, %1, %2, %0;" : "+r"(addend) : "r"(factor << 16 * (i & 1)), "r"(word));
  return addend;
}
__device__ __forceinline__ Run<unsigned, 4> fetch(const void* address) {
  Run<unsigned, 4> r;
  asm volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(r.at[0]), "=r"(r.at[1]), "=r"(r.at[2]), "=r"(r.at[3]) : "l"(address));
  return r;
}
#define SHARED_PLACE(memory) (unsigned)__cvta_generic_to_shared(memory)
#define SHARED_BYTE(memory, place) __cvta_shared_to_generic(place)
)";

constexpr std::string_view for_hip = R"(
#define BOUNDS 1024
__device__ __forceinline__ unsigned scaled_byte(unsigned word, int i, unsigned factor, unsigned addend) {
  return (word >> 8 * i & 255) * factor + addend;
}
__device__ __forceinline__ Run<unsigned, 4> fetch(const void* address) { return *(const Run<unsigned, 4>*)address; }
#define SHARED_PLACE(memory) 0u
#define SHARED_BYTE(memory, place) (memory + place)
)";

constexpr std::string_view body = R"(
#define EACH_STEP _Pragma("unroll") for (int i = 0; i < bundle_steps; ++i)
typedef unsigned long long Bits;
constexpr bool wide_reals = sizeof(real) == 8;
union Number { real value; Bits bits; };
__device__ inline real real_of(Bits bits) { Number n; n.bits = bits; return n.value; }
__device__ inline Bits bits_of(real value) { Number n; n.bits = 0; n.value = value; return n.bits; }
__device__ inline float fused(float a, float b, float c) { return fmaf(a, b, c); }
__device__ inline double fused(double a, double b, double c) { return fma(a, b, c); }

struct Bundle {
  Run<unsigned, 2> head;
  Run<unsigned, 4> places, immediates[wide_reals ? 2 : 1];
  __device__ unsigned action() const { return head.at[0] & 255; }
  __device__ unsigned pointer() const { return head.at[0] >> 8 & 255; }
  __device__ unsigned scalar() const { return head.at[0] >> 16 & 255; }
  __device__ bool has(unsigned flag) const { return (head.at[0] & flag << 24) != 0; }
  __device__ unsigned word(int i) const { return immediates[i / 4].at[i % 4]; }
  __device__ wide pair(int i) const { return (wide)(word(2 * i) | (Bits)word(2 * i + 1) << 32); }
  __device__ real factor(int i) const { return real_of(wide_reals ? pair(i) : word(i)); }
};
struct Interpretation { const Bundle* code; int cluster; int frames; Arguments arguments; };

__device__ __forceinline__ Bundle bundle_at(const Bundle* place) {
  Bundle s;
  const Run<unsigned, 4> head = fetch(place);
  s.head = {{head.at[0], head.at[1]}};
  s.places = fetch(&place->places);
  s.immediates[0] = fetch(place->immediates);
  if (wide_reals) s.immediates[wide_reals] = fetch(place->immediates + wide_reals);
  return s;
}

// A value's place is its first byte.
struct Frame {
  bool on_stack;
  char* memory;
  unsigned start, stride;
  __device__ __forceinline__ unsigned place(unsigned word, int i) const { return scaled_byte(word, i, stride, start); }
  __device__ __forceinline__ unsigned a(const Bundle& s, int i) const { return place(s.places.at[i], 0); }
  __device__ __forceinline__ unsigned b(const Bundle& s, int i) const { return place(s.places.at[i], 1); }
  __device__ __forceinline__ unsigned c(const Bundle& s, int i) const { return place(s.head.at[1], i); }
  __device__ __forceinline__ unsigned d(const Bundle& s, int i) const { return place(s.places.at[i], 2); }
  __device__ __forceinline__ unsigned d2(const Bundle& s, int i) const { return place(s.places.at[i], 3); }
  __device__ __forceinline__ bool has(unsigned at) const { return at != start + absent * stride; }
  __device__ __forceinline__ unsigned& word(unsigned at) const {
    return *(unsigned*)(on_stack ? memory + at : SHARED_BYTE(memory, at));
  }
  __device__ __forceinline__ wide get(unsigned at, bool two_words) const {
    const unsigned low = word(at);
    return two_words ? (wide)(low | (Bits)word(at + stride) << 32) : (wide)(int)low;
  }
  __device__ __forceinline__ void set(unsigned at, Bits bits, bool two_words) const {
    word(at) = (unsigned)bits;
    if (two_words) word(at + stride) = (unsigned)(bits >> 32);
  }
  __device__ __forceinline__ real get_real(unsigned at) const { return real_of(get(at, wide_reals)); }
  __device__ __forceinline__ real real_if_any(unsigned at) const { return has(at) ? get_real(at) : (real)-0.0; }
  __device__ __forceinline__ void set_real(unsigned at, real x) const { set(at, bits_of(x), wide_reals); }
  __device__ __forceinline__ void set_both(const Bundle& s, int i, real first, real second) const {
    set_real(d(s, i), first);
    if (has(d2(s, i))) set_real(d2(s, i), second);
  }
  __device__ __forceinline__ wide address(const Bundle& s, int i) const {
    return get(a(s, i), s.has(wide_a)) + (int)s.word(i);
  }
  __device__ __forceinline__ bool is_wanted(const Bundle& s, int i) const {
    return (has(b(s, i)) ? word(b(s, i)) : 1) != 0;
  }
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

__device__ __forceinline__ void butterflies(const Bundle& s, const Frame f) {
  real x[bundle_steps], z[bundle_steps];
  EACH_STEP { x[i] = f.get_real(f.a(s, i)); z[i] = f.real_if_any(f.b(s, i)); }
  EACH_STEP f.set_both(s, i, fused(x[i], s.factor(i), z[i]), fused(x[i], -s.factor(i), z[i]));
}

__device__ __forceinline__ void multiply_adds(const Bundle& s, const Frame f) {
  real result[bundle_steps];
  EACH_STEP {
    const real x = f.get_real(f.a(s, i)), y = f.get_real(f.b(s, i)), z = f.real_if_any(f.c(s, i));
    result[i] = fused(s.word(i) & negate_product ? -x : x, y, s.word(i) & negate_addend ? -z : z);
  }
  EACH_STEP f.set_real(f.d(s, i), result[i]);
}

__device__ __forceinline__ void load_reals(const Bundle& s, const real* memory, const Frame f) {
  const real* at[bundle_steps];
  bool wanted[bundle_steps];
  real first[bundle_steps], second[bundle_steps];
  EACH_STEP { at[i] = memory + f.address(s, i); wanted[i] = f.is_wanted(s, i); }
  EACH_STEP { first[i] = wanted[i] ? at[i][0] : 0; second[i] = wanted[i] & f.has(f.d2(s, i)) ? at[i][1] : 0; }
  EACH_STEP f.set_both(s, i, first[i], second[i]);
}

__device__ __forceinline__ void store_reals(const Bundle& s, real* memory, const Frame f) {
  real* at[bundle_steps];
  bool wanted[bundle_steps];
  real first[bundle_steps], second[bundle_steps];
  EACH_STEP {
    at[i] = memory + f.address(s, i);
    wanted[i] = f.is_wanted(s, i);
    first[i] = f.get_real(f.d(s, i));
    second[i] = f.real_if_any(f.d2(s, i));
  }
  if (f.has(f.c(s, 0)) | f.has(f.c(s, 1)) | f.has(f.c(s, 2)) | f.has(f.c(s, 3))) {
    EACH_STEP if (wanted[i] & f.has(f.c(s, i))) at[i] = (real*)in_block((char*)at[i], f.word(f.c(s, i)));
  }
  EACH_STEP {
    if (wanted[i]) at[i][0] = first[i];
    if (wanted[i] & f.has(f.d2(s, i))) at[i][1] = second[i];
  }
}

__device__ __forceinline__ void load(const Bundle& s, const char* memory, const Frame f) {
  const wide at = f.address(s, 0);
  const bool wanted = f.is_wanted(s, 0);
  f.set(f.d(s, 0), wanted ? read_other(memory, at, s.scalar()) : 0, s.has(wide_d));
  if (f.has(f.d2(s, 0))) f.set(f.d2(s, 0), wanted ? read_other(memory, at + 1, s.scalar()) : 0, s.has(wide_d));
}

__device__ __forceinline__ void store(const Bundle& s, char* memory, const Frame f) {
  if (!f.is_wanted(s, 0)) return;
  const wide at = f.address(s, 0);
  if (f.has(f.c(s, 0))) memory = in_block(memory, f.word(f.c(s, 0)));
  write_other(memory, at, s.scalar(), f.get_real(f.d(s, 0)));
  if (f.has(f.d2(s, 0))) write_other(memory, at + 1, s.scalar(), f.get_real(f.d2(s, 0)));
}

__device__ __forceinline__ Bits compute(const Bundle& s, const Interpretation& job, const Frame f) {
  const wide x = f.has(f.a(s, 0)) ? f.get(f.a(s, 0), s.has(wide_a)) : 0;
  const wide y = f.has(f.b(s, 0)) ? f.get(f.b(s, 0), s.has(wide_b)) : s.pair(0);
  if (s.action() == do_add) return (Bits)x + (Bits)y;
  if (s.action() == do_scale) return (Bits)x * (Bits)y;
  switch (s.action()) {
    case do_minimum: return x < y ? x : y;
    case do_less: return x < y;
    case do_both: return x & y;
    case do_quotient: {
      const Bits dividend = s.has(wide_a) ? (Bits)x : (unsigned)x;
      return (dividend | y) >> 32 == 0 ? (unsigned)dividend / (unsigned)y : dividend / (Bits)y;
    }
    case do_thread: return threadIdx.x;
    case do_rank: return blockIdx.x % job.cluster;
    case do_cluster: return blockIdx.x / job.cluster + job.arguments.first_cluster;
    case do_integer_argument: return job.arguments.integers[y];
    case do_real_argument:
      return bits_of(wide_reals ? (real)job.arguments.reals[y] : (real)job.arguments.single_reals[y]);
    case do_convert: return bits_of((real)x);
    case do_function: return bits_of(apply(s.word(0), real_of(x), real_of(y), f.real_if_any(f.c(s, 0))));
    default: return y;
  }
}

// Each bundle is fetched while the one before it runs. With one fetch ahead of the branches, NVIDIA's assembler would
// copy its registers at once, and so wait for it.
__device__ __forceinline__ void interpret(const Interpretation& job, char* shared, const Frame f) {
  const Bundle* place = job.code;
  Bundle s = bundle_at(place);
  const auto take = [&] { const Bundle taken = s; s = bundle_at(++place); return taken; };
  while (true) {
    const unsigned action = s.action();
    if (action == do_butterfly) {
      do butterflies(take(), f); while (s.action() == do_butterfly);
    } else if (action == do_multiply_add) {
      do multiply_adds(take(), f); while (s.action() == do_multiply_add);
    } else if (action <= do_store) {
      char* const memory = s.pointer() == shared_memory ? shared : (char*)job.arguments.pointers[s.pointer()];
      if (action == do_load_reals) {
        load_reals(take(), (const real*)memory, f);
      } else if (action == do_store_reals) {
        store_reals(take(), (real*)memory, f);
      } else {
        action == do_load ? load(take(), memory, f) : store(take(), memory, f);
      }
    } else if (action < do_block_barrier) {
      const Bundle lone = take();
      f.set(f.d(lone, 0), compute(lone, job, f), lone.has(wide_d));
    } else if (action == do_end) {
      return;
    } else {
      take();
      action == do_block_barrier ? __syncthreads() : wait_for_cluster();
    }
  }
}

extern "C" __global__ void __launch_bounds__(BOUNDS) whitecap_interpret(const Interpretation job) {
  extern __shared__ Run<double, 2> shared[];
  if (job.frames >= 0) {
    const unsigned start = SHARED_PLACE(shared) + job.frames + 4 * threadIdx.x;
    interpret(job, (char*)shared, {false, (char*)shared, start, 4 * blockDim.x});
  } else {
    unsigned words[max_frame_words];
    interpret(job, (char*)shared, {true, (char*)words, 0, 4});
  }
}
)";

/// The host's numbers, under the names that the source uses.
std::string constants() {
  std::string text = "enum : unsigned {\n";
  const auto define = [&](const char* name, auto value) {
    text += std::string("  ") + name + " = " + std::to_string(static_cast<int>(value)) + ",\n";
  };
  for (const auto& [name, action] : {std::pair{"do_butterfly", Action::butterfly},
                                     {"do_multiply_add", Action::multiply_add},
                                     {"do_store_reals", Action::store_reals},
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
  for (const auto& [name, scalar] : {std::pair{"scalar_f32", Scalar::f32},
                                     {"scalar_f64", Scalar::f64},
                                     {"scalar_f16", Scalar::f16},
                                     {"scalar_bf16", Scalar::bf16},
                                     {"scalar_index", Scalar::index},
                                     {"scalar_i8", Scalar::i8},
                                     {"scalar_i16", Scalar::i16},
                                     {"scalar_i32", Scalar::i32},
                                     {"scalar_i64", Scalar::i64}})
    define(name, scalar);
  define("wide_a", wide_a);
  define("wide_b", wide_b);
  define("wide_d", wide_d);
  define("negate_product", negate_product);
  define("negate_addend", negate_addend);
  define("bundle_steps", bundle_steps);
  define("absent", absent);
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
  std::string text = prelude(everything, target.dialect) + constants() + function_table();
  text.append(target.dialect == Dialect::cuda ? for_cuda : for_hip);
  return text.append(target.max_cluster > 1 ? with_clusters : without_clusters).append(body);
}

InterpreterShape interpreter_shape(const Program& program, const Code& code, const Target& target) {
  // Frames on the stack would let so many threads be resident that they crowd each other out of the caches.
  const auto frames = static_cast<int>(round_up(program.shared_bytes, 16));
  const int with_frames = frames + 4 * code.frame_words * program.threads;
  const bool fits = with_frames <= target.shared_bytes;
  InterpreterShape shape{.frames = fits ? frames : -1, .shared_bytes = fits ? with_frames : program.shared_bytes};

  // Measured on an H200: one wave alone, and a full multiprocessor.
  constexpr double bundle_latency = 200e-9;
  constexpr double wave_bundle_seconds = 21e-9;
  const auto waves = static_cast<double>(ceil_quotient(program.threads, target.wave));
  shape.latency = code.bundles * std::max(bundle_latency, waves * wave_bundle_seconds);
  shape.per_cluster = code.bundles * waves * wave_bundle_seconds * program.cluster / target.multiprocessors;
  return shape;
}

}  // namespace whitecap::kernels
