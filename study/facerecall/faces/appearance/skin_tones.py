"""The colour of the cheeks: what weights make it, and holding it at a tone that was named."""

import numpy as np
from scipy.special import softmax

from facerecall.plumbing.arrays import FloatArray

_TONES = 10
_DARKEST = 0.6  # of the palest: dark skin is offered even if no training face has it
_HUE_HELD, _NEAR = 0.7, 16


class SkinTones:
    def __init__(self, mean: FloatArray, slopes: FloatArray, training: FloatArray) -> None:
        """The mean face's (channels,) colour, and its (dimensions, channels) change per weight."""
        self._mean, self._slopes = mean, slopes
        colours = self._colour(training)
        known = colours.mean(axis=-1)
        self._darkest, self._palest = float(known.min()), float(known.max())
        lightening = slopes.mean(axis=1)
        self._per_lightness = lightening / (lightening @ lightening)
        steps = np.linspace(self._palest, min(self._darkest, _DARKEST * self._palest), _TONES)
        self.tones = {f"tone{number}": float(step) for number, step in enumerate(steps, 1)}
        """Their lightness, palest first."""
        # The usual hue of each tone is that of the training faces that are nearest to it.
        shares = softmax(-(((steps[:, None] - known) / _NEAR) ** 2), axis=1)
        self._hues = dict(zip(self.tones, shares @ (colours / known[:, None]), strict=True))

    def with_tone(self, weights: FloatArray, tone: str) -> FloatArray:
        """The nearest weights that have it, as far as the training faces go.

        Lips, brows and shine change with the skin, as they do among those faces.
        """
        wanted = np.clip(self.tones[tone], self._darkest, self._palest)
        return np.asarray(weights + (wanted - self._colour(weights).mean()) * self._per_lightness)

    def gains(self, weights: FloatArray, tone: str | None) -> FloatArray:
        """For each channel, what the face must still be multiplied by."""
        own = self._colour(weights)
        if tone is None:
            # The normal curve's pale tail would burn out to white, so stop at the palest real skin.
            return np.full(len(own), self._palest / max(own.mean(), self._palest))
        hue = (self._hues[tone] * own.mean() / own) ** _HUE_HELD
        return np.asarray(hue * self.tones[tone] / own.mean())

    def _colour(self, weights: FloatArray) -> FloatArray:
        return np.asarray(self._mean + weights @ self._slopes)
