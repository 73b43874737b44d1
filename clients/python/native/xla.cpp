// XLA's handlers for pipelines and fills. They run on its threads and stream, with its memory, and never take the GIL.
#include <list>
#include <mutex>
#include <numeric>

#include "fills.hpp"
#include "pipelines.hpp"
#include "xla_abi.hpp"

namespace whitecap::python {
namespace {

constexpr std::size_t max_plans = 256;
constexpr std::size_t max_table_bytes = std::size_t{256} << 20;

/// A pipeline's text, on a device, repeated over the leading axes that all its arrays have here.
struct Request {
  std::string device;
  Lengths batch;
  std::string_view text;
};

class Plans {
 public:
  PipelinePlan get(const Request& request, std::size_t table_bytes) {
    if (PipelinePlan known = find(request)) return known;
    std::string text(request.text);
    PipelineHandle pipeline = PipelineHandle::from(whitecap_pipeline_load, text.c_str());
    for (auto size = request.batch.rbegin(); size != request.batch.rend(); ++size) {
      pipeline = PipelineHandle::from(whitecap_pipeline_batched, pipeline.get(), nullptr, *size);
    }
    PipelinePlan plan = pipeline.plan(context_of(request.device), nullptr);

    std::list<Entry> leaving;
    const std::lock_guard lock(mutex_);
    entries_.push_front({request.device, request.batch, std::move(text), plan, table_bytes});
    auto kept = std::next(entries_.begin());
    for (std::size_t count = 1; kept != entries_.end() && count < max_plans; ++kept, ++count) {
      if ((table_bytes += kept->table_bytes) > max_table_bytes) break;
    }
    leaving.splice(leaving.end(), entries_, kept, entries_.end());
    return plan;
  }

  void clear() {
    std::list<Entry> leaving;
    const std::lock_guard lock(mutex_);
    leaving.swap(entries_);
  }

 private:
  struct Entry {
    std::string device;
    Lengths batch;
    std::string text;
    PipelinePlan plan;
    std::size_t table_bytes;
  };

  PipelinePlan find(const Request& request) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.batch == request.batch && entry.device == request.device && entry.text == request.text;
    });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->plan;
  }

  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The one used last is first.
};

/// Never destroyed: XLA's threads may still run at exit.
Plans& plans() {
  static auto* const all = new Plans;
  return *all;
}

std::string_view attribute(const xla::Call& call, std::string_view name) {
  const auto view = [](const xla::Text* text) { return std::string_view(text->data, text->size); };
  for (std::int64_t i = 0; i < call.attributes.count; ++i) {
    if (view(call.attributes.names[i]) == name) return view(call.attributes.values[i]);
  }
  throw Error(WHITECAP_INVALID_ARGUMENT, "the call has no attribute " + std::string(name));
}

std::size_t number(const xla::Call& call, std::string_view name) {
  return std::stoull(std::string(attribute(call, name)));
}

std::vector<void*> addresses(const xla::Buffers& buffers) {
  std::vector<void*> result(buffers.count);
  std::transform(buffers.items, buffers.items + buffers.count, result.begin(),
                 [](const xla::Buffer* buffer) { return buffer->data; });
  return result;
}

xla::Failure* run_pipeline(const xla::Call& call, const std::string& device, whitecap_stream stream) {
  const xla::Api& api = *call.api;
  const std::int64_t* const shape = call.outputs.items[0]->shape;
  const PipelinePlan plan =
      plans().get({device, Lengths(shape, shape + number(call, "batch_rank")), attribute(call, "text")},
                  number(call, "table_bytes"));

  // XLA's allocator follows its stream, so the workspace goes back as soon as the work is queued.
  xla::AllocationRequest scratch{{sizeof scratch}, call.execution, device == "cpu" ? 0 : workspace_of(plan), 16};
  if (xla::Failure* failure = scratch.bytes == 0 ? nullptr : api.allocate(&scratch)) return failure;
  const std::vector<void*> inputs = addresses(call.inputs);
  const std::vector<void*> outputs = addresses(call.outputs);
  const whitecap_pipeline_execution execution{.inputs = inputs.data(),
                                              .outputs = outputs.data(),
                                              .stream = stream,
                                              .workspace = scratch.data,
                                              .workspace_bytes = scratch.bytes};
  const whitecap_status status = whitecap_pipeline_execute(plan.get(), &execution);
  xla::ReleaseRequest release{{sizeof release}, call.execution, scratch.bytes, scratch.data};
  if (xla::Failure* failure = scratch.bytes == 0 ? nullptr : api.release(&release)) return failure;
  check(status);
  return nullptr;
}

/// From a position and the parameters to the values and the next position. All have the position's leading axes.
xla::Failure* run_fill(const xla::Call& call, const std::string& device, whitecap_stream stream) {
  const std::vector<void*> inputs = addresses(call.inputs);
  const std::vector<void*> outputs = addresses(call.outputs);
  const xla::Buffer& position = *call.inputs.items[0];
  const std::int64_t count =
      std::accumulate(position.shape, position.shape + position.rank - 1, std::int64_t{1}, std::multiplies());
  Fill(std::string(attribute(call, "text")))
      .run(context_of(device), count, position.data, std::span(inputs).subspan(1), outputs.at(0), outputs.at(1),
           stream);
  return nullptr;
}

using Work = decltype(&run_fill);

xla::Failure* on_its_device(Work work, const xla::Call& call, const char* gpu_kind) {
  if (gpu_kind == nullptr) return work(call, "cpu", nullptr);
  xla::StreamRequest stream{{sizeof stream}, call.execution};
  xla::DeviceRequest device{{offsetof(xla::DeviceRequest, ordinal) + sizeof(std::int32_t)}, call.execution};
  if (xla::Failure* failure = call.api->stream(&stream)) return failure;
  if (xla::Failure* failure = call.api->device(&device)) return failure;
  return work(call, gpu_kind + std::to_string(device.ordinal), stream.stream);
}

xla::Failure* handle(Work work, const xla::Call& call, const char* gpu_kind) noexcept {
  if (const xla::Extension* asked = call.header.extension; asked != nullptr && asked->kind == xla::metadata_extension) {
    asked->metadata->version = {{sizeof(xla::Version)}, 0, 3};
    asked->metadata->traits = 0;
    return nullptr;
  }
  const auto fail = [&](xla::Code code, const char* message) {
    xla::FailureRequest request{{offsetof(xla::FailureRequest, code) + sizeof code}, message, code};
    return call.api->fail(&request);
  };
  try {
    return on_its_device(work, call, gpu_kind);
  } catch (const Error& error) {
    const bool refused = error.status() == WHITECAP_INVALID_ARGUMENT || error.status() == WHITECAP_LIMIT_EXCEEDED;
    if (error.status() == WHITECAP_OUT_OF_MEMORY) return fail(xla::Code::resource_exhausted, error.what());
    return fail(refused ? xla::Code::invalid_argument : xla::Code::internal, error.what());
  } catch (const std::exception& error) {
    return fail(xla::Code::internal, error.what());
  }
}

nb::capsule capsule_of(xla::Failure* (*handler)(const xla::Call*)) {
  return nb::capsule(reinterpret_cast<void*>(handler));
}

/// By XLA's name for each platform.
template <Work Function>
nb::dict handlers() {
  nb::dict all;
  all["cpu"] = capsule_of([](const xla::Call* call) { return handle(Function, *call, nullptr); });
  all["CUDA"] = capsule_of([](const xla::Call* call) { return handle(Function, *call, "cuda:"); });
  all["ROCM"] = capsule_of([](const xla::Call* call) { return handle(Function, *call, "hip:"); });
  return all;
}

}  // namespace

void bind_xla(nb::module_& module) {
  module.def("xla_pipeline_handlers", handlers<run_pipeline>);
  module.def("xla_fill_handlers", handlers<run_fill>);
  module.def(
      "forget_xla_plans", [] { plans().clear(); }, WithoutGil());
}

}  // namespace whitecap::python
