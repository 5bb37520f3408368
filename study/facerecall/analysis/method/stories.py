"""Telling the steps that people went through, with what they had in common said once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from facerecall.design.kinds import EVERYONE
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.running.step_lists import each_name, listed_step
from facerecall.design.steps.memory import ANSWERS
from facerecall.design.steps.own_screens import OWN
from facerecall.plumbing.english import counted, either, listed, quoted, quoted_wording
from facerecall.records.record import Record
from facerecall.settings.models import Settings

Story = tuple[str, ...]


class Teller:
    """A step with `only_if` is told of all who could have had it, if anyone did."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._listed: dict[tuple[int, str], str] = {}
        self._conditional = {
            self._as_listed(step.settings, step.stamp.step): f"{words} (only if they {_if(step)})"
            for record in records
            for step in record.steps
            if step.settings.table_of(step.stamp.step).only_if
            and (words := step.kind.sentence(step))
        }

    def story(self, steps: Sequence[Occurrence], settings: Settings, names: Sequence[str]) -> Story:
        """`names` are those that a list has for these steps, if there is one."""
        said = [(step, words) for step in steps if (words := step.kind.sentence(step))]
        repeats = Counter(words for step, words in said if step.kind is OWN)
        story, coming = [], [*names]
        for step, words in said:
            if (name := step.stamp.step) in coming:
                story += self._of_conditional(settings, coming[: coming.index(name)])
                del coming[: coming.index(name) + 1]
            if step.kind is not OWN:
                story += self._of_conditional(settings, [name]) or [words]
            elif times := repeats.pop(words, 0):  # a script's screen that comes again is told once
                story.append(f"{words} on {times} screens" if times > 1 else words)
        return (*story, *self._of_conditional(settings, coming))

    def _of_conditional(self, settings: Settings, names: Sequence[str]) -> list[str]:
        steps = (self._as_listed(settings, n) for n in names if settings.table_of(n).only_if)
        return [self._conditional[each] for each in steps if each in self._conditional]

    def _as_listed(self, settings: Settings, name: str) -> str:
        """Equal in the conditions that have the step alike."""
        if (key := (id(settings), name)) not in self._listed:
            step = listed_step(settings, name)
            others = (
                listed_step(settings, n) for role in EVERYONE for n, _ in each_name(settings, role)
            )
            asked = {q for s in others if not s.is_omitted for q in s.kind.offers(settings, s.own)}
            can_run = not step.is_omitted and asked.issuperset(step.only_if)
            wording = (settings.text.get(name), settings.questions)
            self._listed[key] = repr((name, step.own, step.only_if, can_run, wording))
        return self._listed[key]


def _if(step: Occurrence) -> str:
    conditions = []
    for question, answers in listed_step(step.settings, step.stamp.step).only_if.items():
        if question:
            asked = quoted_wording(step.settings.questions[question].text)
            conditions.append(f"had answered {either(map(quoted, answers))} to {asked}")
        else:
            conditions.append(either(ANSWERS[each] for each in answers))
    return listed(conditions)


def told(opening: str, stories: Sequence[tuple[str, Story]], unit: str) -> Iterator[str]:
    """Each story comes with its condition. `unit` counts them, and is empty in a plan."""
    groups = defaultdict[Story, list[str]](list)
    for condition, words in stories:
        groups[words].append(condition)
    start = _common_start([*groups])
    end = _common_start([words[len(start) :][::-1] for words in groups])[::-1]
    if start:
        yield f"{opening} {_in_turn(start)}."
    for words, conditions in groups.items():
        if middle := words[len(start) : len(words) - len(end)]:
            others = {name for other in groups if other != words for name in groups[other]}
            if all(conditions) and not others.intersection(conditions):
                where = listed(map(quoted, sorted(conditions)))
            else:
                where = counted(len(conditions), unit) if unit else "some cases"
            who = "they then" if start else opening[0].lower() + opening[1:]
            yield f"In {where}, {who} {_in_turn(middle)}."
    if end:
        yield f"In every condition, they then {_in_turn(end)}."


def _common_start(stories: Sequence[Story]) -> Story:
    alike = takewhile(lambda clauses: len({*clauses}) == 1, zip(*stories, strict=False))
    return tuple(clauses[0] for clauses in alike)


def _in_turn(clauses: Sequence[str]) -> str:
    *first, last = clauses
    if len(first) > 1:
        return f"{', '.join(first)}, and then {last}"
    return f"{first[0]} and then {last}" if first else last
