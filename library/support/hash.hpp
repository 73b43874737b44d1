// The hash that names cached kernels and tuned pipelines. It is part of their stored formats.
#pragma once

#include <string>
#include <string_view>

namespace whitecap::library {

constexpr std::size_t hash_digits = 16;

/// In hexadecimal digits.
std::string hash(std::string_view bytes);

}  // namespace whitecap::library
