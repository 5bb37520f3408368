"""What was found in each photograph, and a hidden file that saves finding it again.

The file derives from the photographs alone. If it is lost, damaged or from another release, it is
passed over.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from facerecall.faces.landmarks import Landmarks, tem_beside
from facerecall.faces.looks import Looks
from facerecall.plumbing.archives import archive_bytes, open_archive
from facerecall.plumbing.arrays import FloatArray, Pixels
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import sha256, write_whole

FILE = ".findings.npz"
HEAD_SIZE = (20, 24)
_FORMAT = 1


@dataclass
class Findings:
    key: str
    size: tuple[int, int]
    landmarks: Landmarks
    crop: Pixels
    head: Pixels
    """A thumbnail of the whole head, for comparing hair and colouring."""
    mesh: FloatArray | None = None
    looks: Looks | None = None


def key_of(photograph: Path, digest: str) -> str:
    """It changes with the photograph, and with any landmarks that are given beside it."""
    tem = tem_beside(photograph)
    return digest + (sha256(tem.read_bytes()) if tem else "")


def read_findings(folder: Path) -> dict[str, Findings]:
    found = {}
    with suppress(UserError, OSError), open_archive(folder / FILE, _FORMAT, "") as arrays:
        rows = (
            json.loads(arrays["rows"].item()) if arrays["version"] == version("facerecall") else []
        )
        meshes = iter(arrays["meshes"])
        for row, crop, head in zip(rows, arrays["crops"], arrays["heads"], strict=False):
            looks = row["looks"]
            found[row["key"]] = Findings(
                row["key"],
                tuple(row["size"]),
                Landmarks.model_validate(row["landmarks"]),
                crop,
                head,
                next(meshes) if row["has_mesh"] else None,
                looks and Looks._make([*np.array(looks[:2], np.float32), *looks[2:]]),
            )
    return found


def keep_findings(folder: Path, new: Sequence[Findings]) -> None:
    """Beside those that the folder has."""
    kept = [*(read_findings(folder) | {each.key: each for each in new}).values()]
    rows = [
        {
            "key": each.key,
            "size": each.size,
            "landmarks": each.landmarks.model_dump(),
            "has_mesh": each.mesh is not None,
            "looks": each.looks and [np.asarray(value).tolist() for value in each.looks],
        }
        for each in kept
    ]
    arrays = {
        "version": version("facerecall"),
        "rows": json.dumps(rows).encode(),
        "crops": np.array([each.crop for each in kept]),
        "heads": np.array([each.head for each in kept]),
        "meshes": np.array([each.mesh for each in kept if each.mesh is not None]),
    }
    write_whole(folder / FILE, archive_bytes(arrays, _FORMAT))
