"""The model's landmarks, and the smooth warp that they drive.

Places are in frame heights from the top left of a 3:4 frame that holds the whole head. A shape
is an array of (landmarks, 2) places. Colour and hair are stored on the mean shape.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator

from facerecall.plumbing.arrays import FloatArray, Pixels

Floats = NDArray[np.float32]

ASPECT = 0.75
EYE_LINE = 0.47
STEP = 16
"""Every height in pixels is a multiple of this, so the face's box has whole pixels at each."""

# Vertices of MediaPipe's face mesh. Paired features list their left side, then their right.
# fmt: off
VERTICES = {
    "shape": [10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400,
              377, 152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67,
              109],
    "eyes": [33, 160, 159, 158, 133, 153, 145, 144, 468, 27,
             263, 387, 386, 385, 362, 380, 374, 373, 473, 257],
    "brows": [70, 63, 105, 66, 107, 55, 65, 52, 53, 46,
              300, 293, 334, 296, 336, 285, 295, 282, 283, 276],
    "nose": [6, 4, 2, 174, 49, 64, 97, 399, 279, 294, 326],
    "mouth": [61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91, 81, 13, 311],
}
# fmt: on
# One line stands for both inner lips: a warp cannot open a closed mouth.
_LOWER_LIP = {81: 178, 13: 14, 311: 402}
_ALL = [vertex for vertices in VERTICES.values() for vertex in vertices]
INDICES = {name: [_ALL.index(vertex) for vertex in each] for name, each in VERTICES.items()}
CORNERS_AND_CHIN = [_ALL.index(vertex) for vertex in (33, 263, 152)]
ANCHORS = [_ALL.index(vertex) for vertex in (33, 263, 2, 61, 291, 152, 234, 454, 10)]
"""What overlays follow: eye corners, nose, mouth corners, chin, cheeks and forehead."""

FIELD_HEIGHT, _FIELD_WIDTH = 112, 84
_INVERSION_STEPS = 3
_LEAST_AREA = 0.15


def landmarks_of(mesh: FloatArray) -> FloatArray:
    """The model's (landmarks, 3) points from a (478, 3) mesh."""
    return (mesh[_ALL] + mesh[[_LOWER_LIP.get(vertex, vertex) for vertex in _ALL]]) / 2


def aligned(points: FloatArray, onto: FloatArray) -> FloatArray:
    """Turned, scaled and moved to lie closest to `onto`. In 3D, this undoes a turn of the head."""
    mine, theirs = points - points.mean(axis=0), onto - onto.mean(axis=0)
    left, singular, right = np.linalg.svd(mine.T @ theirs)
    return np.asarray(mine @ left @ right * singular.sum() / (mine**2).sum() + onto.mean(axis=0))


def mean_head(heads: Sequence[FloatArray], face_length: float) -> FloatArray:
    """The Procrustes mean in 3D, facing forward, with that distance from eyes to chin."""
    mean = heads[0]
    for _ in range(3):
        mean = np.mean([aligned(head, mean) for head in heads], axis=0)
    # Nodding stays as most people held their heads. Turn and tilt go.
    left, right, _ = mean[CORNERS_AND_CHIN]
    across = (right - left) / np.linalg.norm(right - left)
    views = [
        np.linalg.lstsq(head - head.mean(0), aligned(head, mean) - mean.mean(0), rcond=None)[0]
        for head in heads
    ]
    depth = np.mean([view[2] / np.linalg.norm(view[2]) for view in views], axis=0)
    depth -= across * (depth @ across)
    depth /= np.linalg.norm(depth)
    mean = (mean - (left + right) / 2) @ np.array([across, np.cross(depth, across), depth]).T
    return np.asarray(mean * face_length / mean[CORNERS_AND_CHIN[2], 1] + (ASPECT / 2, EYE_LINE, 0))


def affine(source: FloatArray, destination: FloatArray) -> FloatArray:
    """The 2 x 3 matrix that best takes one set of points to the other."""
    padded = np.column_stack([source, np.ones(len(source))])
    return np.asarray(np.linalg.lstsq(padded, destination, rcond=None)[0].T, dtype=np.float64)


def frame_size(height: int) -> tuple[int, int]:
    return round(height * ASPECT), height


@cache
def pixel_centres(height: int) -> Floats:
    """The (height, width, 2) places of a frame's pixels."""
    columns, rows = np.meshgrid(np.arange(frame_size(height)[0]), np.arange(height))
    places: Floats = ((np.dstack([columns, rows]) + 0.5) / height).astype(np.float32)
    places.flags.writeable = False
    return places


def times(image: Floats, share: Floats) -> Floats:
    """Each pixel by its share. NumPy is several times slower at spreading it over the channels."""
    return np.asarray(image * cv2.merge([share] * image.shape[2]).reshape(image.shape))


def blur(image: Any, sigma: float) -> Any:
    return cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE).reshape(
        image.shape
    )


def wide_blur(image: Floats, sigma: float) -> Floats:
    """On a smaller copy, which is much quicker."""
    height, width = image.shape[:2]
    shrink = max(1.0, sigma / 2)
    small = resized(image, (round(width / shrink), round(height / shrink)))
    return np.asarray(resized(blur(small, sigma / shrink), (width, height)))


def resized(image: Any, size: tuple[int, int]) -> Any:
    """Keeps a last axis of length 1, which OpenCV drops."""
    method = cv2.INTER_AREA if size[1] < len(image) else cv2.INTER_LINEAR
    return cv2.resize(image, size, interpolation=method).reshape(size[1], size[0], *image.shape[2:])


class Warp:
    """A thin-plate spline from the mean shape to any other. It has no triangles to fold or show."""

    def __init__(self, mean: FloatArray) -> None:
        self.mean = mean
        self._grid = pixel_centres(FIELD_HEIGHT) * FIELD_HEIGHT - 0.5

    @cached_property
    def _basis(self) -> Floats:
        """(field pixels, landmarks): how far each pixel goes when one landmark moves."""
        still = [
            (x, y) for x in (-0.3, 0.375, 1.05) for y in (-0.3, 0.5, 1.3) if (x, y) != (0.375, 0.5)
        ]
        moves = np.eye(len(self.mean) + len(still), len(self.mean))
        spline = RBFInterpolator(np.vstack([self.mean, still]), moves, smoothing=2e-5)
        return np.asarray(spline(pixel_centres(FIELD_HEIGHT).reshape(-1, 2)), dtype=np.float32)

    def forward(self, shapes: FloatArray) -> Floats:
        """(faces, rows, columns, 2): how far each place on the mean shape moves."""
        moves = (shapes - self.mean).astype(np.float32)
        return np.asarray(np.matmul(self._basis, moves).reshape(-1, FIELD_HEIGHT, _FIELD_WIDTH, 2))

    def backward(self, forward: Floats) -> Floats:
        """For one face, how far each place in its picture is from its place on the mean shape."""
        field = forward * -FIELD_HEIGHT
        # Features that are pushed into each other would fold, so ease the field until they do not.
        for _ in range(8):
            if least_area(-field) >= _LEAST_AREA:
                break
            field = blur(field, 1.0)
        back = field
        for _ in range(_INVERSION_STEPS):
            back = remap(field, self._grid + back)
        return np.asarray(back / FIELD_HEIGHT, dtype=np.float32)


def least_area(moves: Floats) -> float:
    """The least Jacobian of a field of moves in its own pixels. Below 0 it folds."""
    across, down = moves[:-1, 1:] - moves[:-1, :-1], moves[1:, :-1] - moves[:-1, :-1]
    return float(((1 + across[..., 0]) * (1 + down[..., 1]) - across[..., 1] * down[..., 0]).min())


def remap(
    image: Any, places: Any, method: int = cv2.INTER_LINEAR, border: int = cv2.BORDER_REPLICATE
) -> Any:
    """Sample an image at (rows, columns, 2) pixel coordinates."""
    sampled = cv2.remap(image, places, None, method, borderMode=border)  # type: ignore[call-overload]
    return sampled.reshape(*places.shape[:2], *image.shape[2:])


def to_bytes(image: Any) -> Pixels:
    rounded = cv2.convertScaleAbs(np.maximum(image, 0, out=image))
    return np.asarray(rounded, np.uint8).reshape(image.shape)
