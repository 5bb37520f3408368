"""The report's models of a study's outcomes, as tables, figures and sentences."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import expit

from facerecall.analysis.figures import axes_for, plain
from facerecall.analysis.results import Results
from facerecall.analysis.stats.detection import detection
from facerecall.analysis.stats.mixed import Fit, UnfitError, fit
from facerecall.analysis.stats.rates import LEAST_RANDOM_TARGETS
from facerecall.analysis.tables import Table, memory, rate_row
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.design.tasks import tasks

Shown = list[Table | Figure | str]
_CORRECTED = (
    "In one condition the answers were all alike, so each condition was given half an answer more "
    "of both kinds. "
)
_JUDGED = ("participant", "composite", "judge")


def factors_of(rows: pd.DataFrame) -> list[str]:
    """The study's own and any familiarity, or with neither, a few targets."""
    names = [name for name in rows.columns if name.startswith(FACTOR) or name == "familiarity"]
    found = [name for name in names if rows[name].nunique(dropna=False) > 1]
    if found or any(name.startswith(FACTOR) for name in names):
        return found
    return ["target"] * (1 < rows["target"].nunique() < LEAST_RANDOM_TARGETS)


def fit_judged(rows: pd.DataFrame, outcome: str = "correct") -> Fit:
    """Of judges' rows, with intercepts for constructor, composite and judge."""
    rows = rows.assign(composite=rows.groupby(["participant", "trial"]).ngroup())
    return fit(rows, outcome, factors_of(rows), _JUDGED, is_binary=outcome == "correct")


def identification(judgements: pd.DataFrame) -> Shown:
    present = judgements[judgements["target_present"] == 1]
    shown = _judged_model(present, "correct", "identification", "Identification")
    return shown + _absent(judgements, "judges") + detection(judgements, "condition", "judges")


def likeness(ratings: pd.DataFrame) -> Shown:
    observed = _ratings(ratings, "condition")
    table = Table("Likeness ratings, from 1 to 7", observed, name="likeness", decimals=2)
    return [table, *_judged_model(ratings, "rating", "likeness", "Likeness")]


def naming(answers: pd.DataFrame) -> Shown:
    if uncoded := int((answers["outcome"] == "uncoded").sum()):
        return [
            f"Naming cannot be analysed yet, since {uncoded} answers have no code, or their "
            "photograph's answer has none. Type 1 or 0 beside each in naming_codes.csv, which is "
            "beside this report, and report again."
        ]
    answers = _pooled_without_factors(answers)
    shown: Shown = [_rates(answers, "Composites named correctly", "naming")]
    known, title = answers, "Naming"
    if answers["knew_target"].notna().any():
        known, title = answers[answers["knew_target"].eq(1).fillna(False)], "Conditional naming"
        shown += [
            "Conditional naming counts a composite only for the judges who named its target's "
            "photograph. So do the tables and models below.",
            _rates(known, "Conditional naming", "conditional_naming"),
        ]
    mistaken = known.assign(correct=(known["outcome"] == "mistaken").astype(int))
    rates = _rates(mistaken, "Composites given a mistaken name", "mistaken_names")
    return [
        *shown,
        *_judged_model(known, "correct", "naming", title),
        *(_outcomes(answers, known, by) for by in ("condition", "target", "judge")),
        replace(rates, frame=rates.frame.rename(columns={"right": "mistaken"})),
        *_judged_model(mistaken, "correct", "mistaken_names", "Mistaken names"),
    ]


def other_tasks(results: Results) -> Shown:
    """Rates and a model for each task that is scored right or wrong, and has no analysis above."""
    shown: Shown = []
    for task in tasks().values():
        if task.outcome and len(rows := results.tables[task.table]):
            shown.append(_rates(_pooled_without_factors(rows), task.outcome, task.table))
            shown += _judged_model(rows, "correct", task.table, task.outcome)
    return shown


def _pooled_without_factors(rows: pd.DataFrame) -> pd.DataFrame:
    """The condition is then the target, and many targets are a sample, not conditions."""
    is_pooled = not factors_of(rows) and (rows["condition"] == rows["target"]).all()
    return rows.assign(condition="(all)") if is_pooled else rows


def _outcomes(answers: pd.DataFrame, known: pd.DataFrame, by: str) -> Table:
    kinds = ["correct", "mistaken", "don't know"]
    counts = pd.crosstab(known[by], known["outcome"]).reindex(columns=kinds, fill_value=0)
    frame = answers.groupby(by).size().to_frame("shown").join(counts).fillna(0).astype(int)
    frame.insert(1, "counted", frame[kinds].sum(axis=1))
    for kind in kinds:
        frame[f"percent {kind}"] = 100 * frame[kind] / frame["counted"]
    title = f"Correct names, mistaken names and don't know, by {by}"
    return Table(title, frame, name=f"naming_by_{by}", folded=by == "judge")


def mean_face(rows: pd.DataFrame) -> Shown:
    """Each judge is a cluster here, since there is no constructor."""
    shown: Shown = []
    rows = rows.copy()
    rows.attrs = {}  # of how other judges were arranged
    for task, own in rows.assign(participant=rows["judge"], condition=rows["target"]).groupby(
        "task"
    ):
        if task == "likeness":
            frame = _ratings(own, "target")
            shown.append(
                Table(
                    "Likeness ratings of the mean face",
                    frame,
                    name="mean_face_likeness",
                    decimals=2,
                )
            )
        elif (
            len(own := own[own["target_present"].ne(0).fillna(True)])
            and own["correct"].notna().all()
        ):
            title = (
                "The mean face in place of a composite: "
                f"{'named' if task == 'naming' else 'identified'} as the target"
            )
            shown.append(_rates(own, title, f"mean_face_{task}"))
    return shown


def own_memory(lineups: pd.DataFrame) -> Shown:
    shown: Shown = []
    if {"before", "after"} <= {*lineups["lineup"]}:
        shown += [
            memory(lineups),
            "The p is two-sided, from a sign test on the people who did worse or better "
            "afterwards.",
        ]
    is_repeated = lineups["lineup"].nunique() > 1
    factors = [name for name in factors_of(lineups) if name != "target"] + ["lineup"] * is_repeated
    cells = (
        lineups[factors].fillna("(none)").astype(str).agg(", ".join, axis=1)
        if factors
        else "everyone"
    )
    rows = lineups.assign(condition=cells)
    if len(present := rows[rows["target_present"] == 1]):
        shown.append(_rates(present, "Participants who identified the target", "memory_rates"))
        try:
            shown += describe(fit(present, "correct", factors, ["participant"]), "memory", "Memory")
        except UnfitError as error:
            shown.append(f"The model of memory cannot be fitted: {error}.")
    return shown + _absent(rows, "memory") + detection(rows, "condition", "memory")


def describe(model: Fit, name: str, title: str) -> Shown:
    scale = (lambda value: 100 * expit(value)) if model.is_binary else float
    measure, decimals = ("percent", 1) if model.is_binary else ("mean", 2)
    means = {
        ", ".join(cell) or "(all)": [*map(scale, (each.value, each.low, each.high))]
        for cell, each in zip(
            model.cells, map(model.estimate, np.eye(len(model.cells))), strict=True
        )
    }
    frame = pd.DataFrame.from_dict(means, orient="index", columns=[measure, "low_95", "high_95"])
    by = ", ".join(model.levels).replace(FACTOR, "") or "condition"
    heading = f"{title}: the model's estimates, for a typical participant"
    shown: Shown = [Table(heading, frame.rename_axis(by), name=f"{name}_model", decimals=decimals)]
    scale, measure = (np.exp, "odds ratio") if model.is_binary else (float, "difference")
    lines = [
        [
            effect.replace(FACTOR, ""),
            words,
            *map(scale, (each.value, each.low, each.high)),
            each.value / each.error,
            each.p,
        ]
        for effect, words, each in model.contrasts()
    ]
    if lines:
        columns = ["effect", "contrast", measure, "low_95", "high_95", "t", "p_two_sided"]
        contrasts = pd.DataFrame(lines, columns=columns).set_index("effect")
        shown += [
            Table(
                f"{title}: the model's contrasts", contrasts, name=f"{name}_contrasts", decimals=2
            ),
            _figure(frame, title, name, model.is_binary),
        ]
    sds = ", ".join(f"{group} (SD {sd:.2f})" for group, sd in model.sds.items())
    return [
        *shown,
        f"This is a {'logistic' if model.is_binary else 'linear'} model with "
        + (f"random intercepts for {sds}. " if sds else "one answer from each participant. ")
        + "It has a fixed effect for each target. " * model.has_fixed_targets
        + "It allows for an effect that differs between targets. "
        * bool("target" in model.sds and model.levels)
        + _CORRECTED * model.is_corrected
        + f"Intervals and tests use t with {model.freedom} degrees of freedom"
        + " or more" * (model.binomial_variances is not None)
        + ", and are not corrected for their number.",
    ]


def _judged_model(rows: pd.DataFrame, outcome: str, name: str, title: str) -> Shown:
    try:
        if rows.empty:
            raise UnfitError("it has no answers that can be scored")
        return describe(fit_judged(rows, outcome), name, title)
    except UnfitError as error:
        return [f"The mixed model of {name} cannot be fitted: {error}."]


def _absent(rows: pd.DataFrame, name: str) -> Shown:
    absent = rows[rows["target_present"] == 0]
    title = "Lineups without the target that were rightly rejected"
    return [_rates(absent, title, f"{name}_rejections")] if len(absent) else []


def _ratings(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    return rows.groupby(by).agg(
        n=("rating", "count"), mean=("rating", "mean"), sd=("rating", "std")
    )


def _rates(rows: pd.DataFrame, title: str, name: str) -> Table:
    lines = {str(level): rate_row(group) for level, group in rows.groupby("condition")}
    return Table(
        title, pd.DataFrame.from_dict(lines, orient="index").rename_axis("condition"), name=name
    )


def _figure(means: pd.DataFrame, title: str, name: str, is_binary: bool) -> Figure:
    figure, axes = axes_for("", f"{name}_model", height=1 + 0.4 * len(means))
    axes.hlines(range(len(means)), means["low_95"], means["high_95"], color="black")
    axes.plot(means.iloc[:, 0], range(len(means)), "D", color="black")
    axes.set_yticks(range(len(means)), [*map(plain, means.index)])
    axes.set(
        xlabel=f"{title}{' (%)' * is_binary}, with 95% interval", ylim=(len(means) - 0.5, -0.5)
    )
    axes.set_xlim((0, 100) if is_binary else (1, 7))
    return figure
