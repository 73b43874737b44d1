// The second half of a repeated call: outputs and workspace from the arrays' own package, addresses, and the execution.
#include "launch.hpp"

namespace whitecap::python {
namespace {

/// How every NumPy array begins. Its buffer would cost more, and does not serve bfloat16.
struct NumPyArray {
  PyObject head;
  void* data;
};

void* pointer_in(const nb::object& integer) { return pointer(nb::cast<Address>(integer)); }

/// An executable with the functions of one array package and device.
struct Launch {
  Executable executable;
  std::vector<nb::object> allocators;  ///< One for each output.
  nb::object array_type;               ///< Other operands are numbers.
  nb::object address;                  ///< None for NumPy.
  nb::object stream;                   ///< None for the default one.
  nb::object workspace;                ///< Gives an array of `workspace_bytes`. It, or its result, may be None.
  std::size_t workspace_bytes;
  int threads;

  [[nodiscard]] void* address_of(nb::handle array) const {
    if (array.is_none()) return nullptr;
    return address.is_none() ? reinterpret_cast<NumPyArray*>(array.ptr())->data : pointer_in(invoke(address, array));
  }

  [[nodiscard]] nb::list allocate() const {
    nb::list outputs;
    for (const nb::object& allocator : allocators) outputs.append(invoke(allocator));
    return outputs;
  }

  void write(const nb::list& operands, const nb::list& outputs) const {
    std::vector<void*> pointers;
    std::vector<double> scalars;
    pointers.reserve(outputs.size() + operands.size() + executable.least_inputs);
    for (const nb::handle output : outputs) pointers.push_back(address_of(output));
    for (const nb::handle operand : operands) {
      if (operand.is_none() || PyObject_TypeCheck(operand.ptr(), reinterpret_cast<PyTypeObject*>(array_type.ptr()))) {
        pointers.push_back(address_of(operand));
      } else {
        const nb::object number = invoke(nb::handle(&PyComplex_Type), operand);
        scalars.insert(scalars.end(), {PyComplex_RealAsDouble(number.ptr()), PyComplex_ImagAsDouble(number.ptr())});
      }
    }
    pointers.resize(std::max(pointers.size(), outputs.size() + executable.least_inputs));

    const nb::object scratch = workspace.is_none() ? nb::none() : invoke(workspace);
    whitecap_pipeline_execution execution{.inputs = pointers.data() + outputs.size(),
                                          .outputs = pointers.data(),
                                          .scalars = scalars.data(),
                                          .stream = stream.is_none() ? nullptr : pointer_in(invoke(stream)),
                                          .workspace = address_of(scratch),
                                          .workspace_bytes = scratch.is_none() ? 0 : workspace_bytes,
                                          .threads = threads};
    const GilReleased released;
    whitecap_status status = executable.run(execution);
    if (status == WHITECAP_INVALID_ARGUMENT && execution.workspace != nullptr) {
      // The stated size holds for aligned arrays. A view that starts at an odd element may need more: the context's.
      execution.workspace = nullptr;
      execution.workspace_bytes = 0;
      status = executable.run(execution);
    }
    check(status);
  }

  [[nodiscard]] nb::list run(const nb::list& operands) const {
    nb::list outputs = allocate();
    write(operands, outputs);
    return outputs;
  }
};

}  // namespace

void bind_launches(nb::module_& module) {
  nb::class_<Executable>(module, "Executable")
      .def(
          "workspace", [](const Executable& executable) { return executable.workspace(); }, WithoutGil());
  nb::class_<Launch>(module, "Launch")
      .def(nb::init<Executable, std::vector<nb::object>, nb::object, nb::object, nb::object, nb::object, std::size_t,
                    int>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg())
      .def("allocate", &Launch::allocate)
      .def("write", &Launch::write)
      .def("run", &Launch::run);
}

}  // namespace whitecap::python
