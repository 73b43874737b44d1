// What a random fill found out about its array, so that the next one like it is a single call from Python.
#include "recipes.hpp"

#include <nanobind/stl/array.h>

#include "whitecap/random.hpp"

namespace whitecap::python {
namespace {

constexpr std::size_t max_recipes = 256;

struct Recipe {
  int kind;
  int type;
  Lengths shape;
  Lengths strides;
  nb::object device;
  nb::object dtype;    ///< Its name.
  nb::object obtain;   ///< Makes the array, or checks the caller's.
  nb::object address;  ///< Of that.
  nb::object stream;   ///< None for the default one.
  nb::object written;  ///< Takes the caller's array and its device.
};

bool is_exact(nb::handle size) {
  const auto is_int = [](nb::handle x) { return PyLong_CheckExact(x.ptr()); };
  if (!PyTuple_CheckExact(size.ptr())) return size.is_none() || is_int(size);
  for (const nb::handle length : nb::borrow<nb::tuple>(size)) {
    if (!is_int(length)) return false;
  }
  return true;
}

/// The GIL is its lock.
class Recipes {
 public:
  /// `readers` say all that the recipe depends on in `out`, or else in `like`.
  void keep(nb::handle kind, nb::handle size, nb::handle dtype, nb::handle out, nb::handle like,
            const nb::tuple& readers, nb::handle recipe) {
    readers_.at(out.is_none())[(out.is_none() ? like : out).type()] = readers;
    if (nb::len(recipes_) >= max_recipes) recipes_.clear();
    const nb::object key = key_of(kind, size, dtype, out, like);
    if (key.is_valid() && PyDict_SetItem(recipes_.ptr(), key.ptr(), recipe.ptr()) != 0) PyErr_Clear();  // No hash.
  }

  /// The filled array. None if there is no recipe or no generator for its device, or a parameter is no plain number.
  nb::object fill(const nb::dict& generators, nb::handle kind, const nb::tuple& parameters, nb::handle size,
                  nb::handle dtype, nb::handle out, nb::handle like, nb::handle bounds) const {
    whitecap_distribution distribution{};
    if (!read_numbers(parameters, distribution)) return nb::none();
    const nb::object found = item(recipes_, key_of(kind, size, dtype, out, like));
    if (!found.is_valid()) return nb::none();
    const auto& recipe = nb::cast<const Recipe&>(found);
    const nb::object owner = item(generators, recipe.device);
    if (!owner.is_valid()) return nb::none();
    const auto& generator = nb::cast<const Generator&>(owner);

    distribution.kind = static_cast<whitecap_distribution_kind>(recipe.kind);
    distribution.type = static_cast<whitecap_type>(recipe.type);
    if (!bounds.is_none()) {
      const auto [low, high] = nb::cast<std::array<std::uint64_t, 2>>(invoke(bounds, recipe.dtype));
      distribution.low = static_cast<std::int64_t>(low);
      distribution.high = static_cast<std::int64_t>(high);
    }
    if (!out.is_none()) invoke(recipe.obtain, out);
    nb::object array = out.is_none() ? invoke(recipe.obtain) : nb::borrow(out);
    void* const output = pointer(nb::cast<Address>(invoke(recipe.address, array)));
    void* const stream = recipe.stream.is_none() ? nullptr : pointer(nb::cast<Address>(invoke(recipe.stream)));
    {
      const GilReleased released;
      generator.fill_block(distribution, output,
                           {static_cast<int>(recipe.shape.size()), recipe.shape.data(), recipe.strides.data()}, stream);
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
  [[nodiscard]] nb::object key_of(nb::handle kind, nb::handle size, nb::handle dtype, nb::handle out,
                                  nb::handle like) const {
    const nb::handle example = out.is_none() ? like : out;
    const nb::object readers = item(readers_.at(out.is_none()), example.type());
    if (!readers.is_valid() || !is_exact(size) || (size.is_none() && out.is_none())) return {};
    nb::object key = nb::make_tuple(kind, size, dtype, example.type(), out.is_none());
    for (const nb::handle read : nb::borrow<nb::tuple>(readers)) key = nb::make_tuple(key, invoke(read, example));
    return key;
  }

  std::array<nb::dict, 2> readers_;  ///< By the type of `out`, and of `like`.
  nb::dict recipes_;
};

}  // namespace

bool read_numbers(const nb::tuple& parameters, whitecap_distribution& distribution) {
  const std::array numbers{&distribution.a, &distribution.b, &distribution.c};
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const nb::handle number = parameters[i];
    if (!(PyFloat_Check(number.ptr()) || PyLong_Check(number.ptr())) || !nb::try_cast(number, *numbers.at(i)))
      return false;
  }
  return true;
}

void bind_recipes(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Recipe>(module, "Recipe")
      .def(nb::init<int, int, Lengths, Lengths, nb::object, nb::object, nb::object, nb::object, nb::object,
                    nb::object>(),
           any, any, any, any, any, any, any, any, any, any);
  nb::class_<Recipes>(module, "Recipes")
      .def(nb::init<>())
      .def("keep", &Recipes::keep, any, any, any, any, any, any, any)
      .def("fill", &Recipes::fill, any, any, any, any, any, any, any, any);
}

}  // namespace whitecap::python
