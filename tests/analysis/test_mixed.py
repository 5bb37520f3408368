"""The models and their tests, against textbook formulas, lme4 and lmerTest."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from facerecall.analysis import effects
from facerecall.analysis.report.thesis import reanalysis
from facerecall.analysis.stats.comparisons import Measure
from facerecall.analysis.stats.equations import Equations, Predictors
from facerecall.analysis.stats.hypotheses import holm
from facerecall.analysis.stats.laplace import is_separated
from facerecall.analysis.stats.linear import LinearFit
from facerecall.analysis.stats.logistic import LogisticFit
from facerecall.analysis.stats.rates import rate_of
from facerecall.analysis.stats.specification import UnfitError, specify
from facerecall.analysis.tidy.design import Design
from made_up import design_of, drawn, in_r, judged, named, said, table, varying, with_conditions
from support import REPOSITORY

# From lme4 1.1.31, for each experiment: glmer(cbind(judges_correct, judges_incorrect) ~ 0 + target
#   + (1 | participant) + (1 | composite), family = binomial)
LME4 = {
    1: ([0.890643, 0.335944, -1.055804], [0.35452, 0.73274]),
    2: ([0.396568, -1.790386], [0.82019, 0.31188]),
}
SECOND_LESS_FIRST = np.array([-1.0, 1])


def ratings(rows, factors=("factor_x",), design=None):
    spec = specify(rows, factors, design or Design())
    return Measure.of_means(LinearFit(spec, spec.rows["rating"].to_numpy(float)))


@pytest.mark.parametrize("experiment", LME4)
def test_the_thesiss_rows_give_lme4s_fit(experiment):
    raw = pd.read_csv(REPOSITORY / "results/thesis/constructions.csv")
    fit = reanalysis(raw[raw["experiment"] == experiment].rename(columns={"target": "condition"}))
    means, sds = LME4[experiment]
    assert fit.means == pytest.approx(means, abs=0.002)
    assert fit.sds == pytest.approx(sds, abs=0.003)


def test_one_answer_each_gives_the_textbook_odds_ratio_and_likelihood_ratio():
    right = {"a": 100, "b": 130}
    lines = [(level, int(n < count)) for level, count in right.items() for n in range(300)]
    rows = pd.DataFrame(lines, columns=["factor_x", "correct"]).assign(participant=range(600))
    fit = LogisticFit(specify(rows, ["factor_x"], Design()), rows["correct"].to_numpy(float))
    found = fit.estimate(SECOND_LESS_FIRST)
    g = stats.chi2_contingency([[100, 200], [130, 170]], False, "log-likelihood").statistic
    assert (np.exp(found.value), found.t**2) == pytest.approx((130 / 170 * 2, g), rel=0.005)
    # R's confint(glm(cbind(c(100, 130), c(200, 170)) ~ c(0, 1), binomial))
    assert (found.low, found.high) == pytest.approx((0.09448, 0.75756), abs=0.003)


def test_ratings_give_the_t_test_on_constructors_means():
    random, person = np.random.default_rng(1), np.repeat(range(60), 8)
    rows = pd.DataFrame({"participant": person, "factor_x": person % 2})
    rows["rating"] = person % 2 / 2 + random.normal(size=60)[person] + random.normal(size=480)
    found, means = (
        ratings(rows).fit.estimate(SECOND_LESS_FIRST),
        rows.groupby(person)["rating"].mean(),
    )
    test = stats.ttest_ind(means[1::2], means[::2])
    assert (found.t, found.freedom, found.p) == pytest.approx(
        (test.statistic, 58, test.pvalue), rel=0.002
    )


def test_an_unbalanced_crossed_study_gives_lmertests_tests(tmp_path):
    random = np.random.default_rng(5)
    rows = pd.concat([judged(3, 8, 25, is_within=True).assign(factor_y=y) for y in "pq"])
    rows = rows.sample(frac=0.7, random_state=1)
    rows["rating"] = random.normal(size=len(rows)) + (rows["factor_x"] == "b") / 2
    for columns in (
        ["judge"],
        ["target"],
        ["participant"],
        ["judge", "factor_x"],
        ["target", "factor_y"],
    ):
        rows["rating"] += varying(rows, random, 0.6, *columns)
    rows.to_csv(tmp_path / "rows.csv")
    lmer = in_r(
        "library(lmerTest); d <- read.csv('rows.csv', stringsAsFactors = TRUE);"
        "d$y <- c(-1, 1)[d$factor_y]; anova(lmer(rating ~ factor_x * factor_y + (1 | participant)"
        " + (1 | judge) + (1 | target) + (0 + y | participant) + (1 | judge:factor_x)"
        " + (0 + y | judge) + (0 + y | target) + (1 | judge:factor_x:factor_y), d))",
        tmp_path,
    )
    measure = ratings(rows, ["factor_x", "factor_y"])
    found = [measure.test(term) for term in measure.grid.terms()]
    assert [each.statistic for each in found] == pytest.approx([*lmer["F value"]], rel=0.02)
    freedoms = lmer["DenDF"].clip(upper=25 - 1)  # the number of judges limits ours
    assert [each.error_freedom for each in found] == pytest.approx([*freedoms], rel=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_the_eliminated_equations_give_the_traces_of_the_whole_matrices(seed):
    random = np.random.default_rng(seed)
    rows = judged(2 + seed % 2, 6, 9, is_within=seed % 3 > 0).sample(frac=0.8, random_state=seed)
    rows["factor_y"] = random.choice([*"pq"], len(rows))
    spec = specify(rows, ["factor_x", "factor_y"], Design())
    weights, variances = random.uniform(0.2, 2, len(rows)), random.uniform(0, 1, len(spec.random))
    single, double = Equations(Predictors(spec.fixed, spec.random), weights, variances).traces()
    patterns = np.array([(term.matrix() @ term.matrix().T).toarray() for term in spec.random])
    inverse = np.linalg.inv(np.diag(1 / weights) + np.tensordot(variances, patterns, 1))
    part = inverse @ spec.fixed
    each = (inverse - part @ np.linalg.solve(spec.fixed.T @ part, part.T)) @ patterns
    assert single == pytest.approx(np.einsum("aii->a", each))
    assert double == pytest.approx(np.einsum("aij,bji->ab", each, each), abs=1e-6)


def test_judges_who_prefer_a_condition_are_no_sign_of_an_effect():
    """Without a slope for judges, 17% of such studies reject."""
    rows, random = judged(judges=20, is_within=True), np.random.default_rng(17)
    spec, rejected = specify(rows, ["factor_x"], Design()), 0
    for _ in range(200):
        rating = varying(rows, random, 0.8, "judge") * np.where(rows["factor_x"] == "a", -0.5, 0.5)
        rating += varying(rows, random, 0.3, "participant") + random.normal(size=len(rows))
        rejected += LinearFit(spec, rating).estimate(SECOND_LESS_FIRST).p < 0.05
    assert 3 <= rejected <= 17


def test_an_effect_that_differs_between_targets_is_tested_against_them():
    rows, random = judged(targets=12, judges=30), np.random.default_rng(2)
    rows["rating"] = (rows["factor_x"] == "b") * (0.5 + varying(rows, random, 1, "target"))
    rows["rating"] += varying(rows, random, 1, "target") + random.normal(size=len(rows))
    means = rows.pivot_table("rating", "target", "factor_x")
    paired = stats.ttest_rel(means["b"], means["a"])
    assert ratings(rows).test(("factor_x",)).p == pytest.approx(paired.pvalue, rel=0.1)


def test_groups_of_targets_are_tested_against_their_targets():
    person, target = np.indices((40, 4)).reshape(2, -1)
    rows = pd.DataFrame({"participant": person, "target": target, "factor_x": target % 2})
    noise = np.random.default_rng(3).normal(0, 0.3, len(rows))
    rows["rating"], design = np.array([1, 3, 2, 6])[target] + noise, Design(of_targets=["factor_x"])
    found = ratings(rows, design=design).test(("factor_x",))
    assert found.p == pytest.approx(stats.ttest_ind([3, 6], [1, 2]).pvalue, rel=0.1)
    assert ratings(rows[rows["target"] < 3], design=design).test(("factor_x",)) is None


@pytest.mark.parametrize("hits_in_the_first", [0, 1])
def test_naming_of_none_against_a_quarter_differs(hits_in_the_first):
    rows = judged()
    hits = np.concatenate([[hits_in_the_first], np.zeros(9), [5, 0, 3, 2, 6, 1, 2, 4, 0, 2]])
    correct = (np.arange(200) + np.arange(200) // 10 * 3) % 10 < np.repeat(hits, 10)
    assert stats.ttest_rel(hits[10:], hits[:10]).pvalue < 0.005
    parts = effects.naming(named(rows, correct), design_of(rows))
    assert table(parts, "naming_tests")["p_two_sided"].item() < 0.005
    assert table(parts, "naming_contrasts")["low_95"].item() > 2
    assert "was higher for \u201cb\u201d than for \u201ca\u201d" in said(parts, "summary")


def test_a_study_in_which_everyone_is_right_has_no_test():
    rows = judged(levels=3)
    parts = effects.naming(named(rows, np.ones(len(rows))), design_of(rows))
    assert "cannot be compared: every answer is the same" in said(parts)
    assert "p =" not in said(parts)


@pytest.mark.parametrize("seed", range(5))
def test_df_never_exceed_the_people(seed):
    rows, random = judged(targets=6, judges=20), np.random.default_rng(seed)
    fit = LogisticFit(specify(rows, ["factor_x"], Design()), 1.0 * drawn(np.zeros(240), random))
    assert 5 <= fit.freedom(SECOND_LESS_FIRST) < 40


def test_what_cannot_be_fitted_says_why():
    with pytest.raises(UnfitError, match="a needs data from 3 participants, and has 2"):
        specify(judged(targets=2), ["factor_x"], Design())


@pytest.mark.parametrize("alike", ["judge", "target"])
def test_a_rate_is_no_surer_than_its_judges_or_its_targets_allow(alike):
    rows = judged(levels=1)
    rows["correct"] = rows[alike].str[1:].astype(int) % 2  # five of the ten are always right
    found, exact = rate_of(rows, Design()), stats.binomtest(5, 10).proportion_ci()
    assert (found.low, found.high) == pytest.approx((exact.low, exact.high), abs=0.05)


def test_holms_correction_is_rs():
    assert holm([0.01, 0.04, 0.03, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.6])  # p.adjust


def test_naming_has_t_tests_by_target_and_by_judge_with_cohens_d():
    rows, random = judged(), np.random.default_rng(4)
    rows = named(rows, drawn((rows["factor_x"] == "b") - 1.0, random))
    found = table(effects.naming(rows, design_of(rows)), "naming_t_tests")
    targets, judges = (rows.pivot_table("correct", by, "factor_x") for by in ("target", "judge"))
    paired = stats.ttest_rel(targets["b"], targets["a"])
    apart = stats.ttest_ind(judges["b"].dropna(), judges["a"].dropna())
    assert [*found["t"]] == pytest.approx([paired.statistic, apart.statistic])
    assert found["d"]["judge"] == pytest.approx(apart.statistic * np.sqrt(2 / 10))


def test_construction_times_are_compared_as_logarithms():
    minutes = np.random.default_rng(1).lognormal(np.repeat([2, 2.4], 15), 0.3)
    rows = {"participant": range(30), "factor_x": np.repeat([*"ab"], 15), "minutes": minutes}
    rows = with_conditions(pd.DataFrame(rows))
    [found] = table(
        effects.construction_time(rows, design_of(rows)), "construction_time_contrasts"
    ).to_dict("records")
    assert found["ratio"] == pytest.approx(stats.gmean(minutes[15:]) / stats.gmean(minutes[:15]))
    assert found["p_two_sided"] == pytest.approx(
        stats.ttest_ind(*np.log(minutes).reshape(2, -1)).pvalue
    )


def test_few_answers_from_people_who_differ_much_give_glmers_odds_ratio_and_interval(tmp_path):
    person, level, _ = np.indices((500, 2, 2)).reshape(3, -1)
    rows, random = (
        pd.DataFrame({"participant": person, "factor_x": level}),
        np.random.default_rng(1),
    )
    rows["correct"] = 1.0 * drawn(
        varying(rows, random, 1.7, "participant") + 1.5 * level - 0.7, random
    )
    rows.to_csv(tmp_path / "rows.csv")
    glmer = in_r(
        "library(lme4); d <- read.csv('rows.csv'); d$s <- 2 * d$factor_x - 1; coef(summary(glmer("
        "correct ~ factor_x + (1 | participant) + (0 + s | participant), d, binomial)))",
        tmp_path,
    )
    value, error = glmer.iloc[1, :2]
    fit = LogisticFit(specify(rows, ["factor_x"], Design()), rows["correct"].to_numpy())
    found = fit.estimate(SECOND_LESS_FIRST)
    assert found.value == pytest.approx(value, abs=0.01)
    assert (found.low, found.high) == pytest.approx(
        (value - 1.96 * error, value + 1.96 * error), abs=0.05
    )
    assert fit.t(SECOND_LESS_FIRST, found.high) == pytest.approx(-1.96, abs=0.02)


def test_a_filter_that_leaves_no_rows_is_said_to():
    rows = named(judged(), np.ones(200))[:0]
    for analysis in (effects.naming, effects.own_memory, effects.identification, effects.likeness):
        assert analysis(rows) == ["There are no rows to analyse."]


def test_a_two_by_twos_interaction_is_the_paired_t_test_over_its_targets():
    """With a composite's intercept in place of the targets' slope, 10% of null studies reject."""
    rows, random = judged(levels=4, targets=9, judges=12), np.random.default_rng(3)
    cell = rows["factor_x"].map(dict(zip("abcd", range(4), strict=True)))
    rows = rows.assign(factor_x=cell % 2, factor_y=cell // 2, judge=range(len(rows)))
    for _ in range(5):
        rows["rating"] = varying(rows, random, 1.5, "participant") + random.normal(size=len(rows))
        means = rows.pivot_table("rating", "target", cell).to_numpy()
        expected = stats.ttest_1samp(means @ [1, -1, -1, 1], 0).pvalue
        found = ratings(rows, ["factor_x", "factor_y"]).test(("factor_x", "factor_y"))
        assert found.p == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(("right", "is_infinite"), [([0, 1, 1, 2], True), ([1, 1, 1, 2], False)])
def test_an_infinite_estimate_is_found_though_every_level_and_target_has_both_answers(
    right, is_infinite
):
    """Two levels by two targets, with two answers in each. Only opposite corners can be pure."""
    fixed = np.repeat([[1, 0, -1], [1, 0, 1], [0, 1, -1], [0, 1, 1]], 2, axis=0).astype(float)
    answers = np.array([[count > 0, count > 1] for count in right], float).ravel()
    assert is_separated(fixed, answers) == is_infinite
