"""Going through a procedure with nobody there, into a record like a real session's."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from facerecall.design.people import Composite, Judge, Participant, Target
from facerecall.design.planning.assignment import assign_judge, participant_with
from facerecall.design.planning.judged_sets import JudgedSet
from facerecall.design.planning.plan import participant_trials
from facerecall.design.reading.logged import Event
from facerecall.design.running.context import Condition
from facerecall.design.running.protocol import Run
from facerecall.design.screens import Screen
from facerecall.design.study import Study
from facerecall.records.new_manifests import manifest_of, script_for
from facerecall.records.record import Record
from facerecall.records.showings import details_of, event_about, fields_of
from facerecall.settings.factors import Levels, cells
from facerecall.settings.models import Settings

ID = "rehearsal"


class Rehearsal(NamedTuple):
    record: Record
    """It is in memory alone."""
    screens: list[Screen]


def rehearse(study: Study, person: Participant | Judge) -> Rehearsal:
    manifest = manifest_of(study, person)
    run = Run(manifest.protocol, study.at, person, takes_every_branch=True)
    screens, events, now = list[Screen](), list[Event](), 0.0
    for number, (screen, response) in enumerate(run.rehearse(), 1):
        screens.append(screen)
        details = details_of(screen, {}, manifest)
        events.append(event_about(screen, number, "shown", now, details=details))
        now += response.seconds
        events.append(
            event_about(screen, number, "response", now, **fields_of(screen, response, {}))
        )
    screens.append(run.screen)
    events.append(event_about(run.screen, len(screens), "finished", now))
    return Rehearsal(Record(Path(ID), manifest, "", events, b"", Path()), screens)


def screens_under(
    study: Study, person: Participant | Judge, conditions: Callable[[Levels], Condition]
) -> list[Screen]:
    """Those that a rehearsal would have with other settings."""
    run = Run(script_for(study, person), conditions, person, takes_every_branch=True)
    return [*(screen for screen, _ in run.rehearse()), run.screen]


def rehearsed_cells(settings: Settings) -> list[Levels]:
    return cells(settings.between | settings.within | settings.between_judges)


def stand_ins(study: Study, levels: Levels, turn: int = 0) -> Iterator[Participant | Judge]:
    """A participant and a judge, if the study has them, with every target in one condition.

    A factor that `levels` lacks is at its first level.
    """
    levels = rehearsed_cells(study.settings)[0] | levels
    group, within, judges = (
        {factor: levels[factor] for factor in kind}
        for kind in (study.settings.between, study.settings.within, study.settings.between_judges)
    )
    own = study.at(levels)
    alone = own.settings.model_copy(update={"between": {}, "within": {}})
    trials = participant_trials(alone, group | within, range(turn, turn + 1), study.famous)[0]
    maker = participant_with(study, ID, turn, group, trials)
    if alone.has_participants:
        yield with_composites_to_see(study, maker)
    if alone.judging.has_procedure:
        everyone = [t.model_copy(update={"levels": group | within | t.levels}) for t in own.targets]
        targets = [*maker.targets] if alone.judging.sees == "participant" else everyone
        judged = JudgedSet(0, (), levels=judges)
        yield assign_judge(study, ID, turn, judged, _mean_faces(study, targets, levels))


def with_composites_to_see(study: Study, person: Participant) -> Participant:
    """In a yoked group."""
    if not study.at(person.levels).settings.sees_composite:
        return person
    composites = _mean_faces(study, [*person.targets], person.levels)
    return person.model_copy(update={"composites": tuple(composites)})


def _mean_faces(study: Study, targets: list[Target], levels: Levels) -> list[Composite]:
    own = study.at(levels)
    return [
        Composite(
            id=f"{ID} {trial}",
            trial=trial,
            target=target,
            space_sha256=own.space_sha256,
            face=own.mean_face,
        )
        for trial, target in enumerate(targets, 1)
    ]
