// Compiles kernels on a few threads of its own. They never touch a device, so a context may end while they work.
#include "library/runtime/compile_queue.hpp"

#include <algorithm>
#include <deque>
#include <system_error>
#include <thread>

#include "kernels/support/workers.hpp"
#include "library/runtime/kernel_cache.hpp"
#include "library/support/errors.hpp"
#include "library/support/vendor_calls.hpp"

namespace whitecap::library {
namespace {

constexpr std::size_t max_waiting = 32;
constexpr int max_threads = 8;

struct Queue {
  std::mutex mutex;
  std::deque<std::weak_ptr<CompileJob>> waiting;
  int threads = 0;
};

/// Never destroyed, because its threads are detached. Only a process that can use a GPU comes here, and a forked child
/// cannot, so it does not matter that the threads are missing there.
Queue& queue() {
  static auto* const instance = new Queue;
  return *instance;
}

/// A thread ends when it finds nothing to do.
void work() {
  while (true) {
    std::unique_lock lock(queue().mutex);
    if (queue().waiting.empty()) {
      --queue().threads;
      return;
    }
    const std::shared_ptr<CompileJob> job = queue().waiting.front().lock();
    queue().waiting.pop_front();
    lock.unlock();
    if (job) job->take();
  }
}

}  // namespace

CompileJob::CompileJob(std::function<KernelSource()> print, kernels::Target target, DiskCache disk)
    : print_(std::move(print)), target_(std::move(target)), disk_(std::move(disk)) {}

double CompileJob::seconds_running() const {
  const Clock::time_point start = start_;
  return start == Clock::time_point{} ? 0 : std::chrono::duration<double>(Clock::now() - start).count();
}

void CompileJob::run() {
  if (finished_) return;
  start_ = Clock::now();
  try {
    // exit() waits for a compilation. This has it wait for the file too, so that the next process finds the kernel.
    const VendorCall call(Vendor::compiler);
    source_ = print_();
    binary_ = compile_and_store(source_, target_, disk_).binary;
  } catch (...) {
    failure_ = std::current_exception();
  }
  finished_ = true;
}

void CompileJob::take() {
  const std::unique_lock lock(running_, std::try_to_lock);
  if (lock.owns_lock()) run();
}

const std::string& CompileJob::binary() {
  const std::lock_guard lock(running_);
  run();
  if (!failure_) return binary_;
  try {
    std::rethrow_exception(failure_);
  } catch (const Error& error) {
    throw Error(error.status(), error.what());  // Each caller's own: the original may end on the job's thread.
  }
}

bool compile_in_background(const std::shared_ptr<CompileJob>& job, bool urgent) {
  Queue& jobs = queue();
  const std::lock_guard lock(jobs.mutex);
  std::erase_if(jobs.waiting, [](const std::weak_ptr<CompileJob>& other) { return other.expired(); });
  if (jobs.waiting.size() >= max_waiting) return false;
  // One core is left to the caller.
  if (jobs.threads < std::clamp(kernels::core_count() - 1, 1, max_threads)) {
    try {
      std::thread(work).detach();
      ++jobs.threads;
    } catch (const std::system_error&) {
      if (jobs.threads == 0) return false;
    }
  }
  jobs.waiting.insert(urgent ? jobs.waiting.begin() : jobs.waiting.end(), job);
  return true;
}

}  // namespace whitecap::library
