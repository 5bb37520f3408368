"""Everything that would spoil a session, in any front end."""

from pathlib import Path
from typing import NamedTuple

from facerecall.design.planning.audit import confounds
from facerecall.design.study import Study
from facerecall.frontends.psychopy.readiness import text_problems
from facerecall.loading.panel_addresses import address_problems
from facerecall.plumbing.errors import UserError
from facerecall.sessions.counts import Counts
from facerecall.sessions.enrolment import Enrolment


class Checked(NamedTuple):
    study: Study | None
    """None if it cannot be loaded."""
    problems: list[str]
    counts: Counts | None = None
    """Of its real people."""


def check_study(folder: Path) -> Checked:
    enrolment = Enrolment(folder)
    problems = enrolment.archive.read_all()[1] + enrolment.archive.storage_problems()
    try:
        study = enrolment.study
    except UserError as error:
        return Checked(None, [*error.problems, *problems])
    problems += [*text_problems(study.settings), *address_problems(study)]
    problems = problems or [*confounds(study), *enrolment.obstacles()]
    return Checked(study, problems, enrolment.counts())
