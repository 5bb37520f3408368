"""Loading PsychoPy, with what each operating system needs."""

import ctypes
import platform
import sys

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.libraries import allow_accents_in_paths, missing_library

_PER_MONITOR = 2
_FIRST_MACOS_WITH_DISPLAY_LINKS = 14


def load_psychopy() -> list[tuple[int, int]]:
    """This takes some seconds, and fails without a display. Returns each monitor's size."""
    if sys.platform == "win32":
        # Otherwise, at 150% scaling, Windows reports 1280 x 720 for 1080p and blurs the faces.
        ctypes.windll.shcore.SetProcessDpiAwareness(_PER_MONITOR)
    allow_accents_in_paths()
    try:
        import pyglet

        screens = pyglet.canvas.get_display().get_screens()
        from psychopy import logging
        from psychopy.visual.backends import pygletbackend
    except Exception as error:
        reason = "there is no display" if "NoSuchDisplay" in type(error).__name__ else error
        raise UserError(
            missing_library(str(error))
            or f"No window can be opened here ({reason}). Run sessions on the lab computer's "
            "desktop."
        ) from None
    logging.console.setLevel(logging.ERROR)
    macos = platform.mac_ver()[0].partition(".")[0]
    if macos and int(macos) < _FIRST_MACOS_WITH_DISPLAY_LINKS:
        # With this handler, each flip would wait for ever. Without it, PsychoPy uses OpenGL's wait.
        pygletbackend.RefreshEventHandlerMacOS = None
    return [(screen.width, screen.height) for screen in screens]
