"""How well one person would serve as a filler for another."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist, squareform

from facerecall.arrays import FloatArray, Pixels
from facerecall.faces.attributes import number, numeric_columns
from facerecall.faces.catalogue import Entry

MISMATCH = 10.0
"""The cost of another category. One SD of a numeric attribute, or of likeness, costs 1."""


def attribute_costs(people: Sequence[Entry]) -> FloatArray:
    """(people, people) differences in their attributes. An unknown is half a mismatch."""
    costs = np.zeros((len(people), len(people)))
    numeric = numeric_columns([person.attributes for person in people])
    for name in sorted({name for person in people for name in person.attributes}):
        cells = np.array([person.attributes.get(name, "") for person in people])
        if name in numeric:
            numbers = np.array([number(cell) for cell in cells])
            gaps = np.abs(numbers[:, None] - numbers) / (np.nanstd(numbers) or 1)
            costs += np.nan_to_num(gaps, nan=1.0)
        else:
            unknown = (cells == "")[:, None] | (cells == "")
            costs += MISMATCH * np.where(unknown, 0.5, cells[:, None] != cells)
    return costs


def likeness_costs(images: Sequence[Pixels]) -> FloatArray:
    """(people, people) pixel distances, in SDs of those distances."""
    distances = pdist(np.array([image.ravel() for image in images], dtype=float))
    return np.asarray(squareform(distances / (distances.std() or 1)), dtype=np.float64)


def differences(target: Entry, filler: Entry, numeric: set[str]) -> list[str]:
    """The categories in which the two are known to differ."""
    return [
        name
        for name, value in target.attributes.items()
        if name not in numeric and filler.attributes.get(name, value) != value
    ]
