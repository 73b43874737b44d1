// Spreads independent pieces of work over the cores.
#pragma once

#include <cstdint>
#include <functional>

namespace whitecap::kernels {

/// The cores that this process may run on.
int core_count();

/// Calls `work(begin, end)` on ranges that together cover [0, count) once, each at least `grain` long but for the last,
/// and returns when all have finished. The caller takes part. The first exception that `work` throws is rethrown.
void parallel_for(std::int64_t count, std::int64_t grain, const std::function<void(std::int64_t, std::int64_t)>& work);

}  // namespace whitecap::kernels
