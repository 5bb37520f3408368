"""How far an identification can be trusted: its accuracy, and how well confidence tells it."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from facerecall.analysis.stats.detection import ABSENT, Identifications, identifications
from facerecall.analysis.stats.rates import Rate, effective_size, on_effective_size
from facerecall.analysis.tidy.design import Design

_TOPS = (20, 40, 60, 80)
"""Of the first four of five bands of confidence, out of 100."""


def suspect_accuracy(rows: pd.DataFrame, is_counted: "pd.Series[bool]", design: Design) -> Rate:
    """The share of some suspect identifications that is right, if half of lineups hold the target.

    `rows` are all of a condition's lineups. The interval is Jeffreys's for the split of those
    choices between hits and false ones, so six right choices give no certainty.
    """
    counts, chosen = Identifications(rows, ()), identifications(rows[is_counted])
    # Filler choices alone would make it 0%, with no suspect identification behind it.
    if not chosen["outcome"].isin(["target", "suspect"]).any():
        return Rate(math.nan, math.nan, math.nan, math.nan)
    chosen = chosen.assign(correct=(chosen["outcome"] == "target").astype(int))
    hits, false = int(chosen["correct"].sum()), int((chosen["correct"] == 0).sum())
    is_false = (counts.kinds == ABSENT) & (counts.worth > 0) & is_counted.to_numpy(bool)
    worth = counts.worth[is_false].mean() if false else counts.most[counts.kinds == ABSENT].mean()
    size = effective_size(chosen, design) if len(chosen) > 1 else 1
    if hits and false:  # the numbers of lineups were fixed, which makes the split vary less
        free = 1 / hits + 1 / false
        size *= free / max(free - float((1 / counts.lineups).sum()), free / 4)
    split = on_effective_size(hits / len(chosen), size, prior=0.5)
    shares = np.array([split.rate, split.low, split.high])
    right, wrong = shares / counts.lineups[0], (1 - shares) * worth / counts.lineups[1]
    rate, low, high = map(float, right / (right + wrong))
    return Rate(rate, low, high, math.nan)


class Calibration(NamedTuple):
    choices: int
    c: float
    """0 if confidence equals accuracy in every band."""
    overconfidence: float
    andi: float
    """The share of the variance in accuracy that confidence explains, adjusted for chance."""


def calibration(confidence: "pd.Series[float]", is_right: "pd.Series[bool]") -> Calibration:
    """Of confidence from 0 to 100, in five bands. ANDI is that of Yaniv, Yates and Smith (1991)."""
    choices = pd.DataFrame({"sure": confidence / 100, "right": is_right}).astype(float)
    bands = choices.groupby(np.searchsorted(_TOPS, confidence.to_numpy(float).round(9)))
    means, shares, overall = bands.mean(), bands.size() / len(choices), choices["right"].mean()
    c = float((shares * (means["sure"] - means["right"]) ** 2).sum())
    andi, count, spare = math.nan, len(choices), len(means) - 1
    if 0 < overall < 1:
        explained = (shares * (means["right"] - overall) ** 2).sum() / (overall * (1 - overall))
        andi = float(count * explained - spare) / (count - spare)
    return Calibration(count, c, float(choices["sure"].mean() - overall), andi)
