// Runs a plan on data that lives on the host.
#pragma once

#include <cstddef>
#include <vector>

#include "whitecap/whitecap.hpp"

namespace whitecap::cli {

struct HostExecution {
  bool inverse = false;
  double scale = 1;
  bool in_place = false;  ///< The output must be as large as the input.
};

inline std::vector<std::byte> execute_on_host(const Context& context, const Plan& plan,
                                              const std::vector<std::byte>& input, std::size_t output_bytes,
                                              const HostExecution& how) {
  const Buffer<std::byte> source(context, input);
  const Buffer<std::byte> result = how.in_place ? source : Buffer<std::byte>(context, output_bytes);

  plan.execute({.input = source.data(),
                .output = result.data(),
                .direction = how.inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD,
                .scale = how.scale});
  return result.download();
}

}  // namespace whitecap::cli
