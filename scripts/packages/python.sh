#!/usr/bin/env bash
# PyTorch for the CPU, from conda-forge into .venv/torch: 180 MB, where PyPI's brings gigabytes of CUDA libraries.
# It needs a newer C++ library than the system may have, so it comes with its own Python, which also sees .venv.
set -euo pipefail

if [[ ! -x .venv/torch/bin/python ]]; then
  if [[ -z ${WHITECAP_REQUIRE_ALL:-} ]] && ! command -v micromamba >/dev/null; then
    echo "PyTorch is not installed, since that needs micromamba. Its tests run only if it is in .venv."
    exit
  fi
  version=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())')
  micromamba create --quiet --yes --no-pyc --prefix "$PWD/.venv/torch" --channel conda-forge \
    "python=$version" 'pytorch=2.13=cpu_generic*'
fi
packages='import sysconfig; print(sysconfig.get_path("platlib"))'
.venv/bin/python -c "$packages" >"$(.venv/torch/bin/python -c "$packages")/venv.pth"
