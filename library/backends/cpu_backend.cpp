// The CPU's back end: it runs transforms on vector codelets, interprets other programs, and compiles hooks with the
// system's compiler.
#include "library/backends/cpu_backend.hpp"

#include "kernels/backends/interpreter.hpp"
#include "kernels/ir/routines.hpp"
#include "library/backends/fills.hpp"
#include "library/compile/system_compiler.hpp"
#include "library/support/log.hpp"
#include "plan/cpu/pipeline.hpp"
#include "plan/cpu/scratch.hpp"
#include "plan/cpu/transform.hpp"
#include "rng/routines.hpp"

namespace whitecap::library {
namespace {

class InterpretedProgram final : public Executable {
 public:
  InterpretedProgram(Context& context, const kernels::Kernel& kernel)
      : interpreter_(kernel.program),
        tables_(kernel.tables.empty() ? nullptr : context.upload(kernel.tables)),
        threads_(kernel.program.threads),
        cluster_(kernel.program.cluster),
        bytes_(kernel.tables.size() + kernel.program.code.size() * sizeof(kernels::Instruction)) {}

  [[nodiscard]] std::size_t bytes() const override { return bytes_; }

  void run(Submission& /*submission*/, kernels::Arguments& arguments, std::int64_t clusters,
           const char* label) const override {
    log("launch %s: %lld blocks of %d threads, interpreted", label, static_cast<long long>(clusters) * cluster_,
        threads_);
    arguments.pointers[kernels::tables_pointer] = tables_ ? tables_->data() : nullptr;
    arguments.hooks = rng::with_native_routines(arguments.hooks);
    interpreter_.run(arguments, clusters);
  }

 private:
  kernels::Interpreter interpreter_;
  std::shared_ptr<const DeviceMemory> tables_;
  int threads_;
  int cluster_;
  std::size_t bytes_;
};

class VectorTransform final : public Transform {
 public:
  VectorTransform(const plan::Problem& problem, const plan::Request& request, std::string name)
      : transform_(problem, request), name_(std::move(name)) {}

  void fill_tables() const override {
    const Stopwatch watch;
    transform_.prepare();
    log_prepared(*this, name_, watch);
  }

  [[nodiscard]] std::size_t bytes() const override { return transform_.prepare(); }
  [[nodiscard]] std::int64_t workspace_bytes() const override { return transform_.workspace_bytes(); }
  [[nodiscard]] int passes() const override { return transform_.passes(); }
  [[nodiscard]] std::string describe() const override { return transform_.describe(); }

  void run(Submission& /*submission*/, const plan::Operands& operands) const override {
    if (logging()) log("launch %s on vector codelets", name_.c_str());
    transform_.run(operands);
  }

 private:
  plan::cpu::Transform transform_;
  std::string name_;
};

class VectorPipeline final : public PipelineTransform {
 public:
  VectorPipeline(const plan::pipeline::Graph& graph, const std::vector<plan::pipeline::Shape>& strides)
      : pipeline_(graph, strides) {}

  [[nodiscard]] std::size_t bytes() const override { return pipeline_.prepare(); }
  [[nodiscard]] std::int64_t workspace_bytes() const override { return pipeline_.workspace_bytes(); }
  [[nodiscard]] int passes() const override { return pipeline_.passes(); }
  [[nodiscard]] std::string describe() const override { return pipeline_.describe(); }
  [[nodiscard]] std::vector<plan::Place> arrays() const override { return pipeline_.arrays(); }
  [[nodiscard]] bool takes_scalars() const override { return pipeline_.takes_scalars(); }
  void prepare() const override { pipeline_.prepare(); }

  void run(Submission& /*submission*/, const plan::Operands& operands) const override {
    const kernels::HookArguments hooks = rng::with_native_routines(*operands.hooks);
    plan::Operands own = operands;
    own.hooks = &hooks;
    pipeline_.run(own);
  }

 private:
  plan::cpu::Pipeline pipeline_;
};

std::string native_entry(const std::string& name) {
  return "extern \"C\" void native_" + name +
         "(double* parts, const wide* index, wide, const void* data, const void* constants) {\n  real re = parts[0], "
         "im = parts[1];\n  " +
         name + "(re, im, index, data, constants);\n  parts[0] = re;\n  parts[1] = im;\n}\n";
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Context& context) : context_(context) {}

  std::unique_ptr<RandomWork> random_work(Stream stream) override { return cpu_random_work(context_, stream); }

  std::shared_ptr<const Executable> prepare(kernels::Draft draft, const kernels::HookSources& /*hooks*/) override {
    return std::make_shared<InterpretedProgram>(context_,
                                                kernels::Kernel{std::move(draft.program), filled(draft.tables)});
  }

  void trim() override { plan::cpu::Scratch::trim(); }

  NativeHooks link(const kernels::HookSources& hooks, kernels::Scalar precision) override {
    std::string text;
    for (const kernels::Routine hook : {kernels::load_hook, kernels::store_hook}) {
      if (!hooks[hook].empty()) text += hooks[hook] + native_entry(facts_of(hook).name);
    }
    if (text.empty()) return {};

    const std::string real = precision == kernels::Scalar::f64 ? "double" : "float";
    const std::shared_ptr<const NativeCode> code = compile_native(
        "#include <math.h>\n#define __device__\n#define __forceinline__ static inline\ntypedef __INT64_TYPE__ "
        "wide;\ntypedef " +
        real + " real;\n" + text);
    const auto entry = [&](kernels::Routine hook) {
      return reinterpret_cast<kernels::NativeRoutine>(code->symbol(std::string("native_") + facts_of(hook).name));
    };
    return {{entry(kernels::load_hook), entry(kernels::store_hook)}, code};
  }

 private:
  Context& context_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(Context& context) { return std::make_unique<CpuBackend>(context); }

std::shared_ptr<const Transform> plan_on_vectors(const plan::Problem& problem, const plan::Request& request,
                                                 const std::string& name) {
  return plan::cpu::takes(problem) ? std::make_shared<VectorTransform>(problem, request, name) : nullptr;
}

std::shared_ptr<const PipelineTransform> plan_on_vectors(const plan::pipeline::Graph& graph,
                                                         const std::vector<plan::pipeline::Shape>& strides) {
  return std::make_shared<VectorPipeline>(graph, strides);
}

}  // namespace whitecap::library
