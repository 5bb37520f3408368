"""Drawing what judges will see before they come, since a hall arrives all at once."""

from contextlib import suppress

from facerecall.design.assignment import assign_judge
from facerecall.design.people import Participant
from facerecall.design.protocol import Run
from facerecall.frontends.web.pictures import addresses, tallest_on
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.progress import track
from facerecall.records.manifest import Manifest
from facerecall.records.materials import Materials
from facerecall.sessions.enrolment import Enrolment


def warm_up(enrolment: Enrolment) -> None:
    with enrolment.roster() as roster:
        makers = [record for record in roster.participants.values() if record.judgeable]
    for maker in track(makers, "Drawing the lineups"):
        if isinstance(person := maker.manifest.person, Participant):
            with suppress(UserError):  # it comes again, to be reported, when a judge does
                judge = assign_judge(enrolment.study.settings, "", 0, person, maker.judgeable)
                _draw(enrolment.manifest(judge, maker), enrolment.archive.materials)


def _draw(manifest: Manifest, materials: Materials) -> None:
    run = Run(manifest.protocol, materials.conditions(manifest), manifest.person)
    for screen in run.rehearse():
        for faces in (screen.faces, [screen.reference] if screen.reference else []):
            addresses(materials.show(manifest, screen, faces, screen.size), tallest_on(screen.kind))
