// What NVRTC and hiprtc share: being loaded once, and the course of a compilation.
#include "library/compile/compiler.hpp"

#include <mutex>

#include "library/compile/compiler_api.hpp"
#include "library/support/errors.hpp"

namespace whitecap::library {
namespace {

[[noreturn]] void fail(const CompilerApi& api, int result, const std::string& detail) {
  require_vendor(Vendor::compiler);
  throw Error(result == vendor::compiler_out_of_memory ? WHITECAP_OUT_OF_MEMORY : WHITECAP_COMPILE_ERROR,
              std::string("cannot compile a kernel (") + (api.cuda ? "NVRTC" : "hiprtc") + " error " +
                  std::to_string(result) + "): " + detail);
}

}  // namespace

Compilation::Compilation(const CompilerApi& api, const std::string& text, const std::vector<std::string>& options)
    : program_{api} {
  if (const int result = api.create(&program_.handle, text.c_str(), "whitecap.cu", 0, nullptr, nullptr)) {
    fail(api, result, "the program was not created");
  }
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());
  if (const int result = api.compile(program_.handle, static_cast<int>(arguments.size()), arguments.data())) {
    std::string log = read(api.log_size, api.log);
    log.erase(log.find_last_not_of(std::string_view("\n\0", 2)) + 1);
    fail(api, result, log.empty() ? "the log is empty, as it is when TMPDIR cannot be written" : log);
  }
}

std::string Compilation::read(SizeFunction size, BytesFunction bytes) const {
  std::size_t count = 0;
  int result = size(program_.handle, &count);
  std::string product(count, '\0');
  if (result == 0 && count > 0) result = bytes(program_.handle, product.data());
  if (result != 0) fail(program_.api, result, "its result cannot be read");
  return product;
}

const Compiler& load_compiler(kernels::Dialect dialect) {
  if (dialect == kernels::Dialect::interpreter) throw std::invalid_argument("the target cpu has no compiler");
  static std::mutex mutex;
  static const Compiler* nvrtc = nullptr;
  static const Compiler* hiprtc = nullptr;
  const bool cuda = dialect == kernels::Dialect::cuda;
  const VendorCall call(Vendor::compiler);
  require_vendor(Vendor::compiler);
  const std::lock_guard lock(mutex);
  const Compiler*& compiler = cuda ? nvrtc : hiprtc;
  if (compiler == nullptr) {
    compiler = (cuda ? load_nvrtc() : load_hiprtc()).release();
    watch_vendor(Vendor::compiler);
  }
  return *compiler;
}

}  // namespace whitecap::library
