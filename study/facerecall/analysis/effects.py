"""The analysis of each of a study's tidy tables, as tables, figures and findings to show."""

import math
from functools import partial

import pandas as pd

from facerecall.analysis import findings, lineups
from facerecall.analysis.discrimination import discrimination
from facerecall.analysis.findings import ALL
from facerecall.analysis.lineups import Choosers
from facerecall.analysis.models import (
    Outcome,
    analysed,
    conditions,
    estimates,
    modelled,
    pooled_without_factors,
    rates_table,
)
from facerecall.analysis.parts import Finding, Heading, Part
from facerecall.analysis.results import Results
from facerecall.analysis.stats.mixed import UnfitError
from facerecall.analysis.stats.outcomes import (
    across_sources,
    fit_judged,
    fit_memory,
    memory_factors,
)
from facerecall.analysis.tables import Table, memory, rate_row
from facerecall.design.tasks import tasks

_JUDGES = Choosers("judges", " by judges", fit_judged)
WITNESSES = Choosers("memory", "", fit_memory)


def identification(judgements: pd.DataFrame) -> list[Part]:
    rows = across_sources(judgements)
    present, parts = rows[rows["target_present"] == 1], list[Part]()
    outcome = Outcome("identification", "Identification", "correct identifications by judges")
    if len(present):
        chance = None if lineups.can_reject(rows) else float((1 / present["lineup_size"]).mean())
        parts += analysed(present, outcome, fit_judged, chance=chance)
    if lineups.can_reject(rows):
        parts += [lineups.outcomes_table(rows, _JUDGES.name), *lineups.wrong_choices(rows, _JUDGES)]
    return [*parts, *discrimination(rows, _JUDGES)]


def own_memory(tests: pd.DataFrame, who: Choosers = WITNESSES) -> list[Part]:
    parts: list[Part] = []
    if "lineup" in tests and {"before", "after"} <= {*tests["lineup"]}:
        parts += [
            memory(tests),
            "The p is two-sided, from a sign test on the people who did worse or better "
            "afterwards.",
        ]
    factors = memory_factors(tests)
    cells = tests[factors].fillna("(none)").astype(str).agg(", ".join, axis=1) if factors else ALL
    rows = tests.assign(condition=cells)
    parts += [lineups.outcomes_table(rows, who.name)] if lineups.can_reject(rows) else []
    if len(present := rows[rows["target_present"] == 1]):
        outcome = Outcome(
            who.name, "Correct identifications", "correct identifications by participants"
        )
        parts += [
            Heading("Correct identifications", 3),
            rates_table(present, "Participants who identified the target", f"{who.name}_rates"),
            *analysed(present, outcome, who.fit, has_chart=True),
        ]
    return [*parts, *lineups.wrong_choices(rows, who), *discrimination(rows, who)]


def likeness(ratings: pd.DataFrame) -> list[Part]:
    rows, fit = across_sources(ratings), partial(fit_judged, outcome="rating")
    table = Table("Likeness ratings, from 1 to 7", _ratings(rows), name="likeness", decimals=2)
    pooled = pooled_without_factors(rows)
    try:  # only the model has intervals that allow for constructors and judges
        means = estimates(fit(pooled))
    except UnfitError:
        means = _ratings(pooled)[["mean"]].assign(low_95=math.nan, high_95=math.nan)
    values = {str(name): (a, b, c) for name, a, b, c in means.itertuples()}
    summary, result = findings.levels_sentences("The mean likeness rating, from 1 to 7,", values, 2)
    outcome = Outcome("likeness", "Likeness", "likeness ratings")
    return [table, *modelled(rows, outcome, fit, Finding(summary, result))]


def naming(answers: pd.DataFrame) -> list[Part]:
    if uncoded := int((answers["outcome"] == "uncoded").sum()):
        words = (
            f"Naming cannot be analysed yet, since {uncoded} of the answers have no code, or their "
            "photograph's answer has none. Type 1 or 0 beside each in naming_codes.csv, which is "
            "beside this report, and report again."
        )
        return [Finding(words), words]
    answers = pooled_without_factors(across_sources(answers))
    parts: list[Part] = [
        "In these tables, the people are those who made the composites, and n counts the judges' "
        "attempts.",
        rates_table(answers, "Composites named correctly", "naming"),
    ]
    known, right = answers, Outcome("naming", "Naming", "correct names")
    if answers["knew_target"].notna().any():
        known = answers[answers["knew_target"].eq(1).fillna(False)]
        right = Outcome("naming", "Conditional naming", "correct names (conditional naming)")
        if known.empty:
            return [*parts, "No judge has named a target's photograph."]
        parts += [
            "Conditional naming counts a composite only for the judges who named its target's "
            "photograph. So do the tables and models below.",
            rates_table(known, "Conditional naming", "conditional_naming"),
        ]
    mistaken = known.assign(correct=(known["outcome"] == "mistaken").astype(int))
    wrong = Outcome("mistaken_names", "Mistaken names", "mistaken names")
    return [
        *parts,
        *analysed(known, right, fit_judged, has_chart=True),
        *(_name_outcomes(answers, known, by) for by in ("condition", "target", "judge")),
        Heading("Mistaken names", 3),
        rates_table(mistaken, "Composites given a mistaken name", wrong.name).with_counts_called(
            "mistaken"
        ),
        *analysed(mistaken, wrong, fit_judged),
    ]


def other_tasks(results: Results) -> list[Part]:
    """Rates and a model for each task that is scored right or wrong, and has no analysis above."""
    parts: list[Part] = []
    for task in tasks().values():
        if task.outcome and len(rows := across_sources(results.tables[task.table])):
            outcome = Outcome(task.table, task.outcome, task.outcome[0].lower() + task.outcome[1:])
            parts += [
                Heading(task.name.replace("_", " ").capitalize()),
                rates_table(pooled_without_factors(rows), task.outcome, task.table),
                *analysed(rows, outcome, fit_judged, has_chart=True),
            ]
    return parts


def mean_face(rows: pd.DataFrame) -> list[Part]:
    """Each judge is a cluster here, since there is no constructor."""
    parts: list[Part] = []
    rows = rows.assign(participant=rows["judge"], condition=rows["target"])
    rows.attrs = {}  # of how other judges were arranged
    for task, own in rows.groupby("task"):
        present = own[own["target_present"].ne(0).fillna(True)]
        if task == "likeness":
            frame = _ratings(own).rename_axis("target")
            title = "Likeness ratings of the mean face"
            parts.append(Table(title, frame, name="mean_face_likeness", decimals=2))
        elif len(present) and present["correct"].notna().all():
            verb = "named" if task == "naming" else "identified"
            title = f"The mean face in place of a composite: {verb} as the target"
            rate = rate_row(present)
            values = {ALL: (rate["percent"], rate["low_95"], rate["high_95"])}
            subject = f"As a control, the rate at which the mean face was {verb} as the target"
            said = Finding(*findings.levels_sentences(subject, values, 1, "%"))
            parts += [rates_table(present, title, f"mean_face_{task}"), said]
    return parts


def _name_outcomes(answers: pd.DataFrame, known: pd.DataFrame, by: str) -> Table:
    kinds = ["correct", "mistaken", "don't know"]
    counts = pd.crosstab(known[by], known["outcome"]).reindex(columns=kinds, fill_value=0)
    frame = answers.groupby(by).size().to_frame("shown").join(counts).fillna(0).astype(int)
    frame.insert(1, "counted", frame[kinds].sum(axis=1))
    for kind in kinds:
        frame[f"percent {kind}"] = 100 * frame[kind] / frame["counted"]
    frame = frame.loc[[*conditions(answers)]] if by == "condition" else frame
    title = f"Correct names, mistaken names and don't know, by {by}"
    return Table(title, frame, name=f"naming_by_{by}", folded=by != "condition")


def _ratings(rows: pd.DataFrame) -> pd.DataFrame:
    frame = rows.groupby("condition").agg(
        n=("rating", "count"), mean=("rating", "mean"), sd=("rating", "std")
    )
    return frame.loc[[*conditions(rows)]]
