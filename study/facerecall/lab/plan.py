"""A sweep's plan: which engines meet which witnesses, on which faces."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from facerecall.design.running.engines import engine_class, read_engine
from facerecall.design.running.scripts import Script
from facerecall.faces.space import Model
from facerecall.lab.witnesses import WitnessSettings
from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.files import BUNDLED
from facerecall.settings.models import EngineName
from facerecall.settings.section import LowerCase, Section
from facerecall.settings.toml_files import explain, read_toml

FORMAT = 1
PRESETS = BUNDLED / "analysis/sweeps"
MOST_CONDITIONS = 1000


def _listed(value: Any) -> list[Any]:
    """An empty list stands as a value, which its setting then refuses."""
    return value if isinstance(value, list) and value else [value]


class _EngineGrid(BaseModel):
    model_config = ConfigDict(extra="allow")
    name: Annotated[list[EngineName], Field(min_length=1), BeforeValidator(_listed)]


class Settings(Section):
    format: Literal[1]
    title: str = Field(default="Engines compared", max_length=200)
    faces: str = Field(default="orl", min_length=1)
    face_model: Annotated[Model, LowerCase] = "appearance"
    folds: int = Field(default=4, ge=2, le=20)
    runs: int = Field(default=3, ge=1, le=1000)
    screens: int = Field(default=30, ge=1, le=1000)
    judged_at: tuple[Annotated[int, Field(ge=1)], ...] | None = None
    composite: Annotated[Literal["estimate", "best_choice", "variations"], LowerCase] = "estimate"
    network: str = ""
    judge: str = ""
    hair: bool = False
    stand_in: int = Field(default=2000, ge=0, le=10_000)
    seed: int = Field(default=1, ge=0)
    notebook: Annotated[Literal["curves", "table-6.1", "table-6.2"], LowerCase] = "curves"
    engines: tuple[_EngineGrid, ...]
    witnesses: tuple[dict[str, Any], ...]


@dataclass(frozen=True)
class EngineChoice:
    label: str
    name: str
    settings: dict[str, Any]
    script: Script | None


@dataclass(frozen=True)
class Plan:
    settings: Settings
    faces: str
    """orl, london, or a folder."""
    engines: list[EngineChoice]
    witnesses: dict[str, WitnessSettings]
    """By label."""
    network: Script | None
    judge: Script | None

    @property
    def judged_at(self) -> tuple[int, ...]:
        screens, typed = self.settings.screens, self.settings.judged_at
        return tuple(sorted({*range(5, screens, 5), screens} if typed is None else {*typed}))


def find_plan(name: str) -> Path:
    """A file, or else the preset of that name."""
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.toml"))}
    if Path(name).is_file():
        return Path(name)
    if name.casefold() not in presets:
        raise UserError(f"{name}: there is no such file or preset. {suggest(name, presets)}")
    return presets[name.casefold()]


def read_plan(path: Path, faces: str | None = None) -> Plan:
    """`faces` takes the place of the plan's own. Paths in the plan start from its folder."""
    try:
        settings = Settings.model_validate(read_toml(path, FORMAT))
    except ValidationError as error:
        raise UserError(*explain(f"{path}: ", error, Settings)) from None
    grids = [[each.model_dump() for each in settings.engines], settings.witnesses]
    sizes = [sum(math.prod(len(_listed(v)) for v in g.values()) for g in each) for each in grids]
    if math.prod(sizes) > MOST_CONDITIONS:
        raise UserError(
            f"{path}: it pairs {sizes[0]} engines with {sizes[1]} witnesses, and the limit is "
            f"{MOST_CONDITIONS} pairs. List fewer values, or split the plan."
        )
    problems = [f"{path}: {problem}" for problem in _contradictions(settings)]
    engines, witnesses = [], {}
    for number, grid in enumerate(grids[0], 1):
        for typed in _expand(grid):
            script = read_engine(path.parent, name := typed.pop("name"))
            model = engine_class(name, script).Settings
            if own := _validated(model, typed, f"{path}: engines.{number}.", problems):
                engines.append(
                    EngineChoice(_label(name, typed, own), name, own.model_dump(), script)
                )
    for number, grid in enumerate(grids[1], 1):
        for typed in _expand(grid):
            where = f"{path}: witnesses.{number}."
            if isinstance(
                own := _validated(WitnessSettings, typed, where, problems), WitnessSettings
            ):
                witnesses[_label(own.name, typed, own)] = own
                problems += [where + problem for problem in _blind_spots(own, settings)]
    if settings.notebook != "curves" and any(each.name != "pbil" for each in engines):
        problems.append(f"{path}: notebook: the thesis's tables are of pbil alone. Remove it.")
    if problems:
        raise UserError(*dict.fromkeys(problems))
    network, judge = (_script(path.parent, name) for name in (settings.network, settings.judge))
    is_named = settings.faces.casefold() in ("orl", "london")
    faces = faces or (settings.faces if is_named else str(path.parent / settings.faces))
    engines = list({each.label: each for each in engines}.values())
    return Plan(settings, faces, engines, witnesses, network, judge or network)


def _script(folder: Path, name: str) -> Script | None:
    file = (folder / name.replace("\\", "/")).resolve()
    return Script.read(file.parent, str(file)) if name else None


def _expand(grid: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for values in itertools.product(*map(_listed, grid.values())):
        yield dict(zip(grid, values, strict=True))


def _validated(
    model: type[BaseModel], typed: dict[str, Any], where: str, problems: list[str]
) -> BaseModel | None:
    try:
        return model.model_validate(typed)
    except ValidationError as error:
        problems += explain(where, error, model)
        return None


def _label(name: str, typed: Mapping[str, Any], settings: BaseModel) -> str:
    values = {key: getattr(settings, key) for key in typed if key != "name"}
    words = [f"{key}={str(value).removesuffix('.0')}" for key, value in values.items()]
    return " ".join([name, *words])


def _contradictions(settings: Settings) -> Iterator[str]:
    if not (settings.engines and settings.witnesses):
        yield "it needs an [[engines]] table and a [[witnesses]] table. Add them."
    if late := [screen for screen in settings.judged_at or () if screen > settings.screens]:
        yield f"judged_at: {late[0]} is past the last of the {settings.screens} screens. Remove it."
    if settings.hair and settings.face_model != "appearance":
        yield 'hair: it needs face_model = "appearance". Change one of them.'
    if 0 < settings.stand_in < 200:
        yield "stand_in: it needs 200 faces or more. Give that, or 0 for the network itself."


def _blind_spots(witness: WitnessSettings, settings: Settings) -> Iterator[str]:
    if witness.name == "network" and not settings.network:
        yield 'name: this witness needs a network. Add network = "FILE.py" at the top of the plan.'
    if witness.name == "network" and witness.region:
        yield "region: a network sees the whole face. Remove it."
