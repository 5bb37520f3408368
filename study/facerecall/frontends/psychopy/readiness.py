"""Whether this computer can show a study's screens."""

from matplotlib.ft2font import FT2Font

from facerecall.design.settings import Settings
from facerecall.errors import UserError
from facerecall.faces.sheets import FONT

_LEAST_SIZE = (1280, 720)


def text_problems(settings: Settings) -> list[str]:
    drawable = FT2Font(FONT).get_charmap()
    return [
        f'study.toml: text.{name}: the screen font, DejaVu Sans, cannot draw "{missing[0]}". '
        "Reword it."
        for name, text in settings.text.items()
        if (missing := [c for c in text if ord(c) not in drawable and not c.isspace()])
    ]


def screen_notes(settings: Settings) -> list[str]:
    """Only notes, since a study is often checked away from the lab."""
    try:
        screens = _load_psychopy()
    except UserError as error:
        return list(error.problems)
    if settings.display.monitor > len(screens):
        return [
            f"This computer has no monitor {settings.display.monitor}, so the main one is used."
        ]
    width, height = screens[settings.display.monitor - 1]
    if width < _LEAST_SIZE[0] or height < _LEAST_SIZE[1]:
        return [f"The screen is only {width} x {height}, so the faces will be small."]
    return []


def get_ready(settings: Settings) -> None:
    if problems := text_problems(settings):
        raise UserError(*problems)
    _load_psychopy()


def _load_psychopy() -> list[tuple[int, int]]:
    """This takes some seconds, and fails without a display. Returns each monitor's size."""
    try:
        import pyglet

        screens = pyglet.canvas.get_display().get_screens()
        from psychopy import logging, visual  # noqa: F401
    except Exception as error:
        raise UserError(
            f"No window can be opened here ({error}). Run sessions on the lab computer's desktop. "
            "On Debian, make setup installs the graphics libraries."
        ) from None
    logging.console.setLevel(logging.ERROR)
    return [(screen.width, screen.height) for screen in screens]
