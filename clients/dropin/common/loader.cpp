// What the dynamic loader has loaded, and where it would look.
#include "clients/dropin/common/loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <memory>

namespace whitecap::dropin {

Paths loaded_files() {
  Paths files;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* list) {
        static_cast<Paths*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &files);
  return files;
}

std::string file_at(const void* address) {
  Dl_info symbol{};
  void* map = nullptr;
  return dladdr1(address, &symbol, &map, RTLD_DL_LINKMAP) == 0 ? "" : static_cast<link_map*>(map)->l_name;
}

std::string file_of(void* handle) {
  link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, &map);
  return map->l_name;
}

Paths search_path(const std::string& file) {
  const std::unique_ptr<void, int (*)(void*)> handle(
      dlopen(file.empty() ? nullptr : file.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  Dl_serinfo size{};
  if (handle == nullptr || dlinfo(handle.get(), RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  // The list and its strings follow the header in one buffer.
  std::vector<Dl_serinfo> buffer(size.dls_size / sizeof size + 1, size);
  if (dlinfo(handle.get(), RTLD_DI_SERINFO, buffer.data()) != 0) return {};
  const Dl_serpath* const list = buffer[0].dls_serpath;
  Paths folders;
  for (unsigned index = 0; index < size.dls_cnt; ++index) folders.emplace_back(list[index].dls_name);
  return folders;
}

// Every version of the cache's format keeps whole paths as C strings.
Paths cached_files() {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> cache(std::fopen("/etc/ld.so.cache", "re"), std::fclose);
  if (cache == nullptr) return {};
  Paths files;
  std::string text;
  for (int byte = 0; (byte = std::getc(cache.get())) != EOF;) {
    if (byte != 0) {
      text += static_cast<char>(byte);
      continue;
    }
    if (text.starts_with('/')) files.push_back(text);
    text.clear();
  }
  return files;
}

}  // namespace whitecap::dropin
