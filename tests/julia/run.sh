#!/usr/bin/env bash
# Runs the Julia tests on a build, without Pkg or a registry: run.sh BUILD [FOLDER OF AbstractFFTs.jl [TEST FILE...]]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")

# Julia loads any package whose folder lies in one on the load path, under the package's name. Whitecap ends that path
# as a project, since Julia 1.10 would not load its extensions otherwise.
packages=$build/tests/julia/packages
rm -rf "$packages"
mkdir "$packages"
ln -s "$here"/stand_ins/* "$packages"
[[ -z ${2:-} ]] || ln -sfn "$(realpath "$2")" "$packages/AbstractFFTs"
project=$(realpath "$here/../../clients/julia")
export JULIA_LOAD_PATH=$packages:@stdlib:$project JULIA_DEPOT_PATH=$build/tests/julia/depot:

export WHITECAP_LIBRARY=$build/library/libwhitecap.so WHITECAP_CACHE_DIR=$build/test-cache
export WHITECAP_DEVICE=${WHITECAP_DEVICE:-cpu} WHITECAP_SIZES=$build/tests/julia/julia_sizes
export WHITECAP_HIP_LIBRARY=$build/tests/library/stand_in/libstand_in_rocm6.so STAND_IN_RELEASE=7 CXX=${CXX:-c++}
export WHITECAP_HIPRTC_LIBRARY=$WHITECAP_HIP_LIBRARY
export UNUSED_LIBRARY=$packages/libunused.so
cp "$WHITECAP_HIP_LIBRARY" "$UNUSED_LIBRARY"
julia --startup-file=no --depwarn=error --optimize=0 --threads=2 "$here/runtests.jl" "${@:3}"
