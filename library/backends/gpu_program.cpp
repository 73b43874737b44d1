// Decides when a program is compiled and when a call waits for that, and launches it either way.
//
// Compiling starts at a shape's second use, or once interpreting would have taken a good part of a compilation. So
// small shapes that are seen once compile nothing, even if a few of them share a program. Launches queue, so the time
// that counts is the predicted time of what has been queued: a call waits for the compiler if the interpreted work
// would otherwise outlast it.
#include "library/backends/gpu_program.hpp"

#include <chrono>

#include "library/backends/gpu_backend.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

/// A compilation, as measured with NVRTC on an H200's host.
constexpr double seconds_a_compilation = 0.06;
constexpr double compile_seconds_an_instruction = 50e-6;
/// Printing a kernel, reading its file and loading it.
constexpr double seconds_from_disk = 1e-3;
/// A program starts to compile once interpreting it would have taken this part of that. Most plans have one or two.
constexpr double eager_part = 0.05;
/// Interpreted work must end within this part of a predicted compilation. A fast host compiles in half the time,
/// interpreting may take 40% longer than predicted, and waiting too early costs less than waiting too late.
constexpr double safe_part = 1.0 / 3;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace

GpuProgram::GpuProgram(GpuShared& shared, kernels::Program program, kernels::HookSources hooks)
    : shared_(shared),
      source_(std::make_shared<Source>(Source{std::move(program), std::move(hooks), shared.context.target()})),
      program_(source_->program),
      alignment_(program_),
      early_(kernels::starts_early(program_, shared.context.target())),
      max_clusters_(max_launch_blocks(shared.context.target(), program_.threads) / program_.cluster),
      code_(shared.compiling == Compiling::wait ? std::nullopt : kernels::bytecode::encode(program_)),
      compile_seconds_(seconds_a_compilation +
                       compile_seconds_an_instruction * static_cast<double>(program_.code.size())),
      aligned_(
          shared.context, [own = source_] { return source_of(own->program, own->target, own->hooks); },
          [this] { return identity_of(program_, source_->hooks); }),
      unaligned_(
          shared.context,
          [own = source_] { return source_of(kernels::for_any_alignment(own->program), own->target, own->hooks); },
          [this] { return identity_of(kernels::for_any_alignment(program_), source_->hooks); }) {
  if (!code_) return;
  shape_ = kernels::interpreter_shape(program_, *code_, shared.context.driver().description().target);
}

std::size_t GpuProgram::bytes() const {
  // Its bytecode, text and binaries, which come later, take about as much as its instructions.
  return sizeof *this + 2 * program_.code.size() * sizeof(kernels::Instruction);
}

std::vector<LazyKernel*> GpuProgram::kernels_for(const Need& need) const {
  if (need.arguments != nullptr) return {&kernel_for(*need.arguments)};
  if (alignment_.matters()) return {&aligned_, &unaligned_};
  return {&aligned_};
}

bool GpuProgram::must_compile(const Need& need) const {
  return !code_ || (need.lasting && shared_.compiling != Compiling::never);
}

double GpuProgram::interpreted_seconds(std::int64_t clusters) const {
  return std::max(shape_.latency, shape_.per_cluster * static_cast<double>(clusters));
}

void GpuProgram::start(const Need& need, bool again) const {
  const double seconds = interpreted_seconds(need.clusters);
  for (LazyKernel* kernel : kernels_for(need)) {
    if (must_compile(need)) {
      kernel->start(true);
    } else if (shared_.compiling == Compiling::never) {
      continue;
    } else if (again || seconds_interpreted_ + seconds > eager_part * compile_seconds_) {
      kernel->start(false);
    } else if (seconds > seconds_from_disk || !shared_.fixed.has_interpreter(program_.precision)) {
      kernel->look();
    }
  }
}

bool GpuProgram::is_worth_waiting(LazyKernel& kernel, std::int64_t clusters) const {
  if (shared_.compiling == Compiling::never) return false;
  const double seconds = interpreted_seconds(clusters);
  // A shape's first use is not held up by the work of others, since waiting would not shorten that.
  const double queued = seconds_interpreted_ > 0 ? std::max(0.0, shared_.busy_until - now()) : 0;
  const double room =
      std::max(safe_part * compile_seconds_ - kernel.seconds_compiling(), eager_part * compile_seconds_);
  const bool stuck_in_the_queue = seconds_interpreted_ > compile_seconds_;
  return queued + seconds > room || stuck_in_the_queue;
}

void GpuProgram::finish(const Need& need) const {
  for (LazyKernel* kernel : kernels_for(need)) {
    if (must_compile(need) || kernel->is_settled() || is_worth_waiting(*kernel, need.clusters)) {
      kernel->get();
    } else {
      prepare_interpreter();
    }
  }
}

void GpuProgram::prepare_interpreter() const {
  if (can_interpret_) return;
  const std::lock_guard lock(mutex_);
  if (can_interpret_ || !code_) return;
  interpreter_ = shared_.fixed.interpreter(program_.precision);
  steps_ = shared_.context.upload(std::as_bytes(std::span(code_->bytes)));
  can_interpret_ = true;
}

void GpuProgram::run(Submission& submission, kernels::Arguments& arguments, std::int64_t clusters,
                     const char* label) const {
  LazyKernel& kernel = kernel_for(arguments);
  if (!kernel.is_loaded() && can_interpret_) return interpret(submission, arguments, clusters, label);
  void* parameter = &arguments;
  launch(submission, kernel.get(), {.shared_bytes = program_.shared_bytes, .arguments = &parameter, .early = early_},
         arguments.first_cluster, clusters, label);
}

void GpuProgram::interpret(Submission& submission, const kernels::Arguments& arguments, std::int64_t clusters,
                           const char* label) const {
  const double seconds = interpreted_seconds(clusters);
  log("interpret %s: %d bundles, %d words a thread, about %.0f us", label, code_->bundles, code_->frame_words,
      1e6 * seconds);
  kernels::Interpretation piece{steps_->data(), program_.cluster, shape_.frames, arguments};
  void* parameter = &piece;
  launch(submission, interpreter_,
         {.shared_bytes = shape_.shared_bytes, .arguments = &parameter, .cluster = program_.cluster},
         piece.arguments.first_cluster, clusters, label);
  seconds_interpreted_ += seconds;
  shared_.busy_until = std::max<double>(shared_.busy_until, now()) + seconds;
}

void GpuProgram::launch(Submission& submission, const std::shared_ptr<const LoadedKernel>& kernel, Launch launch,
                        std::int64_t& first_cluster, std::int64_t clusters, const char* label) const {
  launch.threads = program_.threads;
  const std::int64_t first = first_cluster;
  for (std::int64_t done = 0; done < clusters; done += max_clusters_) {
    first_cluster = first + done;
    launch.blocks = std::min(clusters - done, max_clusters_) * program_.cluster;
    submission.launch(kernel, launch, label);
  }
  first_cluster = first;
}

}  // namespace whitecap::library
