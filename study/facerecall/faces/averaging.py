"""Several witnesses' composites as one face."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from facerecall.faces.recipe import OVERLAYS, PARTS, Look, Recipe
from facerecall.faces.space import FaceSpace

T = TypeVar("T")


def average_face(space: FaceSpace, faces: Sequence[Recipe]) -> Recipe:
    """Their mean, with the commonest hair and overlays.

    A mean drifts toward the average face, which is like nobody. So it is moved out again, until
    it is as far from that face as its members are.
    """
    looks = [face.look for face in faces]
    sliders = sorted({name for look in looks for name in look.sliders})
    worn = {kind: _commonest([look.overlays.get(kind) for look in looks]) for kind in OVERLAYS}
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
            overlays={kind: name for kind, name in worn.items() if name},
        ),
    )
    searched = [face.styled(sliders={}) for face in (mean, *faces)]
    own, *theirs = space.distances(searched, np.zeros(space.dimensions))
    return mean.scaled(float(np.mean(theirs) / own)) if own else mean


def _commonest(values: Sequence[T]) -> T:
    """The earliest, if there is a tie."""
    return Counter(values).most_common(1)[0][0]
