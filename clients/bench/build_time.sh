#!/usr/bin/env bash
# Times a clean Release build of the library alone, with no compiler cache, from each source tree that is given:
#   whitecap-bench build . ../whitecap-0.1
set -euo pipefail

unset CMAKE_CXX_COMPILER_LAUNCHER
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
TIMEFORMAT='%0R s by the clock, %0U s of user and %0S s of system time'
for source; do
  rm -rf "$build/tree"
  cmake -S "$source" -B "$build/tree" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2 -DWHITECAP_CLI=OFF >/dev/null
  echo "$source"
  time cmake --build "$build/tree" --target whitecap --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-2}" >/dev/null
done
