#!/usr/bin/env bash
# PyTorch for the CPU, from conda-forge into .venv/torch: 180 MB, where PyPI's brings gigabytes of CUDA libraries.
# It needs a newer C++ library than the system may have, so it comes with its own Python, which also sees .venv.
set -euo pipefail

if [[ ! -x .venv/torch/bin/python ]]; then
  version=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())')
  micromamba create --quiet --yes --no-pyc --prefix "$PWD/.venv/torch" --channel conda-forge \
    "python=$version" 'pytorch=2.13=cpu_generic*'
fi
packages='import sysconfig; print(sysconfig.get_path("platlib"))'
.venv/bin/python -c "$packages" >"$(.venv/torch/bin/python -c "$packages")/venv.pth"
