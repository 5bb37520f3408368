"""Numbers, times, names and lists, as sentences need them."""

import re
from collections.abc import Iterable, Sequence

UNITS_OF_TIME = (("hour", 3600, 7200), ("minute", 60, 90), ("second", 1, 0))
"""Each with its seconds, and the least time for which it suits."""


def counted(count: float, one: str, several: str = "") -> str:
    """Such as "1 judge" or "2.5 hours". `several` is the plural, if an s does not make it."""
    return f"{count:,.10g} {one if count == 1 else several or one + 's'}"


def listed(words: Iterable[str], last: str = "and") -> str:
    """Such as "a, b and c", with each once."""
    *first, final = [*dict.fromkeys(words)] or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def either(words: Iterable[str]) -> str:
    return listed(words, "or")


def some_of(names: Sequence[str], most: int = 5) -> str:
    if len(names) > most:
        return listed([*names[:most], f"{len(names) - most} more"])
    return listed(names)


def quoted(name: str) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{name}\N{RIGHT DOUBLE QUOTATION MARK}"


def duration(seconds: float) -> str:
    """A planned time, in the largest unit of which it is a round number."""
    for unit, size, least in UNITS_OF_TIME[:-1]:
        if seconds % size == 0 or (seconds >= least and seconds % (size / 2) == 0):
            return counted(seconds / size, unit)
    return counted(round(seconds, 2), "second")


def quoted_wording(text: str) -> str:
    """On one line. An address may be the one that lets anyone claim a reward."""
    return quoted(re.sub(r"https?://\S+", "[an address]", " ".join(text.split())))
