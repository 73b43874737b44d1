// Spreads independent pieces of work over the cores.
#include "kernels/support/workers.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

namespace whitecap::kernels {

int core_count() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

// Threads live for one call. A standing pool would save some 20 µs a thread, but would have to survive fork, dlclose
// and static destructors; callers choose a grain that is worth a thread instead.
void parallel_for(std::int64_t count, std::int64_t grain, const std::function<void(std::int64_t, std::int64_t)>& work) {
  if (count <= 0) return;
  const std::int64_t grains = count / std::max<std::int64_t>(grain, 1);
  const std::int64_t workers = grains < 2 ? 1 : std::min<std::int64_t>(grains, core_count());
  if (workers == 1) return work(0, count);

  constexpr int pieces_a_worker = 8;  // So that a core that is busy elsewhere holds up little.
  const std::int64_t piece = std::max({std::int64_t{1}, grain, count / (workers * pieces_a_worker)});
  std::atomic<std::int64_t> next = 0;
  std::once_flag first_failure;
  std::exception_ptr failure;
  const auto take_pieces = [&] {
    try {
      for (std::int64_t begin = 0; (begin = next.fetch_add(piece)) < count;)
        work(begin, std::min(count, begin + piece));
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  // Each thread starts half of those that it still needs, so that none waits for all of them to be started.
  const std::function<void(std::int64_t)> work_as = [&](std::int64_t threads) {
    if (threads == 1 || next >= count) return take_pieces();
    std::jthread helper;
    try {
      helper = std::jthread(std::cref(work_as), threads / 2);
    } catch (const std::system_error&) {  // The threads that did start do all the work.
    }
    work_as(threads - threads / 2);
  };
  work_as(workers);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace whitecap::kernels
