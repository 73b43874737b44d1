// Named ranges for Nsight and rocprof, through NVTX and ROCTX where they are installed.
#pragma once

#include "kernels/ir/target.hpp"

namespace whitecap::library {

class ProfilerRange {
 public:
  ProfilerRange(kernels::Dialect dialect, const char* label);
  ~ProfilerRange() { pop_(); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;

 private:
  int (*pop_)();
};

}  // namespace whitecap::library
