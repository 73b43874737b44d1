// Compiles C++ for the CPU with the system's compiler, and loads it. Only users' hooks need this.
#pragma once

#include <memory>
#include <string>

namespace whitecap::library {

class NativeCode {
 public:
  /// Runs WHITECAP_CXX, or else `c++`. Throws WHITECAP_UNAVAILABLE without one, and WHITECAP_COMPILE_ERROR with its
  /// log.
  explicit NativeCode(const std::string& text);

  /// Null if it is absent.
  [[nodiscard]] void* symbol(const std::string& name) const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> library_;
  std::size_t bytes_ = 0;
};

/// A text that the process compiled recently is not compiled again.
std::shared_ptr<const NativeCode> compile_native(const std::string& text);

/// Unloads the code that no plan uses.
void forget_native_code();

}  // namespace whitecap::library
