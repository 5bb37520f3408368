"""The expected values are those of the R package r4lineups, and of pyWitness's first tutorial."""

import pandas as pd
import pytest

from facerecall.analysis import fairness, tredoux_e
from facerecall.analysis.stats.detection import detection, diagnosticity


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


def test_diagnosticity():
    assert diagnosticity(19 / 133, 3 / 133) == pytest.approx(6.333333, abs=1e-6)


def lineups(condition, hits, present, fillers, absent):
    rows = []
    for is_there, outcome, counts, total in (
        (1, "target", hits, present),
        (0, "filler", fillers, absent),
    ):
        sure = [
            level for level, n in zip(range(100, -1, -10), counts, strict=True) for _ in range(n)
        ]
        rows += [(is_there, outcome, level) for level in sure]
        rows += [(is_there, "nobody", 50)] * (total - len(sure))
    frame = pd.DataFrame(rows, columns=["target_present", "outcome", "confidence"])
    return frame.assign(participant=range(len(frame)), lineup_size=6, condition=condition)


def tables_of(rows):
    found = detection(rows, "condition", "x")
    return {each.name: each.frame for each in found if hasattr(each, "frame")}


def test_d_prime_and_partial_area_match_pywitness():
    hits, fillers = [41, 33, 54, 68, 42, 18, 10, 4, 4, 1, 2], [6, 8, 14, 20, 26, 20, 10, 8, 5, 7, 2]
    found = tables_of(lineups("a", hits, 447, fillers, 443))
    line = found["x_d_prime"].loc["a"]
    assert (line["d'"], line["partial area"]) == pytest.approx(
        (1.9752208100, 0.0205420132), abs=1e-9
    )
    assert 1.75 < line["d' from"] < line["d'"] < line["d' to"] < 2.2
    sure = found["x_confidence_accuracy"].set_index("confidence").loc["90 to 100", "percent"]
    assert sure == pytest.approx(100 * (74 / 447) / (74 / 447 + 14 / 443 / 6))


def test_areas_share_a_range_and_a_rate_of_zero_gives_no_d_prime():
    def only(count):
        return [count] + [0] * 10

    both = [lineups("a", only(50), 100, only(60), 100), lineups("b", only(50), 100, only(30), 100)]
    areas = tables_of(pd.concat(both))["x_d_prime"]["partial area"]
    assert areas.tolist() == pytest.approx([0.05 * 0.25 / 2, 0.05 * 0.5 / 2])
    assert "d'" not in tables_of(lineups("a", only(50), 100, only(0), 100))["x_d_prime"]
