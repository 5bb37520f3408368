"""How well people told the target from an innocent person: d', the ROC, and their tests."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from facerecall.analysis.method import analysis as method
from facerecall.analysis.outcomes import values_in_words as findings
from facerecall.analysis.outcomes.accuracy import by_confidence, by_response_time, calibrated
from facerecall.analysis.outcomes.comparison_tables import comparisons_frame, tests_frame
from facerecall.analysis.outcomes.lineups import Choosers, innocent_person
from facerecall.analysis.outcomes.models import Outcome, conditions, tested
from facerecall.analysis.outcomes.roc import roc
from facerecall.analysis.outcomes.values_in_words import ALL, DIFFERENCE
from facerecall.analysis.parts import Finding, Heading, Part
from facerecall.analysis.stats import detection, influence
from facerecall.analysis.stats.comparisons import Comparisons, Measure, compare
from facerecall.analysis.stats.detection import ABSENT, Identifications
from facerecall.analysis.stats.outcomes import factors_of
from facerecall.analysis.stats.specification import TARGET, UnfitError
from facerecall.analysis.tables import Table
from facerecall.analysis.tidy.design import Design
from facerecall.plumbing.english import listed, quoted

D_PRIME = "d\N{PRIME}"
_MOST_LINES = 5
_AREA = replace(DIFFERENCE, decimals=4, directions=("smaller", "larger"))
_COLUMNS = {
    "d_prime": ("d'", "d' from", "d' to"),
    "partial_area": ("partial area", "area from", "area to"),
    "criterion": ("c", "c from", "c to"),
}
"""Of each measure's value, and of the ends of its interval."""


def discrimination(rows: pd.DataFrame, design: Design, who: Choosers) -> list[Part]:
    """d', and with confidence the ROC and accuracy. Each condition must be one cell."""
    groups = counts_by_condition(rows, design, who.confidences)
    parts: list[Part] = []
    if not rows["target_present"].all():
        parts.append(Heading("Telling the target from an innocent person", 3))
        parts += [
            f"There is no {D_PRIME} for {quoted(level)}, since it needs lineups with and without "
            "the target."
            for level, counts in groups.items()
            if not all(counts.lineups)
        ]
        if not (groups := {level: c for level, c in groups.items() if all(c.lineups)}):
            return parts
        parts += _described(Measures.of(groups, design, who.confidences), design, who)
    if rated := {level: counts for level, counts in groups.items() if counts.is_rated}:
        parts += [] if rows["target_present"].all() else roc(rated, who.confidences, who.name)
        parts += [Heading("Accuracy by confidence", 3), *_by_confidence(rated, design, who)]
    if rows["confidence"].notna().any() and len(rated) < len(groups):
        words = _lack_of_confidence({n: c for n, c in groups.items() if n not in rated})
        parts += [Finding(words, words), words]
    return [*parts, *by_response_time({n: c.rows for n, c in groups.items()}, design, who)]


def counts_by_condition(
    rows: pd.DataFrame, design: Design, confidences: Sequence[float]
) -> dict[str, Identifications]:
    scale = confidences if rows["confidence"].notna().any() else ()
    return {level: Identifications(own, scale) for level, own in conditions(rows, design).items()}


@dataclass(frozen=True)
class Measures:
    groups: dict[str, Identifications]
    limit: float
    """The false rate up to which areas run."""
    fitted: dict[str, Measure]
    """By the measure's name in tests.csv."""
    unfit: dict[str, UnfitError]
    """Why the others have no intervals."""

    @classmethod
    def of(
        cls, groups: dict[str, Identifications], design: Design, confidences: Sequence[float]
    ) -> "Measures":
        """Each of the `groups` has lineups with the target, and without."""
        limit = detection.shared_limit([*groups.values()])
        rows = pd.concat([counts.rows for counts in groups.values()])
        factors = [name for name in factors_of(rows, design) if name != TARGET]
        fitted, unfit = dict[str, Measure](), dict[str, UnfitError]()
        try:
            spec = influence.specify_lineups(rows, factors, design)
            fitted["d_prime"], fitted["criterion"] = influence.d_prime_and_criterion(spec)
        except UnfitError as error:
            unfit["d_prime"] = unfit["criterion"] = error
        if varying := [name for name, c in groups.items() if influence.can_vary(c, limit)]:
            try:
                own = rows[rows["condition"].isin(varying)]
                spec = influence.specify_lineups(own, factors, design)
                fitted["partial_area"] = influence.areas(spec, confidences, limit)
            except UnfitError as error:
                unfit["partial_area"] = error
        return cls(groups, limit, fitted, unfit)

    def frame(self) -> pd.DataFrame:
        """A row for each condition. An interval lies around the observed value."""
        reaches = {key: dict(_reaches(measure)) for key, measure in self.fitted.items()}
        lines = {}
        for name, counts in self.groups.items():
            hit, false = counts.rates.sum(axis=1)
            line = {
                "present": counts.lineups[0],
                "absent": counts.lineups[1],
                "hit rate": hit,
                "false rate": false,
                "diagnosticity": detection.diagnosticity(hit, false),
            }
            values = (counts.d_prime, counts.area(self.limit), counts.criterion)
            for (key, columns), value in zip(_COLUMNS.items(), values, strict=True):
                reach = reaches.get(key, {}).get(name, math.nan)
                ends = (value - reach, value + reach)
                if key == "partial_area":
                    ends = influence.area_interval(value, reach, self.limit)
                line |= dict(zip(columns, (value, *ends), strict=True))
            lines[name] = line
        return pd.DataFrame.from_dict(lines, orient="index").rename_axis("condition")


def _reaches(measure: Measure) -> Iterator[tuple[str, float]]:
    """Each condition, and half the width of its interval."""
    spec = measure.fit.spec
    names = spec.rows["condition"].groupby(spec.cell // 2).first()
    for name, own in zip(names, measure.values().values(), strict=True):
        yield name, own.high - own.value


def _outcomes(design: Design, who: Choosers) -> Iterator[tuple[Outcome, str]]:
    """With the words that begin their sentences."""
    smallest = design.analysis.smallest_d_prime
    d_prime = Outcome(who.name, "d'", "", who.table, "d_prime", True, D_PRIME, DIFFERENCE, smallest)
    yield d_prime, f"Discriminability ({D_PRIME}){who.by}"
    yield (
        Outcome(who.name, "partial area", "", who.table, "partial_area", True, "the area", _AREA),
        f"The partial area under the ROC{who.by}",
    )
    yield (
        Outcome(who.name, "c", "", who.table, "criterion", False, "the criterion", DIFFERENCE),
        f"The response criterion (c){who.by}",
    )


def _described(measures: Measures, design: Design, who: Choosers) -> list[Part]:
    frame, said = measures.frame(), list[Finding]()
    compared: dict[str, Comparisons] = {}
    for outcome, subject in _outcomes(design, who):
        own = frame[[*_COLUMNS[outcome.key]]].dropna(how="all")
        if own.empty:
            continue
        values = {str(name): (a, b, c) for name, a, b, c in own.itertuples()}
        finding = Finding(*findings.levels_sentences(subject, values, outcome.scale.decimals))
        if measure := measures.fitted.get(outcome.key):
            found = compare(measure, design.analysis.contrasts, outcome.smallest)
            finding = tested(measure, found, design, outcome, finding)
            rules = method.rules_of_model(measure.fit.spec, is_logistic=False)
            finding = replace(finding, methods=(*finding.methods, *rules))
            compared |= {outcome.title: found} if found.tests else {}
        for lack in _lacks(measures, outcome.key, own) if outcome.is_main else ():
            finding = finding.then(lack, lack)
        said.append(finding if outcome.is_main else replace(finding, summary=""))
    names = [D_PRIME, "the criterion c"]
    if measures.limit > 0:
        names.append("the partial area under the ROC")
    how = _method(measures)
    shown = frame.dropna(axis=1, how="all")
    parts: list[Part] = [Table(listed(names), shown, name=f"{who.name}_d_prime", decimals=3)]
    if compared:
        parts += _test_tables(compared, who.name)
    if measures.fitted or len(measures.groups) > 1 or not design.is_known:
        what = f"discriminability and bias{who.by}"
        said[0] = replace(said[0], analysis=(what, f"measured by {listed(names)}. {how[:-1]}"))
        parts += said
    return [*parts, how]


def _test_tables(compared: dict[str, Comparisons], name: str) -> Iterator[Table]:
    def joined(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(frames, names=["measure"]).reset_index(level=1)

    tests = joined({measure: tests_frame(found) for measure, found in compared.items()})
    yield Table("Tests of those measures", tests, name=f"{name}_d_prime_tests", decimals=2)
    frames = {measure: comparisons_frame(found, DIFFERENCE) for measure, found in compared.items()}
    of_criterion = frames.pop("c", None)
    if frames:
        title = "Differences in discriminability"
        yield Table(title, joined(frames), name=f"{name}_differences", decimals=4)
    if of_criterion is not None:
        title, name = "Differences in the criterion", f"{name}_criterion_contrasts"
        yield Table(title, of_criterion, name=name, decimals=3, folded=True)


def _lacks(measures: Measures, key: str, values: pd.DataFrame) -> Iterator[str]:
    groups, what = measures.groups, D_PRIME if key == "d_prime" else "the area"
    if key == "partial_area" and (
        flat := [name for name, c in groups.items() if not c.rates[ABSENT].sum()]
    ):
        yield f"There were no false identifications{_where(flat)}, and so there is no area."
    if key in measures.unfit:
        yield f"There is no interval or test for {what}: {measures.unfit[key]}."
    elif without := [*values.index[values.iloc[:, 1].isna()]]:
        yield (
            f"The answers are too few or too alike to give {what} an interval or a test"
            f"{_where(without)}."
        )


def _method(measures: Measures) -> str:
    rows = pd.concat([counts.rows for counts in measures.groups.values()])
    absent = rows[rows["target_present"] == 0]
    is_named = absent["has_innocent_suspect"].astype(bool)
    named = f"choices of {innocent_person(absent[is_named])}"
    way = "all choices, divided by the lineup's size"
    if is_named.any():
        way = named if is_named.all() else f"{named} where there was one, and otherwise {way}"
    sentences = [f"False identifications in target-absent lineups were {way}."]
    if bounded := [name for name, counts in measures.groups.items() if counts.is_bounded]:
        sentences.append(f"A rate of 0 or 1{_where(bounded)} was moved by half a response.")
    if measures.limit > 0:
        sentences.append(
            f"Partial areas ran to a false identification rate of {measures.limit:.4f}, the "
            "highest that every curve reached."
        )
    if "partial_area" in measures.fitted:
        sentences.append("Their intervals were formed on the logit scale.")
    if measures.fitted:
        sentences.append(method.DELTA)
    return " ".join(sentences)


def _by_confidence(groups: dict[str, Identifications], design: Design, who: Choosers) -> list[Part]:
    """Showups that have a scale of their own get a chart of their own."""
    rows = {name: counts.rows for name, counts in groups.items()}
    if not who.showup_confidences:
        return [*by_confidence(rows, design, who), *calibrated(rows, who)]
    showups = {name: own for name, own in rows.items() if (own["lineup_size"] == 1).all()}
    lineups = {name: own for name, own in rows.items() if name not in showups}
    of_showups = replace(who, name=f"{who.name}_showups", confidences=who.showup_confidences)
    kinds = [(lineups, replace(who, confidences=who.lineup_confidences)), (showups, of_showups)]
    return [part for own, whose in kinds if own for part in by_confidence(own, design, whose)]


def _lack_of_confidence(groups: dict[str, Identifications]) -> str:
    chosen = detection.identifications(pd.concat([counts.rows for counts in groups.values()]))
    words = f"There is no ROC{_where(groups)}, since some choices have no confidence."
    if "line" not in chosen:
        return words
    lines = sorted(chosen[chosen["confidence"].isna()]["line"])
    more = [f"{len(lines) - _MOST_LINES} more"] if len(lines) > _MOST_LINES else []
    named = listed([*map(str, lines[:_MOST_LINES]), *more])
    return f"{words} Fill in or remove {'line' if len(lines) == 1 else 'lines'} {named}."


def _where(names: Collection[str]) -> str:
    """Words that name those conditions, or none if they include the whole study."""
    return "" if ALL in names else f" for {listed(map(quoted, names))}"
