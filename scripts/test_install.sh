#!/bin/sh
# Install in each way that the manual gives, and run tests/installed.py on each.
set -eu
checkout=$(pwd)
uv="$checkout/.venv/bin/uv"
python="$checkout/.venv/bin/python"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

try() {
  "$uv" pip install --quiet --python "$1/bin/python" --constraints constraints.txt pytest
  xvfb-run -a "$1/bin/python" -m pytest -q --noconftest tests/installed.py
  rm -rf "$1"
}

echo "== uv tool install"
UV_TOOL_DIR="$scratch/tools" UV_TOOL_BIN_DIR="$scratch/bin" "$uv" tool install --quiet \
  --compile-bytecode --python "$python" --constraints constraints.txt --excludes excludes.txt .
megabytes=$(du -sm "$scratch/tools" | cut -f1)
echo "$("$scratch/bin/facerecall" --version) takes $megabytes MiB."
[ "$megabytes" -lt 1240 ] # which is 1.3 GB
try "$scratch/tools/facerecall"

"$uv" build --quiet --python "$python" --out-dir "$scratch/dist"
for source in "$scratch"/dist/*.whl "git+file://$checkout"; do
  echo "== pip install $source"
  "$python" -m venv "$scratch/environment"
  "$scratch/environment/bin/pip" install --quiet --constraint constraints.txt "$source"
  try "$scratch/environment"
done
