#!/bin/sh
# Install the Debian packages that PsychoPy and MediaPipe need, and those in EXTRA, if any is missing.
set -eu
command -v apt-get >/dev/null || exit 0

wanted="libgl1 libgl1-mesa-dri libglu1-mesa libegl1 libgles2 libglib2.0-0
  libgomp1 fontconfig fonts-dejavu-core libfribidi0 libasound2 libjack-jackd2-0 libportaudio2
  ${EXTRA:-}"
"${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null || wanted="$wanted python3-venv"

installed() { dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'; }

missing=""
for package in $wanted; do
  # Newer releases of Debian add t64 to some names.
  installed "$package" || installed "${package}t64" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing these system packages with apt-get:$missing"
[ "$(id -u)" = 0 ] && as_root="" || as_root="sudo"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
