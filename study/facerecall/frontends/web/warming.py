"""Drawing what judges will see before they come, since a hall arrives all at once."""

from contextlib import suppress

from facerecall.design.running.protocol import Run
from facerecall.frontends.web.pictures import addresses, tallest_on
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.progress import track
from facerecall.records.drawing import draw_faces
from facerecall.records.manifest import Manifest
from facerecall.records.materials import Materials
from facerecall.sessions.enrolment import Enrolment

_MOST_PLANNED = 200


def warm_up(enrolment: Enrolment) -> None:
    counts = enrolment.counts()
    for each in track(counts.sets, "Drawing the lineups"):
        with suppress(UserError):  # it comes again, to be reported, when a judge does
            # Asking for the last judge works out the plan for all of them.
            last = min(max(counts.quota(each), 1), _MOST_PLANNED) - 1
            enrolment.allotter.judge_of(counts, each, "", last)
            manifest = enrolment.manifest(*enrolment.allotter.judge_of(counts, each, "", 0))
            _draw(manifest, enrolment.archive.materials)


def _draw(manifest: Manifest, materials: Materials) -> None:
    run = Run(manifest.protocol, materials.conditions(manifest), manifest.person)
    for screen, _ in run.rehearse():
        for faces in (screen.faces, [screen.reference] if screen.reference else []):
            addresses(
                draw_faces(materials, manifest, screen, faces, screen.size), tallest_on(screen.kind)
            )
