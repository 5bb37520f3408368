"""Studies with a known effect, as `power` simulates and tests them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import optimize
from scipy.special import expit, ndtr, ndtri, roots_hermitenorm

from facerecall.analysis.stats import influence
from facerecall.analysis.stats.comparisons import Measure
from facerecall.analysis.stats.detection import shared_limit
from facerecall.analysis.stats.logistic import LogisticFit
from facerecall.analysis.stats.specification import (
    LEAST_RANDOM_TARGETS,
    Specification,
    UnfitError,
    specify,
)
from facerecall.analysis.tidy.design import Design
from facerecall.plumbing.arrays import FloatArray, IntArray
from facerecall.plumbing.english import counted, listed

FIRST, SECOND = "factor_first", "factor_second"
_NODES, _WEIGHTS = roots_hermitenorm(40)


@dataclass(frozen=True)
class Scenario(ABC):
    values: tuple[float, ...]
    """The shares that would be right in two conditions, over all people and targets.

    For an interaction, two more follow, at the other level of a factor between participants.
    """
    within: bool = False
    each: int = 2
    """How many composites or lineups each one has, of what the study's size counts."""
    sds: tuple[float, ...] = ()
    """In log odds."""
    names: tuple[str, str] = ("one condition", "the other")
    assumed: tuple[str, ...] = ()
    """The SDs that a study's data could not give, by what they are of."""

    size: ClassVar[str]
    """What the study's size counts."""
    usual_sizes: ClassVar[tuple[int, ...]]
    usual_judges: ClassVar[tuple[int, ...]]
    varying: ClassVar[tuple[str, ...]]
    """What each of the SDs is of."""
    groups: ClassVar[tuple[str, ...]]
    """The column of each."""

    @abstractmethod
    def plan(self, size: int, judges: int) -> pd.DataFrame:
        """A row for each answer, with its levels as 0 and 1."""

    @abstractmethod
    def _story(self, values: str) -> str: ...

    @property
    def factors(self) -> list[str]:
        return [FIRST, SECOND] if len(self.values) == 4 else [FIRST]

    def specified(self, size: int, judges: int) -> Specification:
        """As the report would."""
        return specify(self.plan(size, judges), self.factors, Design())

    def measure(self, spec: Specification, random: Generator) -> Measure:
        """Of one simulated study."""
        return Measure.of_means(LogisticFit(spec, self.answers(spec.rows, random)))

    def answers(self, rows: pd.DataFrame, random: Generator) -> FloatArray:
        linear = self._centres[self._cells(rows)] + self._variation(rows, random)
        return (random.random(len(rows)) < expit(linear)).astype(np.float64)

    @cached_property
    def _centres(self) -> FloatArray:
        """Each condition's log odds, for a typical one of all that varies."""
        spread = _NODES * np.linalg.norm(self._spreads)

        def miss(centre: float, rate: float) -> float:
            return float(np.average(expit(centre + spread), weights=_WEIGHTS)) - rate

        return np.array([optimize.brentq(miss, -60, 60, (rate,)) for rate in self.values])

    @property
    def _spreads(self) -> Sequence[float]:
        """The SD of what each of the groups adds."""
        return self.sds

    def _cells(self, rows: pd.DataFrame) -> IntArray:
        levels = rows[self.factors].to_numpy(np.int64)
        return np.asarray(levels @ 2 ** np.arange(len(self.factors)))

    def _variation(self, rows: pd.DataFrame, random: Generator) -> FloatArray:
        total = np.zeros(len(rows))
        for group, sd in zip(self.groups, self._spreads, strict=True):
            member = rows[group].to_numpy()
            total += random.normal(0, sd, member.max() + 1)[member]
        return total

    def _written(self, value: float) -> str:
        return f"{value:.0%}"

    def __str__(self) -> str:
        values = [*map(self._written, self.values)]
        words = listed(f"{v} in {name}" for v, name in zip(values, self.names, strict=False))
        story = f"{self._story(words)}."
        if len(values) == 4:
            story += (
                f"\nAt the other level of a factor between participants, those are {values[2]} "
                f"and {values[3]}. The test is of the interaction."
            )
        sds = ", ".join(f"{name} {sd:.2f}" for name, sd in zip(self.varying, self.sds, strict=True))
        story += f"\nHow much they vary, as SDs in log odds: {sds}."
        if self.assumed:
            story += f"\nThe study gave none for {listed(self.assumed)}, so the usual is assumed."
        return story


@dataclass(frozen=True)
class Identification(Scenario):
    """A judge sees one constructor's composites. The SDs are of the thesis's Experiment 1."""

    sds: tuple[float, ...] = (0.35, 0.73, 0)

    size, varying = "constructors", ("constructor", "composite", "judge")
    groups = ("participant", "composite_id", "judge")
    usual_sizes, usual_judges = (20, 40, 80, 160), (5, 10, 20)

    def plan(self, size: int, judges: int) -> pd.DataFrame:
        person, trial, judge = np.indices((size, self.each, judges)).reshape(3, -1)
        return pd.DataFrame(
            {
                "participant": person,
                "target": trial,
                "composite_id": person * self.each + trial,
                "judge": person * judges + judge,
                FIRST: (person + trial if self.within else person) % 2,
                SECOND: person // 2 % 2,
            }
        )

    def _story(self, values: str) -> str:
        return (
            f"Judges identify {values},\n{'within' if self.within else 'between'} constructors who "
            f"build {counted(self.each, 'composite')} each"
        )


@dataclass(frozen=True)
class Naming(Scenario):
    """Each target is built in every condition, and a judge sees one composite of every target."""

    each: int = 1
    sds: tuple[float, ...] = (0.7, 0.6, 0.5)

    size, varying = "targets", ("target", "composite", "judge")
    groups = ("target", "participant", "judge")
    usual_sizes, usual_judges = (6, 10, 16, 24), (5, 10, 20)

    def plan(self, size: int, judges: int) -> pd.DataFrame:
        shape = (len(self.values), self.each, size, judges)
        group, copy, target, judge = np.indices(shape).reshape(4, -1)
        judged_set = group * self.each + copy
        return pd.DataFrame(
            {
                "participant": judged_set * size + target,
                "target": target,
                "judge": judged_set * judges + judge,
                FIRST: (group + target if self.within else group) % 2,
                SECOND: group // 2,
            }
        )

    def _story(self, values: str) -> str:
        return (
            f"Judges are right {values}.\nA judge sees "
            f"{'both conditions' if self.within else 'one condition'}, and "
            f"each target has {counted(self.each, 'composite')} in each condition"
        )


@dataclass(frozen=True)
class Memory(Scenario):
    """Participants' own lineups. Only the half that hold the target tell of this rate."""

    each: int = 1
    sds: tuple[float, ...] = (0.5, 0.5, 0.3)
    targets: int = 2

    size, varying = "participants", ("participant", "target", "the effect among targets")
    groups = ("participant", "target", "target_in_cell")
    usual_sizes, usual_judges = (100, 200, 400, 800), (0,)

    def plan(self, size: int, judges: int) -> pd.DataFrame:
        rows = self._lineups(size)
        return rows[rows["target_present"] == 1]

    def _lineups(self, size: int) -> pd.DataFrame:
        person, trial = np.indices((size, self.each)).reshape(2, -1)
        turn, group = np.divmod(person, len(self.values))
        rows = pd.DataFrame(
            {
                "participant": person,
                "target": (turn // 2 + trial) % max(self.targets, self.each),
                "target_present": (turn + (trial // 2 if self.within else trial) + 1) % 2,
                FIRST: (group + trial if self.within else group) % 2,
                SECOND: group // 2,
            }
        )
        return rows.assign(target_in_cell=4 * rows["target"] + self._cells(rows))

    @property
    def _spreads(self) -> Sequence[float]:
        """Too few targets to be a sample speak for themselves, so the stated effect is theirs."""
        people, targets, effect = self.sds
        is_sample = max(self.targets, self.each) >= LEAST_RANDOM_TARGETS
        return people, targets, effect / math.sqrt(2) if is_sample else 0

    def _story(self, values: str) -> str:
        return f"Participants identify {values},\n{self._who}"

    @property
    def _who(self) -> str:
        targets = counted(max(self.targets, self.each), "target")
        return (
            f"{'within' if self.within else 'between'} participants who have "
            f"{counted(self.each, 'lineup')} each, from {targets} in all.\nHalf of all lineups "
            "hold the target"
        )


@dataclass(frozen=True)
class DPrime(Memory):
    """Its values are of d'. A witness chooses the best match to memory if it is good enough."""

    SIZE, CHOOSING, CONFIDENCES = 6, 0.5, range(100, -1, -10)
    """CHOOSING is the share of target-absent lineups from which someone is chosen."""
    IN_SDS = 0.55
    """One in log odds is about so much in the SDs of a match."""

    def plan(self, size: int, judges: int) -> pd.DataFrame:
        return self._lineups(size).assign(lineup_size=self.SIZE, has_innocent_suspect=0)

    def specified(self, size: int, judges: int) -> Specification:
        return influence.specify_lineups(self.plan(size, judges), self.factors, Design())

    def measure(self, spec: Specification, random: Generator) -> Measure:
        return influence.d_prime_and_criterion(self.with_choices(spec, random))[0]

    def with_choices(self, spec: Specification, random: Generator) -> Specification:
        rows = spec.rows
        is_present = rows["target_present"].to_numpy(int) == 1
        strength = self._centres[self._cells(rows)] + self.IN_SDS * self._variation(rows, random)
        matches = random.normal(size=(len(rows), self.SIZE))
        matches[:, 0] += np.where(is_present, strength, 0)
        margin = matches.max(axis=1) - self._criterion
        chosen = np.where(is_present & (matches.argmax(axis=1) == 0), "target", "filler")
        outcome, confidence = np.where(margin < 0, "nobody", chosen), np.round(5 * np.abs(margin))
        return replace(
            spec, rows=rows.assign(outcome=outcome, confidence=10 * confidence.clip(0, 10))
        )

    @property
    def _criterion(self) -> float:
        return float(ndtri((1 - self.CHOOSING) ** (1 / self.SIZE)))

    @cached_property
    def _centres(self) -> FloatArray:
        """Each condition's strength of the target's match, at which a report would show its d'."""
        sd = math.hypot(1, self.IN_SDS * float(np.linalg.norm(self._spreads)))
        shares = (np.arange(4000) + 0.5) / 4000

        def miss(strength: float, d_prime: float) -> float:
            match = strength + sd * ndtri(shares)
            hits = np.mean((match > self._criterion) * ndtr(match) ** (self.SIZE - 1))
            return float(hits - ndtr(d_prime + ndtri(self.CHOOSING / self.SIZE)))

        return np.array([optimize.brentq(miss, -40, 40, (value,)) for value in self.values])

    def _written(self, value: float) -> str:
        return f"{value:.2f}"

    def _story(self, values: str) -> str:
        return (
            f"Participants have a d' of {values},\n{self._who}. They have {self.SIZE} faces, "
            f"and someone is chosen from {self.CHOOSING:.0%} of the rest"
        )


@dataclass(frozen=True)
class PartialArea(DPrime):
    def measure(self, spec: Specification, random: Generator) -> Measure:
        spec = self.with_choices(spec, random)
        conditions = influence.conditions_of(spec, self.CONFIDENCES)
        limit = shared_limit(conditions)
        if not all(influence.can_vary(each, limit) for each in conditions):
            raise UnfitError("a condition has no area to test")
        return influence.areas(spec, self.CONFIDENCES, limit)

    def _story(self, values: str) -> str:
        return f"{super()._story(values)}. Partial areas under the ROC are compared"


MEASURES: dict[str, type[Scenario]] = {
    "identification": Identification,
    "naming": Naming,
    "memory": Memory,
    "d_prime": DPrime,
    "partial_area": PartialArea,
}
