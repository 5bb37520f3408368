#!/bin/sh
# Every pinned package must have a ready build for each system, so that nobody needs a compiler.
set -eu
for system in x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-apple-darwin x86_64-manylinux_2_36; do
  if [ $system = aarch64-apple-darwin ]; then macos=14.0; else macos=13.0; fi
  export MACOSX_DEPLOYMENT_TARGET=$macos
  for python in 3.11 3.12; do
    .venv/bin/uv pip compile --quiet pyproject.toml --only-binary :all: \
      --constraints constraints.txt --excludes excludes.txt \
      --python-platform $system --python-version $python >/dev/null
    echo "The pins resolve for $system with Python $python."
  done
done
