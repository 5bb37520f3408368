import numpy as np
import pytest
from scipy import stats

from facerecall.analysis.stats import influence
from facerecall.analysis.stats.scenarios import FIRST, DPrime, Identification
from support import facerecall, rows


def powers(tmp_path, *options, runs=200):
    out = tmp_path / f"power{len([*tmp_path.iterdir()])}.csv"
    facerecall("power", *options, "--runs", runs, "--out", out)
    return [float(row["power"]) for row in rows(out)]


def by_formula(standard_errors):
    return pytest.approx(100 * stats.norm.cdf(standard_errors - 1.96), abs=8)


def test_stated_rates_are_the_rates_that_a_large_study_would_see():
    scenario = Identification((0.2, 0.6), sds=(1, 1, 1))
    study = scenario.plan(20_000, 2)
    study["correct"] = scenario.answers(study, np.random.default_rng(1))
    assert study.groupby(FIRST)["correct"].mean().tolist() == pytest.approx([0.2, 0.6], abs=0.01)


def test_stated_d_primes_are_those_that_a_large_study_would_see():
    scenario = DPrime((1.0, 1.8), sds=(1, 0, 0))
    spec = scenario.with_choices(scenario.specified(40_000, 0), np.random.default_rng(1))
    found = [each.d_prime for each in influence.conditions_of(spec, ())]
    assert found == pytest.approx([1, 1.8], abs=0.04)


@pytest.mark.slow
def test_power_matches_a_published_simulation_and_keeps_its_files(tmp_path):
    """Another implementation gave 47% for 30 constructors and 88% for 80."""
    sizes = ("--constructors", "30,80", "--judges", 10, "--composites", 3)
    assert powers(tmp_path, "--rates", 51, 61, *sizes, runs=150) == pytest.approx([47, 88], abs=9)
    assert (tmp_path / "power0.pdf").read_bytes().startswith(b"%PDF")
    command = ("power", "--rates", 51, 61, "--out", tmp_path / "power0.png")
    assert "exists already" in facerecall(*command, code=1)
    assert "percentages" in facerecall("power", "--rates", 0.51, 0.61, code=1)
    assert "--d-primes" in facerecall(*command, "--measure", "partial_area", code=1)


def test_power_for_memory_matches_the_formula_and_falls_with_a_sample_of_targets(tmp_path):
    """Half of 400 people have the target in their lineup, which is 100 in each group."""
    options = ("--rates", 50, 70, "--participants", 400, "--sds", 0.5, 0, 1)
    size = 2 * (np.arcsin(0.7**0.5) - np.arcsin(0.5**0.5))
    assert powers(tmp_path, *options) == [by_formula(size * np.sqrt(100 / 2))]
    # A paired t test over six targets, with binomial noise and an SD of 1 in log odds.
    noncentrality = 0.95 / np.sqrt((1 + 2 / (100 / 6 * 0.21)) / 6)
    least = 100 * stats.nct.sf(stats.t.ppf(0.975, 5), 5, noncentrality)
    assert least - 8 < powers(tmp_path, *options, "--targets", 6)[0] < least + 18


def test_power_for_an_interaction_matches_woolfs_formula(tmp_path):
    options = ("--rates", 50, 50, "--interaction", 40, 66, "--participants", 800, "--sds", 0, 0, 0)
    error = np.sqrt(sum(1 / (100 * p * (1 - p)) for p in (0.5, 0.5, 0.4, 0.66)))
    assert powers(tmp_path, *options) == [by_formula(np.log(66 / 34 * 60 / 40) / error)]


def test_power_for_d_prime_matches_its_formula_and_the_area_has_about_as_much(tmp_path):
    """Gourevitch and Galanter's variance, for a false rate that is a sixth of the choices."""
    options, false = ("--d-primes", 1.2, 1.7, "--participants", 400, "--sds", 0, 0, 0), 0.5 / 6
    z = np.array([1.2, 1.7]) + stats.norm.ppf(false)
    variance = (stats.norm.cdf(z) * stats.norm.sf(z) / stats.norm.pdf(z) ** 2).sum()
    variance += 2 * 0.25 / (6 * stats.norm.pdf(stats.norm.ppf(false))) ** 2
    [found] = powers(tmp_path, *options)
    assert found == by_formula(0.5 / np.sqrt(variance / 100))
    assert powers(tmp_path, *options, "--measure", "partial_area") == [pytest.approx(found, abs=15)]


def test_power_for_naming_grows_with_the_targets(tmp_path):
    options = ("--rates", 15, 35, "--judges", 10)
    command = ("power", *options, "--measure", "naming", "--constructors", 9)
    assert "--constructors" in facerecall(*command, code=1)
    few, many = powers(tmp_path, *options, "--targets", "6,30", runs=50)
    assert few < 65 < 75 < many
