"""How a machine sees faces: aligned squares of pixels, turned into vectors."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from PIL import Image

from facerecall.design.running.scripts import Script, faults_explained
from facerecall.faces.recipe import Look, Recipe
from facerecall.faces.space import FaceSpace
from facerecall.faces.standardise import Picture, face_length
from facerecall.plumbing.arrays import FloatArray, Pixels
from facerecall.plumbing.errors import UserError

Embed = Callable[[Pixels], FloatArray]
"""From (faces, SIDE, SIDE, 3) images to (faces, any length) vectors."""

SIDE, EYES, CHIN = 224, 90, 190
_CROP_POINTS = ((3.9, 17.3), (47.1, 17.3), (25.5, 74.3))  # in the thesis's crop of a usual face
_BATCH = 32


def squares(pictures: Sequence[Picture]) -> Pixels:
    """Each face upright and centred, with its eyes on row EYES and its chin on row CHIN."""
    return np.array([_square(picture) for picture in pictures])


def look(
    space: FaceSpace, embed: Embed, weights: FloatArray, hair: int | None = None
) -> FloatArray:
    """Draw (faces, dimensions) weights, and turn the pixels into vectors."""
    faces = [Recipe(weights=row, look=Look(hair=hair)) for row in weights.tolist()]
    batches = (faces[at : at + _BATCH] for at in range(0, len(faces), _BATCH))
    return np.vstack([embed(squares(space.draw(batch))) for batch in batches])


@cache
def embedder(network: Script | None) -> Embed:
    """The script's `embed` or, with no script, a comparison of pixels."""
    if network is None:
        return _pixels
    function = network.definitions().get("embed")
    if not callable(function):
        raise UserError(f"{network.path}: it has no embed(images). Add one.")

    def embed(images: Pixels) -> FloatArray:
        with faults_explained(network):
            vectors = np.asarray(function(images), dtype=np.float64)
            if vectors.ndim != 2 or len(vectors) != len(images) or not np.isfinite(vectors).all():
                raise ValueError(
                    f"embed must give a row of finite numbers for each of its {len(images)} "
                    f"images, and gave shape {vectors.shape}"
                )
        return vectors

    return embed


def _pixels(images: Pixels) -> FloatArray:
    """The inner face in grey, without its brightness and contrast."""
    inner = images[:, EYES - 24 : CHIN - 10, SIDE // 2 - 39 : SIDE // 2 + 39]
    blocks = inner.reshape(len(images), 38, 3, 26, 3, 3).mean(axis=(2, 4, 5))
    centred = (blocks - blocks.mean(axis=(1, 2), keepdims=True)).reshape(len(images), -1)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9))


def _square(picture: Picture) -> Pixels:
    points = picture.points or _CROP_POINTS
    step = face_length(points) / (CHIN - EYES)
    shrink = max(1, round(step))
    left, right, _ = np.array(points) / shrink
    across = (right - left) / np.linalg.norm(right - left) * step / shrink
    down = np.array([-across[1], across[0]])
    corner = (left + right) / 2 - SIDE / 2 * across - EYES * down
    matrix = np.column_stack([across, down, corner]).ravel().tolist()
    image = picture.image.convert("RGB").reduce(shrink)
    return np.asarray(
        image.transform(
            (SIDE, SIDE), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC, fillcolor="grey"
        )
    )
