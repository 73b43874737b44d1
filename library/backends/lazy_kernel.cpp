// A kernel on its way to a GPU: printed, looked for on the disk, compiled and loaded, each when that is first needed.
#include "library/backends/lazy_kernel.hpp"

#include "library/runtime/kernel_names.hpp"

namespace whitecap::library {

void LazyKernel::load(const std::string& binary, const KernelSource& source) {
  kernel_ = context_.load(binary, source);
  loaded_ = true;
}

bool LazyKernel::find_or_make_job() {
  if (loaded_ || job_) return loaded_;
  const kernels::Target& target = context_.driver().description().target;
  if (!identify_ || may_have_kernel(name_line(identify_()), target, context_.disk())) {
    const KernelSource source = print_();
    if (const std::optional<std::string> binary = read_kernel(source, target, context_.disk())) {
      load(*binary, source);
      return true;
    }
  }
  job_ = std::make_shared<CompileJob>(print_, target, context_.disk());
  queued_ = false;
  return false;
}

bool LazyKernel::look() {
  const std::lock_guard lock(mutex_);
  return find_or_make_job();
}

void LazyKernel::start(bool urgent) {
  const std::lock_guard lock(mutex_);
  if (!find_or_make_job() && !queued_) queued_ = compile_in_background(job_, urgent);
}

bool LazyKernel::is_settled() {
  const std::lock_guard lock(mutex_);
  return loaded_ || failed_ || (job_ && job_->finished());
}

double LazyKernel::seconds_compiling() {
  const std::lock_guard lock(mutex_);
  return job_ ? job_->seconds_running() : 0;
}

const std::shared_ptr<const LoadedKernel>& LazyKernel::get() {
  if (loaded_) return kernel_;
  std::unique_lock lock(mutex_);
  if (find_or_make_job()) return kernel_;
  const std::shared_ptr<CompileJob> job = job_;
  lock.unlock();
  const std::string* binary = nullptr;
  try {
    binary = &job->binary();
  } catch (...) {
    lock.lock();
    failed_ = true;
    if (job_ == job) job_.reset();
    throw;
  }
  lock.lock();
  if (!loaded_) load(*binary, job->source());
  job_.reset();
  return kernel_;
}

}  // namespace whitecap::library
