"""Progress of long work: a bar in a terminal, or lines for a program that watches this one."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import rich.progress
from rich.console import Console

T = TypeVar("T")
R = TypeVar("R")

WATCHED = "FACERECALL_WATCHED"
"""If this variable is set, progress is printed as lines that begin with MARK."""
MARK = "progress: "
_MOST_THREADS = 8


def track(items: Sequence[T], description: str) -> Iterable[T]:
    if not items:
        return items
    if os.environ.get(WATCHED):
        return _in_lines(items, description)
    return rich.progress.track(items, f"{description:<32}", console=Console(stderr=True))


def on_every_core(work: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
    """In the items' order. It helps if the work is mostly inside NumPy, OpenCV or Pillow."""
    threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        futures = [threads.submit(work, item) for item in items]
        return [future.result() for future in track(futures, description)]
    finally:
        threads.shutdown(cancel_futures=True)


def _in_lines(items: Sequence[T], description: str) -> Iterator[T]:
    for done, item in enumerate(items):
        print(MARK + json.dumps([description, done, len(items)]), flush=True)
        yield item
    print(MARK + json.dumps(None), flush=True)
