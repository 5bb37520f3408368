"""session.json: everything that was fixed when a session began."""

import json
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import Field

from facerecall.design.people import Frozen, Judge, Participant
from facerecall.design.protocol import Script
from facerecall.design.settings import Settings
from facerecall.errors import UserError
from facerecall.files import refuse_newer_format

FORMAT = 1


@cache
def current_versions() -> dict[str, str]:
    packages = ("facerecall", "numpy", "scipy", "pillow", "opencv-contrib-python", "psychopy-lib")
    return {"python": platform.python_version()} | {name: version(name) for name in packages}


class Manifest(Frozen):
    format: Literal[1] = 1
    """Of this file and of the log beside it."""
    simulation_seed: int | None
    """None for a real person."""
    person: Participant | Judge = Field(discriminator="role")
    space_sha256: str
    settings: Settings
    protocol: Script
    versions: dict[str, str] = Field(default_factory=current_versions)

    @property
    def simulated(self) -> bool:
        return self.simulation_seed is not None


def parse_manifest(path: Path, content: bytes) -> Manifest:
    try:
        parsed = json.loads(content)
        refuse_newer_format(path, dict(parsed).get("format"), FORMAT)
        return Manifest.model_validate(parsed)
    except (ValueError, TypeError):
        raise UserError(f"{path}: it is damaged. Restore it from a backup.") from None
