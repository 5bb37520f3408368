"""Reading and writing study.toml."""

import math
import tomllib
from collections.abc import Collection, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel, ValidationError
from tomlkit.items import Table

from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.files import BUNDLED, read_typed_text, write_whole
from facerecall.search import ENGINES
from facerecall.settings.factors import KINDS_OF_FACTOR, dotted
from facerecall.settings.models import FORMAT, EngineSettings, Settings
from facerecall.settings.toml_files import explain, read_toml

MOST_CONDITIONS = 32
_WORDING = BUNDLED / "stimuli/text"
_FACTORS = """
# Conditions. Each line of a factor is a level, with the settings that differ in it. For example:
# [between.engine]
# pbil = { engine.name = "pbil" }
# adaptive = { engine.name = "adaptive" }
# [within.exposure]
# brief = { timing.exposure_seconds = 5 }
# long = { timing.exposure_seconds = 30 }
"""


_PANELS = """
# Where a panel's members go at the end. XXXX becomes their panel ID. For example:
# [online.sona.judges]
# finished = "https://school.example/credit?survey_code=XXXX"
# [online.prolific.participants]
# finished = ["https://panel.example/first-sitting", "https://panel.example/second-sitting"]
# screened_out = "https://panel.example/screened-out"
"""


class SettingsError(UserError):
    """`rest` has defaults in place of the bad values, so that a check can go on to other things."""

    rest: Settings | None = None


@cache
def bundled_text(*only: str) -> dict[str, str]:
    """From the files of those names, or from all."""
    files = [file for file in sorted(_WORDING.glob("*.toml")) if file.stem in only or not only]
    return {
        name: text for file in files for name, text in tomllib.loads(read_typed_text(file)).items()
    }


def read_settings(path: Path) -> Settings:
    """The settings, with the bundled wording for any text that the file does not give."""
    if not path.is_file():
        raise UserError(
            f"{path}: there is no such file. Give a study's folder, "
            "or make a study with facerecall init."
        )
    typed = read_toml(path, FORMAT)
    try:
        settings = Settings.model_validate(typed)
    except ValidationError as error:
        failure = SettingsError(*explain(f"{path}: ", error, Settings))
        with suppress(ValidationError, LookupError, TypeError):
            for *sections, name in (each["loc"] for each in error.errors()):
                del reduce(getitem, sections, typed)[name]  # type: ignore[arg-type]
            rest = Settings.model_validate(typed)
            failure.rest = rest.model_copy(update={"text": bundled_text() | rest.text})
        if failure.rest:
            _refuse_too_many_conditions(path, failure.rest)
        raise failure from None
    _refuse_too_many_conditions(path, settings)
    bundled = bundled_text()
    # A protocol may have texts of its own, but a near miss of an absent one is a misspelling.
    absent = bundled.keys() - settings.text.keys()
    if misspelt := [
        f"{path}: text.{name}: there is no such text. {suggest(name, absent)}"
        for name in settings.text
        if name not in bundled and get_close_matches(name.casefold(), absent, cutoff=0.85)
    ]:
        raise UserError(*misspelt)
    return settings.model_copy(update={"text": bundled | settings.text})


def _refuse_too_many_conditions(path: Path, settings: Settings) -> None:
    """Before anything lists them: forty factors have a million million."""
    factors = [*settings.factors.values()]
    if math.prod(map(len, factors)) > MOST_CONDITIONS:
        raise UserError(
            f"{path}: its {len(factors)} factors make more than the limit of {MOST_CONDITIONS} "
            "conditions. Remove a factor or a level."
        )


def write_settings(
    path: Path, settings: Settings, wording: Sequence[str], omit: Collection[str]
) -> None:
    """Write a commented file, with the named bundled texts too, and no `omit` settings."""
    document = tomlkit.document()
    document.add(tomlkit.comment("After editing, run: facerecall check FOLDER"))
    document.add(tomlkit.comment("A session that has begun keeps the settings it began with."))
    document.add(tomlkit.nl())
    _fill(
        document,
        settings,
        {
            *omit,
            *KINDS_OF_FACTOR,
            "sources",
            "training_group",
            "questions",
            "text",
            "prolific",
            "sona",
        },
    )
    texts = "\n".join(read_typed_text(_WORDING / f"{name}.toml") for name in wording)
    texts += tomlkit.dumps(settings.text)
    questions = read_typed_text(BUNDLED / "stimuli/questions.toml")
    heading = "\n# All the wording. A \\ joins two lines, and words in {braces} are filled in.\n"
    factors = "".join(
        f"\n[{kind}.{tomlkit.key(factor).as_string()}]\n"
        + "".join(f"{tomlkit.key(n).as_string()} = {inline(own)}\n" for n, own in levels.items())
        for kind in KINDS_OF_FACTOR
        for factor, levels in getattr(settings, kind).items()
    )
    tables = f"{tomlkit.dumps(document)}{_FACTORS}{factors}{_PANELS}"
    content = f"{tables}\n{questions}{heading}[text]\n{texts}"
    write_whole(path, content.encode())


def inline(changes: dict[str, Any]) -> str:
    """A level's settings, on one line."""
    pairs = [
        f"{tomlkit.key(name.split('.')).as_string()} = {tomlkit.item(value).as_string()}"
        for name, value in dotted(changes).items()
    ]
    return f"{{ {', '.join(pairs)} }}" if pairs else "{}"


def _fill(
    table: tomlkit.TOMLDocument | Table, model: BaseModel, omit: Collection[str], section: str = ""
) -> Any:
    """`omit` has names such as "memory", in any section, or "judging.consent", in that one."""
    fields = dict(type(model).model_fields)
    if isinstance(model, EngineSettings):
        fields |= ENGINES[model.name].Settings.model_fields | fields
    for name, field in fields.items():
        value = getattr(model, name)
        if name in omit or f"{section}.{name}" in omit:
            continue
        if isinstance(value, BaseModel):
            table.add(name, _fill(tomlkit.table(), value, omit, name))
        elif name == "targets":
            tables = tomlkit.aot()
            tables.extend(_fill(tomlkit.table(), target, omit) for target in value)
            table.add(name, tables)
        else:
            table.add(tomlkit.comment(field.description or ""))
            table.add(name, list(value) if isinstance(value, tuple) else value)
    return table
