"""Reading study.toml."""

import math
import tomllib
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, reduce
from operator import getitem
from pathlib import Path

from pydantic import ValidationError

from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.files import BUNDLED, read_typed_text
from facerecall.settings.models import FORMAT, Settings
from facerecall.settings.toml_files import explain, read_toml

MOST_CONDITIONS = 32
WORDING = BUNDLED / "stimuli/text"


class SettingsError(UserError):
    """`rest` has defaults in place of the bad values, so that a check can go on to other things."""

    rest: Settings | None = None


@cache
def bundled_text(*only: str) -> dict[str, str]:
    """From the files of those names, or from all."""
    files = [file for file in sorted(WORDING.glob("*.toml")) if file.stem in only or not only]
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
