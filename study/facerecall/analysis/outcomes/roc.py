"""The ROC: correct against false identifications, at each level of confidence."""

from collections.abc import Mapping, Sequence

import pandas as pd

from facerecall.analysis.figures import axes_for, plain
from facerecall.analysis.parts import Part
from facerecall.analysis.stats.detection import Identifications
from facerecall.analysis.tables import Table
from facerecall.plumbing.english import listed


def roc(
    groups: Mapping[str, Identifications], confidences: Sequence[float], name: str
) -> list[Part]:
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
