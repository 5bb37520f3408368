"""Numbers and lists, as sentences need them."""

from collections.abc import Iterable, Sequence


def counted(count: float, one: str, several: str = "") -> str:
    """Such as "1 judge" or "2.5 hours". `several` is the plural, if an s does not make it."""
    return f"{count:,.10g} {one if count == 1 else several or one + 's'}"


def listed(words: Iterable[str], last: str = "and") -> str:
    """Such as "a, b and c", with each once."""
    *first, final = [*dict.fromkeys(words)] or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def some_of(names: Sequence[str], most: int = 5) -> str:
    return listed([*names[:most], *[f"{len(names) - most} more"] * (len(names) > most)])
