#!/usr/bin/env bash
# Installs the client into a new virtual environment with no index, and tests it against a real `holdpoint up`.
# PYTHON names the interpreter. Arguments go to unittest.
set -euo pipefail
cd "$(dirname "$0")"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PYTHONDONTWRITEBYTECODE=1
unset PYTHONPATH

npm --prefix ../.. run --silent build
"${PYTHON:-python3}" -m venv "$scratch/venv"
"$scratch/venv/bin/pip" --isolated --disable-pip-version-check install --no-index --no-cache-dir .
"$scratch/venv/bin/python" -m unittest discover --start-directory tests "$@"
