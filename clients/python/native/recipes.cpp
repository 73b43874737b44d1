// What a random fill found out about its array, so that the next one like it is a single call from Python.
#include "recipes.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

namespace whitecap::python {
namespace {

constexpr std::size_t max_recipes = 256;
constexpr std::size_t max_parameters = 3;

struct Recipe {
  DirectFill fill;
  nb::object device;
  nb::object dtype;    ///< Its name.
  nb::object obtain;   ///< Makes the array, or checks the caller's.
  nb::object address;  ///< Of that, or of a parameter.
  nb::object stream;   ///< None for the default one.
  nb::object written;  ///< Takes the caller's array and its device.
};

bool is_number(nb::handle x) { return PyFloat_Check(x.ptr()) || PyLong_Check(x.ptr()); }

bool is_exact(nb::handle size) {
  const auto is_int = [](nb::handle x) { return PyLong_CheckExact(x.ptr()); };
  if (!PyTuple_CheckExact(size.ptr())) return size.is_none() || is_int(size);
  for (const nb::handle length : nb::borrow<nb::tuple>(size)) {
    if (!is_int(length)) return false;
  }
  return true;
}

/// Those of a key, which becomes one tuple: nested ones take longer to make, to hash and to compare.
class Parts {
 public:
  void add(nb::object part) { parts_.at(count_++) = std::move(part); }

  nb::object tuple() {
    nb::object all = nb::steal(PyTuple_New(count_));
    if (!all.is_valid()) throw nb::python_error();
    for (int i = 0; i < count_; ++i) PyTuple_SetItem(all.ptr(), i, parts_[i].release().ptr());
    return all;
  }

 private:
  std::array<nb::object, 24> parts_;
  int count_ = 0;
};

/// The GIL is its lock.
class Recipes {
 public:
  /// `readers` say all that the recipe depends on in `out`, or else in `like`, and `parameter_readers` in each
  /// parameter that is an array.
  void keep(nb::handle kind, const nb::tuple& parameters, nb::handle size, nb::handle dtype, nb::handle out,
            nb::handle like, const nb::tuple& readers, const nb::tuple& parameter_readers, nb::handle recipe) {
    readers_.at(out.is_none())[(out.is_none() ? like : out).type()] = readers;
    for (const nb::handle parameter : parameters) {
      if (!is_number(parameter)) parameter_readers_[parameter.type()] = parameter_readers;
    }
    if (nb::len(recipes_) >= max_recipes) recipes_.clear();
    const nb::object key = key_of(kind, parameters, size, dtype, out, like);
    if (key.is_valid() && PyDict_SetItem(recipes_.ptr(), key.ptr(), recipe.ptr()) != 0) PyErr_Clear();  // No hash.
  }

  /// The filled array. None if there is no recipe that serves, or no generator for its device.
  nb::object fill(const nb::dict& generators, nb::handle kind, const nb::tuple& parameters, nb::handle size,
                  nb::handle dtype, nb::handle out, nb::handle like, nb::handle bounds) const {
    const nb::object found = item(recipes_, key_of(kind, parameters, size, dtype, out, like));
    if (!found.is_valid()) return nb::none();
    const auto& recipe = nb::cast<const Recipe&>(found);
    const nb::object owner = item(generators, recipe.device);
    if (!owner.is_valid()) return nb::none();
    const auto& generator = nb::cast<const Generator&>(owner);

    std::array<double, max_parameters> numbers{};
    std::array<Address, max_parameters> addresses{};
    std::size_t arrays = 0;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const nb::handle parameter = parameters[i];
      if (!is_number(parameter)) {
        addresses.at(arrays++) = nb::cast<Address>(invoke(recipe.address, parameter));
      } else if (!nb::try_cast(parameter, numbers.at(i))) {
        return nb::none();
      }
    }
    using Bounds = std::array<std::uint64_t, 2>;
    const Bounds limits = bounds.is_none() ? Bounds{} : nb::cast<Bounds>(invoke(bounds, recipe.dtype));
    if (!out.is_none()) invoke(recipe.obtain, out);
    nb::object array = out.is_none() ? invoke(recipe.obtain) : nb::borrow(out);
    const auto output = nb::cast<Address>(invoke(recipe.address, array));
    const Address stream = recipe.stream.is_none() ? 0 : nb::cast<Address>(invoke(recipe.stream));
    try {
      const GilReleased released;
      recipe.fill.run(generator, numbers, limits, std::span(addresses).first(arrays), output, stream);
    } catch (const Error& error) {
      // This time a parameter may overlap `out`, and then needs a copy. Any other fault will be found again.
      if (arrays > 0 && !out.is_none() && error.status() == WHITECAP_INVALID_ARGUMENT) return nb::none();
      throw;
    }
    if (!out.is_none()) invoke(recipe.written, out, recipe.device);
    return array;
  }

 private:
  /// Not valid if the key is not, or is not there.
  static nb::object item(const nb::dict& dict, nb::handle key) {
    return nb::borrow(key.is_valid() ? PyDict_GetItem(dict.ptr(), key.ptr()) : nullptr);
  }

  /// Not valid for a call that can have no recipe, such as one of size 2.0, which as a key would equal 2.
  [[nodiscard]] nb::object key_of(nb::handle kind, const nb::tuple& parameters, nb::handle size, nb::handle dtype,
                                  nb::handle out, nb::handle like) const {
    if (!is_exact(size)) return {};
    Parts key;
    for (const nb::handle part : {kind, size, dtype}) key.add(nb::borrow(part));
    key.add(nb::bool_(out.is_none()));
    const auto describe = [&](const nb::dict& readers_by_type, nb::handle array) {
      const nb::object readers = item(readers_by_type, array.type());
      if (!readers.is_valid()) return false;
      key.add(nb::borrow(array.type()));
      for (const nb::handle read : nb::borrow<nb::tuple>(readers)) key.add(invoke(read, array));
      return true;
    };
    if (!describe(readers_.at(out.is_none()), out.is_none() ? like : out)) return {};
    for (const nb::handle parameter : parameters) {
      if (is_number(parameter)) {
        key.add(nb::none());
      } else if (!describe(parameter_readers_, parameter)) {
        return {};
      }
    }
    return key.tuple();
  }

  std::array<nb::dict, 2> readers_;  ///< By the type of `out`, and of `like`.
  nb::dict parameter_readers_;
  nb::dict recipes_;
};

}  // namespace

void DirectFill::run(const Generator& generator, std::span<const double> numbers, std::array<std::uint64_t, 2> bounds,
                     std::span<const Address> addresses, Address output, Address stream) const {
  if (addresses.size() != arrays.size()) throw std::invalid_argument("a fill was given the wrong number of arrays");
  const auto number = [&](std::size_t i) { return i < numbers.size() ? numbers[i] : 0; };
  whitecap_distribution distribution{static_cast<whitecap_distribution_kind>(kind), static_cast<whitecap_type>(type),
                                     number(0), number(1)};
  distribution.c = number(2);
  distribution.low = static_cast<std::int64_t>(bounds[0]);
  distribution.high = static_cast<std::int64_t>(bounds[1]);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const auto& [parameter, own_type, own_strides] = arrays[i];
    distribution = whitecap_with_array(distribution, parameter, pointer(addresses[i]),
                                       static_cast<whitecap_type>(own_type), own_strides.data());
  }
  generator.fill_block(distribution, pointer(output), {static_cast<int>(shape.size()), shape.data(), strides.data()},
                       pointer(stream));
}

bool read_numbers(const nb::tuple& parameters, whitecap_distribution& distribution) {
  const std::array numbers{&distribution.a, &distribution.b, &distribution.c};
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const nb::handle number = parameters[i];
    if (!is_number(number) || !nb::try_cast(number, *numbers.at(i))) return false;
  }
  return true;
}

void bind_recipes(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<DirectFill>(module, "DirectFill")
      .def(nb::init<int, int, Lengths, Lengths, std::vector<DirectFill::ParameterArray>>());
  nb::class_<Recipe>(module, "Recipe")
      .def(nb::init<DirectFill, nb::object, nb::object, nb::object, nb::object, nb::object, nb::object>(), nb::arg(),
           any, any, any, any, any, any);
  nb::class_<Recipes>(module, "Recipes")
      .def(nb::init<>())
      .def("keep", &Recipes::keep, any, any, any, any, any, any, any, any, any)
      .def("fill", &Recipes::fill, any, any, any, any, any, any, any, any);
}

}  // namespace whitecap::python
