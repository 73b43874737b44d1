// The CPU as a device: host memory, and no queue. Its kernels are interpreted, so it loads none.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>

#include "library/device/driver.hpp"
#include "library/support/errors.hpp"

namespace whitecap::library {
namespace {

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

class CpuDriver final : public Driver {
 public:
  using Driver::Driver;

  void* allocate(std::size_t bytes) override {
    constexpr std::size_t cache_line = 64;
    constexpr std::size_t huge_page = 2 << 20;
    void* pointer = nullptr;
    if (posix_memalign(&pointer, cache_line, bytes) != 0) {
      throw Error(WHITECAP_OUT_OF_MEMORY, "cannot allocate " + std::to_string(bytes) + " bytes on cpu: out of memory");
    }
    // A large workspace is new for each call, and a fault for each small page would take longer than the transform.
    // Aligning the whole block would waste up to a huge page, so only those inside it are asked for.
    void* first = pointer;
    std::size_t rest = bytes;
    if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, first, rest) != nullptr)
      madvise(first, rest / huge_page * huge_page, MADV_HUGEPAGE);
    return pointer;
  }

  void release(void* pointer) override { std::free(pointer); }

  void copy(void* destination, const void* source, std::size_t bytes, Stream /*stream*/) override {
    std::memmove(destination, source, bytes);
  }

  Function load(std::string_view /*binary*/, const char* /*entry*/, int /*shared_bytes*/) override {
    throw std::logic_error("the CPU loads no compiled kernels");
  }
  void unload(Function /*function*/) override {}
  void launch(Function /*function*/, const Launch& /*launch*/, Stream /*stream*/) override {
    throw std::logic_error("the CPU launches no compiled kernels");
  }
};

}  // namespace

std::shared_ptr<Driver> open_cpu() {
  return std::make_shared<CpuDriver>(DeviceDescription{"cpu", processor_name(), *kernels::find_target("cpu")});
}

}  // namespace whitecap::library
