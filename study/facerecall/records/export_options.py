"""export_options.json: what the last export was asked to hold beyond the usual."""

from pathlib import Path
from typing import Literal

from facerecall.plumbing.files import read_stored
from facerecall.plumbing.frozen import Frozen
from facerecall.records.places import EXPORT_OPTIONS


class ExportOptions(Frozen):
    format: Literal[1] = 1
    free_text: bool = False
    composites: bool = False


def read_export_options(results: Path) -> ExportOptions | None:
    """None if there is no whole export, or if it is an earlier release's."""
    path = results / EXPORT_OPTIONS
    return read_stored(path, path.read_bytes(), ExportOptions, 1) if path.exists() else None
