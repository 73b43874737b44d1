// The GPUs' back end: it fills a program's tables, and shares its kernels among the plans that have that program.
#include "library/backends/gpu_backend.hpp"

#include <bit>

#include "kernels/support/workers.hpp"
#include "library/backends/fills.hpp"
#include "library/backends/gpu_program.hpp"
#include "library/backends/named_kernels.hpp"
#include "library/runtime/kernel_names.hpp"
#include "library/support/process.hpp"
#include "rng/routines.hpp"

namespace whitecap::library {
namespace {

constexpr std::size_t max_programs = 512;
constexpr std::size_t max_program_bytes = 64 << 20;

Compiling compiling_from_environment() {
  const std::string_view text = environment("WHITECAP_COMPILE");
  if (text.empty() || text == "background") return Compiling::background;
  if (text == "wait") return Compiling::wait;
  if (text == "never") return Compiling::never;
  throw std::invalid_argument("WHITECAP_COMPILE is \"" + std::string(text) + "\", not background, wait or never");
}

class GpuExecutable final : public Executable {
 public:
  GpuExecutable(std::shared_ptr<const GpuProgram> program, std::shared_ptr<const DeviceMemory> tables)
      : program_(std::move(program)), tables_(std::move(tables)) {}

  [[nodiscard]] std::size_t bytes() const override { return program_->bytes() + (tables_ ? tables_->bytes() : 0); }
  [[nodiscard]] bool is_ready(const kernels::Arguments& arguments) const override {
    return program_->is_ready(arguments);
  }
  void start(const Need& need) const override { program_->start(need, has_run_); }
  void finish(const Need& need) const override { program_->finish(need); }

  void run(Submission& submission, kernels::Arguments& arguments, std::int64_t clusters,
           const char* label) const override {
    arguments.pointers[kernels::tables_pointer] = tables_ ? tables_->data() : nullptr;
    program_->run(submission, arguments, clusters, label);
    if (!has_run_) has_run_ = true;
  }

 private:
  std::shared_ptr<const GpuProgram> program_;
  std::shared_ptr<const DeviceMemory> tables_;
  mutable std::atomic<bool> has_run_ = false;
};

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(Context& context) : shared_{context, compiling_from_environment()} {}

  std::unique_ptr<RandomWork> random_work(Stream stream) override {
    return gpu_random_work(shared_.context, fills_, stream);
  }

  std::shared_ptr<const Executable> prepare(kernels::Draft draft, const kernels::HookSources& hooks) override {
    const auto make = [&] { return std::make_shared<GpuProgram>(shared_, std::move(draft.program), hooks); };
    std::shared_ptr<const GpuProgram> program;
    std::shared_ptr<const DeviceMemory> tables;
    // The device gets its tables while another thread encodes the program.
    kernels::parallel_for(2, draft.tables.bytes == 0 ? 2 : 1, [&](std::int64_t begin, std::int64_t end) {
      if (begin == 0) tables = shared_.fixed.fill(draft.tables);
      if (end == 2) program = programs_.get(identity_of(draft.program, hooks), make);
    });
    return std::make_shared<GpuExecutable>(std::move(program), std::move(tables));
  }

  void trim() override {
    programs_.clear();
    fills_.trim();
    shared_.fixed.trim();
  }

 private:
  GpuShared shared_;
  NamedKernels fills_{shared_.context, shared_.compiling};
  Memo<std::string, GpuProgram> programs_{max_programs, max_program_bytes};
};

}  // namespace

std::string identity_of(const kernels::Program& program, const kernels::HookSources& hooks) {
  std::string key;
  key.reserve(20 * program.code.size());
  const auto put = [&](auto... numbers) {
    for (std::uint64_t number : {static_cast<std::uint64_t>(numbers)...}) {
      for (; number >= 128; number >>= 7) key += static_cast<char>(number | 128);
      key += static_cast<char>(number);
    }
  };
  put(program.precision, program.threads, program.cluster, program.resident, program.shared_bytes,
      program.buffers.size(), program.code.size(), hooks[0].size());
  for (const kernels::Buffer& buffer : program.buffers) put(buffer.space, buffer.scalar, buffer.pointer);
  for (const kernels::Instruction& i : program.code) {
    put(i.op, i.type, i.buffer, i.width, i.address + 1, i.guard + 1, i.owner + 1, i.immediate, i.low, i.high,
        std::bit_cast<std::uint64_t>(i.number));
    for (const kernels::Value operand : i.operands) {
      put(operand + 1);
      if (operand == kernels::no_value) break;
    }
  }
  return key + hooks[0] + hooks[1] + hooks[2];
}

KernelSource source_of(const kernels::Program& program, const kernels::Target& target,
                       const kernels::HookSources& hooks) {
  return {
      kernels::print(program, target, hooks) + rng::routine_source(program) + name_line(identity_of(program, hooks)),
      kernels::kernel_name, program.shared_bytes};
}

std::vector<KernelSource> all_sources_of(const kernels::Draft& draft, const kernels::Target& target) {
  std::vector sources{source_of(draft.program, target)};
  if (kernels::Alignment(draft.program).matters())
    sources.push_back(source_of(kernels::for_any_alignment(draft.program), target));
  if (!draft.tables.formulas.empty()) sources.push_back(table_kernel(draft.tables.precision));
  return sources;
}

std::unique_ptr<Backend> make_gpu_backend(Context& context) { return std::make_unique<GpuBackend>(context); }

}  // namespace whitecap::library
