"""The pictures of a face space's report."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image
from scipy import stats

from facerecall.analysis.figures import sheet_figure
from facerecall.analysis.inspection import MEASURES, Inspection
from facerecall.faces.recipe import FEATURES
from facerecall.faces.sheets import Tile, sheet
from facerecall.faces.space import principal_components, with_fixed_signs
from facerecall.plumbing.arrays import FloatArray

_HEIGHT, _IN_A_ROW, _REACH = 114, 10, 3
_MOST_PAIRS = 60


def mean_face(inside: Inspection) -> Figure:
    return _sheet({"": [(inside.anatomy.picture(inside.face(np.zeros(1))), "mean face")]}, 228)


def eigenfaces(inside: Inspection) -> Figure:
    """The leading components, then the last: as differences around mid-grey, and as faces."""
    count, draw = inside.space.dimensions, inside.anatomy.picture
    numbers = sorted({*range(min(count, _IN_A_ROW - 2)), count // 2, count - 1})
    low, high = (
        [draw(s * inside.anatomy.components[n]) for n in numbers] for s in (-_REACH, _REACH)
    )
    rows = {
        "Eigenfaces": [_around_grey(_grey(b) - _grey(a)) for a, b in zip(low, high, strict=True)],
        f"The mean face, minus {_REACH} SD of each": low,
        f"Plus {_REACH} SD": high,
    }
    labels = [str(n + 1) for n in numbers]
    return _sheet({name: [*zip(row, labels, strict=True)] for name, row in rows.items()})


def eigenfeatures(inside: Inspection) -> Figure:
    """The principal components of each feature alone."""
    rows, anatomy = {}, inside.anatomy
    for feature in FEATURES:
        axes = np.linalg.eigh(inside.space.share_of(feature))[1][:, ::-1][:, : _IN_A_ROW // 2]
        rows[feature.capitalize()] = [
            (anatomy.picture(sds * inside.face(axis) * anatomy.mask(feature)), f"{n}: {sds:+} SD")
            for n, axis in enumerate(with_fixed_signs(axes).T, 1)
            for sds in (-_REACH, _REACH)
        ]
    return _sheet(rows)


def variance(inside: Inspection) -> Figure:
    shares = 100 * inside.space.sigma**2 / np.sum(inside.space.sigma**2)
    figure, (each, total) = _panels(1, 2)
    each.bar(numbers := np.arange(1, len(shares) + 1), shares)
    each.set(xlabel="Component", ylabel="Variance explained (%)")
    total.plot(numbers, np.cumsum(shares), ".-")
    total.set(xlabel="Components", ylabel="Running total (%)", ylim=(0, 102))
    return figure


def reconstructions(inside: Inspection, faces: Mapping[str, FloatArray], most: int = 3) -> Figure:
    """Some faces, rebuilt from more and more components."""
    at = np.unique(np.linspace(0, len(inside.counts) - 1, _IN_A_ROW - 1).round().astype(int))
    rows, draw = {}, inside.anatomy.picture
    for name in [*faces][:: -(-len(faces) // most)]:
        weights = inside.space.weights_of(faces[name])
        rebuilt = [
            (draw(inside.face(weights[: inside.counts[n]])), f"{inside.counts[n]}") for n in at
        ]
        rows[name] = [*rebuilt, (draw(faces[name]), "original")]
    return _sheet(rows)


def errors(table: pd.DataFrame) -> Figure:
    figure, panels = _panels(1, len(MEASURES))
    for axes, (measure, words) in zip(panels, MEASURES.items(), strict=True):
        for name, rows in table.groupby("faces", sort=False):
            values = rows.groupby("components")[measure]
            axes.plot(mean := values.mean(), ".-", label=f"{name} (mean and range)")
            axes.fill_between(mean.index, values.min(), values.max(), alpha=0.15)
        axes.set(xlabel="Components", ylabel=words, ylim=(0, None))
    panels[0].legend(frameon=False, fontsize=8)
    return figure


def projections(inside: Inspection, table: pd.DataFrame) -> Figure:
    """Held-out faces beside the best that the space can draw, the worst drawn first."""
    whole = table[(table["faces"] == "held out") & (table["components"] == inside.space.dimensions)]
    tiles, draw = [], inside.anatomy.picture
    for row in whole.nlargest(_MOST_PAIRS, "dffs").to_dict("records"):
        vector = inside.held_out[row["face"]]
        caption = f"DFFS {row['dffs']:.0f}\nRMS {row['rms_error']:.1f}"
        best = inside.face(inside.space.weights_of(vector))
        tiles += [(draw(vector), row["face"]), (draw(best), caption)]
    rows = [("", tiles[at : at + _IN_A_ROW]) for at in range(0, len(tiles), _IN_A_ROW)]
    return sheet_figure(sheet(rows, _HEIGHT))


def weights(inside: Inspection) -> Figure:
    """Histograms beside the normal curve that the searches assume, then pairs of components."""
    own, count = inside.weights, min(4, inside.space.dimensions)
    others = np.array([inside.space.weights_of(face) for face in inside.held_out.values()])
    figure, panels = _panels(2, count)
    for n, (top, bottom) in enumerate(zip(panels[:count], panels[count:], strict=True)):
        top.hist(own[:, n], 16, range=(-4, 4), density=True, alpha=0.6)
        top.plot(x := np.linspace(-4, 4), stats.norm.pdf(x), color="black")
        top.set(xlabel=f"Weight {n + 1} (SD)", yticks=[])
        other = (n + 1) % inside.space.dimensions
        bottom.plot(own[:, n], own[:, other], ".", alpha=0.6, label="training")
        if len(others):
            bottom.plot(others[:, n], others[:, other], "x", ms=4, label="held out")
        bottom.set(xlabel=f"Weight {n + 1}", ylabel=f"Weight {other + 1}")
    panels[count].legend(fontsize=8)
    return figure


def morph(inside: Inspection) -> Figure:
    """The straight line between the two training faces that are furthest apart on component 1."""
    start, end = inside.weights[np.argsort(inside.weights[:, 0])[[0, -1]]]
    faces = {share: inside.face(start + share * (end - start)) for share in np.linspace(0, 1, 9)}
    return _sheet({"": [(inside.anatomy.picture(v), f"{s:.0%}") for s, v in faces.items()]})


def unaligned(inside: Inspection) -> Figure:
    """Plain eigenfaces of the training faces, then of the same faces pushed to opposite corners."""
    faces = [_grey(inside.anatomy.picture(vector)) for vector in inside.training.values()]
    shift, rows = len(faces[0]) // 12, {}
    for name, offsets in (("Aligned", (shift, shift)), ("Unaligned", (0, 2 * shift))):
        margins = [(offsets[n % 2], 2 * shift - offsets[n % 2]) for n in range(len(faces))]
        moved = np.array([np.pad(f, m, mode="edge") for f, m in zip(faces, margins, strict=True)])
        centred = moved - (mean := moved.mean(axis=0))
        _, own = principal_components(np.tensordot(centred, centred, ([1, 2], [1, 2])))
        components = np.tensordot(own.T / (len(own) - 1), centred, 1)
        draws = np.random.default_rng(1).standard_normal((4, len(components)))
        rows[name] = [
            *((_clipped(face), "a face") for face in moved[:2]),
            (_clipped(mean), "mean"),
            *((_around_grey(each), f"eigenface {n}") for n, each in enumerate(components[:3], 1)),
            *((_clipped(mean + each), "random") for each in np.tensordot(draws, components, 1)),
        ]
    return _sheet(rows)


def _grey(image: Image.Image) -> FloatArray:
    return np.asarray(image.convert("L"), np.float64)


def _clipped(levels: FloatArray) -> Image.Image:
    return Image.fromarray(np.clip(np.rint(levels), 0, 255).astype(np.uint8))


def _around_grey(change: FloatArray) -> Image.Image:
    reach = max(float(np.quantile(np.abs(change), 0.995)), 1e-9)
    return _clipped(change * (127.0 / reach) + 128.0)


def _sheet(rows: Mapping[str, Sequence[Tile]], height: int = _HEIGHT) -> Figure:
    return sheet_figure(sheet(list(rows.items()), height))


def _panels(down: int, across: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9.6, 3 * down), dpi=100, layout="constrained")
    for axes in figure.subplots(down, across, squeeze=False).ravel():
        axes.spines[["top", "right"]].set_visible(False)
    return figure, figure.axes
