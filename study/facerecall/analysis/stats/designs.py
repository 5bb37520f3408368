"""Studies with a known effect between two conditions, as `power` simulates and fits them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import optimize
from scipy.special import expit, roots_hermitenorm

from facerecall.analysis.stats.mixed import Fit, fit
from facerecall.plumbing.english import counted, listed

_Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Effect(ABC):
    rates: tuple[float, float]
    """The shares that would be right in the two conditions, over all people and targets."""
    within: bool = False
    each: int = 2
    """How many composites or lineups each one has, of what the study's size counts."""
    sds: tuple[float, ...] = ()
    """In log odds."""
    names: tuple[str, str] = ("one condition", "the other")

    size: ClassVar[str]
    """What the study's size counts."""
    usual_sizes: ClassVar[tuple[int, ...]]
    usual_judges: ClassVar[tuple[int, ...]]
    varying: ClassVar[tuple[str, ...]]
    """What each of the SDs is of."""

    @abstractmethod
    def simulate(self, size: int, judges: int, random: Generator) -> pd.DataFrame:
        """A row for each answer, with its `level` and whether it is `correct`."""

    @abstractmethod
    def fit(self, rows: pd.DataFrame) -> Fit:
        """As the report would."""

    @abstractmethod
    def _story(self, rates: str) -> str: ...

    @property
    def log_odds(self) -> tuple[float, float]:
        """For a typical one of all that varies."""
        nodes, weights = roots_hermitenorm(40)
        spread = nodes * np.linalg.norm(self.sds)

        def solve(rate: float) -> float:
            def miss(centre: float) -> float:
                return float(np.average(expit(centre + spread), weights=weights)) - rate

            return float(optimize.brentq(miss, -60, 60))

        return solve(self.rates[0]), solve(self.rates[1])

    def __str__(self) -> str:
        rates = listed(f"{r:.0%} in {name}" for r, name in zip(self.rates, self.names, strict=True))
        sds = ", ".join(f"{name} {sd:.2f}" for name, sd in zip(self.varying, self.sds, strict=True))
        return f"{self._story(rates)}.\nHow much they vary, as SDs in log odds: {sds}."

    def _answers(self, level: _Codes, groups: dict[str, _Codes], random: Generator) -> pd.DataFrame:
        """`groups` are in the order of the SDs."""
        linear = np.array(self.log_odds)[level]
        for code, sd in zip(groups.values(), self.sds, strict=True):
            linear += random.normal(0, sd, code.max() + 1)[code]
        correct = (random.random(len(linear)) < expit(linear)).astype(int)
        return pd.DataFrame(groups | {"level": level, "correct": correct})


@dataclass(frozen=True)
class Identification(Effect):
    """A judge sees one constructor's composites. The SDs are of the thesis's Experiment 1."""

    sds: tuple[float, ...] = (0.35, 0.73, 0)

    size, varying = "constructors", ("constructor", "composite", "judge")
    usual_sizes, usual_judges = (20, 40, 80, 160), (5, 10, 20)

    def simulate(self, size: int, judges: int, random: Generator) -> pd.DataFrame:
        person, trial, judge = np.indices((size, self.each, judges)).reshape(3, -1)
        groups = {
            "participant": person,
            "composite": person * self.each + trial,
            "judge": person * judges + judge,
        }
        return self._answers((person + trial * self.within) % 2, groups, random)

    def fit(self, rows: pd.DataFrame) -> Fit:
        if self.sds[2] > 0.05:
            return fit(rows, "correct", ["level"], ["participant", "composite", "judge"])
        # Judges who do not differ need no term, and counts are fitted far faster than their rows.
        groups = ["participant", "composite"]
        counts = rows.groupby([*groups, "level"])["correct"].agg(["sum", "count"]).reset_index()
        return fit(counts, "sum", ["level"], groups, out_of="count")

    def _story(self, rates: str) -> str:
        return (
            f"Judges identify {rates},\n{'within' if self.within else 'between'} constructors who "
            f"build {counted(self.each, 'composite')} each"
        )


@dataclass(frozen=True)
class Naming(Effect):
    """Each target is built in both conditions, and a judge sees one composite of every target."""

    each: int = 1
    sds: tuple[float, ...] = (0.7, 0.6, 0.5)

    size, varying = "targets", ("target", "composite", "judge")
    usual_sizes, usual_judges = (6, 10, 16, 24), (5, 10, 20)

    def simulate(self, size: int, judges: int, random: Generator) -> pd.DataFrame:
        group, copy, target, judge = np.indices((2, self.each, size, judges)).reshape(4, -1)
        level, judged_set = (group + target * self.within) % 2, group * self.each + copy
        made, judge = judged_set * size + target, judged_set * judges + judge
        return self._answers(level, {"target": target, "participant": made, "judge": judge}, random)

    def fit(self, rows: pd.DataFrame) -> Fit:
        return fit(rows, "correct", ["level"], ["participant", "judge"])

    def _story(self, rates: str) -> str:
        return (
            f"Judges are right {rates}.\nA judge sees "
            f"{'both conditions' if self.within else 'one condition'}, and "
            f"each target has {counted(self.each, 'composite')} in each condition"
        )


@dataclass(frozen=True)
class Memory(Effect):
    """Participants' own lineups. Only the half that hold the target tell of this rate."""

    each: int = 1
    sds: tuple[float, ...] = (0.5,)

    size, varying = "participants", ("participant",)
    usual_sizes, usual_judges = (100, 200, 400, 800), (0,)

    def simulate(self, size: int, judges: int, random: Generator) -> pd.DataFrame:
        person, trial = np.indices((size, self.each)).reshape(2, -1)
        level = (person + trial * self.within) % 2
        is_present = (person // 2 + (trial // 2 if self.within else trial)) % 2 == 0
        return self._answers(level, {"participant": person}, random).iloc[
            np.flatnonzero(is_present)
        ]

    def fit(self, rows: pd.DataFrame) -> Fit:
        return fit(rows, "correct", ["level"], ["participant"])

    def _story(self, rates: str) -> str:
        return (
            f"Participants identify {rates},\n{'within' if self.within else 'between'} "
            f"participants who have {counted(self.each, 'lineup')} each. Half of all lineups hold "
            "the target"
        )


MEASURES: dict[str, type[Effect]] = {
    "identification": Identification,
    "naming": Naming,
    "memory": Memory,
}
