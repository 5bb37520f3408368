"""A log's events, and its screens with their responses, as tasks read them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Event:
    time: str
    elapsed: float
    event: str
    screen: int | None = None
    step: str = ""
    label: str = ""
    target: str = ""
    trial: int | None = None
    round: int | None = None
    response: str = ""
    position: int | None = None
    correct: int | None = None
    seconds: float | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Answered:
    """A screen and its response."""

    shown: Event
    """Its first showing: a resumed session shows a screen again."""
    response: Event
    seconds: float | None
    """Unknown if it was shown twice, since a crash records no end to the first showing."""

    @property
    def number(self) -> int:
        return self.shown.screen or 0

    @property
    def faces(self) -> list[Any]:
        return list(self.shown.details["faces"])

    @property
    def picked(self) -> Any:
        return self.faces[(self.response.position or 0) - 1]

    @property
    def typed(self) -> str:
        return str(self.response.details.get("typed", "")).strip()


def answered(events: Sequence[Event]) -> list[Answered]:
    shown = {event.screen: event for event in reversed(events) if event.event == "shown"}
    showings = Counter(event.screen for event in events if event.event == "shown")
    return [
        Answered(shown[event.screen], event, event.seconds if showings[event.screen] == 1 else None)
        for event in events
        if event.event == "response"
    ]
