// The C API as the module whitecap._native: its errors, contexts, and where arrays are.
#include <nanobind/ndarray.h>

#include <array>
#include <map>
#include <mutex>

#include "pipelines.hpp"

namespace whitecap::python {
namespace {

std::string device_of(const nb::ndarray<nb::ro>& array) {
  const std::string number = std::to_string(array.device_id());
  switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
    case nb::device::rocm_host::value:
      return "cpu";
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return "cuda:" + number;
    case nb::device::rocm::value:
      return "hip:" + number;
    default:
      throw std::invalid_argument("the array is on DLPack device type " + std::to_string(array.device_type()) +
                                  ", which is not the CPU, CUDA or ROCm");
  }
}

nb::tuple tuple_of(const std::int64_t* values, std::size_t count) {
  nb::list list;
  for (std::size_t i = 0; i < count; ++i) list.append(values[i]);
  return nb::tuple(list);
}

nb::tuple locate(const nb::ndarray<nb::ro>& array) {
  return nb::make_tuple(reinterpret_cast<Address>(array.data()), device_of(array),
                        tuple_of(array.shape_ptr(), array.ndim()), tuple_of(array.stride_ptr(), array.ndim()));
}

/// Contexts outlive every graph, so they can keep this much of its kernels and tables, which makes its replays cheaper.
constexpr std::size_t graph_allowance = 64 << 20;

struct Contexts {
  std::mutex mutex;
  std::map<std::string, Context> by_device;
};

/// Never destroyed, because other threads may be inside a call at exit.
Contexts& contexts() {
  static auto* const all = new Contexts;
  return *all;
}

std::vector<Context> open_contexts() {
  const std::lock_guard lock(contexts().mutex);
  std::vector<Context> result;
  for (const auto& [device, context] : contexts().by_device) result.push_back(context);
  return result;
}

void raise_error(const std::exception_ptr& exception, void* general) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    const bool refused = error.status() == WHITECAP_INVALID_ARGUMENT || error.status() == WHITECAP_LIMIT_EXCEEDED;
    const bool full = error.status() == WHITECAP_OUT_OF_MEMORY;
    PyErr_Format(refused ? PyExc_ValueError
                 : full  ? PyExc_MemoryError
                         : static_cast<PyObject*>(general),
                 "%s", error.what());
  }
}

}  // namespace

const Context& context_of(const std::string& device) {
  auto& [mutex, by_device] = contexts();
  std::unique_lock lock(mutex);
  if (const auto found = by_device.find(device); found != by_device.end()) return found->second;
  lock.unlock();  // Opening a device is slow.
  const Context opened(device);
  opened.keep_for_graphs(graph_allowance);
  lock.lock();
  return by_device.try_emplace(device, opened).first->second;
}

}  // namespace whitecap::python

NB_MODULE(_native, module) {
  using namespace whitecap;
  using namespace whitecap::python;
  using namespace nb::literals;

  // Contexts and cached plans are meant to last until the process ends.
  nb::set_leak_warnings(false);
  PyObject* error = PyErr_NewExceptionWithDoc("whitecap.Error", "A device, its driver or its compiler failed.",
                                              PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(error);
  nb::register_exception_translator(raise_error, error);

  module.def("version", version);
  module.def("info", info, WithoutGil(), "Devices, compilers and the cache, and why a back end is unavailable.");
  module.def("locate", locate, "array"_a.noconvert());

  module.def("context", context_of, WithoutGil());
  module.def("open_contexts", open_contexts);
  nb::class_<Context>(module, "Context")
      .def("workspace_held", &Context::workspace_held, WithoutGil())
      .def("trim", &Context::trim, WithoutGil())
      .def(
          "synchronize", [](const Context& context, Address stream) { context.synchronize(pointer(stream)); },
          WithoutGil());

  bind_cache(module);
  bind_fills(module);
  bind_launches(module);
  bind_pipelines(module);
  bind_transforms(module);
  bind_random(module);
  bind_xla(module);
}
