"""Checking that each log is consistent, and that its composites follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np

from facerecall.design.people import Judge
from facerecall.design.screens import FACE
from facerecall.errors import UserError
from facerecall.faces.catalogue import person_key
from facerecall.faces.photographs import open_photograph
from facerecall.progress import track
from facerecall.records.archive import Archive
from facerecall.records.manifest import current_versions
from facerecall.records.record import LOG, Record, composite_name
from facerecall.search import create_engine

_GREY_LEVELS_OFF = 1
_WEIGHTS_OFF = 2e-4
_ENGINE_PACKAGES = ("facerecall", "numpy", "scipy")


@dataclass
class Verdict:
    sessions: int = 0
    composites: int = 0
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def verify(archive: Archive) -> Verdict:
    """Changes nothing, and runs none of the study's own code."""
    records, problems = archive.read_all()
    verdict = Verdict(len(records), sum(len(r.constructions) for r in records), problems)
    by_id = {record.id: record for record in records}
    photographs = {(p.sha256, p.path) for r in records for p in r.manifest.person.photographs}
    for digest, name in sorted(photographs):
        try:
            archive.materials.intact(digest, name)
        except UserError as error:
            problems += error.problems
    for record in track(records, "Verifying sessions"):
        log, versions = record.folder / LOG, record.manifest.versions
        if record.torn:
            verdict.notes.append(f"{log}: its last line is half written. Resuming sets it aside.")
        found = list(_inconsistencies(record))
        try:
            if not found:
                found += _composite_mismatches(record, archive, by_id)
            if any(versions[name] != current_versions()[name] for name in _ENGINE_PACKAGES):
                verdict.notes.append(f"{log}: other releases made it, so its engine was not rerun.")
            elif not found:
                found += _engine_mismatches(record, archive)
        except UserError as error:
            problems += error.problems
        problems += [f"{log}: {problem}. Restore the session from a backup." for problem in found]
    verdict.problems = list(dict.fromkeys(problems))
    return verdict


def _inconsistencies(record: Record) -> Iterator[str]:
    expected, shown = 1, None
    for line, event in enumerate(record.events, 2):
        if event.screen != expected:
            yield f"line {line} is about screen {event.screen}, where {expected} was due"
            return
        if event.event == "shown":
            if shown and shown.details.get("faces") != event.details.get("faces"):
                yield f"line {line} shows screen {expected} again with other faces"
            shown = event
        elif event.event == "response":
            if not shown:
                yield f"line {line} answers a screen that was not shown"
                return
            faces, answer = shown.details.get("faces", []), shown.details.get("answer")
            if event.response == FACE and event.position not in range(1, len(faces) + 1):
                yield f"line {line} picks a face that was not on the screen"
            if event.correct is not None and event.correct != (
                answer in (event.position, event.response)
            ):
                yield f"line {line} is scored wrongly"
            if isinstance(answer, int) and person_key(faces[answer - 1]["person"]) != person_key(
                event.target
            ):
                yield f"line {line} answers a lineup that lacks its target"
            expected, shown = expected + 1, None
    for line, (earlier, later) in enumerate(pairwise(record.events), 3):
        if later.elapsed < earlier.elapsed:
            yield f"time runs backwards at line {line}"


def _composite_mismatches(
    record: Record, archive: Archive, by_id: dict[str, Record]
) -> Iterator[str]:
    person = record.manifest.person
    if isinstance(person, Judge) and (maker := by_id.get(person.participant)):
        made = {each.trial: list(each.weights) for each in maker.constructions}
        for shown in (
            answer.shown for answer in record.answers if answer.shown.step == "judgement"
        ):
            if shown.details["reference"] != made.get(shown.trial or 0):
                yield f"screen {shown.screen} does not show the composite that {maker.id} made"
    space = archive.materials.space(record.manifest.space_sha256)
    for each in record.constructions:
        name = composite_name(each.trial)
        if tuple(each.picks[each.best_choice - 1].picked) != each.weights:
            yield f"the best choice of trial {each.trial} is not one of its picks"
        saved = np.asarray(open_photograph(record.folder / name).convert("L"), dtype=int)
        drawn = space.render(each.weights)
        if saved.shape != drawn.shape or np.abs(saved - drawn).max() > _GREY_LEVELS_OFF:
            yield f"{name} is not the face that its logged weights draw"


def _engine_mismatches(record: Record, archive: Archive) -> Iterator[str]:
    space = archive.materials.space(record.manifest.space_sha256)
    grids = [a for a in record.answers if a.shown.step in ("construction", "practice")]
    for _, group in groupby(grids, lambda answer: (answer.shown.step, answer.shown.trial)):
        screens = list(group)
        engine = create_engine(space=space, **screens[0].shown.details["engine"])
        for screen in screens:
            if not np.allclose(engine.ask(), screen.faces, atol=_WEIGHTS_OFF):
                yield f"the engine does not give the faces of screen {screen.shown.screen}"
                break
            if screen.response.position:
                engine.tell([screen.response.position - 1])
