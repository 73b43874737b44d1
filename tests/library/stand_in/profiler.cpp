// Stands in for the libraries of NVTX and ROCTX: it prints each range as it ends.
#include <cstdio>
#include <string>

namespace {

thread_local std::string open_range;

}  // namespace

extern "C" {

int roctxRangePushA(const char* label) {
  open_range = label;
  return 0;
}

int roctxRangePop() { return std::fprintf(stderr, "range: %s\n", open_range.c_str()); }

[[gnu::alias("roctxRangePushA")]] int nvtxRangePushA(const char* label);
[[gnu::alias("roctxRangePop")]] int nvtxRangePop();
}
