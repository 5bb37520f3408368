import numpy as np
import pandas as pd
import pytest
from scipy import stats

from facerecall.analysis.stats.designs import Identification
from facerecall.analysis.stats.mixed import UnfitError, fit
from facerecall.analysis.stats.rates import rate_of
from facerecall.analysis.thesis import reanalysis
from support import REPOSITORY, facerecall, rows

GROUPS = ["participant", "composite", "judge"]
# From lme4 1.1.31, for each experiment: glmer(cbind(judges_correct, judges_incorrect) ~ 0 + target
#   + (1 | participant) + (1 | composite), family = binomial)
LME4 = {
    1: ([0.890643, 0.335944, -1.055804], [0.252786, 0.248652, 0.262475], [0.35452, 0.73274]),
    2: ([0.396568, -1.790386], [0.270452, 0.304873], [0.82019, 0.31188]),
}


@pytest.mark.parametrize("experiment", LME4)
def test_the_thesiss_rows_give_lme4s_fit_as_counts_and_as_single_judgements(experiment):
    raw = pd.read_csv(REPOSITORY / "results/thesis/constructions.csv")
    raw = raw[raw["experiment"] == experiment].rename(columns={"target": "condition"})
    single = pd.concat(
        raw.loc[raw.index.repeat(raw[column])].assign(correct=right)
        for column, right in (("judges_correct", 1), ("judges_incorrect", 0))
    ).reset_index(names="composite")
    means, errors, sds = LME4[experiment]
    for model in (reanalysis(raw), fit(single, "correct", ["condition"], GROUPS[:2])):
        assert model.means == pytest.approx(means, abs=0.002)
        assert np.sqrt(np.diag(model.covariance)) == pytest.approx(errors, rel=0.03)
        assert [*model.sds.values()] == pytest.approx(sds, abs=0.003)


def test_one_answer_each_gives_the_textbook_odds_ratios_and_interaction():
    right = {("a", "c"): 10, ("b", "c"): 20, ("a", "d"): 15, ("b", "d"): 35}
    table = [(*cell, int(n < count)) for cell, count in right.items() for n in range(40)]
    frame = pd.DataFrame(table, columns=["x", "y", "correct"]).assign(participant=range(160))
    x, _, both = (
        each[2] for each in fit(frame, "correct", ["x", "y"], ["participant"]).contrasts()
    )
    ratios = np.log([(20 / 20) / (10 / 30), (35 / 5) / (15 / 25)])
    woolf = np.sqrt(sum(1 / count + 1 / (40 - count) for count in right.values()))
    assert (x.value, x.error) == pytest.approx((ratios.mean(), woolf / 2), abs=0.002)
    assert (both.value, both.error) == pytest.approx((ratios[1] - ratios[0], woolf), abs=0.002)


def test_ratings_give_the_t_test_on_constructors_means():
    random = np.random.default_rng(1)
    person = np.repeat(range(60), 8)
    frame = pd.DataFrame({"participant": person, "level": person % 2})
    frame["rating"] = (
        3 + 0.5 * frame["level"] + random.normal(size=60)[person] + random.normal(size=480)
    )
    found = next(fit(frame, "rating", ["level"], ["participant"], is_binary=False).contrasts())[2]
    means = frame.groupby("participant")["rating"].mean()
    test = stats.ttest_ind(means[1::2], means[::2])
    assert found.value / found.error == pytest.approx(test.statistic, rel=0.002)


def test_what_cannot_be_fitted_says_why():
    study = Identification((0.5, 0.6)).simulate(8, 5, np.random.default_rng(1))
    with pytest.raises(UnfitError, match="0 needs data from 3 participants, and has 2"):
        fit(study[study["participant"] < 4], "correct", ["level"], GROUPS)


def test_a_condition_with_no_right_answer_gets_haldanes_odds_ratio():
    table = [(level, int(n < right)) for level, right in (("a", 0), ("b", 12)) for n in range(40)]
    frame = pd.DataFrame(table, columns=["x", "correct"]).assign(participant=range(80))
    model = fit(frame, "correct", ["x"], ["participant"])
    found = next(model.contrasts())[2]
    assert found.value == pytest.approx(np.log((12.5 / 28.5) / (0.5 / 40.5)), abs=0.01)
    assert found.error == pytest.approx(
        np.sqrt(sum(1 / np.array([12.5, 28.5, 0.5, 40.5]))), rel=0.02
    )


def crossed(effects, judges=10):
    """Two conditions with three composites of each target, whose ratings differ by its effect."""
    level, target, copy, judge = np.indices((2, len(effects), 3, judges)).reshape(4, -1)
    made = (level * len(effects) + target) * 3 + copy
    frame = pd.DataFrame({"level": level, "target": target, "participant": made})
    noise = np.random.default_rng(1).normal(size=len(frame))
    return frame.assign(
        judge=(level * 3 + copy) * judges + judge, rating=level * effects[target] + noise
    )


def test_an_effect_that_differs_between_targets_is_tested_against_them():
    frame = crossed(np.random.default_rng(2).normal(0.5, 1, 12))
    model = fit(frame, "rating", ["level"], ["participant", "judge"], is_binary=False)
    means = frame.pivot_table("rating", "target", "level")
    paired = stats.ttest_rel(means[1], means[0])
    assert next(model.contrasts())[2].p == pytest.approx(paired.pvalue, rel=0.25)


@pytest.mark.parametrize("alike", ["judge", "target"])
def test_a_rate_is_no_surer_than_its_judges_or_its_targets_allow(alike):
    frame = crossed(np.zeros(10)).query("level == 0 and participant % 3 == 0")
    frame = frame.assign(correct=frame[alike] % 2)  # five of the ten are always right
    found, exact = rate_of(frame), stats.binomtest(5, 10).proportion_ci()
    assert (found.low, found.high) == pytest.approx((exact.low, exact.high), abs=0.05)


def test_stated_rates_are_the_rates_that_a_large_study_would_see():
    study = Identification((0.2, 0.6), sds=(1, 1, 1)).simulate(20_000, 2, np.random.default_rng(1))
    assert study.groupby("level")["correct"].mean().tolist() == pytest.approx([0.2, 0.6], abs=0.01)


def test_power_matches_a_published_simulation_and_keeps_its_files(tmp_path):
    """Another implementation gave 47% for 30 constructors and 88% for 80."""
    sizes = ("--constructors", "30,80", "--judges", 10, "--composites", 3, "--runs", 150)
    command = ("power", "--rates", 51, 61, *sizes, "--out", tmp_path / "power.png")
    facerecall(*command)
    assert [float(row["power"]) for row in rows(tmp_path / "power.csv")] == pytest.approx(
        [47, 88], abs=9
    )
    assert (tmp_path / "power.pdf").read_bytes().startswith(b"%PDF")
    assert "exists already" in facerecall(*command, code=1)
    assert "percentages" in facerecall("power", "--rates", 0.51, 0.61, code=1)


def test_power_for_memory_matches_the_formula_for_two_proportions(tmp_path):
    """Half of 400 people have the target in their lineup, which is 100 in each group."""
    facerecall(
        "power", "--rates", 50, 68, "--participants", 400, "--runs", 200, "--out", tmp_path / "p"
    )
    size = 2 * (np.arcsin(0.68**0.5) - np.arcsin(0.5**0.5)) * np.sqrt(100 / 2)
    [found] = rows(tmp_path / "p.csv")
    assert float(found["power"]) == pytest.approx(100 * stats.norm.cdf(size - 1.96), abs=8)


def test_power_for_naming_grows_with_the_targets(tmp_path):
    command = ("power", "--rates", 15, 35, "--judges", 10, "--runs", 30, "--out", tmp_path / "p")
    assert "--constructors" in facerecall(
        *command, "--measure", "naming", "--constructors", 9, code=1
    )
    facerecall(*command, "--targets", "6,30")
    few, many = (float(row["power"]) for row in rows(tmp_path / "p.csv"))
    assert few < 65 < 75 < many


def test_groups_of_targets_are_tested_against_their_targets():
    random = np.random.default_rng(3)
    person, target = np.indices((40, 4)).reshape(2, -1)
    frame = pd.DataFrame({"participant": person, "target": target, "group": target % 2})
    frame["rating"] = np.array([1, 3, 2, 6])[target] + random.normal(0, 0.3, len(frame))
    frame.attrs["by_target"] = ["group"]
    found = next(fit(frame, "rating", ["group"], ["participant"], is_binary=False).contrasts())
    assert found.estimate.p == pytest.approx(stats.ttest_ind([3, 6], [1, 2]).pvalue, rel=0.1)
    assert not [
        *fit(
            frame[frame["target"] < 3], "rating", ["group"], ["participant"], is_binary=False
        ).contrasts()
    ]
