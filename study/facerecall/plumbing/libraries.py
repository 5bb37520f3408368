"""What compiled libraries need of the system, and saying how to install one that is missing."""

import locale
import re
import sys

_DEBIAN = {
    r"libGLU|Library .GLU.": "libglu1-mesa",
    r"libGL\.so|Library .GL.": "libgl1",
    r"libglib-2|libgthread": "libglib2.0-0",
    r"libgomp": "libgomp1",
    r"PortAudio": "libportaudio2",
    r"libasound": "libasound2",
    r"libjack": "libjack-jackd2-0",
}
_REMEDIES = {
    rf"({name}).*(cannot open shared|not found)": (package, f"sudo apt install {package}")
    for name, package in _DEBIAN.items()
} | {
    r"Library not loaded: \S*libomp": ("libomp", "brew install libomp (Homebrew is at brew.sh)"),
    r"DLL load failed|Could not find module .*\.dll": (
        "Microsoft's Visual C++ runtime",
        "winget install Microsoft.VCRedist.2015+.x64",
    ),
}


def missing_library(message: str) -> str:
    """The problem to show, if a system's loader gave that message, and otherwise nothing."""
    for sign, (name, command) in _REMEDIES.items():
        if re.search(sign, message):
            return (
                f"This computer lacks {name}, which facerecall needs. Nothing is wrong with your "
                f"study. Install it, and then try again: {command}"
            )
    return ""


def allow_accents_in_paths() -> None:
    """MediaPipe and FreeType open their own files by UTF-8 paths, which Windows must be told."""
    if sys.platform == "win32":
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")
