"""Who was chosen from lineups, by participants or by judges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from facerecall.analysis.outcomes.models import (
    Outcome,
    amounts,
    conditions,
    rates_table,
    right_or_wrong,
)
from facerecall.analysis.outcomes.values_in_words import DIFFERENCE, TIMES
from facerecall.analysis.parts import Heading, Part
from facerecall.analysis.tables import Table
from facerecall.analysis.tidy.design import Design

STUDY_SCALE = tuple(range(100, -1, -10))


@dataclass(frozen=True)
class Choosers:
    name: str
    """It begins the names of the files."""
    by: str
    """It ends an outcome's name, as in "correct identifications by judges"."""
    table: str
    """The tidy table that has their lineups."""
    time_unit: str = " s"
    confidences: Sequence[float] = STUDY_SCALE
    """The whole scale, from the highest."""
    showup_confidences: Sequence[float] = ()
    lineup_confidences: Sequence[float] = ()
    """The parts of it that each kind has, if showups have a scale of their own."""


def _kinds_of_lineup(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """An innocent suspect's share is of the lineups that had one."""
    present, absent = (rows[rows["target_present"] == value] for value in (1, 0))
    has_one = absent["has_innocent_suspect"] == 1
    kinds = {"target present": present}
    if has_one.nunique() > 1:
        kinds["target absent with an innocent suspect"] = absent[has_one]
        kinds["target absent without one"] = absent[~has_one]
    else:
        kinds["target absent"] = absent
    return {name: own for name, own in kinds.items() if len(own)}


def outcomes_table(rows: pd.DataFrame, design: Design, name: str) -> Table:
    lines = []
    for level, own in conditions(rows, design).items():
        for kind, shown in _kinds_of_lineup(own).items():
            chosen = shown["outcome"].replace("target", "suspect").value_counts()
            has_suspect = shown["target_present"].any() or shown["has_innocent_suspect"].any()
            counts = {
                "suspect": chosen.get("suspect", 0) if has_suspect else None,
                "filler": chosen.get("filler", 0) if shown["lineup_size"].max() > 1 else None,
                "no choice": chosen.get("nobody", 0),
            }
            percents = {
                f"% {k}": n if n is None else 100 * n / len(shown) for k, n in counts.items()
            }
            lines.append({"condition": level, "lineup": kind, "n": len(shown)} | counts | percents)
    frame = pd.DataFrame(lines).astype(
        dict.fromkeys(counts, "Int64") | dict.fromkeys(percents, float)
    )
    title = "Choices of the suspect, of a filler and of nobody"
    return Table(title, frame.set_index("condition"), name=f"{name}_outcomes")


def wrong_choices(rows: pd.DataFrame, design: Design, who: Choosers) -> list[Part]:
    """Where nobody can reject a lineup, these would only repeat the correct ones."""
    present, absent = (rows[rows["target_present"] == value] for value in (1, 0))
    present, named = (
        present[present["lineup_size"] > 1],
        absent[absent["has_innocent_suspect"] == 1],
    )
    wanted = [
        (
            present if can_reject(rows) else present[:0],
            ["filler"],
            Outcome(
                f"{who.name}_present_wrong",
                "Fillers chosen with the target present",
                f"filler choices{who.by} from target-present lineups",
                who.table,
                "filler_when_present",
                is_main=False,
            ),
        ),
        (
            absent if (absent["lineup_size"] > 1).any() else absent[:0],
            ["filler", "suspect"],
            Outcome(
                f"{who.name}_absent_wrong",
                "Anyone chosen with the target absent",
                f"mistaken choices{who.by} from target-absent lineups",
                who.table,
                "chose_when_absent",
                is_main=len(named) < len(absent),
            ),
        ),
        (
            named,
            ["suspect"],
            Outcome(
                f"{who.name}_innocent_suspect",
                f"{innocent_person(named).capitalize()} chosen",
                f"false identifications of {innocent_person(named)}{who.by}",
                who.table,
                "innocent_suspect",
                is_main=len(named) == len(absent),
            ),
        ),
    ]
    parts: list[Part] = []
    for shown, chosen, outcome in (each for each in wanted if len(each[0])):
        own = shown.assign(correct=shown["outcome"].isin(chosen).astype(int))
        rates = rates_table(own, design, outcome.title, f"{outcome.name}_rates")
        parts += [Heading(outcome.title, 3), rates.with_counts_called("chosen")]
        parts += right_or_wrong(own, design, outcome)
    if len(absent):
        title = "Lineups without the target that were rightly rejected"
        rejections = rates_table(absent, design, title, f"{who.name}_rejections")
        parts.append(replace(rejections, folded=True))
    return parts


def confidence_and_time(rows: pd.DataFrame, design: Design, who: Choosers) -> list[Part]:
    """Over all lineups, whatever was chosen."""
    parts: list[Part] = []
    minor = partial(Outcome, table=who.table, is_main=False)
    # Below 0 are a showup's rejections, on a scale of their own.
    if not who.showup_confidences and not rows["confidence"].lt(0).any():
        name, noun = f"{who.name}_confidence", f"confidence ratings{who.by}"
        outcome = minor(name, "Confidence", noun, key="confidence", quantity="confidence")
        outcome = replace(outcome, scale=DIFFERENCE)
        parts += amounts(rows, "confidence", design, outcome, f"Mean confidence{who.by}")
    name, noun = f"{who.name}_time", f"response times{who.by}"
    outcome = minor(name, "Response time", noun, key="seconds", quantity="the time", scale=TIMES)
    subject = f"The geometric mean of {noun}"
    parts += amounts(rows, "seconds", design, outcome, subject, who.time_unit)
    return [Heading("Confidence and response time", 3), *parts] if parts else []


def innocent_person(rows: pd.DataFrame) -> str:
    """For target-absent lineups that have one. A showup's face may be any filler's."""
    is_showup = rows["lineup_size"] == 1
    if not is_showup.any():
        return "the innocent suspect"
    return (
        "the innocent face in a showup"
        if is_showup.all()
        else "the innocent suspect or showup face"
    )


def can_reject(rows: pd.DataFrame) -> bool:
    return bool(rows["could_reject"].any())
