"""Scoring a typed name."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from facerecall.faces.catalogue import person_key
from facerecall.plumbing.spreadsheets import tidy
from facerecall.settings.models import Settings
from facerecall.settings.study_toml import bundled_text

# Letters whose accents Unicode does not separate from them.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "\N{LATIN SMALL LETTER DOTLESS I}": "i", "æ": "ae", "œ": "oe"}
)
_ACCENTS = re.compile("[\u0300-\u036f]")

RIGHT, WRONG, DONT_KNOW = 1, 0, -1
"""The codes of a typed answer."""


def answer_key(target: str, answer: str) -> str:
    """Of a row of naming_codes.csv."""
    return f"{person_key(target)}\n{tidy(answer).casefold()}"


def name_key(name: str) -> str:
    """Equal for spellings that differ in case, accents, punctuation or spaces alone."""
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold())).translate(_PLAIN)
    return "".join(each for each in letters if unicodedata.category(each)[0] in "LMN")


def accepted_codes(settings: Settings) -> dict[str, int | None]:
    """The names that the study accepts now, which may be more than a session began with."""
    return {_accepted(t.person, name): 1 for t in settings.targets for name in t.names}


def _accepted(target: str, name: str) -> str:
    return f"{person_key(target)}\naccepts\n{name_key(name)}"


def score(
    settings: Settings, codes: Mapping[str, int | None], target: str, typed: str
) -> int | None:
    """Its code, or None until the analyst has given one, which outweighs the accepted names."""
    if not typed:
        return DONT_KNOW
    code, key = codes.get(answer_key(target, typed)), name_key(typed)
    if code in (RIGHT, DONT_KNOW):
        return code
    named = {
        person_key(t.person)
        for t in settings.targets
        if key and (key in map(name_key, t.names) or _accepted(t.person, typed) in codes)
    }
    if not named and _says_dont_know(settings, key):
        return DONT_KNOW  # even if it is coded as wrong, which it also is
    if code is not None or not named:
        return code
    return RIGHT if person_key(target) in named else WRONG


def _says_dont_know(settings: Settings, key: str) -> bool:
    """An answer with no letter or digit, such as a question mark, says so too."""
    wording = bundled_text() | settings.text
    return not key or key in _phrase_keys(wording["button_unknown"], wording["dont_know_answers"])


@cache
def _phrase_keys(button: str, lines: str) -> frozenset[str]:
    return frozenset(map(name_key, [button, *lines.splitlines()]))
