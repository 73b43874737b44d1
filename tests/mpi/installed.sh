#!/usr/bin/env bash
# Builds and runs the Poisson example and the manual's program against an installed Whitecap that has been moved:
# installed.sh BUILD MPIRUN...
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

cmake --install "$1" --prefix "$folder/first" >/dev/null
mv "$folder/first" "$folder/moved"
root=$(dirname "$0")/../..
cmake -S "$root/clients/mpi/examples" -B "$folder/build" -G Ninja -DCMAKE_PREFIX_PATH="$folder/moved"
cmake --build "$folder/build"
"${@:2}" "$folder/build/example_poisson"

# shellcheck disable=SC2016
sed -n '/^```c$/,/^```$/{//!p}' "$root/docs/distributed.md" >"$folder/manual.c"
libraries=$(dirname "$(find "$folder/moved" -name libwhitecap_mpi.so)")
mpicc -I"$folder/moved/include" "$folder/manual.c" -L"$libraries" -Wl,-rpath,"$libraries" -lwhitecap_mpi -lwhitecap \
  -o "$folder/manual"
"${@:2}" "$folder/manual"
