"""Progress bars for long work."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import rich.progress
from rich.console import Console

T = TypeVar("T")


def track(items: Sequence[T], description: str) -> Iterable[T]:
    if not items:
        return items
    return rich.progress.track(items, f"{description:<32}", console=Console(stderr=True))
