"""What the training faces' attributes say about a face space: scales, and where to start."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facerecall.faces.columns import identifying
from facerecall.plumbing.arrays import FloatArray

Attributes = Mapping[str, str]

BAND = " \N{EN DASH} "
"""Between the ends of a third of a measure."""
LEAST_IN_GROUP = 4
_MOST_ANSWERS = 8
_LEAST_SPREAD = 0.35  # a witness whose description was wrong can still get away from it
_CATEGORIES = ("sex", "gender", "ethnicity", "race", "group")
_SEXES = {"male": 1.0, "m": 1.0, "man": 1.0, "female": -1.0, "f": -1.0, "woman": -1.0}


def number(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def sex_of(attributes: Attributes) -> str:
    """From the sex or gender column, with one spelling for female and one for male."""
    word = attributes.get("sex") or attributes.get("gender", "")
    return {1.0: "male", -1.0: "female", 0: word}[_SEXES.get(word, 0)]


def fits(person: Attributes, column: str, wanted: str) -> bool:
    """Whether they have that value, or a number in a range such as 18-30."""
    if column in ("sex", "gender"):
        return sex_of(person) == sex_of({"sex": wanted}) != ""
    value = person.get(column, "")
    ends = re.fullmatch(r"([\d.]+) *- *([\d.]+)", wanted)
    return bool(value) and (
        value == wanted or bool(ends and number(ends[1]) <= number(value) <= number(ends[2]))
    )


def numeric_columns(people: Sequence[Attributes]) -> set[str]:
    """Attributes that are measures, such as age. Sex, ethnicity and any two numbers are codes.

    A stray word among the numbers is an unknown value.
    """
    values: dict[str, set[str]] = {}
    for attributes in people:
        for name, value in attributes.items():
            values.setdefault(name, set()).add(value)
    return {
        name
        for name, seen in values.items()
        if name not in _CATEGORIES
        and sum(math.isfinite(number(value)) for value in seen) > max(2, 0.7 * len(seen))
    }


@dataclass(frozen=True, eq=False)
class Population:
    """The training faces, without their names."""

    weights: FloatArray
    """(faces, dimensions)"""
    attributes: tuple[Attributes, ...]

    @cached_property
    def questions(self) -> dict[str, list[str]]:
        return questions_for(self.attributes)

    def as_read_now(self, table: Iterable[Attributes]) -> list[Attributes]:
        """To compare with that table. An earlier release also kept columns that identify people."""
        unread = identifying(self.attributes) - {column for each in table for column in each}
        return [
            {c: value for c, value in each.items() if c not in unread} for each in self.attributes
        ]

    def start(self, description: Attributes) -> tuple[FloatArray, FloatArray]:
        """The centre, and the (dimensions, dimensions) matrix that narrows a search around it.

        They are the mean and covariance of faces given the answers, by additive regression.
        """
        dimensions = self.weights.shape[1]
        if not description:
            return np.zeros(dimensions), np.eye(dimensions)
        levels = [(column, answer) for column in description for answer in self.questions[column]]
        design = np.array([[g == answer for g in self._groups[c]] for c, answer in levels], float).T
        wanted = np.array([description[column] == answer for column, answer in levels], float)
        centred = design - design.mean(axis=0)
        effects = np.linalg.lstsq(centred, self.weights, rcond=1e-6)[0]
        explained = centred @ effects
        shares, axes = np.linalg.eigh(explained.T @ explained / (len(explained) - 1))
        spreads = np.sqrt(np.clip(1 - shares, _LEAST_SPREAD**2, 1))
        return (wanted - design.mean(axis=0)) @ effects, axes * spreads @ axes.T

    def misfit(self, face: int, description: Attributes) -> list[int]:
        """To sort by: a wrong sex counts first, then a wrong group, then any other answer."""
        wrong = {c for c, answer in description.items() if self._groups[c][face] != answer}
        return [len(wrong & {"sex", "gender"}), len(wrong & {*_CATEGORIES}), len(wrong)]

    @cached_property
    def scales(self) -> dict[str, FloatArray]:
        """How weights change per SD of each measure, with the other attributes held constant."""
        measures: dict[str, FloatArray] = {}
        numeric, others = numeric_columns(self.attributes), []
        for column, groups in self._groups.items():
            cells = [each.get(column, "") for each in self.attributes]
            if column in numeric:
                measures[column] = np.array([number(cell) for cell in cells])
            elif column in ("sex", "gender") and {_SEXES.get(cell) for cell in cells} >= {1, -1}:
                coded = np.array([_SEXES.get(cell, math.nan) for cell in cells])
                measures.setdefault("masculinity", coded)
            else:
                others += [[g == a for g in groups] for a in self.questions.get(column, [])]
        if not measures:
            return {}
        # Sex is left in its own units, so that a rare sex does not make the scale a short one.
        standard = [
            np.nan_to_num(v - np.nanmean(v))
            / (1 if set(v[np.isfinite(v)]) == {1, -1} else np.nanstd(v))
            for v in measures.values()
        ]
        design = np.array([*standard, *others], dtype=float).T
        effects = np.linalg.lstsq(design - design.mean(axis=0), self.weights, rcond=1e-6)[0]
        return dict(zip(measures, effects, strict=False))

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        return _groups(self.attributes)


def questions_for(people: Sequence[Attributes]) -> dict[str, list[str]]:
    """For each column that can describe a face, the answers that enough faces fit."""
    offered = {}
    for column, groups in _groups(people).items():
        sizes = Counter(filter(None, groups))
        answers = [name for name, n in sizes.most_common(_MOST_ANSWERS) if n >= LEAST_IN_GROUP]
        if len(answers) > 1:
            offered[column] = sorted(answers, key=_answer_order)
    return offered


def _groups(people: Sequence[Attributes]) -> dict[str, list[str]]:
    """Each face's group in each column. A measure is cut into thirds."""
    groups, numeric = {}, numeric_columns(people)
    for column in dict.fromkeys(name for each in people for name in each):
        cells = [each.get(column, "") for each in people]
        groups[column] = _thirds(cells) if column in numeric else cells
    return groups


def _thirds(cells: list[str]) -> list[str]:
    values = np.array([number(cell) for cell in cells])
    cuts = np.quantile(values[np.isfinite(values)], [1 / 3, 2 / 3], method="lower")
    bands = np.where(np.isfinite(values), np.searchsorted(cuts, values), -1)
    names = {
        band: BAND.join(dict.fromkeys(f"{end:g}" for end in (own.min(), own.max())))
        for band in set(bands) - {-1}
        for own in [values[bands == band]]
    }
    return [names.get(band, "") for band in bands]


def _answer_order(answer: str) -> tuple[float, str]:
    return (float(np.nan_to_num(number(answer.split()[0]))), answer)
