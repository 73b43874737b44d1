// The C entry points that show, clear and fill the disk cache.
#include "kernels/support/workers.hpp"
#include "library/api/problems.hpp"
#include "library/backends/fills.hpp"
#include "library/device/devices.hpp"
#include "library/fft/variant.hpp"
#include "library/fft/wisdom_store.hpp"
#include "rng/engines.hpp"
#include "whitecap/cache.h"

namespace whitecap::library {
namespace {

kernels::Target gpu_target(const char* text) {
  kernels::Target target = target_named(text);
  if (target.dialect == kernels::Dialect::interpreter) {
    throw std::invalid_argument("the CPU compiles nothing: name a GPU target such as sm_90");
  }
  return target;
}

void fill(const std::vector<KernelSource>& sources, const kernels::Target& target) {
  kernels::parallel_for(std::ssize(sources), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) fill_disk_cache(sources[index], target);
  });
}

}  // namespace
}  // namespace whitecap::library

using namespace whitecap::library;

whitecap_status whitecap_cache_describe(char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    result = export_text(DiskCache::from_environment().describe());
  });
}

whitecap_status whitecap_cache_clear() {
  return guard([] {
    const DiskCache disk = DiskCache::from_environment();
    if (const std::error_code error = disk.clear()) {
      throw Error(WHITECAP_UNAVAILABLE, "cannot clear the kernel cache (" + disk.describe() + "): " + error.message());
    }
  });
}

whitecap_status whitecap_cache_add_transform(const whitecap_problem* problem, whitecap_placement placement,
                                             const char* target) {
  return guard([&] {
    const auto gpu = gpu_target(target);
    fill(all_sources_of(schedule_on(target, problem_of(problem), is_in_place(placement)), gpu), gpu);
  });
}

whitecap_status whitecap_cache_add_random(whitecap_engine engine, const whitecap_distribution* distribution,
                                          const char* target) {
  return guard([&] {
    whitecap::rng::check_engine(engine);
    const whitecap::rng::Sampler sampler(required(distribution, "the distribution"));
    const auto gpu = gpu_target(target);
    fill(sources_of_fill(engine, sampler, gpu), gpu);
  });
}
