// Errors, contexts, streams and device arrays in C++. Copies of an object share what it owns.
#ifndef WHITECAP_CONTEXT_HPP
#define WHITECAP_CONTEXT_HPP

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "whitecap/context.h"

namespace whitecap {

/// A failed call's status, and the sentence that names its cause.
class Error : public std::runtime_error {
 public:
  Error(whitecap_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] whitecap_status status() const { return status_; }

 private:
  whitecap_status status_;
};

/// Throws the failure of a C call.
inline void check(whitecap_status status) {
  if (status != WHITECAP_SUCCESS) throw Error(status, whitecap_last_error());
}

/// Calls a C function whose last parameter receives text, and returns the text.
template <typename Function, typename... Arguments>
std::string text_of(Function function, Arguments... arguments) {
  char* text = nullptr;
  check(function(arguments..., &text));
  return std::unique_ptr<char, void (*)(char*)>(text, whitecap_text_free).get();
}

/// Calls a C function whose last parameter receives a handle, and owns the handle.
template <typename Handle, typename Function, typename... Arguments>
std::shared_ptr<Handle> handle_of(whitecap_status (*destroy)(Handle*), Function create, Arguments... arguments) {
  Handle* handle = nullptr;
  check(create(arguments..., &handle));
  return {handle, destroy};
}

/// Such as "0.2.0".
inline std::string version() { return whitecap_version(); }

/// Devices, compilers and the cache as text.
inline std::string info() { return text_of(whitecap_info); }

/// A device with its kernel cache and workspace. A member with no comment is the C function whitecap_context_MEMBER.
class Context {
 public:
  /// "cpu", "cuda:N" or "hip:N". Empty takes WHITECAP_DEVICE, else a GPU if there is one, else the CPU.
  explicit Context(const std::string& device = "")
      : handle_(handle_of(whitecap_context_destroy, whitecap_context_create, device.c_str())) {}

  /// Takes over a handle from the C API.
  static Context adopt(whitecap_context* handle) { return Context({handle, whitecap_context_destroy}, Adopted{}); }

  [[nodiscard]] whitecap_context* get() const { return handle_.get(); }
  [[nodiscard]] std::string device() const { return whitecap_context_device(get()); }
  [[nodiscard]] std::string device_name() const { return whitecap_context_device_name(get()); }

  void set_workspace_limit(std::size_t bytes) const { check(whitecap_context_set_workspace_limit(get(), bytes)); }
  void set_allocator(const whitecap_allocator* allocator) const {
    check(whitecap_context_set_allocator(get(), allocator));
  }
  void set_threads(int threads) const { check(whitecap_context_set_threads(get(), threads)); }
  void keep_for_graphs(std::size_t bytes) const { check(whitecap_context_keep_for_graphs(get(), bytes)); }
  void trim() const { check(whitecap_context_trim(get())); }

  [[nodiscard]] std::size_t workspace_held() const {
    std::size_t bytes = 0;
    check(whitecap_context_workspace_held(get(), &bytes));
    return bytes;
  }

  /// Copies between any of host and device memory after the stream's earlier work, and waits for the copy.
  void copy(void* destination, const void* source, std::size_t bytes, whitecap_stream stream = nullptr) const {
    check(whitecap_copy(get(), destination, source, bytes, stream));
  }

  /// Waits for a stream's work.
  void synchronize(whitecap_stream stream = nullptr) const { check(whitecap_stream_synchronize(get(), stream)); }

 private:
  struct Adopted {};
  Context(std::shared_ptr<whitecap_context> handle, Adopted /*tag*/) : handle_(std::move(handle)) {}

  std::shared_ptr<whitecap_context> handle_;
};

/// A stream that does not wait for the default stream, nor the default stream for it.
class Stream {
 public:
  explicit Stream(const Context& context) : context_(context) {
    whitecap_stream stream = nullptr;
    check(whitecap_stream_create(context.get(), &stream));
    handle_.reset(stream, [context](whitecap_stream owned) { whitecap_stream_destroy(context.get(), owned); });
  }

  [[nodiscard]] whitecap_stream get() const { return handle_.get(); }
  void synchronize() const { context_.synchronize(get()); }

 private:
  Context context_;
  std::shared_ptr<void> handle_;
};

/// An array in a context's device memory.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// Uninitialised.
  Buffer(const Context& context, std::size_t size) : context_(context), size_(size) {
    if (size > SIZE_MAX / sizeof(T)) {
      throw Error(WHITECAP_LIMIT_EXCEEDED, "a buffer of " + std::to_string(size) + " elements is too large");
    }
    void* pointer = nullptr;
    check(whitecap_malloc(context.get(), bytes(), &pointer));
    memory_.reset(pointer, [context](void* owned) { whitecap_free(context.get(), owned); });
  }

  /// A copy of values on the host.
  Buffer(const Context& context, const std::vector<T>& values) : Buffer(context, values.size()) { upload(values); }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  /// Both follow the stream's earlier work and wait for the copy.
  void upload(const std::vector<T>& values, whitecap_stream stream = nullptr) const {
    if (values.size() != size_) {
      throw Error(WHITECAP_INVALID_ARGUMENT,
                  std::to_string(values.size()) + " values do not fill a buffer of " + std::to_string(size_));
    }
    context_.copy(data(), values.data(), bytes(), stream);
  }

  [[nodiscard]] std::vector<T> download(whitecap_stream stream = nullptr) const {
    std::vector<T> values(size_);
    context_.copy(values.data(), data(), bytes(), stream);
    return values;
  }

 private:
  Context context_;
  std::size_t size_;
  std::shared_ptr<void> memory_;
};

}  // namespace whitecap

#endif
