#!/usr/bin/env bash
# Gradescope runs this once, as root, while it builds the autograder's image.
set -euo pipefail
umask 022

source_dir="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
environment="$(dirname "$source_dir")/environment"

# MXNet needs the two libraries.
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-upgrade --no-install-recommends \
    ca-certificates python3-pip libgomp1 libquadmath0

# MXNet also needs Python 3.11, which no Ubuntu LTS comes with: uv fetches it if it finds none.
python3 -m pip install --quiet --upgrade --target "$environment/uv" uv==0.13.15
uv="$environment/uv/bin/uv"
# Not in root's home, since students' code may have to run as another user.
export UV_PYTHON_INSTALL_DIR="$environment/python"
"$uv" venv --no-project --clear --python 3.11 "$environment/venv"
"$uv" pip install --no-cache --compile-bytecode --python "$environment/venv/bin/python" \
    --requirement "$source_dir/requirements.txt"

# Let a broken image fail now, not at the first submission.
PYTHONPATH="$source_dir/lib" "$environment/venv/bin/python" -P -c \
    "import mxnet, grader.authoring.gradescope.run"
