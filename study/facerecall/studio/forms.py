"""Each setting as a field of a form, made from the settings' own models."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from facerecall.design.kinds import tasks
from facerecall.search import ENGINES
from facerecall.settings.factors import KINDS_OF_FACTOR
from facerecall.settings.models import EngineSettings, Settings

_ELSEWHERE = (
    "format",
    "targets",
    *KINDS_OF_FACTOR,
    "sources",
    "questions",
    "text",
    *("template", "steps", "procedure.steps", "judging.steps"),
    "analysis.contrasts",
)
_LIMITS = {"minimum": "min", "maximum": "max", "exclusiveMinimum": "min", "maxLength": "longest"}


def fields_of(settings: Settings, folder: Path, columns: list[str]) -> list[dict[str, Any]]:
    """`columns` are those of faces.csv that a witness can be asked about."""
    scripts = own_scripts(folder)
    protocols = ["", *(name for name in scripts if name.startswith("protocols/"))]
    known: dict[str, list[str]] = {
        "protocol": protocols,
        "judging.protocol": protocols,
        "engine.name": [*ENGINES, *(name for name in scripts if name.startswith("engines/"))],
        "controls.describe": columns,
        "judging.tasks": [*tasks()],
        "judging.questions_before": [*settings.questions],
        "judging.questions": [*settings.questions],
    } | {
        f"procedure.questions_{when}": [*settings.questions] for when in ("before", "each", "after")
    }
    return [
        field | ({"options": known[field["name"]]} if field["name"] in known else {})
        for field in _fields(settings, "")
        if field["name"] != "protocol" or not settings.procedure.steps
    ]


def own_scripts(folder: Path) -> list[str]:
    """The only scripts that the page may name. Nothing that it uploads can be among them."""
    paths = (*folder.glob("protocols/*.py"), *folder.glob("engines/*.py"))
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _fields(model: BaseModel, prefix: str) -> Iterator[dict[str, Any]]:
    kinds = [type(model)]
    if isinstance(model, EngineSettings) and model.name in ENGINES:
        kinds.append(ENGINES[model.name].Settings)
    schemas: dict[str, Any] = {}
    for kind in kinds:
        own = kind.model_json_schema()["properties"]
        schemas |= {name: schema for name, schema in own.items() if name not in schemas}
    for name, schema in schemas.items():
        value = getattr(model, name, schema.get("default"))
        if prefix + name in _ELSEWHERE:
            continue
        if isinstance(value, BaseModel):
            yield from _fields(value, f"{prefix}{name}.")
            continue
        options = schema.get("enum") or schema.get("items", {}).get("enum")
        yield {
            "name": prefix + name,
            "kind": schema.get("type", "string"),
            "help": schema.get("description", ""),
            "value": value,
            **({"options": options} if options else {}),
            **{ours: schema[theirs] for theirs, ours in _LIMITS.items() if theirs in schema},
        }
