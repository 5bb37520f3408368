"""A task for judges: all that the rest of the program knows of it.

A module of `steps` that defines TASK is a task. Nothing else has to name it.
"""

import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, Protocol

from numpy.random import Generator

from facerecall.design.context import Context, Step
from facerecall.design.logged import Answered
from facerecall.design.people import Composite, Photograph
from facerecall.design.screens import Response, Screen
from facerecall.settings.models import Settings

Row = dict[str, Any]


@dataclass(frozen=True)
class Work:
    """What one judge did about one composite."""

    composite: Composite
    session: Sequence[Answered]
    """All of that judge's answers."""
    settings: Settings
    codes: Mapping[str, int | None]
    """The analyst's, for typed names."""

    def on(self, step: str) -> list[Answered]:
        return [
            a for a in self.session if (a.shown.step, a.shown.trial) == (step, self.composite.trial)
        ]


class SimulatedJudge(Protocol):
    screen: Screen
    settings: Settings
    seconds: float
    """How long its answer takes."""
    planted_rate: float
    """How often it is to be right. At 0 it goes by the pictures."""

    def random(self, *purpose: str | int) -> Generator: ...

    def likeness(self, photograph: Photograph) -> float:
        """Of the composite to that photograph, as a correlation with noise on it."""

    def planted_choice(self) -> Response | None:
        """The right face, at the planted rate. None if there is no rate."""


@dataclass(frozen=True)
class Task:
    name: str
    """As under `tasks` in study.toml."""
    order: int
    """Tasks run from the lowest, so one that shows more of the target needs a higher one."""
    run: Callable[[Context, Composite], Step[None]]
    steps: tuple[str, ...]
    """Of its screens, as the log names them. The first is the one that every judge comes to."""
    table: str
    row: str
    """What a row of its table is."""
    columns: Mapping[str, str]
    """Its table's own, with their meanings. "" takes the meaning that other tables share."""
    rows: Callable[[Work], Iterator[Row]]
    method: str
    """For the Method, which goes on from "They ..."."""
    outcome: str = ""
    """If it has a column `correct` and no analysis of its own, a title for the report's."""
    private: tuple[str, ...] = ()
    """Columns that an export leaves out, unless free text is asked for."""
    introduction: str = ""
    """The name of a text to show before it."""
    can_repeat_a_target: bool = False
    is_about_composites: bool = True
    simulate: Callable[[SimulatedJudge, Composite], Response | None] = field(
        default=lambda *_: None
    )
    """With None, a simulated judge chooses the face that is most like the composite."""
    exclusion: Callable[[Sequence[Work]], str] = field(default=lambda _: "")
    """Why a judge's finished work excludes them, if it does."""


@cache
def tasks() -> dict[str, Task]:
    """By name, in the order in which they run."""
    package = import_module("facerecall.design.steps")
    names = (f"{package.__name__}.{each.name}" for each in pkgutil.iter_modules(package.__path__))
    found = filter(None, (vars(import_module(name)).get("TASK") for name in names))
    return {task.name: task for task in sorted(found, key=lambda task: task.order)}
