// Loads the fixed kernels, and fills long tables with one of them.
#include "library/backends/fixed_kernels.hpp"

#include <bit>

#include "kernels/backends/gpu_interpreter.hpp"
#include "kernels/support/numbers.hpp"
#include "library/runtime/submission.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

/// Freeing memory waits for the device, so scratch up to this size is kept for the next table.
constexpr std::size_t most_idle_scratch = 64 << 20;

}  // namespace

KernelSource interpreter_kernel(kernels::Scalar precision, const kernels::Target& device) {
  return {kernels::interpreter_source(precision, device), kernels::interpreter_name, device.shared_bytes};
}

KernelSource table_kernel(kernels::Scalar precision) {
  return {kernels::table_kernel_source(precision), kernels::table_kernel_name};
}

FixedKernels::Kernels::Kernels(Context& context, kernels::Scalar precision)
    : interpreter(context,
                  [precision, device = context.driver().description().target] {
                    return interpreter_kernel(precision, device);
                  }),
      tables(context, [precision] { return table_kernel(precision); }) {}

std::shared_ptr<FixedKernels::Kernels> FixedKernels::kernels_of(kernels::Scalar precision) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Kernels>& both = kernels_[precision == kernels::Scalar::f64];
  if (!both) both = std::make_shared<Kernels>(context_, precision);
  return both;
}

bool FixedKernels::has_interpreter(kernels::Scalar precision) { return kernels_of(precision)->interpreter.is_loaded(); }

std::shared_ptr<const LoadedKernel> FixedKernels::interpreter(kernels::Scalar precision) {
  const std::shared_ptr<Kernels> both = kernels_of(precision);
  // A machine's first transform has to wait anyway, so no later one should.
  if (!both->interpreter.look()) both->tables.start(false);
  return both->interpreter.get();
}

std::shared_ptr<void> FixedKernels::stream() {
  const std::lock_guard lock(mutex_);
  if (!stream_) stream_ = own_stream(context_.driver());
  return stream_;
}

std::shared_ptr<const DeviceMemory> FixedKernels::fill(const kernels::TableSet& tables) {
  if (tables.bytes == 0) return nullptr;
  // The few roots from which the device computes the long tables lie behind them.
  std::vector<kernels::TableFilling> fillings;
  std::vector<std::byte> roots;
  for (const kernels::TableFormula& formula : tables.formulas) {
    const std::span own = fillings.emplace_back(formula, tables.precision).roots();
    roots.insert(roots.end(), own.begin(), own.end());
  }
  const std::int64_t first_root = roots.empty() ? tables.bytes : kernels::round_up(tables.bytes, 16);

  Driver& driver = context_.driver();
  const DeviceScope scope(driver);
  const std::shared_ptr<DeviceMemory> memory = memory_.take(first_root + roots.size());
  auto* const start = static_cast<std::byte*>(memory->data());
  for (const auto& [offset, bytes] : tables.pieces) driver.upload(start + offset, bytes.data(), bytes.size());
  if (!roots.empty()) driver.upload(start + first_root, roots.data(), roots.size());
  for (std::byte* own = start + first_root; const kernels::TableFilling& filling : fillings) {
    fill(start + filling.formula().offset, filling, own);
    own += filling.roots().size();
  }
  return memory;
}

std::shared_ptr<DeviceMemory> FixedKernels::take_scratch(std::size_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    if (idle_scratch_ && idle_scratch_->bytes() >= bytes) return std::move(idle_scratch_);
  }
  try {
    return context_.allocate(bytes <= most_idle_scratch ? std::bit_ceil(bytes) : bytes);
  } catch (const Error& error) {
    if (error.status() != WHITECAP_OUT_OF_MEMORY) throw;
    return nullptr;
  }
}

void FixedKernels::keep_scratch(std::shared_ptr<DeviceMemory> scratch) {
  if (!scratch || scratch->bytes() > most_idle_scratch) return;
  const std::lock_guard lock(mutex_);
  if (!idle_scratch_ || idle_scratch_->bytes() < scratch->bytes()) idle_scratch_.swap(scratch);
}

void FixedKernels::fill(std::byte* table, const kernels::TableFilling& filling, const std::byte* roots) {
  const Stopwatch watch;
  Driver& driver = context_.driver();
  const long long count = filling.formula().count();
  std::shared_ptr<DeviceMemory> scratch;
  if (filling.scratch_bytes() > 0 && !(scratch = take_scratch(filling.scratch_bytes()))) {
    log("no room on the device to compute a table of %lld entries", count);
    std::vector<std::byte> bytes(count * 2 * kernels::size_of(filling.precision()));
    kernels::write_table(bytes.data(), filling.formula(), filling.precision());
    return driver.upload(table, bytes.data(), bytes.size());
  }

  const std::shared_ptr<const LoadedKernel> kernel = kernels_of(filling.precision())->tables.get();
  constexpr int threads = kernels::table_kernel_threads;
  const std::int64_t most_blocks = max_launch_blocks(context_.target(), threads);
  const std::shared_ptr<void> own = stream();
  for (kernels::TableStep& step : filling.steps(table, roots, scratch ? scratch->data() : nullptr)) {
    void* parameter = &step;
    const std::int64_t blocks = std::min(kernels::ceil_quotient(step.count, threads), most_blocks);
    driver.launch(kernel->function(), {blocks, threads, 0, &parameter}, own.get());
  }
  driver.synchronize(own.get());
  log("fill a table of %lld entries on the device: %ld us", count, watch.microseconds());
  keep_scratch(std::move(scratch));
}

void FixedKernels::trim() {
  memory_.trim();
  decltype(kernels_) dropped;  // These end after the lock, since that waits for the device.
  std::shared_ptr<DeviceMemory> scratch;
  const std::lock_guard lock(mutex_);
  dropped.swap(kernels_);
  scratch.swap(idle_scratch_);
  stream_.reset();
}

}  // namespace whitecap::library
