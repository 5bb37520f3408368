"""Several witnesses' composites as one face."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from facerecall.faces.recipe import OVERLAYS, PARTS, Look, Mark, Recipe
from facerecall.faces.space import FaceSpace

T = TypeVar("T")
_ONE_PLACE = 0.2  # face lengths


def average_face(space: FaceSpace, faces: Sequence[Recipe]) -> Recipe:
    """Their mean, with the commonest hair, overlays and colours, and the marks that most gave it.

    A mean drifts toward the average face, which is like nobody. So it is moved out again, until
    it is as far from that face as its members are.
    """
    looks = [face.look for face in faces]
    sliders = sorted({name for look in looks for name in look.sliders})
    worn = {kind: _commonest([look.overlays.get(kind) for look in looks]) for kind in OVERLAYS}
    colours: dict[str, list[str]] = {}  # someone who was not sure has no say
    for look in looks:
        for part, name in look.colours.items():
            colours.setdefault(part, []).append(name)
    mean = Recipe(
        weights=np.mean([face.weights for face in faces], axis=0).tolist(),
        parts={
            part: np.mean([face.part(part) for face in faces], axis=0).tolist()
            for part in PARTS
            if any(part in face.parts for face in faces)
        },
        look=Look(
            sliders={
                n: sum(look.sliders.get(n, 0) for look in looks) / len(looks) for n in sliders
            },
            hair=_commonest([look.hair for look in looks]),
            colours={
                part: _middle_tone(given) if part == "skin" else _commonest(given)
                for part, given in sorted(colours.items())
            },
            marks=_agreed([look.marks for look in looks]),
            overlays={kind: name for kind, name in worn.items() if name},
        ),
    )
    searched = [face.styled(sliders={}) for face in (mean, *faces)]
    own, *theirs = space.distances(searched, np.zeros(space.dimensions))
    return mean.scaled(float(np.mean(theirs) / own)) if own else mean


def _middle_tone(tones: Sequence[str]) -> str:
    return f"tone{round(np.mean([int(tone.removeprefix('tone')) for tone in tones]))}"


def _agreed(marks: Sequence[Sequence[Mark]]) -> tuple[Mark, ...]:
    """Of marks that are alike and close together, the first, if most witnesses placed one."""

    def are_one(a: Mark, b: Mark) -> bool:
        return a.kind == b.kind and math.hypot(a.right - b.right, a.down - b.down) < _ONE_PLACE

    kept: list[Mark] = []
    for own in marks:
        kept += [
            mark
            for mark in own
            if not any(are_one(mark, earlier) for earlier in kept)
            and 2 * sum(any(are_one(mark, m) for m in theirs) for theirs in marks) > len(marks)
        ]
    return tuple(kept)


def _commonest(values: Sequence[T]) -> T:
    """The earliest, if there is a tie."""
    return Counter(values).most_common(1)[0][0]
