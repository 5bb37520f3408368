"""Which columns of faces.csv say how people look, and which say who they are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

OWN_COLUMNS = ("photograph", "person", "role", "kind", "famous", "differs_from")
_IDENTIFIERS = (
    r"(.*_)?(id|number|no|nr|code)\.?",
    r"subject|participant|((full|first|last|given|family|middle|real)_?|sur|fore)?name|initials",
    r"(.*_)?(e_?mail|(tele)?phone|mobile|address|postcode|date|dob|birthday|birthdate)(_.*)?",
    r"(note|remark|comment)s?",
)
_NO_ATTRIBUTE = re.compile("|".join([*OWN_COLUMNS, *_IDENTIFIERS]))
_WORDS_FOR_LOOKS = {
    *("sex", "gender", "age", "group", "ethnicity", "race", "skin", "tone", "hair", "facial"),
    *("eye", "eyes", "colour", "color", "length", "style", "beard", "moustache", "glasses"),
    *("build", "face", "shape", "freckles", "masculinity"),
}
_AN_ADDRESS_OR_A_CODE = re.compile(r"@|\d{4}|^\d+([./-])\d+\1\d+$")
_A_MEASURE = re.compile(r"[+-]?\d{0,3}([.,]\d+)?(e[+-]?\d+)?")
_LEAST_TO_TELL, _LEAST_IN_A_SERIES, _MOSTLY = 8, 20, 0.8


def is_attribute(column: str) -> bool:
    """By its name. Identifiers and remarks say nothing of how a person looks."""
    return not _NO_ATTRIBUTE.fullmatch(column)


def is_about_looks(column: str) -> bool:
    """Whether its name is made of words that are known to be, such as hair_colour."""
    return {*column.split("_")} <= _WORDS_FOR_LOOKS


def identifying(people: Iterable[Mapping[str, str]]) -> set[str]:
    """The columns that tell those people apart: by a name, an address, a long number or a date."""
    cells = defaultdict(list)
    for attributes in people:
        for column, value in attributes.items():
            cells[column].append(value)
    return {
        column
        for column, values in cells.items()
        if not is_attribute(column) or (not is_about_looks(column) and _tell_apart(values))
    }


def _tell_apart(values: list[str]) -> bool:
    words = [value for value in values if not _A_MEASURE.fullmatch(value)]
    is_unique = len(values) >= _LEAST_TO_TELL and len({*words}) > _MOSTLY * len(values)
    codes = [value for value in words if _AN_ADDRESS_OR_A_CODE.search(value)]
    return is_unique or len(codes) > len(values) / 2 or _is_a_series(values)


def _is_a_series(values: list[str]) -> bool:
    """Such as 101 to 138, each once. So many close values of a measure would have ties."""
    numbers = {int(value) for value in values if value.isdecimal() and len(value) < 10}
    is_each_once = len(numbers) == len(values) >= _LEAST_IN_A_SERIES
    return is_each_once and max(numbers) - min(numbers) < 2 * len(numbers)
