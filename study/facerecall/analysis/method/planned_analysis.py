"""The analysis that a study will get, from the rows that its plan would give."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from facerecall.analysis.findings import quoted
from facerecall.analysis.method import analysis as method
from facerecall.analysis.stats.outcomes import across_sources, factors_of
from facerecall.analysis.stats.specification import (
    LEAST_RANDOM_TARGETS,
    Specification,
    UnfitError,
    specify,
)
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.analysis.tidy.design import LINEUP, Design
from facerecall.analysis.tidy.planned import planned_judgements, planned_lineups
from facerecall.design.screens import Screen
from facerecall.design.study import Study
from facerecall.faces.catalogue import person_key
from facerecall.plumbing.english import listed
from facerecall.settings.analysis import Analysis
from facerecall.settings.factors import cells, in_each_cell, label

_OUTCOMES = {
    "lineup": "how often judges chose the target from a lineup that held it",
    "naming": "how often judges named a composite correctly, or gave it a mistaken name",
    "likeness": "judges' ratings of likeness",
    "sorting": "how often judges matched a composite to its target",
}
_MEMORY = "how often participants chose the target from a lineup that held it"

_Rehearsed = Mapping[str, Mapping[str, Sequence[Screen]]]
"""By group of participants and by role, the screens that someone meets."""


def planned_analysis(study: Study, rehearsed: _Rehearsed) -> Iterator[str]:
    settings, models = study.settings, dict[str, list[str]]()
    design, specs = Design.of([settings], settings.analysis), list[Specification]()
    for words, planned, is_logistic in _outcomes(study, rehearsed):
        rows, own = across_sources(planned, design)
        try:
            specs.append(specify(rows, factors_of(rows, own), own))
        except UnfitError:
            yield f"The plan has too few people for a model of {words}."
            continue
        how = method.model_words(specs[-1], is_logistic=is_logistic)
        models.setdefault(how, []).append(words)
    for how, outcomes in models.items():
        yield f"The analysis of {listed(outcomes)} used {how}."
    if any(each.random for each in specs):
        yield "A random term was dropped if the data could not tell it from the others."
    if len(study.targets) < LEAST_RANDOM_TARGETS and not settings.by_target:
        yield "The targets were too few to be a sample, so the results speak for them alone."
    tasks = _tasks(study)
    if {"naming", "photograph_naming"} <= tasks:
        yield (
            "A composite was scored only for judges who named its photograph (conditional naming). "
            "An answer that was not among the accepted names was coded blind to condition."
        )
    yield from _discriminability(study)
    if specs:
        yield " ".join(_rules(specs[0], settings.analysis, tasks))
    yield from _declared(settings.analysis)
    yield "[Say which test is the main one.] The notebooks in analysis/ do all of this."


def _tasks(study: Study) -> set[str]:
    conditions = (each.judging for each in in_each_cell(study.settings))
    return {task for judging in conditions if judging.protocol for task in judging.tasks}


def _outcomes(study: Study, rehearsed: _Rehearsed) -> Iterator[tuple[str, pd.DataFrame, bool]]:
    """Each in words, with its planned rows and whether it is right or wrong."""
    settings, tasks = study.settings, _tasks(study)
    of_targets = {person_key(each.person): each.levels for each in study.targets}
    if tasks and len(
        judged := planned_judgements(settings, of_targets, study.famous, study.outside)
    ):
        judged = _with_familiarity(judged, study)
        judged = judged.assign(condition="" if settings.factors else judged["target"])
        for task, words in _OUTCOMES.items():
            if task in tasks:
                rows = judged[judged["target_present"] == 1] if task == "lineup" else judged
                yield words, rows, task != "likeness"
    if not study.shows("lineup"):
        return
    trials, lineups = (
        _with_familiarity(planned_lineups(settings, of_targets, study.famous), study),
        [],
    )
    for group in cells(settings.between):
        own = trials[trials["target_present"] == 1]
        for factor, level in group.items():
            own = own[own[FACTOR + factor] == level]
        screens = rehearsed[label(group)].get("participant", ())
        names = dict.fromkeys(each.label for each in screens if each.step == "lineup")
        lineups += [own.assign(**{LINEUP: name}) for name in names]
    if lineups:
        yield _MEMORY, pd.concat(lineups), True


def _with_familiarity(rows: pd.DataFrame, study: Study) -> pd.DataFrame:
    """It varies only where a target is famous, or is learned."""
    if study.famous is not None:
        famous = person_key(study.targets[study.famous].person)
        return rows.assign(familiarity=rows["target"] == famous)
    return rows if study.shows("learning") else rows.drop(columns="familiarity")


def _discriminability(study: Study) -> Iterator[str]:
    conditions = in_each_cell(study.settings)
    kinds = [each.memory for each in conditions] if study.shows("lineup") else []
    kinds += [each.judging for each in conditions] if study.shows("judgement") else []
    if absent := [each for each in kinds if each.target_absent]:
        measures = ["d\N{PRIME}", "the criterion c"]
        if any(each.confidence for each in absent):
            measures.append("the partial area under the ROC")
        yield (
            "Choices of a filler when the target was present, and wrong choices when it was "
            f"absent, had the same kind of model. Conditions were also compared in "
            f"{listed(measures)}. {method.DELTA} False identifications were choices of the "
            "innocent suspect where one was named. Otherwise they were all choices from "
            "target-absent lineups, divided by the lineup's size."
        )


def _rules(spec: Specification, analysis: Analysis, tasks: set[str]) -> Iterator[str]:
    yield from (method.LOGISTIC, method.LINEAR)
    has_bounds = bool([*_bounds(analysis)])
    yield from method.rules_of_tests(
        spec, has_declared=bool(analysis.contrasts), has_bounds=has_bounds
    )
    if "naming" in tasks:
        yield method.BY_MEANS
    yield method.RATES


def _bounds(analysis: Analysis) -> Iterator[str]:
    if analysis.smallest_odds_ratio > 1:
        yield f"an odds ratio of {analysis.smallest_odds_ratio:g}"
    if analysis.smallest_d_prime:
        yield f"a difference of {analysis.smallest_d_prime:g} in d\N{PRIME}"
    if analysis.smallest_likeness:
        yield f"a difference of {analysis.smallest_likeness:g} in likeness"


def _declared(analysis: Analysis) -> Iterator[str]:
    for name, contrast in analysis.contrasts.items():
        weights = listed(
            f"{quoted(level)} {weight:g}" for level, weight in contrast.weights.items()
        )
        yield f"The contrast {quoted(name)} of {quoted(contrast.factor)} had the weights {weights}."
    if bounds := listed(_bounds(analysis)):
        yield f"The smallest effect of interest was {bounds}."
