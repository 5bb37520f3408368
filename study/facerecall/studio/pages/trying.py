"""Going through the study oneself, and piloting it with simulated people. Neither counts."""

from typing import Any, Literal

from facerecall.plumbing.errors import NoPlaceError, UserError
from facerecall.records.places import MANIFEST, PILOT
from facerecall.sessions.enrolment import Enrolment
from facerecall.studio.serving import Server
from facerecall.studio.workspace import Change, Workspace


class Trying(Change):
    role: Literal["participant", "judge"]


def view(workspace: Workspace) -> dict[str, Any]:
    settings, pilot = workspace.settings(), workspace.folder / "results" / PILOT
    begun = [path.stat().st_mtime for path in pilot.glob(f"sessions/*/{MANIFEST}")]
    return {
        "has_participants": settings.has_participants,
        "has_judges": settings.has_judges,
        "piloted": len(begun),
        "has_report": (pilot / "report.html").is_file(),
        "is_outdated": bool(begun) and min(begun) < workspace.settings_file.stat().st_mtime,
    }


def link(workspace: Workspace, change: Trying) -> str:
    """To a try-out of the study as it is now, in which each visit is a new person."""
    with workspace.alone():
        try:
            Enrolment(workspace.folder, try_out=True).look_ahead(change.role, within_plan=False)
        except NoPlaceError:
            if change.role == "judge":
                raise UserError(
                    "A judge needs composites, and there are too few yet. Run the pilot first, "
                    "and your try-out will borrow its composites."
                ) from None
            raise
        server = workspace.running.get("try")
        if not (
            isinstance(server, Server) and server.base and server.version == workspace.version()
        ):
            if server:
                server.stop()
            server = workspace.running["try"] = Server(workspace, "127.0.0.1", 0, try_out=True)
    server.wait_until_ready()
    return server.link("shared-judge" if change.role == "judge" else "shared-build")


def window(workspace: Workspace, change: Trying) -> None:
    command = "run" if change.role == "participant" else "judge"
    workspace.open_window("A try-out", [command, workspace.folder, "--try", "--windowed"])


def pilot(workspace: Workspace, _: Change) -> None:
    commands = (["simulate", workspace.folder, "--fresh"], ["report", workspace.folder, "--pilot"])
    workspace.start("pilot", "The pilot", *commands, can_stop=True)


ACTIONS = (link, window, pilot)
