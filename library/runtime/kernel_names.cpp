// The keys of kernels in the disk cache.
#include "library/runtime/kernel_names.hpp"

namespace whitecap::library {
namespace {

constexpr std::string_view name_start = "\n// program ";

}  // namespace

std::string name_line(std::string_view identity) {
  return std::string(name_start) + std::to_string(std::hash<std::string_view>{}(identity)) + "\n";
}

std::string disk_key(std::string_view text, const kernels::Target& target) {
  const Compiler& compiler = load_compiler(target.dialect);
  std::string key = compiler.version() + "\n" + target.name;
  for (const std::string& option : compiler.options(target.name)) key += " " + option;
  if (const std::size_t name = text.rfind(name_start); name != std::string_view::npos)
    key.append(text.substr(name)) += '\0';
  return key.append("\n").append(text);
}

bool may_have_kernel(std::string_view name_line, const kernels::Target& target, const DiskCache& disk) {
  std::error_code ignored;
  return std::filesystem::exists(disk.file_of(disk_key(name_line, target)), ignored);
}

}  // namespace whitecap::library
