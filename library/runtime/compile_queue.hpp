// Compiles kernels on a few threads of its own. They never touch a device, so a context may end while they work.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "library/compile/compiler.hpp"
#include "library/compile/disk_cache.hpp"

namespace whitecap::library {

/// One kernel to print, to compile and to leave in the disk cache.
class CompileJob {
 public:
  /// `print` must own all that it reads.
  CompileJob(std::function<KernelSource()> print, kernels::Target target, DiskCache disk);

  /// Once it has finished.
  [[nodiscard]] const KernelSource& source() const { return source_; }
  [[nodiscard]] bool finished() const { return finished_; }
  /// How long it has been compiling; 0 until a thread takes it.
  [[nodiscard]] double seconds_running() const;

  /// Compiles on this thread unless another has taken the job, and then returns at once.
  void take();
  /// Takes the job or waits for it. Throws what the compiler threw.
  const std::string& binary();

 private:
  using Clock = std::chrono::steady_clock;

  void run();

  std::function<KernelSource()> print_;
  KernelSource source_;
  kernels::Target target_;
  DiskCache disk_;
  std::mutex running_;
  std::atomic<Clock::time_point> start_{};
  std::atomic<bool> finished_ = false;
  std::string binary_;
  std::exception_ptr failure_;
};

/// Queues a job, at the front if someone will wait for it. False if the queue is full or no thread can be started.
/// The queue does not own the job: one that nobody holds any longer is skipped.
bool compile_in_background(const std::shared_ptr<CompileJob>& job, bool urgent);

}  // namespace whitecap::library
