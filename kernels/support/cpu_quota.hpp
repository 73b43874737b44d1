// The processor time that Linux's control groups allow this process, as containers and batch systems set it.
#pragma once

#include <optional>
#include <string>

namespace whitecap::kernels {

/// The strictest quota of the process's group and those above it, in cores and rounded up. Tests give a `root` under
/// which /proc and the mount points are sought.
std::optional<int> cpu_quota(const std::string& root = "");

}  // namespace whitecap::kernels
