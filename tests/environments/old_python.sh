#!/usr/bin/env bash
# old_python.sh 3.10: .venv/python-3.10 gets that Python and ipykernel, from conda-forge if it can.
set -euo pipefail
cd "$(dirname "$0")/../.."
prefix=$PWD/.venv/python-$1
rm -rf "$prefix"
if conda=$(command -v micromamba || command -v mamba || command -v conda); then
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "python=$1" ipykernel >/dev/null
else
  UV_PYTHON_INSTALL_DIR=$PWD/.venv/fetched .venv/bin/uv venv --quiet --no-project --python "$1" "$prefix"
  .venv/bin/uv pip install --quiet --python "$prefix/bin/python" ipykernel
fi
touch "$prefix/.installed"
