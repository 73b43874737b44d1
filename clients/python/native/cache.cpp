// The plan cache, and the first half of a repeated call: from its arguments to what was prepared for their like.
#include <array>
#include <cstring>
#include <span>
#include <unordered_map>

#include "binding.hpp"

namespace whitecap::python {
namespace {

constexpr int max_nesting = 32;

/// The functions that tell what a call on one type of array depends on.
struct ArrayKind {
  std::vector<nb::object> readers;  ///< Of an array: its dtype, shape, strides and device.
  std::vector<nb::object> modes;    ///< Of nothing: its package's settings, such as whether gradients are on.
  nb::object guard;  ///< None, or from an array to a test for its like in all that the readers leave out.
};
using Kinds = std::unordered_map<PyTypeObject*, ArrayKind>;

/// Text that is written a few bytes at a time. A std::string would call a function for each.
class Bytes {
 public:
  Bytes() = default;
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() = default;

  void append(const void* data, std::size_t size) {
    if (size_ + size > room_.size()) grow(size_ + size);
    std::memcpy(room_.data() + size_, data, size);
    size_ += size;
  }

  [[nodiscard]] std::string_view view() const { return {room_.data(), size_}; }

 private:
  void grow(std::size_t size) {
    std::vector<char> larger(2 * size);
    std::copy_n(room_.begin(), size_, larger.begin());
    room_ = long_ = std::move(larger);
  }

  std::array<char, 1024> short_;
  std::vector<char> long_;
  std::span<char> room_{short_};
  std::size_t size_ = 0;
};

/// A call's arguments as bytes, which are equal for two calls only if one prepared entry serves both.
struct Key {
  Bytes bytes;
  std::vector<nb::object> identified;  ///< Objects that the bytes name by address, and which must outlive them.
  nb::list operands;                   ///< The arrays and numbers, without the containers around them.
  std::vector<std::pair<nb::handle, const ArrayKind*>> guarded;
  bool reusable = true;
  bool has_modes = false;

  void append(char tag) { bytes.append(&tag, 1); }

  template <typename T>
  void append(char tag, T value) {
    append(tag);
    bytes.append(&value, sizeof value);  // NOLINT(bugprone-sizeof-expression)
  }

  /// Whether this is None, a truth value or a string, which count by their values wherever they stand.
  bool add_literal(PyObject* raw) {
    if (raw == Py_None || raw == Py_True || raw == Py_False) {
      append(raw == Py_None ? 'N' : raw == Py_True ? 'T' : 'F');
      return true;
    }
    if (!PyUnicode_CheckExact(raw)) return false;
    Py_ssize_t size = 0;
    const char* const text = PyUnicode_AsUTF8AndSize(raw, &size);
    if (text == nullptr) throw nb::python_error();
    append('s', size);
    bytes.append(text, size);
    return true;
  }

  /// Whether this is a tuple, a list or a dict, in which case `add` is given each item.
  template <typename Add>
  bool add_items(PyObject* raw, int depth, const Add& add) {
    const unsigned long flags = PyType_GetFlags(Py_TYPE(raw));
    if ((flags & (Py_TPFLAGS_TUPLE_SUBCLASS | Py_TPFLAGS_LIST_SUBCLASS | Py_TPFLAGS_DICT_SUBCLASS)) == 0) return false;
    if (depth > max_nesting) throw std::invalid_argument("the arguments are nested more than 32 deep");
    append('(', Py_TYPE(raw));
    if ((flags & Py_TPFLAGS_TUPLE_SUBCLASS) != 0) {
      for (Py_ssize_t i = 0; i < Py_SIZE(raw); ++i) add(PyTuple_GetItem(raw, i), depth + 1);
    } else if ((flags & Py_TPFLAGS_LIST_SUBCLASS) != 0) {
      for (Py_ssize_t i = 0; i < Py_SIZE(raw); ++i) add(nb::borrow(PyList_GetItem(raw, i)).ptr(), depth + 1);
    } else {
      for (const auto [name, item] : nb::borrow<nb::dict>(raw)) {
        add_constant(name.ptr(), depth + 1);
        add(item.ptr(), depth + 1);
      }
    }
    append(')');
    return true;
  }

  /// Numbers, strings and containers count by their type and value, and other objects by their identity.
  void add_constant(PyObject* raw, int depth = 0) {
    if (PyLong_CheckExact(raw)) {
      int overflow = 0;
      const long long value = PyLong_AsLongLongAndOverflow(raw, &overflow);
      if (overflow == 0) return append('i', value);
    }
    if (add_literal(raw)) return;
    if (add_items(raw, depth, [this](PyObject* item, int deeper) { add_constant(item, deeper); })) return;
    if (PyFloat_Check(raw)) {
      append('t', Py_TYPE(raw));
      return append('f', PyFloat_AsDouble(raw));
    }
    append('o', raw);
    identified.push_back(nb::borrow(raw));
  }

  /// Arrays and numbers count by all but their values.
  void add_operand(const Kinds& kinds, PyObject* raw, int depth = 0) {
    if (add_literal(raw)) return;
    if (add_items(raw, depth, [&](PyObject* item, int deeper) { add_operand(kinds, item, deeper); })) return;
    add_array(kinds, raw);
  }

  void add_array(const Kinds& kinds, nb::handle object) {
    operands.append(object);
    const auto found = kinds.find(Py_TYPE(object.ptr()));
    if (found == kinds.end()) {
      reusable = false;
      return;
    }
    append('a', found->first);
    const ArrayKind& kind = found->second;
    if (!kind.guard.is_none()) guarded.emplace_back(object, &kind);
    for (const nb::object& read : kind.readers) add_constant(invoke(read, object).ptr());
    if (!kind.modes.empty() && !std::exchange(has_modes, true)) {
      for (const nb::object& read : kind.modes) add_constant(invoke(read).ptr());
    }
  }
};

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
};

/// Bounded in entries and in bytes: those used longest ago leave first. The GIL is its lock.
class Cache {
 public:
  Cache(std::size_t max_entries, std::size_t max_bytes) : max_entries_(max_entries), max_bytes_(max_bytes) {}

  void recognize(nb::handle type, const std::vector<nb::object>& readers, const std::vector<nb::object>& modes,
                 const nb::object& guard) {
    kinds_.try_emplace(reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr()), ArrayKind{readers, modes, guard});
  }

  /// What `prepare(constants, arguments)` gave for the like of these. It returns that and its bytes, or None for the
  /// bytes of something that must not be kept.
  nb::object get(nb::handle prepare, nb::handle constants, nb::handle arguments) {
    Key key;
    key.add_operand(kinds_, arguments.ptr());
    return find(key, prepare, constants, arguments);
  }

  /// Calls what `get` gives, with the list of the arguments' arrays and numbers.
  nb::object call(nb::handle prepare, nb::handle constants, nb::handle arguments) {
    Key key;
    key.add_operand(kinds_, arguments.ptr());
    return invoke(find(key, prepare, constants, arguments), key.operands);
  }

  /// The same for one array, which may be a list of numbers, and one result.
  nb::object call_on(nb::handle prepare, nb::handle constants, nb::handle array) {
    Key key;
    key.add_array(kinds_, array);
    return invoke(find(key, prepare, constants, array), key.operands)[0];
  }

  void clear() {
    const auto leaving = std::exchange(entries_, {});
    hits_ = misses_ = bytes_ = 0;
  }

  [[nodiscard]] nb::tuple counts() const { return nb::make_tuple(hits_, misses_, max_entries_, entries_.size()); }

 private:
  struct Entry {
    nb::object value;
    std::vector<nb::object> identified;
    std::vector<nb::object> guards;
    std::size_t bytes;
    std::uint64_t used;
  };

  /// Guards are an extension's functions, which keep the GIL and run no Python code.
  Entry* entry_for(const Key& key) {
    const auto passes = [](const nb::object& guard, const auto& array) {
      return invoke(guard, array.first).is(Py_True);
    };
    for (auto [entry, end] = entries_.equal_range(key.bytes.view()); entry != end; ++entry) {
      if (std::ranges::equal(entry->second.guards, key.guarded, passes)) return &entry->second;
    }
    return nullptr;
  }

  /// `key` comes with the arguments in it, and gets the constants here.
  nb::object find(Key& key, nb::handle prepare, nb::handle constants, nb::handle arguments) {
    key.add_constant(constants.ptr());
    if (Entry* const entry = key.reusable ? entry_for(key) : nullptr) {
      ++hits_;
      entry->used = ++clock_;
      return entry->value;
    }
    const nb::object prepared = invoke(prepare, constants, arguments);
    if (key.reusable && !prepared[1].is_none()) {
      ++misses_;
      keep(key, prepared[0], nb::cast<std::size_t>(prepared[1]));
    }
    return prepared[0];
  }

  /// The newest entry stays whatever its size. Entries are destroyed last, because that can run Python code.
  void keep(Key& key, nb::object value, std::size_t bytes) {
    std::vector<Entry> leaving;
    std::vector<nb::object> guards;
    for (const auto& [array, kind] : key.guarded) guards.push_back(invoke(kind->guard, array));
    const std::string_view text = key.bytes.view();
    if (entry_for(key) != nullptr) return;  // Another thread was first.
    bytes += text.size();
    while (!entries_.empty() && (entries_.size() >= max_entries_ || bytes_ + bytes > max_bytes_)) {
      const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& pair) { return pair.second.used; });
      bytes_ -= oldest->second.bytes;
      leaving.push_back(std::move(entries_.extract(oldest).mapped()));
    }
    bytes_ += bytes;
    entries_.emplace(text, Entry{std::move(value), std::move(key.identified), std::move(guards), bytes, ++clock_});
  }

  std::size_t max_entries_;
  std::size_t max_bytes_;
  Kinds kinds_;
  std::unordered_multimap<std::string, Entry, TextHash, std::equal_to<>> entries_;
  std::size_t bytes_ = 0;
  std::size_t hits_ = 0;
  std::size_t misses_ = 0;
  std::uint64_t clock_ = 0;
};

/// What each path of _tracing/captures.py leads to.
nb::list follow_all(nb::handle start, const nb::tuple& paths) {
  nb::list ends;
  for (const nb::handle path : paths) {
    nb::object x = nb::borrow(start);
    for (const nb::handle step : nb::borrow<nb::tuple>(path)) {
      const Py_UCS4 kind = PyUnicode_ReadChar(PyTuple_GetItem(step.ptr(), 0), 0);
      if (kind == '#') {
        x = nb::int_(nb::len(x));
      } else if (kind == '*') {
        x = nb::steal(entering_python(PySequence_List, x.ptr()));
      } else {
        const auto read = kind == '.' ? PyObject_GetAttr : PyObject_GetItem;
        x = nb::steal(entering_python(read, x.ptr(), PyTuple_GetItem(step.ptr(), 1)));
      }
      if (!x.is_valid()) throw nb::python_error();
    }
    ends.append(x);
  }
  return ends;
}

}  // namespace

void bind_cache(nb::module_& module) {
  module.def("follow_all", follow_all);
  nb::class_<Cache>(module, "Cache")
      .def(nb::init<std::size_t, std::size_t>())
      .def("recognize", &Cache::recognize, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("get", &Cache::get)
      .def("call", &Cache::call)
      .def("call_on", &Cache::call_on, nb::arg(), nb::arg(), nb::arg().none())
      .def("clear", &Cache::clear)
      .def("counts", &Cache::counts);
}

}  // namespace whitecap::python
