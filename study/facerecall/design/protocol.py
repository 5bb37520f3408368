"""Running a protocol's script, with its faults reported by file and line."""

import ast
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import isgeneratorfunction
from pathlib import Path
from typing import Any

from facerecall.design import steps
from facerecall.design.context import Context
from facerecall.design.people import Frozen, Judge, Participant
from facerecall.design.screens import FACE, TIMEOUT, Response, Screen
from facerecall.design.settings import Settings
from facerecall.design.steps import goodbye
from facerecall.errors import UserError
from facerecall.faces.space import FaceSpace
from facerecall.files import read_typed_text

_MOST_REHEARSED_SCREENS = 20_000


class Script(Frozen):
    path: str
    source: str


def read_script(folder: Path, path: str) -> Script:
    source = read_typed_text(folder / path)
    try:
        tree = ast.parse(source, path)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}. Correct the script.") from None
    # A step that is called without "yield from" does nothing, and Python does not complain.
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(ast.Name(name))) if isgeneratorfunction(vars(steps).get(name)):
                raise UserError(
                    f'{path}, line {node.lineno}: {name} would be skipped. Write "yield from" '
                    "before it."
                )
    return Script(path=path, source=source)


class Run:
    """One person's way through a protocol. `screen` is the screen that awaits a response."""

    screen: Screen

    def __init__(
        self, script: Script, settings: Settings, space: FaceSpace, person: Participant | Judge
    ) -> None:
        self._path = script.path
        self._context = Context(settings, space, person.id)
        with self._faults_explained():
            names: dict[str, Any] = {"__name__": "protocol"}
            exec(compile(script.source, script.path, "exec", dont_inherit=True), names)
            if "procedure" not in names:
                raise UserError(f"{script.path}: it has no procedure(study, person). Add one.")
            self._screens = names["procedure"](self._context, person)
        self.advance(None)

    def advance(self, response: Response | None) -> None:
        with self._faults_explained():
            try:
                screen = self._screens.send(response)
            except StopIteration as end:
                screen = end.value or goodbye(self._context, "thanks")
        if not isinstance(screen, Screen):
            raise UserError(
                f'{self._path}: a step is not a screen. Write "yield from" before each step.'
            )
        self.screen = screen

    def rehearse(self) -> None:
        """Run to the end with hasty responses and no log, so that a fault shows now."""
        for _ in range(_MOST_REHEARSED_SCREENS):
            screen = self.screen
            if screen.kind == "end":
                return
            if screen.seconds is not None:
                self.advance(Response(TIMEOUT, screen.seconds))
            elif screen.clickable_faces and "stop" not in screen.widgets.enabled:
                self.advance(Response(FACE, 1, position=1))
            else:
                self.advance(Response(screen.widgets.enabled[-1], 1))
        raise UserError(f"{self._path}: the procedure never ends. Check its loops.")

    @contextmanager
    def _faults_explained(self) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self._path]
            line = lines[-1] if lines else getattr(error, "lineno", None)
            raise UserError(
                f"{self._path}{f', line {line}' if line else ''}: "
                f"{type(error).__name__}: {error}. Correct the script."
            ) from error
