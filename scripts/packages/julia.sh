#!/usr/bin/env bash
# Julia, from conda-forge into .julia, unless there is one on PATH.
set -euo pipefail

if [[ ! -x .julia/bin/julia ]] && ! command -v julia >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/.julia" --channel conda-forge julia=1.12
fi
