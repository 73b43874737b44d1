#!/usr/bin/env bash
# A hiprtc that knows every AMD target, from conda-forge into .rocm. Debian's is older than gfx942.
set -euo pipefail

if [[ ! -e .rocm/lib/libhiprtc.so ]]; then
  micromamba create --quiet --yes --prefix "$PWD/.rocm" --channel conda-forge \
    hip-runtime-amd=6.3.3 rocm-comgr rocm-device-libs
fi
