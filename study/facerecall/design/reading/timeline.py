"""About how long a session takes, from a rehearsal of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from facerecall.design.reading.occurrences import Occurrence


@dataclass(frozen=True)
class Stretch:
    """Steps in a row that have one title, such as all reading."""

    title: str
    kind: str
    seconds: float
    is_away: bool


def timeline(steps: Sequence[Occurrence]) -> list[Stretch]:
    stretches = []
    for title, group in groupby(steps, _title):
        own = [*group]
        seconds = sum(each.kind.planned_seconds or each.seconds_taken for each in own)
        is_away = "away" in own[0].first.shown.details
        if is_away:
            seconds = own[0].first.shown.details["away"][0]
        stretches.append(Stretch(title, own[0].kind.name, seconds, is_away))
    return stretches


def _title(step: Occurrence) -> str:
    return step.kind.title or step.stamp.step.replace("_", " ").capitalize()
