"""What confidence adds to a choice from a lineup: the ROC, and accuracy at each level."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from facerecall.analysis.figures import axes_for, plain
from facerecall.analysis.parts import Part
from facerecall.analysis.stats.detection import Counts, identifications, interval
from facerecall.analysis.tables import Table, rate_row
from facerecall.plumbing.arrays import BoolArray, FloatArray
from facerecall.plumbing.english import listed

_MOST_LEVELS = 7
_FEW = 10
_CUTS = (0.6, 0.8)  # of a longer scale: low, middling and high confidence


def roc(groups: Mapping[str, Counts], confidences: Sequence[float], name: str) -> list[Part]:
    chart, axes = axes_for("Correct identification rate", f"{name}_roc")
    points, ends = [], []
    for level, counts in groups.items():
        hits, false = counts.rates.cumsum(axis=1)
        size = 4 if len(confidences) <= 21 else 1.5
        axes.plot(
            [0, *false], [0, *hits], "o-", ms=size, alpha=0.7, clip_on=False, label=plain(level)
        )
        points += [
            {"condition": level, "confidence": confidence, "hit rate": hit, "false rate": rate}
            for confidence, hit, rate in zip(confidences, hits, false, strict=True)
        ]
        ends.append(f"{level} ends at {hits[-1]:.2f} correct and {false[-1]:.3f} false")
    frame = pd.DataFrame(points).set_index("condition")
    reach = max(0.01, frame["false rate"].max())
    axes.plot([0, reach], [0, reach], color="grey", linestyle="--", label="chance")
    axes.set(xlabel="False identification rate", xlim=(0, None), ylim=(0, 1))
    chart.legend(loc="outside lower center", ncols=4, frameon=False)
    chart.caption = "The ROC. From the left, each point adds the next lower level of confidence."
    chart.alt = f"Correct against false identification rates. The curve of {listed(ends)}."
    return [
        chart,
        Table("The points of the ROC", frame, name=f"{name}_roc", decimals=3, folded=True),
    ]


def bands(confidences: Sequence[float]) -> dict[str, BoolArray]:
    """From the lowest, with which of the scale's levels each has. A short scale keeps them all."""
    scale = np.array(confidences, dtype=float)
    if len(scale) <= _MOST_LEVELS:
        return {f"{level:g}": scale == level for level in scale[::-1]}
    low, high = min(0, scale.min()), 100 if 50 < scale.max() < 100 else scale.max()
    which = np.searchsorted(_CUTS, ((scale - low) / (high - low)).round(9))
    return {
        " to ".join(dict.fromkeys(f"{end:g}" for end in (own.min(), own.max()))): which == band
        for band in np.unique(which)
        for own in [scale[which == band]]
    }


def accuracy_by_confidence(
    groups: Mapping[str, Counts], confidences: Sequence[float], name: str
) -> list[Part]:
    has_absent, lines = all(all(counts.lineups) for counts in groups.values()), []
    for level, counts in groups.items():
        for band, inside in bands(confidences).items():
            rows = counts.rows[counts.rows["confidence"].isin(np.array(confidences)[inside])]
            line = _of_suspects(counts, rows, inside) if has_absent else _of_choices(rows)
            lines.append({"condition": level, "confidence": band} | line)
    frame = pd.DataFrame(lines)
    title = (
        "Suspect identifications that are right, if half of the lineups hold the target"
        if has_absent
        else "Choices that are right"
    )
    chart, axes = axes_for("Right (%)", f"{name}_confidence_accuracy")
    names, told = [*bands(confidences)], []
    for number, level in enumerate(groups):
        rows = frame[frame["condition"] == level]
        x = np.arange(len(names)) + (number - (len(groups) - 1) / 2) * min(0.18, 0.8 / len(groups))
        colour = f"C{number % 10}"
        axes.plot(x, rows["percent"], "o-", clip_on=False, color=colour, label=plain(level))
        axes.vlines(x, rows["low_95"], rows["high_95"], color=colour)
        for place, count in zip(x, rows["n"], strict=True):
            axes.text(place, 105, count, color=colour, ha="center", va="bottom", fontsize=8)
        drawn = rows.dropna(subset="percent")
        own = (
            f"{p:.0f}% at {c}" for p, c in zip(drawn["percent"], drawn["confidence"], strict=True)
        )
        told.append(f"{level}: {listed(own) or 'no points'}")
    axes.text(-0.5, 105, "n", ha="right", va="bottom", fontsize=8, style="italic")
    axes.set_xticks(range(len(names)), names)
    axes.set(xlabel="Confidence", xlim=(-0.5, len(names) - 0.5), ylim=(0, 103))
    chart.legend(loc="outside lower center", ncols=4, frameon=False)
    chart.caption = (
        f"{title}, with 95% intervals. Above each point is the number of choices behind it. There "
        f"is no point where no {'suspect was chosen' if has_absent else 'choice was made'}."
    )
    chart.alt = f"Accuracy against confidence. {'; '.join(told)}."
    frame = frame.set_index("condition")
    return [
        chart,
        Table(f"{title}, by confidence", frame, name=f"{name}_confidence_accuracy", folded=True),
    ]


def _of_suspects(counts: Counts, rows: pd.DataFrame, inside: BoolArray) -> dict[str, float]:
    def accuracy(rates: FloatArray) -> FloatArray:
        sums = rates[..., inside].sum(axis=-1)
        with np.errstate(invalid="ignore"):
            return np.asarray(100 * sums[..., 0] / sums.sum(axis=-1))

    line = {"n": len(identifications(rows)), "hits": int((rows["outcome"] == "target").sum())}
    # Filler choices alone would make it 0%, with no suspect identification behind it.
    has_any = rows["outcome"].isin(["target", "suspect"]).any()
    low, high = interval(accuracy(counts.resampled))
    if has_any and len(counts.resampled) and min(line["hits"], line["n"] - line["hits"]) < _FEW:
        least, most = _by_their_split(counts, line["hits"], line["n"])
        low, high = float(np.fmin(low, least)), float(np.fmax(high, most))
    values = [float(accuracy(counts.rates)), low, high]
    return line | dict(
        zip(("percent", "low_95", "high_95"), values if has_any else [math.nan] * 3, strict=True)
    )


def _by_their_split(counts: Counts, hits: int, choices: int) -> tuple[float, float]:
    """Jeffreys's interval for the share of choices that are hits, turned into an accuracy.

    Resampling six right choices can never give a wrong one, and so would claim certainty.
    """
    absent = counts.rows[counts.rows["target_present"] == 0]
    worth = np.where(absent["has_innocent_suspect"] == 1, 1, 1 / absent["lineup_size"]).mean()
    shares = stats.beta.ppf([0.025, 0.975], hits + 0.5, choices - hits + 0.5)
    right, wrong = shares / counts.lineups[0], (1 - shares) * worth / counts.lineups[1]
    low, high = 100 * right / (right + wrong)
    return low if hits else 0, high if hits < choices else 100


def _of_choices(rows: pd.DataFrame) -> dict[str, float]:
    return (
        rate_row(rows)
        if len(rows)
        else {"people": 0, "n": 0, "right": 0}
        | dict.fromkeys(("percent", "low_95", "high_95"), math.nan)
    )
