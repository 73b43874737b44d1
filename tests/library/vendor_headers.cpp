// Checks the hand-written constants and signatures against the vendors' own headers. It passes by compiling.
#include <cstddef>
#include <type_traits>

#include "library/compile/vendor_api.hpp"

namespace {

using namespace whitecap::library::vendor;

/// Whether two types are passed alike: of one size, both pointing to something alike or neither. Our void* stands
/// for any pointer, and for CUDA's device addresses, which are integers. Our integer may stand for a struct of one.
template <typename Ours, typename Theirs>
constexpr bool alike() {
  using Pointee = std::remove_cv_t<std::remove_pointer_t<Ours>>;
  if constexpr (sizeof(Ours) != sizeof(Theirs)) {
    return false;
  } else if constexpr (std::is_void_v<Pointee>) {
    return std::is_pointer_v<Theirs> || std::is_same_v<Theirs, unsigned long long>;
  } else if constexpr (std::is_function_v<Pointee>) {
    return std::is_same_v<Ours, Theirs>;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return alike<Pointee, std::remove_cv_t<std::remove_pointer_t<Theirs>>>();
  } else {
    return std::is_integral_v<Ours> &&
           (std::is_integral_v<Theirs> || std::is_enum_v<Theirs> || std::is_class_v<Theirs>);
  }
}

template <typename OurResult, typename... Ours, typename TheirResult, typename... Theirs>
constexpr bool same_signature(OurResult (*)(Ours...), TheirResult (*)(Theirs...)) {
  if constexpr (sizeof...(Ours) == sizeof...(Theirs))
    return alike<OurResult, TheirResult>() && (alike<Ours, Theirs>() && ...);
  return false;
}

template <typename Ours, typename Theirs>
constexpr bool matches = same_signature(static_cast<Ours*>(nullptr), static_cast<Theirs*>(nullptr));

// Controls.
static_assert(matches<int(void**, int), unsigned(char**, unsigned)>);
static_assert(!matches<int(int), int(long)> && !matches<int(int*), int(long*)> && !matches<int(int), int(int, int)>);
static_assert(!matches<int(void**), int(int*)> && !matches<int(int), int(float)>);

}  // namespace

#define CHECK(name, result, parameters) static_assert(matches<result parameters, decltype(name)>, #name);

#ifdef __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__  // Their overloads.
#include <amd_comgr.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#define CHECK_HIP(name, cuda_name, hip_name, parameters) CHECK(hip_name, int, parameters)
WHITECAP_RUNTIME_FUNCTIONS(CHECK_HIP)
WHITECAP_COMPILER_FUNCTIONS(CHECK_HIP)
WHITECAP_HIP_FUNCTIONS(CHECK)
WHITECAP_COMGR_FUNCTIONS(CHECK)

static_assert(error_out_of_memory == hipErrorOutOfMemory && error_not_ready == hipErrorNotReady);
static_assert(error_no_device == hipErrorNoDevice && error_invalid_device == hipErrorInvalidDevice);
static_assert(compiler_out_of_memory == HIPRTC_ERROR_OUT_OF_MEMORY);
static_assert(stream_non_blocking == hipStreamNonBlocking && event_without_timing == hipEventDisableTiming);
static_assert(capture_relaxed == hipStreamCaptureModeRelaxed && hipStreamCaptureStatusNone == 0);
static_assert(error_during_capture == hipErrorStreamCaptureUnsupported &&
              whitecap::library::vendor_shut_down == hipErrorDeinitialized);
static_assert(hip::copy_any == hipMemcpyDefault && hip::pointer_buffer_id == HIP_POINTER_ATTRIBUTE_BUFFER_ID);
static_assert(hip::comgr_executable == AMD_COMGR_DATA_KIND_EXECUTABLE);
static_assert(hip::attributes == Attributes{hipDeviceAttributeWarpSize, hipDeviceAttributeMaxThreadsPerBlock,
                                            hipDeviceAttributeMaxSharedMemoryPerBlock,
                                            hipDeviceAttributeMultiprocessorCount,
                                            hipDeviceAttributeMaxThreadsPerMultiProcessor,
                                            hipDeviceAttributeL2CacheSize, hipDeviceAttributePageableMemoryAccess,
                                            hipDeviceAttributePageableMemoryAccessUsesHostPageTables});

constexpr hip::Layout layout = HIP_VERSION_MAJOR < 6 ? hip::rocm5 : hip::rocm6;
static_assert(layout.properties_bytes == sizeof(hipDeviceProp_t));
static_assert(layout.architecture_offset == offsetof(hipDeviceProp_t, gcnArchName));
static_assert(layout.memory_host == hipMemoryTypeHost && layout.memory_device == hipMemoryTypeDevice);
static_assert(sizeof(hip::PointerAttributes) == sizeof(hipPointerAttribute_t));
static_assert(offsetof(hip::PointerAttributes, device) == offsetof(hipPointerAttribute_t, device));
static_assert(offsetof(hip::PointerAttributes, managed) == offsetof(hipPointerAttribute_t, isManaged));

#if HIP_VERSION_MAJOR >= 6
WHITECAP_USER_OBJECT_FUNCTIONS(CHECK_HIP)
static_assert(object_without_synchronization == hipUserObjectNoDestructorSync &&
              object_moves_to_graph == hipGraphUserObjectMove);
#endif

#else
#define __CUDA_API_VERSION_INTERNAL  // Declares every version of each function.
#include <cuda.h>
#include <nvrtc.h>

#define CHECK_CUDA(name, cuda_name, hip_name, parameters) CHECK(cuda_name, int, parameters)
WHITECAP_RUNTIME_FUNCTIONS(CHECK_CUDA)
WHITECAP_USER_OBJECT_FUNCTIONS(CHECK_CUDA)
WHITECAP_COMPILER_FUNCTIONS(CHECK_CUDA)
WHITECAP_CUDA_FUNCTIONS(CHECK)
WHITECAP_NVRTC_FUNCTIONS(CHECK)

static_assert(error_out_of_memory == CUDA_ERROR_OUT_OF_MEMORY && error_not_ready == CUDA_ERROR_NOT_READY);
static_assert(error_no_device == CUDA_ERROR_NO_DEVICE && error_invalid_device == CUDA_ERROR_INVALID_DEVICE);
static_assert(cuda::error_stub_library == CUDA_ERROR_STUB_LIBRARY &&
              compiler_out_of_memory == NVRTC_ERROR_OUT_OF_MEMORY);
static_assert(stream_non_blocking == CU_STREAM_NON_BLOCKING && event_without_timing == CU_EVENT_DISABLE_TIMING);
static_assert(capture_relaxed == CU_STREAM_CAPTURE_MODE_RELAXED && CU_STREAM_CAPTURE_STATUS_NONE == 0);
static_assert(object_without_synchronization == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC &&
              object_moves_to_graph == CU_GRAPH_USER_OBJECT_MOVE);
static_assert(cuda::attributes ==
              Attributes{CU_DEVICE_ATTRIBUTE_WARP_SIZE, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                         CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                         CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
                         CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                         CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES});
static_assert(cuda::major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(cuda::minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(cuda::multiprocessor_shared_bytes == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
static_assert(cuda::multiprocessor_registers == CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
static_assert(cuda::f64_slowdown == CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
static_assert(cuda::clock_khz == CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
static_assert(cuda::memory_clock_khz == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
static_assert(cuda::memory_bus_bits == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
static_assert(cuda::function_shared_bytes == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
static_assert(cuda::cluster_launch == CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH);
static_assert(cuda::error_invalid_context == CUDA_ERROR_INVALID_CONTEXT &&
              cuda::error_context_destroyed == CUDA_ERROR_CONTEXT_IS_DESTROYED);
static_assert(whitecap::library::vendor_shut_down == CUDA_ERROR_DEINITIALIZED);
static_assert(cuda::memory_device == CU_MEMORYTYPE_DEVICE);
static_assert(cuda::launch_cluster == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
static_assert(cuda::launch_early == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
static_assert(sizeof(cuda::LaunchAttribute) == sizeof(CUlaunchAttribute) &&
              offsetof(cuda::LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(sizeof(cuda::LaunchConfiguration) == sizeof(CUlaunchConfig) &&
              offsetof(cuda::LaunchConfiguration, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes) &&
              offsetof(cuda::LaunchConfiguration, stream) == offsetof(CUlaunchConfig, hStream) &&
              offsetof(cuda::LaunchConfiguration, attribute_count) == offsetof(CUlaunchConfig, numAttrs));
static_assert(cuda::pointer_attributes ==
              std::array<int, 5>{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE});
#endif
