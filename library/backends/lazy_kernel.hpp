// A kernel on its way to a GPU: printed, looked for on the disk, compiled and loaded, each when that is first needed.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "library/runtime/compile_queue.hpp"
#include "library/runtime/context.hpp"

namespace whitecap::library {

/// WHITECAP_COMPILE.
enum class Compiling : std::uint8_t { background, wait, never };

/// Any number of threads may share one. It may outlive its context, but must not be used after that.
class LazyKernel {
 public:
  /// `print` must own all that it reads, since it may run in the background. If the text ends with the name_line of
  /// what `identify` gives, a kernel that is not on the disk is printed only there.
  LazyKernel(Context& context, std::function<KernelSource()> print, std::function<std::string()> identify = {})
      : context_(context), print_(std::move(print)), identify_(std::move(identify)) {}

  [[nodiscard]] bool is_loaded() const { return loaded_; }

  /// Loads the kernel if the disk cache has it, and says whether it is loaded. Only the first call reads the disk.
  bool look();

  /// Unless `look` finds it, has it compiled in the background.
  void start(bool urgent);

  /// Whether `get` would return without waiting for the compiler, or has had to throw before.
  [[nodiscard]] bool is_settled();
  [[nodiscard]] double seconds_compiling();

  /// Waits for the compiler if it must, and throws its error. The next call then compiles again.
  const std::shared_ptr<const LoadedKernel>& get();

 private:
  void load(const std::string& binary, const KernelSource& source);
  /// Needs the lock.
  bool find_or_make_job();

  Context& context_;
  std::function<KernelSource()> print_;
  std::function<std::string()> identify_;
  std::atomic<bool> loaded_ = false;  ///< Once it is, `kernel_` never changes.
  std::shared_ptr<const LoadedKernel> kernel_;
  std::mutex mutex_;
  std::shared_ptr<CompileJob> job_;
  bool queued_ = false;
  bool failed_ = false;
};

}  // namespace whitecap::library
