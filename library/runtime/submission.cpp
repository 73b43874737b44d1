// One call's work on one stream: its device, its checks, its workspace and what a capturing graph must keep alive.
#include "library/runtime/submission.hpp"

#include <algorithm>

#include "library/device/profiler.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {

Submission::Submission(Context& context, Stream stream, int threads)
    : context_(context),
      stream_(stream),
      scope_(context.driver(), threads),
      capturing_(context.driver().capturing(stream)) {}

Submission::~Submission() {
  if (loan_.data != nullptr) context_.workspace().repay(loan_, stream_);
}

void Submission::check_pointer(const void* pointer, std::int64_t begin, std::int64_t end, std::size_t alignment,
                               const char* name) const {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is null");
  const auto address = reinterpret_cast<std::intptr_t>(pointer);
  if (address % static_cast<std::intptr_t>(alignment) != 0) {
    throw std::invalid_argument(std::string(name) + " is not aligned to " + std::to_string(alignment) + " bytes");
  }
  if (address < 0 || begin <= -address || end > INTPTR_MAX - address) {
    throw std::invalid_argument(std::string(name) + " has elements outside the address space");
  }
  const auto* const bytes = static_cast<const std::byte*>(pointer);
  if (begin < end) context_.driver().check_memory(bytes + begin, bytes + end, name, capturing_);
}

void* Submission::workspace(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (capturing_) {
    loan_ = context_.workspace().borrow_for_graph(bytes, stream_);
    if (loan_.data != nullptr) return loan_.data;
    // A graph runs at times that no event of the pool can know of.
    return context_.graphs().workspace(stream_, bytes, [&](std::size_t size) { return context_.allocate(size); });
  }
  loan_ = context_.trimming_if_full([&] { return context_.workspace().borrow(bytes, stream_); });
  return loan_.data;
}

void Submission::launch(const std::shared_ptr<const LoadedKernel>& kernel, const Launch& launch, const char* label) {
  keep(kernel);
  log("launch %s: %lld blocks of %d threads, %d bytes of shared memory, stream %p", label,
      static_cast<long long>(launch.blocks), launch.threads, launch.shared_bytes, stream_);
  const ProfilerRange range(context_.target().dialect, label);
  context_.driver().launch(kernel->function(), launch, stream_);
}

std::int64_t max_launch_blocks(const kernels::Target& target, int threads) {
  return std::min(target.max_blocks, target.max_grid_threads / threads);
}

}  // namespace whitecap::library
