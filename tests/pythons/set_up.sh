#!/usr/bin/env bash
# set_up.sh 3.14: .venv/pythons/3.14 gets this checkout's wheel, MXNet, SciPy, pandas and pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
version=$1
uv=.venv/bin/uv
environment=.venv/pythons/$version
fetched=$PWD/.venv/pythons/fetched-$version

if [ ! -x "$environment/bin/python" ]; then
  if ! python=$($uv python find --system --no-project "$version" 2>/dev/null); then
    if conda=$(command -v micromamba || command -v mamba || command -v conda); then
      "$conda" create --quiet --yes --prefix "$fetched" --override-channels --channel conda-forge \
        "python=$version" >/dev/null
      python=$fetched/bin/python
    else
      python=$version # uv fetches its own build
    fi
  fi
  UV_PYTHON_INSTALL_DIR=$fetched $uv venv --quiet --no-project --clear --python "$python" "$environment" || {
    echo "There is no Python $version: put python$version, or micromamba, on PATH." >&2
    exit 1
  }
fi
$uv pip install --quiet --python "$environment/bin/python" --constraint requirements.txt \
  --reinstall-package gluon-course . mxnet scipy pandas pytest
