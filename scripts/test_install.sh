#!/bin/sh
# Install from a built wheel and from this repository's last commit, and run the demo from each.
set -eu
checkout=$(pwd)
uv="$checkout/.venv/bin/uv"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$uv" build --quiet --python "$checkout/.venv/bin/python" --out-dir "$scratch/dist"
cd "$scratch"
for source in "$scratch"/dist/*.whl "git+file://$checkout"; do
  echo "== $source"
  rm -rf environment demo
  "$uv" venv --quiet --python "$checkout/.venv/bin/python" environment
  "$uv" pip install --quiet --python environment/bin/python --compile-bytecode \
    --constraint "$checkout/constraints.txt" "$source"
  environment/bin/facerecall demo demo
  environment/bin/facerecall thesis --out demo/thesis
  grep -q "Table 7.6" demo/experiment1/results/pilot/report.html
  grep -q "Table 7.11" demo/experiment2/results/pilot/report.html
  grep -q "What was found" demo/composite/results/pilot/report.html
  grep -q "Conditional naming" demo/naming/results/pilot/report.html
done
echo "Both installations ran the demo."
