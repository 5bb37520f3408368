"""The default description of a face: how much line and edge it has, where and which way.

Unlike pixels, this changes little when a feature moves slightly. Saved indexes depend on it.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import gaussian_filter

from facerecall.faces.standardise import HEIGHT, WIDTH
from facerecall.plumbing.arrays import Pixels

_WAVELENGTHS, _ORIENTATIONS = (3, 4.5, 7, 10), 6
_PADDING = ((10, 10), (6, 7))
# One for each row of cells, from the brows down. The mouth changes most with expression.
_ROW_WEIGHTS, _COLUMNS = np.array([1, 1, 1, 1, 1, 0.6, 0.6, 0.6, 0.6]), 7


def texture(crop: Pixels) -> NDArray[np.float32]:
    """Gabor magnitudes of a standardised face, averaged in cells that each have unit length."""
    detail = crop - gaussian_filter(crop.astype(np.float32), 6)
    even = detail / np.sqrt(gaussian_filter(detail**2, 6) + 25)
    responses = fft.ifft2(fft.fft2(np.pad(even, _PADDING, mode="reflect")) * _filters())
    (top, _), (left, _) = _PADDING
    strengths = np.abs(responses[:, top : top + HEIGHT, left : left + WIDTH])
    cells = np.sqrt(_pools(HEIGHT, len(_ROW_WEIGHTS)) @ strengths @ _pools(WIDTH, _COLUMNS).T)
    cells *= _ROW_WEIGHTS[:, None] / np.maximum(np.linalg.norm(cells, axis=0), 1e-9)
    return np.asarray(cells.ravel(), np.float32)


@cache
def _filters() -> NDArray[np.float32]:
    down, across = (
        fft.fftfreq(n + sum(pad)) for n, pad in zip((HEIGHT, WIDTH), _PADDING, strict=True)
    )
    frequencies = across + 1j * down[:, None]
    turns = np.exp(1j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS)
    gaps = [np.abs(frequencies * length - turn) for length in _WAVELENGTHS for turn in turns]
    return np.asarray(np.exp(-8 * np.square(gaps)), np.float32)


@cache
def _pools(pixels: int, cells: int) -> NDArray[np.float32]:
    """(cells, pixels) weights of overlapping averages."""
    gaps = (np.arange(pixels) + 0.5) * cells / pixels - (np.arange(cells)[:, None] + 0.5)
    weights = np.exp(-0.5 * (gaps / 0.4) ** 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
