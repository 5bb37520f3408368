"""Thirty faces at 192 x 256 on one core, against a floor and against scikit-image's warp.

The floor is one matrix product for the whole frame's colour, and thirty remaps with ready maps.
"""

from common import london, milliseconds, record

# isort: split
import cv2
import numpy as np
from skimage.transform import PiecewiseAffineTransform, warp

from facerecall import FaceSpace
from facerecall.faces.recipe import Recipe


def main():
    cv2.setNumThreads(1)
    space = FaceSpace.of_model("appearance").fit(london("neutral")[:81])
    random = np.random.default_rng(1)
    weights = random.normal(size=(30, space.dimensions))
    with_hair = [Recipe(weights=row).styled(hair=0) for row in weights]
    said = {"skin": "tone5", "hair": "grey", "eyes.left": "brown", "eyes.right": "brown"}
    with_colours = [face.styled(colours=said) for face in with_hair]
    components = random.random((space.dimensions, 256 * 192 * 3), np.float32)
    grid = np.dstack(np.meshgrid(np.arange(192), np.arange(256)))
    maps = [(grid + random.normal(size=2)).astype(np.float32) for _ in weights]
    corners = [(x, y) for x in (0, 96, 191) for y in (0, 128, 255) if (x, y) != (96, 128)]
    mean, *shapes = (
        np.vstack([256 * s, corners]) for s in space.shapes(np.vstack([0 * weights[0], weights]))
    )

    def colours():
        return (weights.astype(np.float32) @ components).reshape(30, 256, 192, 3)

    def floor():
        for colour, places in zip(colours(), maps, strict=True):
            cv2.remap(colour, places, None, cv2.INTER_LINEAR)

    def scikit_image():
        for colour, shape in zip(colours(), shapes, strict=True):
            warp(colour, PiecewiseAffineTransform.from_estimate(shape, mean))

    actions = {
        "floor": floor,
        "render": lambda: space.render(weights),
        "render with hair": lambda: space.draw(with_hair),
        "with hair and three colours": lambda: space.draw(with_colours),
        "scikit-image": scikit_image,
    }
    assert space.render(weights).shape == (30, 256, 192, 3)
    times = {name: [] for name in actions}
    for turn in range(21):  # interleaved, so that a busy moment slows them all
        for name, action in actions.items():
            if name != "scikit-image" or turn % 7 == 0:
                times[name].append(milliseconds(action))
    medians = {name: float(np.median(each)) for name, each in times.items()}
    record(
        "rendering",
        [
            {
                "method": name,
                "milliseconds": round(median, 1),
                "times_the_floor": round(median / medians["floor"], 2),
                "times_faster_than_scikit_image": round(medians["scikit-image"] / median, 1),
            }
            for name, median in medians.items()
        ],
    )


main()
