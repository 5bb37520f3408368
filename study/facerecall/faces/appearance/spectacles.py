"""Taking glasses off training faces, since their frames would haunt every composite."""

from collections.abc import Mapping, Sequence

import numpy as np

from facerecall.faces.appearance.geometry import resized
from facerecall.faces.appearance.regions import Regions, ramp
from facerecall.faces.appearance.sampling import spread
from facerecall.plumbing.arrays import Pixels

_LEAST_WITHOUT = 8
_RIDGE, _ROUNDS = 0.03, 4


def wears_glasses(attributes: Mapping[str, str]) -> bool:
    return attributes.get("glasses", "") in ("yes", "y", "true", "1")


def without_glasses(
    colours: list[Pixels], wearers: Sequence[bool], regions: Regions
) -> list[Pixels]:
    """Around a wearer's eyes, the closest mixture of the other faces takes over."""
    others = [each for each, wears in zip(colours, wearers, strict=True) if not wears]
    if len(others) < _LEAST_WITHOUT or not any(wearers):
        return colours
    band = (ramp(regions.down, -0.33, -0.24) * ramp(regions.down, 0.4, 0.31))[regions.box]
    size, whole = (band.shape[1], len(band)), (others[0].shape[1], len(others[0]))
    small = np.array([resized(each, size) for each in others], np.float32)
    mean = small.mean(axis=0)
    rows = (small - mean).reshape(len(small), -1)
    near = (regions.bare * ramp(regions.down, 0.55, 0.4))[regions.box][..., None]

    def cleared(colour: Pixels) -> Pixels:
        own = resized(colour, size).astype(np.float32)
        weights = np.broadcast_to(near, own.shape)
        for _ in range(_ROUNDS):  # frames and glare fit badly, and count for less each time
            gram = rows * weights.ravel() @ rows.T
            gram += _RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram))
            shares = np.linalg.solve(gram, rows @ (weights * (own - mean)).ravel())
            errors = own - mean - (shares @ rows).reshape(own.shape)
            weights = near / (1 + (errors / 8) ** 2)
        shares += (1 - shares.sum()) / len(shares)
        mixture = sum(share * each for share, each in zip(shares, others, strict=True))
        mixture += resized(spread(errors.astype(np.float32), 1 - ramp(band, 0, 0.3)), whole)
        blended = colour + resized(band, whole)[..., None] * (mixture - colour)
        return np.asarray(np.clip(np.rint(blended), 0, 255), np.uint8)

    return [cleared(each) if wears else each for each, wears in zip(colours, wearers, strict=True)]
