"""Building each composite again from its logged responses, with none of the study's own code."""

from collections.abc import Iterator, Sequence
from itertools import islice

from facerecall.design.construction.stages import build_composite
from facerecall.design.reading.logged import Answered, Event
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import Response, Screen
from facerecall.design.steps.building import CONSTRUCT
from facerecall.faces.recipe import Recipe
from facerecall.records.materials import Materials
from facerecall.records.record import Record
from facerecall.records.showings import are_alike


def departures(record: Record, materials: Materials) -> Iterator[str]:
    """Where a log's faces are not those that the engine and the controls give.

    Practice is passed over, since only the protocol knows how long it lasts.
    """
    manifest, conditions = record.manifest, materials.conditions(record.manifest)
    for step in record.history.of(CONSTRUCT):
        shown = step.first.shown
        study = Context(conditions, manifest.person, manifest.during(shown.target).levels)
        base = Screen("grid", "construction", target=shown.target, trial=shown.trial)
        yield from islice(_departures(build_composite(study, base), step.answers), 1)


def _departures(screens: Step[None], answers: Sequence[Answered]) -> Iterator[str]:
    screen: Screen | None = next(screens)
    for answer in answers:
        event = answer.response
        response = Response(event.response, event.seconds or 0, event.position)
        if screen is None or not _has_its_faces(screen, answer.shown):
            yield f"the engine and the responses do not give the faces of screen {answer.number}"
            return
        due = screen.composite(response)
        if not are_alike(event.details.get("composite"), due and due.to_json()):
            yield f"the composite of trial {event.trial} is not the one that its responses build"
        try:
            screen = screens.send(response)
        except (StopIteration, LookupError, ValueError):  # the end, or an impossible response
            screen = None


def _has_its_faces(screen: Screen, shown: Event) -> bool:
    faces = [face.to_json() for face in screen.faces if isinstance(face, Recipe)]
    others = {"reference": screen.reference, "beside": screen.beside}
    return (
        screen.step == shown.step
        and are_alike(shown.details.get("faces", []), faces)
        and all(
            are_alike(shown.details.get(name), face.to_json())
            for name, face in others.items()
            if isinstance(face, Recipe)
        )
    )
