"""Text that is being typed in the lab, kept so that a crash or a break does not lose it."""

from contextlib import suppress
from pathlib import Path

from facerecall.plumbing.files import write_whole


def read_unsent(folder: Path, screen: int) -> str:
    path = _path(folder, screen)
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def keep_unsent(folder: Path, screen: int, text: str) -> None:
    with suppress(OSError):  # the text is still in its box, and the log will say what is wrong
        if text:
            write_whole(_path(folder, screen), text.encode(errors="replace"))
        else:
            _path(folder, screen).unlink(missing_ok=True)


def _path(folder: Path, screen: int) -> Path:
    return folder / f"unsent-{screen}.txt"
