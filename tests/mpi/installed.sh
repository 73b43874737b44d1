#!/usr/bin/env bash
# Builds and runs the Poisson example against an installed Whitecap that has been moved: installed.sh BUILD MPIRUN...
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

cmake --install "$1" --prefix "$folder/first" >/dev/null
mv "$folder/first" "$folder/moved"
cmake -S "$(dirname "$0")/../../clients/mpi/examples" -B "$folder/build" -G Ninja -DCMAKE_PREFIX_PATH="$folder/moved"
cmake --build "$folder/build"
"${@:2}" "$folder/build/example_poisson"
