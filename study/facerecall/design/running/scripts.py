"""Python that researchers write: protocols, engines and networks."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import read_typed_text, sha256
from facerecall.plumbing.frozen import Frozen


class Script(Frozen):
    path: str
    source: str

    @classmethod
    def read(cls, folder: Path, path: str) -> "Script":
        if not (folder / path).is_file():
            raise UserError(f"{folder / path}: there is no such file. Check its name.")
        return cls(path=path, source=read_typed_text(folder / path))

    @property
    def module(self) -> str:
        return f"script_{sha256(self.source.encode())[:12]}"

    def definitions(self) -> dict[str, Any]:
        """Run it, and return the names that it defines."""
        # Dataclasses and pydantic look a class's annotations up in its module.
        module = sys.modules[self.module] = ModuleType(self.module)
        if Path(self.path).is_absolute():  # a session's scripts must not depend on other files
            module.__file__ = self.path
        with faults_explained(self):
            exec(_compiled(self.source, self.path), vars(module))
        return vars(module)


@lru_cache(64)
def _compiled(source: str, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


@contextmanager
def faults_explained(*scripts: Script | None) -> Iterator[None]:
    """Report an exception by the line of these scripts that led to it, or else by the first."""
    paths = [script.path for script in scripts if script]
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if not paths:
            raise
        frames = traceback.extract_tb(error.__traceback__)
        places = [(frame.filename, frame.lineno) for frame in frames if frame.filename in paths]
        path, line = places[-1] if places else (paths[0], getattr(error, "lineno", None))
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise UserError(
            f"{path}{f', line {line}' if line else ''}: "
            f"{type(error).__name__}: {cause}. Correct the script."
        ) from error
