"""Tests of every term, and what follows them. Expected values are R's, or from formulas."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from made_up import in_r
from support import facerecall, rows


def lineups(tmp_path, cells, factors, *options, each=60, choices=30, targets=1):
    """`cells` has each condition's hits, and may have its choices from target-absent lineups."""
    lines = []
    for cell, counts in cells.items():
        hits, chosen = counts if isinstance(counts, tuple) else (counts, choices)
        for n in range(each):
            sure, target = n // targets % 5 * 25, f"t{n % targets}"
            lines.append([*cell, target, "present", "suspect" if n < hits else "reject", sure])
            lines.append([*cell, target, "absent", "filler" if n < chosen else "reject", sure // 2])
    columns = [*factors, "target", "targetLineup", "responseType", "confidence"]
    pd.DataFrame(lines, columns=columns).assign(lineupSize=6).to_csv(tmp_path / "x.csv")
    by = [f"--by={name}" for name in factors]
    printed = facerecall("lineups", tmp_path / "x.csv", *by, *options, "--out", tmp_path / "out")
    return " ".join(printed.split())


def summary(tmp_path, name):
    return pd.read_csv(tmp_path / f"out/tables/summaries/{name}.csv")


def ps(tmp_path, outcome):
    return summary(tmp_path, "tests").query("outcome == @outcome").set_index("term")["p"]


def text(tmp_path, name="results"):
    return (tmp_path / f"out/publication/{name}.txt").read_text("utf-8")


def d_prime(hits, chosen, each=60):
    """With Gourevitch and Galanter's variance, for a false rate that is a sixth of the choices."""
    hit, share = hits / each, chosen / each
    z = stats.norm.ppf([hit, share / 6])
    spreads = np.array([hit * (1 - hit), share * (1 - share) / 36]) / stats.norm.pdf(z) ** 2
    return z[0] - z[1], spreads.sum() / each


def test_a_two_by_two_has_main_effects_and_an_interaction_of_d_prime_and_area(tmp_path):
    cells = {("a", "c"): 25, ("a", "d"): 27, ("b", "c"): 38, ("b", "d"): 39}
    printed = lineups(tmp_path, cells, ["size", "delay"])
    values, variances = np.array([d_prime(hits, 30) for hits in cells.values()]).T
    signs = {"size": [-1, -1, 1, 1], "delay": [-1, 1, -1, 1], "size:delay": [1, -1, -1, 1]}
    z = {term: abs(values @ own) / np.sqrt(variances.sum()) for term, own in signs.items()}
    expected = {term: 2 * stats.norm.sf(own) for term, own in z.items()}
    assert ps(tmp_path, "d_prime").to_dict() == pytest.approx(expected, abs=0.005)
    assert [*ps(tmp_path, "partial_area").index] == [*signs]
    assert [*rows(tmp_path / "out/tables/summaries/tests.csv")[0]][:5] == [
        *("outcome", "term", "statistic", "df", "p")
    ]
    assert "d\u2032 was higher for \u201cb\u201d than for \u201ca\u201d" in printed
    criteria = summary(tmp_path, "lineups_d_prime")["c"]
    assert criteria[0] == pytest.approx(-stats.norm.ppf([25 / 60, 30 / 360]).mean())


def test_a_three_way_interaction_is_found_and_taken_apart(tmp_path):
    cells = {
        tuple(f"{name}{n}" for name, n in zip("xyz", levels, strict=True)): 44
        if sum(levels) % 2
        else 16
        for levels in product((0, 1), repeat=3)
    }
    printed = lineups(tmp_path, cells, [*"xyz"])
    found = summary(tmp_path, "tests").query("outcome == 'correct'").set_index("term")
    g = stats.chi2_contingency([[176, 64], [64, 176]], False, "log-likelihood").statistic
    assert found["statistic"]["x:y:z"] == pytest.approx(g, rel=0.03)
    assert found["p"].drop("x:y:z").min() > 0.9
    assert "The effect of \u201cx\u201d depended on \u201cy\u201d and \u201cz\u201d" in printed
    simple = summary(tmp_path, "lineups_contrasts").query("effect == 'x by y by z'")
    ratio = (44 / 16) ** 2
    assert [*simple["odds ratio"]] == pytest.approx([ratio, 1 / ratio, 1 / ratio, ratio], rel=0.001)
    assert simple["p_holm"].min() == pytest.approx(4 * simple["p_two_sided"].min())


def test_terms_of_three_levels_have_rs_likelihood_ratio_tests(tmp_path):
    hits = dict(zip(product("abc", "pq"), (20, 24, 30, 22, 41, 25), strict=True))
    lineups(tmp_path, hits, ["x", "y"])
    glm = in_r(
        "d <- subset(read.csv('x.csv'), targetLineup == 'present');"
        "options(contrasts = c('contr.sum', 'contr.poly'));"
        "drop1(glm(responseType == 'suspect' ~ x * y, binomial, d), ~ ., test = 'LRT')[-1, ]",
        tmp_path,
    )
    found = summary(tmp_path, "tests").query("outcome == 'correct'")
    assert [*found["statistic"] * found["df"]] == pytest.approx([*glm["LRT"]], rel=0.03)
    assert "With Holm's correction, the rate" in text(tmp_path)


def test_an_empty_cell_loses_no_level(tmp_path):
    lineups(tmp_path, {("a", "c"): 20, ("b", "c"): 35, ("a", "d"): 40}, ["x", "y"])
    ratios = summary(tmp_path, "lineups_contrasts").set_index("effect")["odds ratio"]
    assert ratios.to_dict() == pytest.approx({"x": 35 / 25 * 2, "y": 4}, rel=0.001)
    assert [*ps(tmp_path, "d_prime").index] == ["x", "y"]
    assert "cannot show the interaction of \u201cx\u201d and \u201cy\u201d" in text(tmp_path)
    assert "higher for \u201cb\u201d than for \u201ca\u201d in \u201cc\u201d" in text(tmp_path)
    assert "a mean for each condition that had data" in text(tmp_path, "analysis")
    assert "their interaction" not in text(tmp_path, "analysis")


def test_a_rate_of_zero_keeps_the_comparison_of_d_prime(tmp_path):
    lineups(tmp_path, {("a",): (30, 30), ("b",): (30, 0)}, ["x"])
    found = summary(tmp_path, "lineups_differences").query('measure == "d\'"')
    expected = d_prime(30, 0.5)[0] - d_prime(30, 30)[0]
    assert found["difference"].item() == pytest.approx(expected)
    assert "was moved by half a response" in text(tmp_path, "analysis")


def test_six_targets_that_do_not_differ_widen_no_interval(tmp_path):
    lineups(tmp_path, {("a",): (60, 60)}, ["x"], each=120, targets=6)
    [found] = summary(tmp_path, "lineups_d_prime").to_dict("records")
    width = 2 * 1.96 * np.sqrt(d_prime(60, 60, 120)[1])
    assert found["d' to"] - found["d' from"] == pytest.approx(width, rel=0.03)


def test_equivalence_is_two_one_sided_tests(tmp_path):
    cells = {("a",): (150, 150), ("b",): (156, 150)}
    printed = lineups(tmp_path, cells, ["x"], "--smallest-d-prime", 0.35, each=300)
    (first, one), (second, other) = (d_prime(*own, 300) for own in cells.values())
    expected = stats.norm.sf((0.35 - (second - first)) / np.sqrt(one + other))
    found = summary(tmp_path, "lineups_differences")["p_equivalence"][0]
    assert found == pytest.approx(expected, abs=0.001)
    assert "smaller than the least that matters" in printed
    assert "\u201cb\u201d and \u201ca\u201d were equivalent" in text(tmp_path)


def test_calibration_and_accuracy_by_response_time(tmp_path):
    choices = [("present", "suspect", 90)] * 24 + [("absent", "filler", 90)] * 6
    choices += [("present", "suspect", 50)] * 10 + [("absent", "filler", 50)] * 20
    lines = [*choices, *[("present", "reject", 50)] * 16, *[("absent", "reject", 50)] * 24]
    frame = pd.DataFrame(lines, columns=["targetLineup", "responseType", "confidence"])
    frame.assign(lineupSize=6, responseTime=range(1, 101)).to_csv(tmp_path / "x.csv")
    facerecall("lineups", tmp_path / "x.csv", "--scale", 0, 100, "--out", tmp_path / "out")
    [found] = summary(tmp_path, "lineups_calibration").to_dict("records")
    overall = 34 / 60
    explained = ((0.8 - overall) ** 2 + (1 / 3 - overall) ** 2) / 2 / (overall * (1 - overall))
    assert [found[name] for name in ("C", "over- or underconfidence", "ANDI")] == pytest.approx(
        [(0.1**2 + (0.5 - 1 / 3) ** 2) / 2, 0.7 - overall, (60 * explained - 1) / 59]
    )
    thirds = summary(tmp_path, "lineups_time_accuracy")
    assert [*thirds["n"]] == [20, 20, 20]
    assert [*thirds["percent"][:2]] == pytest.approx([100, 100 * 14 / (14 + 6 / 6)])


def test_targets_that_are_unevenly_spread_turn_no_comparison_round(tmp_path):
    """Each target is found more often in b, but b has mostly the hard one."""
    lines = []
    for level, target, count, hits in (
        *(("a", "easy", 170, 119), ("a", "hard", 30, 3)),
        *(("b", "easy", 30, 27), ("b", "hard", 170, 51)),
    ):
        for n in range(count):
            lines.append([level, target, "present", "suspect" if n < hits else "reject"])
            lines.append([level, target, "absent", "filler" if n % 2 else "reject"])
    frame = pd.DataFrame(lines, columns=["x", "target", "targetLineup", "responseType"])
    frame.assign(lineupSize=6).to_csv(tmp_path / "x.csv")
    printed = facerecall("lineups", tmp_path / "x.csv", "--by", "x", "--out", tmp_path / "out")
    assert summary(tmp_path, "lineups_contrasts")["odds ratio"].item() > 3
    assert summary(tmp_path, "lineups_differences")["low_95"].item() > 0
    assert "allow for that. The rate for a given target was higher" in " ".join(printed.split())


def test_unequal_numbers_of_present_and_absent_lineups_give_d_primes_variance(tmp_path):
    lines = [["present", "suspect" if n < 180 else "reject"] for n in range(300)]
    lines += [["absent", "suspect" if n < 10 else "reject"] for n in range(50)]
    frame = pd.DataFrame(lines, columns=["targetLineup", "responseType"])
    frame.assign(lineupSize=6).to_csv(tmp_path / "x.csv")
    facerecall("lineups", tmp_path / "x.csv", "--out", tmp_path / "out")
    rates = np.array([0.6, 0.2])
    variance = rates * (1 - rates) / [300, 50] / stats.norm.pdf(stats.norm.ppf(rates)) ** 2
    [found] = summary(tmp_path, "lineups_d_prime").to_dict("records")
    assert found["d' to"] - found["d'"] == pytest.approx(1.96 * np.sqrt(variance.sum()), rel=0.02)
