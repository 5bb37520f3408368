"""A gallery, ready to be searched, and the file that holds one."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from facerecall.gallery.metric import Metric, threshold
from facerecall.gallery.reading import Method, Reading
from facerecall.plumbing.archives import archive_bytes, open_archive
from facerecall.plumbing.errors import UserError

FORMAT = 1
EIGENFACES = 40


@dataclass(frozen=True)
class Member:
    """One photograph."""

    name: str
    """What a match is called. Photographs with one name are one match."""
    person: str
    """Who it seems to be, so that calibration does not take them for their own stranger."""
    photograph: str
    sha256: str
    numbers: NDArray[Any]
    jpeg: bytes

    @classmethod
    def of(cls, name: str, person: str, photograph: str, sha256: str, reading: Reading) -> "Member":
        reading.thumbnail.save(content := io.BytesIO(), "JPEG", quality=88)
        return cls(name, person, photograph, sha256, reading.numbers, content.getvalue())


@dataclass(frozen=True)
class Match:
    name: str
    photograph: str
    distance: float
    row: int


class Gallery:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = dict(arrays)
        self.metric = Metric(
            arrays["method"].item(), arrays["mean"], arrays["axes"], arrays["sigma"]
        )
        self.names: list[str] = arrays["names"].tolist()
        self.photographs: list[str] = arrays["photographs"].tolist()
        self.people: list[str] = arrays["people"].tolist()
        self.hashes: list[str] = arrays["hashes"].tolist()
        self.set_aside: list[str] = arrays["set_aside"].tolist()
        """Why each photograph that is not in it was left out."""
        self.threshold = float(arrays["threshold"])
        """NaN if there were too few people to calibrate one."""
        self._vectors, self._jpegs, self._ends = arrays["vectors"], arrays["jpegs"], arrays["ends"]
        self._lengths = np.einsum("ij,ij->i", self._vectors, self._vectors)

    @classmethod
    def of(
        cls,
        members: Sequence[Member],
        method: Method = "texture",
        eigenfaces: int = EIGENFACES,
        set_aside: Sequence[str] = (),
    ) -> "Gallery":
        numbers = np.array([member.numbers for member in members])
        metric = Metric.fit(method, numbers, eigenfaces)
        # A photograph that is filed under two names would be its own closest stranger.
        firsts = list({m.sha256: row for row, m in reversed([*enumerate(members)])}.values())[::-1]
        people = [members[row].person for row in firsts]
        guessed = all(member.name == member.photograph for member in members)
        arrays = vars(metric) | {
            "names": [member.name for member in members],
            "photographs": [member.photograph for member in members],
            "people": [member.person for member in members],
            "hashes": [member.sha256 for member in members],
            "set_aside": np.array(set_aside, str),
            "threshold": threshold(method, numbers[firsts], people, eigenfaces, guessed=guessed),
            "vectors": metric.vectors(numbers),
            "jpegs": np.frombuffer(b"".join(member.jpeg for member in members), np.uint8),
            "ends": np.cumsum([0, *(len(member.jpeg) for member in members)]),
        }
        return cls({name: np.asarray(value) for name, value in arrays.items()})

    @classmethod
    def load(cls, path: Path) -> "Gallery":
        if not path.is_file():
            raise UserError(f"{path}: there is no such gallery. Check its name.")
        remedy = "The gallery comes first: a folder, or a file from --save-index."
        with open_archive(path, FORMAT, f"it is not an index, or is damaged. {remedy}") as arrays:
            return cls(arrays)

    def to_bytes(self) -> bytes:
        return archive_bytes(self._arrays, FORMAT)

    def matches(self, numbers: NDArray[Any], top: int) -> list[Match]:
        """The closest names to a face's `Reading.numbers`, each by its closest photograph."""
        vector, rows = self.metric.vectors(numbers[None])[0], dict[str, int]()
        for row in np.argsort(self._lengths - 2 * (self._vectors @ vector), kind="stable"):
            rows.setdefault(self.names[row], int(row))
            if len(rows) == top:
                break
        return [
            Match(name, self.photographs[row], math.dist(self._vectors[row], vector), row)
            for name, row in rows.items()
        ]

    def thumbnail(self, row: int) -> Image.Image:
        return Image.open(io.BytesIO(self._jpegs[self._ends[row] : self._ends[row + 1]].tobytes()))
