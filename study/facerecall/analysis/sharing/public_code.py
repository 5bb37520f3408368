"""The scripts and notebooks that a design needs, and no other file that lies beside them."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from facerecall.authoring.design_file import CODE_FOLDERS, code_in
from facerecall.design.study import MOCK_PROTOCOL
from facerecall.plumbing.files import read_typed_text
from facerecall.settings.factors import in_each_cell
from facerecall.settings.models import Settings

_CELLS: dict[str, Callable[..., object]] = {"code": new_code_cell, "markdown": new_markdown_cell}
_KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


def public_code(folder: Path, settings: Settings) -> dict[str, bytes]:
    """Those that the settings name, the report's notebooks, and what any of these imports."""
    paths = (path for name in CODE_FOLDERS for path in (folder / name).rglob("[!.]*"))
    found = {path.relative_to(folder).as_posix(): path for path in sorted(paths)}
    conditions = [settings, *in_each_cell(settings)]
    named = {name for c in conditions for name in (c.protocol, c.judging.protocol, c.engine.name)}
    named |= {MOCK_PROTOCOL, *filter(re.compile(r"analysis/[^/]+\.ipynb").fullmatch, found)}
    wanted = sorted(named & found.keys())
    for name in wanted:  # which grows
        imported = {*_imports(code_in(found[name]))}
        wanted += [each for each in found if imported & _names(each) and each not in wanted]
    return {name: _content(found[name]) for name in wanted}


def _imports(code: str) -> Iterator[str]:
    """The dotted names that it may import. A notebook's code need not be valid Python."""
    code = re.sub(r";|(?<=try):|(?<=else):", "\n", code.replace("\\\n", " "))
    for module, names in re.findall(r"(?m)^\s*from\s+([\w.]+)\s+import\s+(\([^)]*|.*)", code):
        yield module.lstrip(".")
        yield from (f"{module}.{name}".lstrip(".") for name in _listed(names))
    for names in re.findall(r"(?m)^\s*import\s+(.*)", code):
        yield from _listed(names)
    for script in re.findall(r"(?m)^\s*%run\s+(?:-\w+\s+)*\W*([\w/-]+)", code):
        yield script.replace("/", ".")


def _listed(names: str) -> list[str]:
    return re.findall(r"(?:^|,)[\s(]*([\w.]+)", re.sub("#.*", "", names))


def _names(path: str) -> set[str]:
    """By which a script can be imported: from its own folder, or from the study's."""
    if not path.endswith(".py"):
        return set()
    name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return {name, name.partition(".")[2]} - {""}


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
