"""Filling a new study's folder, so that a failed or killed attempt never blocks the next."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facerecall.plumbing.errors import UserError

INCOMING = ".incoming"
"""Where the studio keeps files that are not yet part of the study."""
_DRAFT, _LAST = ".unfinished", "study.toml"
_PARTS = ("analysis", "designs", "engines", "protocols", "stimuli", _LAST)
_NO_OBSTACLE = {INCOMING, ".ds_store", "thumbs.db", "desktop.ini"}


def refuse_if_in_use(folder: Path) -> None:
    if not folder.exists():
        return
    # While the draft has its study.toml, any part beside it was moved out of that draft.
    ours = {_DRAFT, *_PARTS[:-1]} if (folder / _DRAFT / _LAST).is_file() else {_DRAFT}
    if folder.is_file() or {p.name.lower() for p in folder.iterdir()} - ours - _NO_OBSTACLE:
        raise UserError(f"{folder}: it exists already, and is left as it is. Name a new folder.")


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A hidden folder to make the study in. Its parts move into place if all goes well."""
    refuse_if_in_use(folder)
    is_new, draft = not folder.exists(), folder / _DRAFT
    _clear(folder)
    draft.mkdir(parents=True)
    try:
        yield draft
        for name in _PARTS:
            if (draft / name).exists():
                (draft / name).rename(folder / name)
    except BaseException:
        with suppress(OSError):
            _clear(folder)
            if is_new:
                folder.rmdir()
        raise
    shutil.rmtree(draft)


def _clear(folder: Path) -> None:
    for name in (*_PARTS[:-1], _DRAFT):
        if (folder / name).is_dir():
            shutil.rmtree(folder / name)
