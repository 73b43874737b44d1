// Spreads independent pieces of work over the cores, on one pool of threads that the whole process shares.
#pragma once

#include <cstdint>
#include <functional>

namespace whitecap::kernels {

/// The cores that the calling thread may run on, but no more than the CPU quota that the process had at its first call.
int core_count();

/// While it lives, the calling thread's parallel work takes at most that many threads, itself and nested work included.
/// 0 keeps the limit that was in force, so an inner limit replaces an outer one only if it is positive.
class WorkerLimit {
 public:
  explicit WorkerLimit(int threads);
  WorkerLimit(const WorkerLimit&) = delete;
  WorkerLimit& operator=(const WorkerLimit&) = delete;
  ~WorkerLimit();

 private:
  int outer_;
  bool set_;
};

/// While it lives, the threads that do the calling thread's parallel work stay awake for 2 ms after each piece. That
/// suits planning, whose parallel steps are hardly longer than waking a thread takes.
class WorkersAwake {
 public:
  WorkersAwake();
  WorkersAwake(const WorkersAwake&) = delete;
  WorkersAwake& operator=(const WorkersAwake&) = delete;
  ~WorkersAwake();

 private:
  bool outer_;
};

/// The most threads that `parallel_for` would take on the calling thread.
int worker_count();

/// Calls `work(begin, end)` on ranges that together cover [0, count) once, each at least `grain` long but for the last,
/// and returns when all have finished. The caller takes part, and works alone if there are fewer than two grains or the
/// pool is busy. Calls may be nested. The first exception that `work` throws is rethrown.
///
/// An awake thread costs about a microsecond and a sleeping one tens, so a grain should take 10 µs or more.
void parallel_for(std::int64_t count, std::int64_t grain, const std::function<void(std::int64_t, std::int64_t)>& work);

}  // namespace whitecap::kernels
