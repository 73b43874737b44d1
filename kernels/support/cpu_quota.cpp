#include "kernels/support/cpu_quota.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

namespace whitecap::kernels {
namespace {

bool lists_cpu(const std::string& names) { return ("," + names + ",").find(",cpu,") != std::string::npos; }

/// The process's group, from lines such as "0::/a/b" in version 2 and "4:cpu,cpuacct:/a/b" in version 1.
std::optional<std::string> own_group(const std::string& root, bool version2) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(file, number, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    if (version2 ? controllers.empty() : lists_cpu(controllers)) return path;
  }
  return std::nullopt;
}

/// Having none is spelled "max" in version 2 and −1 in version 1.
double quota_in(const std::string& folder, bool version2) {
  double time = 0;
  double period = 0;
  if (version2) {
    std::ifstream(folder + "/cpu.max") >> time >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> time;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? time / period : INFINITY;
}

}  // namespace

std::optional<int> cpu_quota(const std::string& root) {
  double cores = INFINITY;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::string word, top, mount_point, type, options;
    std::istringstream words(line);
    words >> word >> word >> word >> top >> mount_point;
    while (words >> word && word != "-") {
    }
    words >> type >> word >> options;
    const bool version2 = type == "cgroup2";
    if (!version2 && !(type == "cgroup" && lists_cpu(options))) continue;

    // A container may see only the part of the tree from `top` down.
    std::string group = own_group(root, version2).value_or("") + "/";
    if (!top.ends_with('/')) top += '/';
    if (!group.starts_with(top)) continue;
    group.erase(0, top.size() - 1);
    for (std::size_t end = 0; end != std::string::npos; end = group.find('/', end + 1))
      cores = std::min(cores, quota_in(root + mount_point + group.substr(0, end), version2));
  }
  return cores < 1e6 ? std::optional(static_cast<int>(std::ceil(cores))) : std::nullopt;
}

}  // namespace whitecap::kernels
