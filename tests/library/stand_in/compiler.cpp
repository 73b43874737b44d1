// The stand-in's hiprtc: the host compiler makes a kernel's source into a shared library, which is its "code object".
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <sstream>
#include <string>

#include "tests/library/stand_in/stand_in.hpp"

namespace whitecap::stand_in {
namespace {

constexpr std::array architectures{"amdgcn-amd-amdhsa--gfx906",  "amdgcn-amd-amdhsa--gfx90a",
                                   "amdgcn-amd-amdhsa--gfx942",  "amdgcn-amd-amdhsa--gfx1030",
                                   "amdgcn-amd-amdhsa--gfx1100", "amdgcn-amd-amdhsa--gfx1201",
                                   "amdgcn-amd-amdhsa--gfx1999"};

constexpr const char* prelude = R"(
#define __HIPCC_RTC__ 1
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __noinline__ noinline
#define __launch_bounds__(...)
#define __shared__ static
struct StandInPlace { unsigned thread, block, threads, blocks; void* shared; void (*barrier)(); };
#define STAND_IN_EXPORT __attribute__((visibility("default")))
STAND_IN_EXPORT StandInPlace stand_in_place;
struct StandInIndex { unsigned x; };
#define threadIdx (StandInIndex{stand_in_place.thread})
#define blockIdx (StandInIndex{stand_in_place.block})
#define blockDim (StandInIndex{stand_in_place.threads})
#define gridDim (StandInIndex{stand_in_place.blocks})
inline void __syncthreads() { stand_in_place.barrier(); }
inline void __threadfence() {}
inline unsigned atomicAdd(unsigned* sum, unsigned term) { return (*sum += term) - term; }
extern "C" { float fmaf(float, float, float); double fma(double, double, double); }
#define STAND_IN_UNARY(F) extern "C" double F(double); inline float F(float a) { return __builtin_##F##f(a); }
#define STAND_IN_BINARY(F) \
  extern "C" double F(double, double); inline float F(float a, float b) { return __builtin_##F##f(a, b); }
STAND_IN_UNARY(sqrt) STAND_IN_UNARY(fabs) STAND_IN_UNARY(floor) STAND_IN_UNARY(exp) STAND_IN_UNARY(expm1)
STAND_IN_UNARY(log) STAND_IN_UNARY(log1p) STAND_IN_UNARY(sin) STAND_IN_UNARY(cos) STAND_IN_UNARY(tanh)
STAND_IN_UNARY(log2) STAND_IN_UNARY(log10)
extern "C" double frexp(double, int*); inline float frexp(float a, int* e) { return __builtin_frexpf(a, e); }
STAND_IN_BINARY(hypot) STAND_IN_BINARY(atan2) STAND_IN_BINARY(pow) STAND_IN_BINARY(copysign) STAND_IN_BINARY(fmod)
template <int... I> struct StandInList {};
template <class... P, int... I> void stand_in_call(void (*kernel)(P...), void** arguments, StandInList<I...>) {
  kernel(*(P*)arguments[I]...);
}
template <int N, int... I> auto stand_in_count() {
  if constexpr (N == 0) return StandInList<I...>{}; else return stand_in_count<N - 1, N - 1, I...>();
}
template <class... P> void stand_in_call(void (*kernel)(P...), void** arguments) {
  stand_in_call(kernel, arguments, stand_in_count<sizeof...(P)>());
}
template <class... P> const unsigned long* stand_in_sizes(void (*)(P...)) {
  static const unsigned long sizes[] = {sizeof(P)..., 0};
  return sizes;
}
#line 1
)";

struct Program {
  std::string source;
  std::string log;
  std::string code;
};

Program& program_of(hiprtcProgram handle) { return *reinterpret_cast<Program*>(handle); }

/// The source as host C++, with two functions that give a launch the kernel and the sizes of its parameters.
std::string for_host(std::string source) {
  static std::mutex one_at_a_time;  // std::regex fills a table of the locale's with no lock.
  const std::lock_guard lock(one_at_a_time);
  if (const std::size_t at = source.find("extern __shared__ "); at != std::string::npos) {
    const std::size_t length = source.find(';', at) - at;
    source.replace(at, length,
                   std::regex_replace(source.substr(at, length), std::regex(R"(extern __shared__ (.*) (\w+)\[\])"),
                                      "$1* const $2 = ($1*)stand_in_place.shared"));
  }
  const std::size_t start = source.rfind("__global__");
  const std::string head = source.substr(start, 300);
  std::smatch name;
  std::regex_search(head, name, std::regex(R"(\b([a-z]\w*)\()"));
  // They go right after the kernel, which may be in a namespace.
  std::size_t end = source.find('{', start) + 1;
  for (int depth = 1; depth > 0; ++end) depth += (source.at(end) == '{') - (source.at(end) == '}');
  return prelude + source.insert(end, name.format(R"(
    extern "C" STAND_IN_EXPORT void call_$1(void** arguments) { stand_in_call($1, arguments); }
    extern "C" STAND_IN_EXPORT const unsigned long* sizes_$1() { return stand_in_sizes($1); })"));
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

Program run_host_compiler(const std::string& source) {
  std::string folder = std::filesystem::temp_directory_path() / "stand-in-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) crash("there is no temporary folder");
  std::ofstream(folder + "/kernel.cpp") << for_host(source);
  // The folder reaches the shell as input, not as part of the command.
  std::FILE* shell = popen(
      "read -r folder && cd \"$folder\" && \"${CXX:-c++}\" -std=c++17 -ffp-contract=off -fno-strict-aliasing "
      "-fPIC -shared -nostdlib -fvisibility=hidden -w kernel.cpp -lm -lgcc -o kernel.so >log 2>&1",
      "we");
  std::fprintf(shell, "%s\n", folder.c_str());
  const bool compiled = pclose(shell) == 0;
  Program result{source, read_file(folder + "/log"), compiled ? read_file(folder + "/kernel.so") : ""};
  std::filesystem::remove_all(folder);
  return result;
}

/// Tests compile the same few kernels again and again.
const Program& compiled(const std::string& source) {
  static std::mutex known_mutex;
  static auto* const known = new std::map<std::string, Program>;
  std::unique_lock lock(known_mutex);
  if (const auto found = known->find(source); found != known->end()) return found->second;
  lock.unlock();
  Program result = run_host_compiler(source);
  lock.lock();
  return known->emplace(source, std::move(result)).first->second;
}

void check_option(std::string_view option) {
  if (!option.starts_with("--offload-arch=")) return;
  const std::string_view name = option.substr(option.find('=') + 1);
  if (std::ranges::none_of(architectures, [&](std::string_view known) { return known.ends_with(name); })) {
    crash("hiprtc was given an unknown architecture");
  }
}

/// A __shared__ variable of a device function is one variable only if all its callers are inlined into the kernel.
void check_for_pocl(std::string_view source) {
  const std::string_view functions = source.substr(0, source.rfind("__global__"));
  if (functions.find("  __shared__ ") < functions.find("attribute push(__attribute__((always_inline))")) {
    crash("under chipStar, PoCL gives a function that is not inlined its own copy of a __shared__ variable");
  }
}

}  // namespace
}  // namespace whitecap::stand_in

using namespace whitecap::stand_in;

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* /*name*/, int /*count*/,
                                 const char** /*headers*/, const char** /*names*/) {
  const Lock lock(mutex());
  if (strikes(__func__)) return HIPRTC_ERROR_OUT_OF_MEMORY;
  *program = reinterpret_cast<hiprtcProgram>(new Program{source});
  ++state().held.programs;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  const Lock lock(mutex());
  delete &program_of(*program);
  --state().held.programs;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram handle, int count, const char** options) {
  std::for_each(options, options + count, check_option);
  {
    const Lock lock(mutex());
    if (strikes(__func__)) return HIPRTC_ERROR_COMPILATION;
    ++state().compilations;
  }
  Program& program = program_of(handle);
  if (release() == "chipstar") check_for_pocl(program.source);
  if (!state().hollow) {
    program = compiled(program.source);
    if (program.code.empty()) return HIPRTC_ERROR_COMPILATION;
  }
  // hipModuleLoadData is given no size.
  const std::size_t bytes = program.code.size();
  program.code.insert(0, reinterpret_cast<const char*>(&bytes), sizeof bytes);
  if (release() == "chipstar") program.log = "warning: ignored option";
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, std::size_t* bytes) {
  *bytes = program_of(program).log.size();
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  std::ranges::copy(program_of(program).log, log);
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, std::size_t* bytes) {
  *bytes = program_of(program).code.size();
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  const Lock lock(mutex());
  if (strikes(__func__)) return HIPRTC_ERROR_INTERNAL_ERROR;
  std::ranges::copy(program_of(program).code, code);
  return HIPRTC_SUCCESS;
}

extern "C" int amd_comgr_get_isa_count(std::size_t* count) {
  *count = architectures.size();
  return 0;
}

extern "C" int amd_comgr_get_isa_name(std::size_t index, const char** name) {
  *name = architectures.at(index);
  return 0;
}

// Its code objects have no metadata, so the first step of reading any fails and the others are never reached.
extern "C" {
int amd_comgr_create_data() { return 1; }
int amd_comgr_set_data() { return 1; }
int amd_comgr_release_data() { return 1; }
int amd_comgr_get_data_metadata() { return 1; }
int amd_comgr_metadata_lookup() { return 1; }
int amd_comgr_index_list_metadata() { return 1; }
int amd_comgr_get_metadata_string() { return 1; }
int amd_comgr_destroy_metadata() { return 1; }
}
