"""Running real people, in the lab's window or in their browsers."""

from typing import Any, Literal

from pydantic import Field

from facerecall.plumbing.errors import UserError
from facerecall.records.archive import Archive
from facerecall.studio.serving import Server
from facerecall.studio.workspace import Change, Workspace


class Seating(Change):
    role: Literal["participant", "judge"]
    id: str = Field(default="", max_length=100)


class Serving(Change):
    is_on_network: bool
    port: int = Field(default=8000, ge=0, le=65535)


def view(workspace: Workspace) -> dict[str, Any]:
    settings, records = workspace.settings(), Archive(workspace.folder, pilot=False).read_all()[0]
    return {
        "has_participants": bool(settings.protocol),
        "has_judges": settings.has_judges,
        "unfinished": [
            {
                "id": each.id,
                "role": each.manifest.person.role,
                "state": each.state(is_running=False),
            }
            for each in records
            if each.manifest.medium == "lab" and not each.finished
        ],
    }


def seat(workspace: Workspace, change: Seating) -> None:
    id = change.id.strip()
    if change.role == "participant" and not id:
        raise UserError("Give the participant an ID, such as 001. The same ID carries on later.")
    command = "run" if change.role == "participant" else "judge"
    named = [f"--{change.role}={id}"] * bool(id)
    workspace.open_window(f"The session of {id or 'a judge'}", [command, workspace.folder, *named])


def serve(workspace: Workspace, change: Serving) -> None:
    """A server that is running stops first. Its links stay the same."""
    with workspace.alone():
        stop(workspace, change)
        host = "0.0.0.0" if change.is_on_network else "127.0.0.1"
        workspace.running["serve"] = Server(workspace, host, change.port, try_out=False)


def stop(workspace: Workspace, _: Change) -> None:
    if server := workspace.running.pop("serve", None):
        server.stop()


ACTIONS = (seat, serve, stop)
