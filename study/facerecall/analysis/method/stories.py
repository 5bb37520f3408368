"""Telling the steps that people went through, with what they had in common said once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.running.step_lists import listed_step
from facerecall.design.steps.memory import ANSWERS
from facerecall.design.steps.own_screens import OWN
from facerecall.plumbing.english import counted, either, listed, quoted, quoted_wording


class Clause(NamedTuple):
    words: str
    is_conditional: bool = False
    """If so, it says what it depended on, and is told of everyone."""


Story = tuple[Clause, ...]


def story_of(steps: Sequence[Occurrence]) -> Story:
    """A script's own screen that comes again and again is told once."""
    clauses = [(step, _clause(step)) for step in steps]
    repeats = Counter(clause for step, clause in clauses if step.kind is OWN)
    story = []
    for step, clause in (pair for pair in clauses if pair[1].words):
        if step.kind is not OWN:
            story.append(clause)
        elif times := repeats.pop(clause, 0):
            story.append(Clause(f"{clause.words} on {times} screens") if times > 1 else clause)
    return tuple(story)


def _clause(step: Occurrence) -> Clause:
    words, settings = step.kind.sentence(step), step.settings
    if not (words and settings.table_of(step.stamp.step).only_if):
        return Clause(words)
    conditions = []
    for question, answers in listed_step(settings, step.stamp.step).only_if.items():
        if question:
            asked = quoted_wording(settings.questions[question].text)
            conditions.append(f"had answered {either(map(quoted, answers))} to {asked}")
        else:
            conditions.append(either(ANSWERS[each] for each in answers))
    return Clause(f"{words} (only if they {listed(conditions)})", is_conditional=True)


def told(opening: str, stories: Sequence[tuple[str, Story]], unit: str) -> Iterator[str]:
    """Each story comes with its condition. `unit` counts them, and is empty in a plan."""
    groups = defaultdict[tuple[str, ...], list[str]](list)
    for condition, words in _with_conditional_clauses(stories):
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


def _with_conditional_clauses(
    stories: Sequence[tuple[str, Story]],
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Stories of one condition that differ only in those clauses all get all of them."""
    plain = [
        (condition, tuple(each.words for each in story if not each.is_conditional))
        for condition, story in stories
    ]
    optional = {key: defaultdict[int, dict[str, None]](dict) for key in plain}
    for key, (_, story) in zip(plain, stories, strict=True):
        place = 0
        for clause in story:
            if clause.is_conditional:
                optional[key][place][clause.words] = None
            else:
                place += 1
    for condition, words in plain:
        own, whole = optional[condition, words], list[str]()
        for place in range(len(words) + 1):
            whole += [*own[place], *words[place : place + 1]]
        yield condition, tuple(whole)


def _common_start(stories: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    alike = takewhile(lambda clauses: len({*clauses}) == 1, zip(*stories, strict=False))
    return tuple(clauses[0] for clauses in alike)


def _in_turn(clauses: Sequence[str]) -> str:
    *first, last = clauses
    if len(first) > 1:
        return f"{', '.join(first)}, and then {last}"
    return f"{first[0]} and then {last}" if first else last
