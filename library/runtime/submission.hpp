// One call's work on one stream: its device, its checks, its workspace and what a capturing graph must keep alive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "library/runtime/context.hpp"
#include "library/runtime/workspace.hpp"

namespace whitecap::library {

/// Lives on the stack of one call. Outside a capture, and once the pool has grown, it allocates nothing.
class Submission {
 public:
  /// `threads` is as for Driver::limit_threads.
  Submission(Context& context, Stream stream, int threads = 0);
  ~Submission();
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  [[nodiscard]] bool capturing() const { return capturing_; }

  /// Throws std::invalid_argument unless a caller's pointer is not null, is aligned, and has the bytes [begin, end)
  /// around it in memory that this device reaches.
  void check_pointer(const void* pointer, std::int64_t begin, std::int64_t end, std::size_t alignment,
                     const char* name) const;

  /// Scratch memory for the work that this submission queues, aligned to 16 bytes. Call at most once.
  void* workspace(std::size_t bytes);

  /// If the stream is capturing, the object lasts at least as long as its graph. The object must not own the Context.
  template <typename T>
  void keep(const std::shared_ptr<T>& object) {
    if (!capturing_) return;
    if constexpr (std::is_void_v<T>) {  // Of unknown size, so it never counts against the context's allowance.
      context_.graphs().keep(stream_, object);
    } else {
      context_.graphs().keep(stream_, object, object->bytes());
    }
  }

  /// Queues a GPU kernel and keeps it for a capturing graph. `label` names it in the log and in profilers.
  void launch(const std::shared_ptr<const LoadedKernel>& kernel, const Launch& launch, const char* label);

 private:
  Context& context_;
  Stream stream_;
  DeviceScope scope_;
  bool capturing_;
  WorkspacePool::Loan loan_;
};

/// The most blocks of that many threads in one launch.
std::int64_t max_launch_blocks(const kernels::Target& target, int threads);

}  // namespace whitecap::library
