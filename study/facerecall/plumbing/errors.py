"""The error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Problems that the user can put right. Each says where, what, and what to do."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def suggest(wrong: str, allowed: Iterable[str]) -> str:
    """A sentence that offers the nearest allowed name, or else all of them."""
    names = list(allowed)
    if nearest := get_close_matches(wrong.casefold(), names, n=1):
        return f'Did you mean "{nearest[0]}"?'
    return f"Use one of: {', '.join(names)}."
