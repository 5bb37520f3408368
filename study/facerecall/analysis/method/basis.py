"""What a Method is written from: the sessions that count or, before there are any, the plan's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from facerecall.analysis.report.attrition import people_left_out
from facerecall.analysis.results import Results
from facerecall.design.kinds import Kind
from facerecall.design.people import Participant
from facerecall.design.planning.assignment import assign_participant
from facerecall.design.planning.plan import planned_trials
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.study import Study
from facerecall.faces.space import FaceSpace
from facerecall.loading.rehearsal import (
    ID,
    rehearse,
    rehearsed_cells,
    stand_ins,
    with_composites_to_see,
)
from facerecall.records.record import Record
from facerecall.records.trials import Trial
from facerecall.settings.factors import key
from facerecall.settings.models import Settings


@dataclass(frozen=True)
class Basis:
    records: Sequence[Record]
    space: Callable[[str], FaceSpace]
    """By its hash."""
    results: Results | None = None
    plan: Study | None = None
    """If so, the records are rehearsals: they say what is done, but not by how many."""

    @classmethod
    def of_results(cls, results: Results) -> "Basis":
        out = {*people_left_out(results)["id"]}
        records = [record for record in results.records if record.counts and record.id not in out]
        return cls(records, results.archive.materials.space, results=results)

    @classmethod
    def of_plan(cls, study: Study) -> "Basis":
        people = [each for own in rehearsed_cells(study.settings) for each in stand_ins(study, own)]
        judges = [each for each in people if each.role == "judge"]
        records = [rehearse(study, each).record for each in _unlike_participants(study)]
        records += [rehearse(study, each).record for each in judges]
        spaces = {own.space_sha256: own.space for own in study.conditions.values() if own.space}
        return cls(records, spaces.__getitem__, plan=study)

    @cached_property
    def participants(self) -> list[Record]:
        return [record for record in self.records if not record.judge_kind]

    @cached_property
    def judges(self) -> list[Record]:
        return [record for record in self.records if record.judge_kind]

    @property
    def settings(self) -> Settings:
        """The latest."""
        return (self.participants or self.judges)[-1].manifest.settings

    @property
    def is_simulated(self) -> bool:
        return bool(self.results and self.results.simulated)

    def trials_of(self, record: Record) -> list[Trial]:
        """Those that count. A rehearsal makes no effort, and is not held to that."""
        return [trial for trial in record.trials if self.plan or not trial.faults]

    def steps_of(self, record: Record) -> list[Occurrence]:
        """Without those of a trial that is left out."""
        return [step for step in record.steps if self.plan or step not in record.steps_left_out]

    def steps(self, kind: Kind[Any]) -> list[Occurrence]:
        return [step for each in self.records for step in self.steps_of(each) if step.kind is kind]

    def rows(self, kind: Kind[Any]) -> pd.DataFrame:
        if self.results and kind.table:
            return self.results.tables[kind.table.name]
        return pd.DataFrame(row for step in self.steps(kind) for row in kind.rows(step))


def _unlike_participants(study: Study) -> Iterator[Participant]:
    """Of the planned ones, each who has a condition, a target or a kind of lineup that is new."""
    met: set[object] = set()
    for slot, trials in enumerate(planned_trials(study.settings, study.famous)):
        own: set[object] = {trial.item for trial in trials}
        for trial in trials:
            absences = (trial.is_absent, *(plan.is_absent for _, plan in trial.lineups))
            own.add((key(trial.levels), absences))
        if not own <= met:
            met |= own
            yield with_composites_to_see(study, assign_participant(study, ID, slot))
