"""The scripts and notebooks that a design needs, and no other file that lies beside them."""

import re
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from facerecall.authoring.design_file import CODE_FOLDERS, code_in
from facerecall.design.study import MOCK_PROTOCOL
from facerecall.plumbing.files import read_typed_text
from facerecall.settings.factors import cells, in_condition
from facerecall.settings.models import Settings

_CELLS: dict[str, Callable[..., object]] = {"code": new_code_cell, "markdown": new_markdown_cell}
_KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


def public_code(folder: Path, settings: Settings) -> dict[str, bytes]:
    """Those that the settings name, the report's notebooks, and what any of these imports."""
    paths = (path for name in CODE_FOLDERS for path in (folder / name).rglob("[!.]*"))
    found = {path.relative_to(folder).as_posix(): path for path in sorted(paths)}
    conditions = [settings, *(in_condition(settings, each) for each in cells(settings.factors))]
    named = {name for c in conditions for name in (c.protocol, c.judging.protocol, c.engine.name)}
    named |= {MOCK_PROTOCOL, *filter(re.compile(r"analysis/[^/]+\.ipynb").fullmatch, found)}
    wanted = sorted(named & found.keys())
    for name in wanted:  # which grows
        lines = re.findall(r"(?m)^\s*(?:from|import|%run)\s.*", code_in(found[name]))
        words = {*re.findall(r"\w+", " ".join(lines))}
        modules = (n for n, path in found.items() if path.suffix == ".py" and path.stem in words)
        wanted += [each for each in modules if each not in wanted]
    return {name: _content(found[name]) for name in wanted}


def _content(path: Path) -> bytes:
    """Of a notebook, only its code and its text. Its output would be data."""
    if path.suffix != ".ipynb":
        return read_typed_text(path).encode()
    cells = [
        _CELLS[cell.cell_type](cell.source, id=f"cell-{number}")
        for number, cell in enumerate(nbformat.reads(read_typed_text(path), as_version=4).cells, 1)
        if cell.cell_type in _CELLS
    ]
    return str(nbformat.writes(new_notebook(cells=cells, metadata=_KERNEL))).encode()
