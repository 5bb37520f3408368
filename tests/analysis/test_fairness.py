"""The expected values are those of the R package r4lineups."""

import pandas as pd
import pytest

from facerecall.analysis import fairness, tredoux_e


@pytest.mark.parametrize(
    ("counts", "target", "expected"),
    [
        ([19, 18, 19, 6, 38, 6, 23, 4], 3, (5.693273, 4.942352, 6.713260, 5.962406, 0.142857, 7)),
        (
            [23, 38, 5, 12, 13, 4, 35, 3],
            6,
            (4.967425, 4.317335, 5.847996, 5.225564, 0.030075, 33.25),
        ),
        ([2, 13, 1, 14, 9, 3], 4, (3.834783, 3.142671, 4.917841, 3.857143, 0.333333, 3)),
    ],
)
def test_fairness_matches_r4lineups(counts, target, expected):
    found = (
        tredoux_e(counts),
        *fairness.tredoux_interval(counts),
        fairness.effective_size(counts),
        fairness.bias(counts, target),
        fairness.functional_size(counts, target),
    )
    assert found == pytest.approx(expected, abs=1e-6)
    people = [f"face{n}" for n in range(1, len(counts) + 1)]
    picked = pd.Series(people).repeat(counts)
    rows = pd.DataFrame(
        {"picked": picked, "target": people[target - 1], "members": ";".join(people)}
    )
    rows["version"] = "a"
    rows["outcome"] = (rows["picked"] == rows["target"]).map({True: "target", False: "filler"})
    line = fairness.fairness_tables(rows)[0].frame.iloc[0]
    assert (line["Tredoux's E"], line["functional size"]) == pytest.approx(
        (expected[0], expected[5])
    )


@pytest.mark.parametrize("counts", [[], [0, 0], [3, -1], [[1, 2]]])
def test_counts_that_are_no_counts_are_refused(counts):
    with pytest.raises(ValueError, match="counts must be"):
        tredoux_e(counts)
