"""What the lineups were like, and what their instructions said."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from facerecall.analysis.method.basis import Basis
from facerecall.design.kinds import Kind
from facerecall.design.reading.decisions import CONFIDENCE
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.steps.instructions import INSTRUCT
from facerecall.design.steps.memory import LINEUP
from facerecall.plumbing.english import counted, listed, quoted, quoted_wording
from facerecall.settings.factors import label


def lineups(kind: Kind[Any], basis: Basis, studied: str) -> Iterator[str]:
    """`studied` ends "the photograph ...", for whoever chose."""
    if (rows := basis.rows(kind)).empty:
        return
    yield from _formats(rows)
    if (rows["target_present"] == 0).any():
        yield _absences(rows, is_planned=bool(basis.plan))
    if (rejectable := rows["could_reject"] == 1).any():
        yield f"Choosing nobody was allowed{'' if rejectable.all() else ' in some lineups'}."
    else:
        yield "It always held the target, and a choice was required."
    if rows["lineup_size"].max() > 1:
        yield "The target's position was counterbalanced."
    if len(same := rows[rows["target_present"] == 1]["same_photograph"].dropna()):
        which = "in some lineups the one" if same.any() else "not the one"
        yield f"The target's photograph was {'the one' if same.all() else which} {studied}."
    if (rated := rows["confidence"].notna()).any():
        which = "Each answer was" if rated.all() else "Some answers were"
        yield f"{which} followed by a confidence rating from 0 to 100."
    steps = basis.steps(kind)
    if kind is LINEUP:
        yield from _wording(steps, _text_before, "the screen before a lineup")
    yield from _wording(steps, _own_texts, "the instructions for a lineup")


def _formats(rows: pd.DataFrame) -> Iterator[str]:
    """For each of a target's lineups, if they differ."""
    parts = rows.groupby("lineup", sort=False) if "lineup" in rows else [("", rows)]
    formats = {str(name): _format(own) for name, own in parts}
    if len({*formats.values()}) == 1:
        yield f"A lineup was {_format(rows)}."
    else:
        yield from (f"The lineup {quoted(name)} was {words}." for name, words in formats.items())


def _format(rows: pd.DataFrame) -> str:
    words = []
    for size, is_sequential in sorted({*zip(rows["lineup_size"], rows["sequential"], strict=True)}):
        how = "one at a time until the first yes" if is_sequential else "all at once"
        words.append("a showup of one face" if size == 1 else f"{size} faces shown {how}")
    return ", or ".join(words)


def _absences(rows: pd.DataFrame, *, is_planned: bool) -> str:
    absent = rows[rows["target_present"] == 0]
    # A showup's face is only a filler, unless a suspect was named.
    lined_up = absent[absent["lineup_size"] > 1]["has_innocent_suspect"]
    other = "an innocent suspect" if lined_up.any() else "one more filler"
    if lined_up.nunique() > 1:
        other += " or one more filler"
    elif lined_up.empty:
        other = "an innocent person"
    where = f"{len(absent)} of {counted(len(rows), 'lineup')}"
    if is_planned:
        where = "half of the lineups that could lack their target"
    return f"In {where}, {other} took the target's place."


def _wording(
    steps: Sequence[Occurrence], texts_of: Callable[[Occurrence], Iterator[str]], subject: str
) -> Iterator[str]:
    """What every condition had comes first."""
    having, everyone = defaultdict[str, set[str]](set), set()
    for step in steps:
        everyone.add(condition := label(step.target.levels) if step.target else "")
        for text in texts_of(step):
            having[quoted_wording(text)].add(condition)
    if common := [text for text, own in having.items() if own == everyone]:
        yield f"{subject.capitalize()} read {listed(common)}."
    others = defaultdict[str, list[str]](list)
    for text, own in having.items():
        if own != everyone:
            others[listed(map(quoted, sorted(own)))].append(text)
    for where, texts in others.items():
        yield f"In {where}, {subject} {'also read' if common else 'read'} {listed(texts)}."


def _text_before(step: Occurrence) -> Iterator[str]:
    """Instructions that the procedure has not quoted already."""
    steps = step.history.occurrences
    for before in steps[: steps.index(step)][-1:]:
        if before.kind is INSTRUCT and not before.kind.sentence(before):
            yield before.first.shown.details["text"]


def _own_texts(step: Occurrence) -> Iterator[str]:
    """Without the line that says whose lineup it is."""
    whose = re.sub(r"\\{\w+\\}", r"\\d+", re.escape(step.settings.text.get("lineup_whose", "")))
    for shown in (answer.shown for answer in step.answers if answer.shown.step != CONFIDENCE):
        yield re.sub(f"^{whose}\n", "", shown.details.get("text", ""))
