// The stand-in's two devices, their memory and its injected failures. STAND_IN_ARCHITECTURE names the cards.
#include <hip/hip_runtime_api.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>

#include "tests/library/stand_in/stand_in.hpp"

namespace whitecap::stand_in {
namespace {

constexpr int devices = 2;
constexpr std::size_t page = 64 << 10;

struct Allocation {
  std::size_t bytes;
  int device;
  std::uint32_t id;
};

std::map<char*, Allocation, std::greater<>>& allocations() {
  static auto* const map = new std::map<char*, Allocation, std::greater<>>;
  return *map;
}

thread_local int current_device = 0;
thread_local hipError_t last_error = hipSuccess;
std::uint32_t last_id = 0;
std::atomic<bool> shut_down = false;

std::string_view setting(const char* name, const char* usual) {
  const char* value = std::getenv(name);
  return value == nullptr ? usual : value;
}

const char* architecture() {
  return release() == "chipstar" ? "unavailable" : setting("STAND_IN_ARCHITECTURE", "gfx90a:sramecc+:xnack-").data();
}

std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

}  // namespace

std::recursive_mutex& mutex() {
  static std::recursive_mutex instance;
  if (shut_down) crash("the runtime was called after it had shut down");
  return instance;
}

State& state() {
  static auto* const instance = new State;
  return *instance;
}

std::set<void*>& objects() {
  static auto* const instance = new std::set<void*>;
  return *instance;
}

void crash(const char* reason) {
  std::fprintf(stderr, "stand-in HIP runtime: %s\n", reason);
  std::abort();
}

bool strikes(const char* function) {
  if (state().fail_in < 0 || (!state().fail_only.empty() && state().fail_only != function)) return false;
  state().counted.insert(function);
  if (state().fail_in-- > 0) return false;
  state().failed = function;
  return true;
}

hipError_t failure(hipError_t error) { return last_error = error; }

std::string_view release() { return setting("STAND_IN_RELEASE", "5"); }

}  // namespace whitecap::stand_in

using namespace whitecap::stand_in;

State* stand_in_state() { return &state(); }

hipError_t hipInit(unsigned /*flags*/) {
  if (release() == "chipstar" && setting("CHIP_DEVICE_TYPE", "gpu") != "gpu") std::exit(1);
  std::atexit([] { shut_down = true; });
  return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int* version) {
  *version = release() == "chipstar" ? 10'100'000 : (release()[0] - '0') * 10'000'000 + 200'000;
  return hipSuccess;
}

const char* hipGetErrorString(hipError_t error) {
  return error == hipErrorOutOfMemory ? "out of memory" : "stand-in failure";
}

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

// Only the library for chipStar exports this one.
extern "C" int hipGetBackendNativeHandles() { return hipErrorNotSupported; }

hipError_t hipGetDeviceCount(int* count) {
  *count = devices;
  return hipSuccess;
}

hipError_t hipGetDevice(int* device) {
  const Lock lock(mutex());
  *device = current_device;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  if (device < 0 || device >= devices) return failure(hipErrorInvalidDevice);
  current_device = device;
  return hipSuccess;
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t /*device*/) {
  std::snprintf(name, length, "Stand-in");
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int /*device*/) {
  const std::map<hipDeviceAttribute_t, int> values{
      {hipDeviceAttributeWarpSize, std::string_view(architecture()).starts_with("gfx9") ? 64 : 32},
      {hipDeviceAttributeMaxThreadsPerBlock, 1024},
      {hipDeviceAttributeMaxSharedMemoryPerBlock, release() == "chipstar" ? 32 << 10 : 64 << 10},
      {hipDeviceAttributeMultiprocessorCount, 7},
      {hipDeviceAttributeMaxThreadsPerMultiProcessor, 2048},
      {hipDeviceAttributeL2CacheSize, 16 << 20},
      {hipDeviceAttributePageableMemoryAccess, 0}};
  if (!values.contains(attribute)) return failure(hipErrorInvalidValue);
  *value = values.at(attribute);
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*device*/) {
  if (release() != "5") crash("the old hipGetDeviceProperties was called");
  *properties = {};
  std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", architecture());
  return hipSuccess;
}

// The library for ROCm 5 hides this one.
extern "C" hipError_t hipGetDevicePropertiesR0600(char* properties, int /*device*/) {
  std::memset(properties, 0, 1472);
  std::snprintf(properties + 1160, 256, "%s", architecture());
  return hipSuccess;
}

hipError_t hipMalloc(void** pointer, std::size_t bytes) {
  const Lock lock(mutex());
  if (spoils_capture()) return hipErrorStreamCaptureUnsupported;
  if (strikes(__func__) || std::cmp_greater(bytes, state().capacity - state().held.bytes))
    return failure(hipErrorOutOfMemory);
  const std::size_t mapped = round_up(bytes, page);
  auto* const pages =
      static_cast<char*>(mmap(nullptr, mapped + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (pages == MAP_FAILED || mprotect(pages, mapped, PROT_READ | PROT_WRITE) != 0) return hipErrorOutOfMemory;
  char* const start = pages + mapped - round_up(bytes, 256);  // An overrun meets the last page.
  if (!state().hollow) std::memset(start, 0xff, bytes);
  allocations()[start] = {bytes, current_device, ++last_id};
  state().held.bytes += static_cast<std::int64_t>(bytes);
  ++state().held.allocations;
  *pointer = start;
  return hipSuccess;
}

hipError_t hipFree(void* pointer) {
  const Lock lock(mutex());
  if (spoils_capture()) return hipErrorStreamCaptureUnsupported;
  drain();
  const auto entry = allocations().extract(static_cast<char*>(pointer));
  if (entry.empty()) crash("hipFree of memory that is not allocated");
  const std::size_t bytes = entry.mapped().bytes;
  const std::size_t mapped = round_up(bytes, page);
  // The addresses stay reserved, so that a later use cannot land in other memory.
  void* const reserved = mmap(entry.key() + round_up(bytes, 256) - mapped, mapped, PROT_NONE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  if (reserved == MAP_FAILED) crash("freed memory cannot be unmapped");
  state().held.bytes -= static_cast<std::int64_t>(bytes);
  --state().held.allocations;
  return hipSuccess;
}

hipError_t hipDeviceReset() {
  const Lock lock(mutex());
  destroy_streams();
  while (!allocations().empty()) static_cast<void>(hipFree(allocations().begin()->first));
  state().held = {};
  return hipSuccess;
}

hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute attribute, void* pointer) {
  const Lock lock(mutex());
  if (release() == "chipstar" || attribute != HIP_POINTER_ATTRIBUTE_BUFFER_ID) crash("that attribute is not modelled");
  const auto entry = allocations().find(static_cast<char*>(pointer));
  if (entry == allocations().end()) return failure(hipErrorInvalidValue);
  *static_cast<std::uint32_t*>(value) = entry->second.id;
  return hipSuccess;
}

// The host can reach all of the stand-in's memory.
hipError_t hipHostMalloc(void** pointer, std::size_t bytes, unsigned /*flags*/) { return hipMalloc(pointer, bytes); }
hipError_t hipHostFree(void* pointer) { return hipFree(pointer); }

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  const Lock lock(mutex());
  auto* const address = static_cast<char*>(const_cast<void*>(pointer));
  const auto entry = allocations().lower_bound(address);
  const bool known = entry != allocations().end() && address < entry->first + entry->second.bytes;
  if (!known && (release() == "5" || release() == "chipstar")) return failure(hipErrorInvalidValue);
  *attributes = {};
  if (!known) return hipSuccess;
  const int type = release() == "5" ? hipMemoryTypeDevice : 2;
  std::memcpy(attributes, &type, sizeof type);  // The first member, whose name has changed.
  attributes->device = entry->second.device;
  attributes->devicePointer = address;
  return hipSuccess;
}

hipError_t hipMemcpyAsync(void* destination, const void* source, std::size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  const Lock lock(mutex());
  if (kind != hipMemcpyDefault || strikes(__func__)) return hipErrorInvalidValue;
  enqueue(stream, [=] { std::memcpy(destination, source, bytes); });
  return hipSuccess;
}
