#!/bin/sh
# Install the Windows build under Wine, in a folder with an accent, and run tests/installed.py.
set -eu
checkout=$(pwd)
uv="$checkout/.venv/bin/uv"
rig="$checkout/build/windows"
python="$rig/José/python"
packages="$python/Lib/site-packages"

[ -d "$python" ] ||
  micromamba create -y -q -p "$python" --platform win-64 -c conda-forge python=3.11
"$uv" pip install --quiet --python "$checkout/.venv/bin/python" --target "$packages" \
  --python-platform x86_64-pc-windows-msvc --python-version 3.11 --reinstall-package facerecall \
  --constraints constraints.txt --excludes excludes.txt . pytest
cp -R "$packages/share" "$python" # where nbconvert looks for its templates

# What follows makes up for Wine 8, and Windows needs none of it.
# Wheels that are written in Rust need ProcessPrng.
x86_64-w64-mingw32-gcc -shared -o "$python/bcryptprimitives.dll" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN WINAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE p, SIZE_T n) { return SystemFunction036(p, n); }
C
# PsychoPy imports pyserial, which looks this function up and never calls it here.
sed -i 's/cfgmgr32.CM_MapCrToWin32Err/cfgmgr32.CM_Get_Version/' \
  "$packages/serial/tools/list_ports_windows.py"
export WINEPREFIX="$rig/wine" WINEDEBUG=-all WINEPATH="Z:$python;Z:$python/Library/bin"
export WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b;winedbg.exe=d" # Wine's own lacks cexp
export LC_ALL=C.UTF-8 PYTHONDONTWRITEBYTECODE=

# Python under Wine needs pipes in place of a terminal.
on_a_screen() { : | xvfb-run -a -s "-screen 0 1920x1080x24" "$@" 2>&1; }
on_a_screen wine winecfg -v win10 | cat
[ $# -gt 0 ] || set -- -m pytest --noconftest -p no:cacheprovider tests/installed.py
{ on_a_screen wine "$python/python.exe" "$@" && echo 0 >"$rig/status" || echo 1 >"$rig/status"; } | cat
exit "$(cat "$rig/status")"
