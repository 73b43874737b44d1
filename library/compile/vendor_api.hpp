// Every function and constant that we take from HIP and CUDA, written by hand so that building needs neither.
// tests/library/vendor_headers.cpp checks this file against the vendors' headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "library/support/vendor_calls.hpp"

namespace whitecap::library::vendor {

// clang-format off
/// X(our name, CUDA's, HIP's, parameters). Each returns 0 or an error's number. Handles and device pointers are void*.
#define WHITECAP_RUNTIME_FUNCTIONS(X) \
  X(init,               cuInit,                 hipInit,                  (unsigned)) \
  X(version,            cuDriverGetVersion,     hipRuntimeGetVersion,     (int*)) \
  X(device_count,       cuDeviceGetCount,       hipGetDeviceCount,        (int*)) \
  X(device_name,        cuDeviceGetName,        hipDeviceGetName,         (char*, int, int)) \
  X(attribute,          cuDeviceGetAttribute,   hipDeviceGetAttribute,    (int*, int, int)) \
  X(current_device,     cuCtxGetDevice,         hipGetDevice,             (int*)) \
  X(allocate,           cuMemAlloc_v2,          hipMalloc,                (void**, std::size_t)) \
  X(release,            cuMemFree_v2,           hipFree,                  (void*)) \
  X(allocate_host,      cuMemHostAlloc,         hipHostMalloc,            (void**, std::size_t, unsigned)) \
  X(release_host,       cuMemFreeHost,          hipHostFree,              (void*)) \
  X(create_stream,      cuStreamCreate,         hipStreamCreateWithFlags, (void**, unsigned)) \
  X(destroy_stream,     cuStreamDestroy_v2,     hipStreamDestroy,         (void*)) \
  X(synchronize,        cuStreamSynchronize,    hipStreamSynchronize,     (void*)) \
  X(wait,               cuStreamWaitEvent,      hipStreamWaitEvent,       (void*, void*, unsigned)) \
  X(create_event,       cuEventCreate,          hipEventCreateWithFlags,  (void**, unsigned)) \
  X(destroy_event,      cuEventDestroy_v2,      hipEventDestroy,          (void*)) \
  X(record,             cuEventRecord,          hipEventRecord,           (void*, void*)) \
  X(query,              cuEventQuery,           hipEventQuery,            (void*)) \
  X(capturing,          cuStreamIsCapturing,    hipStreamIsCapturing,     (void*, int*)) \
  X(swap_capture_mode,  cuThreadExchangeStreamCaptureMode, hipThreadExchangeStreamCaptureMode, (int*)) \
  X(capture_info,       cuStreamGetCaptureInfo_v2, hipStreamGetCaptureInfo_v2, \
    (void*, int*, unsigned long long*, void**, void**, std::size_t*)) \
  X(load_module,        cuModuleLoadData,       hipModuleLoadData,        (void**, const void*)) \
  X(unload_module,      cuModuleUnload,         hipModuleUnload,          (void*)) \
  X(get_function,       cuModuleGetFunction,    hipModuleGetFunction,     (void**, void*, const char*)) \
  X(launch,             cuLaunchKernel,         hipModuleLaunchKernel, \
    (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**))

/// As above, for functions that ROCm 5.2 and chipStar lack.
#define WHITECAP_USER_OBJECT_FUNCTIONS(X) \
  X(create_object,      cuUserObjectCreate,      hipUserObjectCreate, \
    (void**, void*, void (*)(void*), unsigned, unsigned)) \
  X(release_object,     cuUserObjectRelease,     hipUserObjectRelease,     (void*, unsigned)) \
  X(retain_object,      cuGraphRetainUserObject, hipGraphRetainUserObject, (void*, void*, unsigned, unsigned))

/// As above, for the compilers.
#define WHITECAP_COMPILER_FUNCTIONS(X) \
  X(create,      nvrtcCreateProgram,     hiprtcCreateProgram, \
    (void**, const char*, const char*, int, const char**, const char**)) \
  X(destroy,     nvrtcDestroyProgram,    hiprtcDestroyProgram,    (void**)) \
  X(compile,     nvrtcCompileProgram,    hiprtcCompileProgram,    (void*, int, const char**)) \
  X(log_size,    nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, (void*, std::size_t*)) \
  X(log,         nvrtcGetProgramLog,     hiprtcGetProgramLog,     (void*, char*)) \
  X(binary_size, nvrtcGetCUBINSize,      hiprtcGetCodeSize,       (void*, std::size_t*)) \
  X(binary,      nvrtcGetCUBIN,          hiprtcGetCode,           (void*, char*))

/// X(name, result, parameters), for functions that one vendor has.
#define WHITECAP_CUDA_FUNCTIONS(X) \
  X(cuGetErrorString,         int, (int, const char**)) \
  X(cuDevicePrimaryCtxRetain, int, (void**, int)) \
  X(cuCtxGetId,               int, (void*, unsigned long long*)) \
  X(cuCtxGetCurrent,          int, (void**)) \
  X(cuCtxPushCurrent_v2,      int, (void*)) \
  X(cuCtxPopCurrent_v2,       int, (void**)) \
  X(cuMemcpyAsync,            int, (void*, const void*, std::size_t, void*)) \
  X(cuPointerGetAttributes,   int, (unsigned, int*, void**, const void*)) \
  X(cuLaunchKernelEx,         int, (const void*, void*, void**, void**)) \
  X(cuFuncSetAttribute,       int, (void*, int, int))

#define WHITECAP_HIP_FUNCTIONS(X) \
  X(hipGetErrorString,       const char*, (int)) \
  X(hipGetLastError,         int, ()) \
  X(hipSetDevice,            int, (int)) \
  X(hipMemcpyAsync,          int, (void*, const void*, std::size_t, int, void*)) \
  X(hipEventSynchronize,     int, (void*)) \
  X(hipPointerGetAttribute,  int, (void*, int, void*)) \
  X(hipPointerGetAttributes, int, (void*, const void*))

#define WHITECAP_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion,              int, (int*, int*)) \
  X(nvrtcGetNumSupportedArchs, int, (int*)) \
  X(nvrtcGetSupportedArchs,    int, (int*)) \
  X(nvrtcGetPTXSize,           int, (void*, std::size_t*)) \
  X(nvrtcGetPTX,               int, (void*, char*))

/// The code object manager's handles are structs of one 64-bit number, which are passed as that number is.
#define WHITECAP_COMGR_FUNCTIONS(X) \
  X(amd_comgr_get_isa_count,       int, (std::size_t*)) \
  X(amd_comgr_get_isa_name,        int, (std::size_t, const char**)) \
  X(amd_comgr_create_data,         int, (int, std::uint64_t*)) \
  X(amd_comgr_set_data,            int, (std::uint64_t, std::size_t, const char*)) \
  X(amd_comgr_release_data,        int, (std::uint64_t)) \
  X(amd_comgr_get_data_metadata,   int, (std::uint64_t, std::uint64_t*)) \
  X(amd_comgr_metadata_lookup,     int, (std::uint64_t, const char*, std::uint64_t*)) \
  X(amd_comgr_index_list_metadata, int, (std::uint64_t, std::size_t, std::uint64_t*)) \
  X(amd_comgr_get_metadata_string, int, (std::uint64_t, std::size_t*, char*)) \
  X(amd_comgr_destroy_metadata,    int, (std::uint64_t))
// clang-format on

/// These make a list into the members of a struct that has a `library`, the constant `kind` of Vendor that this is and,
/// for the first, a flag `cuda`.
#define WHITECAP_BIND_EITHER(name, cuda_name, hip_name, parameters) \
  VendorFunction<kind, int parameters> name{library.function<int parameters>(cuda ? #cuda_name : #hip_name)};
#define WHITECAP_BIND(name, result, parameters) \
  VendorFunction<kind, result parameters> name{library.function<result parameters>(#name)};

// The same in both runtimes.
constexpr int error_out_of_memory = 2;
constexpr int error_no_device = 100;
constexpr int error_invalid_device = 101;
constexpr int error_not_ready = 600;
constexpr int error_during_capture = 900;
constexpr int compiler_out_of_memory = 1;
constexpr unsigned stream_non_blocking = 1;
constexpr unsigned event_without_timing = 2;
constexpr int capture_relaxed = 2;
constexpr unsigned object_without_synchronization = 1;
constexpr unsigned object_moves_to_graph = 1;

/// The numbers of the device attributes that both runtimes have.
struct Attributes {
  int wave;
  int block_threads;
  int block_shared_bytes;
  int multiprocessors;
  int multiprocessor_threads;
  int cache_bytes;
  int pageable_access;
  int host_page_tables;

  bool operator==(const Attributes&) const = default;
};

namespace cuda {
constexpr int error_stub_library = 34;
constexpr int error_invalid_context = 201;
constexpr int error_context_destroyed = 709;
constexpr Attributes attributes{10, 1, 97, 16, 39, 38, 88, 100};
constexpr int major = 75;
constexpr int minor = 76;
constexpr int multiprocessor_shared_bytes = 81;
constexpr int multiprocessor_registers = 82;
constexpr int f64_slowdown = 87;
constexpr int cluster_launch = 120;
constexpr int clock_khz = 13;
constexpr int memory_clock_khz = 36;
constexpr int memory_bus_bits = 37;
constexpr int function_shared_bytes = 8;
/// A pointer's memory type, whether it is managed, its device, and the start and size of its allocation.
constexpr std::array<int, 5> pointer_attributes{2, 8, 9, 11, 12};
constexpr int memory_device = 2;
constexpr int launch_cluster = 4;
constexpr int launch_early = 6;

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchConfiguration {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  void* stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};
}  // namespace cuda

namespace hip {
constexpr Attributes attributes{87, 56, 74, 63, 57, 19, 65, 66};
constexpr int copy_any = 4;
constexpr int pointer_buffer_id = 7;
constexpr int comgr_executable = 8;

struct PointerAttributes {
  int type;
  int device;
  void* device_pointer;
  void* host_pointer;
  int managed;
  unsigned flags;
};

/// What changed with ROCm 6.
struct Layout {
  const char* get_properties;
  std::size_t properties_bytes;
  std::size_t architecture_offset;
  int memory_host;
  int memory_device;
};
constexpr Layout rocm5{"hipGetDeviceProperties", 792, 396, 0, 1};
constexpr Layout rocm6{"hipGetDevicePropertiesR0600", 1472, 1160, 1, 2};
}  // namespace hip

}  // namespace whitecap::library::vendor
