"""How far the jaw of one face moves between hairstyles, measured on the pixels at 600 x 800.

On each row from below the ears to where the jaw meets the neck, the edge is the first pixel from
the middle that is the backdrop's colour. A row counts for a style unless its hair lies there,
which is found by drawing the style in two colours.
"""

from common import london, record

# isort: split
import numpy as np

from facerecall import FaceSpace
from facerecall.faces.recipe import Recipe


def edges(space, face):
    """(2, rows) distances from the middle, which are NaN where hair is beside the jaw."""
    own, white, black = space.draw(
        [face, *(face.styled(colours={"hair": name}) for name in ("white", "black"))], "full"
    )
    (_, eyes), _, (middle, chin) = own.points
    rows = slice(round(eyes + 0.5 * (chin - eyes)), round(chin))
    image, white, black = (np.asarray(each.image, float)[rows] for each in (own, white, black))
    backdrop = np.asarray(space.draw([face.styled(hair=None)])[0].image, float)[0, 0]
    is_head = np.abs(image - backdrop).max(axis=-1) > 12
    is_hair = np.abs(white - black).max(axis=-1) > 12
    found = []
    for half in (slice(round(middle), None), slice(round(middle), None, -1)):
        edge = is_head[:, half].cumprod(axis=1)[:, :-1].sum(axis=1)
        is_covered = is_hair[:, half].cumsum(axis=1)[np.arange(len(edge)), edge] > 0
        found.append(np.where(is_covered, np.nan, edge))
    return np.array(found)


def main():
    space, rows = FaceSpace.of_model("appearance").fit(london("neutral")), []
    for number, weights in enumerate(np.random.default_rng(1).normal(size=(3, space.dimensions))):
        face = Recipe(weights=weights)
        found = np.array([edges(space, face.styled(hair=n)) for n in range(len(space.hair))])
        usual = np.nanmedian(found, axis=0)
        moved = 100 * np.abs(found - usual) / usual[:, 0].sum()
        rows.append(
            {
                "face": number + 1,
                "styles": len(found),
                "rows_uncovered_percent": round(100 * np.isfinite(moved).mean()),
                "rows_within_2_percent": round(100 * (moved[np.isfinite(moved)] < 2).mean(), 2),
                "largest_move_percent": round(np.nanmax(moved), 1),
            }
        )
    record("jaws", rows)


main()
