"""With no effect, tests reject 5% of the time, over designs that are drawn from the settings."""

import numpy as np
import pandas as pd
import pytest
from drawn_studies import Variation, answers, draw, lineups

from facerecall.analysis import effects
from facerecall.analysis.parts import Finding
from facerecall.analysis.stats.comparisons import Measure
from facerecall.analysis.stats.logistic import LogisticFit
from facerecall.analysis.stats.specification import specify
from made_up import named, with_conditions


def small_study(random, is_judged):
    while len((study := draw(random, is_judged)).rows) > 500:
        pass
    return study


@pytest.mark.slow
def test_one_in_twenty_tests_rejects():
    random, ps = np.random.default_rng(6), []
    for number in range(12):
        study = small_study(random, is_judged=number % 2)
        spec, variation = specify(study.rows, study.factors, study.design), Variation(study)
        for _ in range(60):
            right, _ = answers(study, variation, np.zeros(len(study.rows)), random)
            measure = Measure.of_means(LogisticFit(spec, right.astype(float)))
            ps += [measure.test(term).p for term in measure.grid.terms()]
    assert 0.03 <= np.mean(np.array(ps) < 0.05) <= 0.07


@pytest.mark.parametrize("seed", range(6))
def test_every_term_of_a_drawn_design_gets_a_test(seed):
    random = np.random.default_rng(seed)
    study = small_study(random, is_judged=seed % 2)
    if study.is_judged:
        right, _ = answers(study, Variation(study), np.zeros(len(study.rows)), random)
        parts = effects.naming(named(with_conditions(study.rows), right), study.design)
        outcomes = ["correct"]
    else:
        rows = lineups(study, Variation(study, 0.5), 0, random).assign(could_reject=1, seconds=None)
        rows["correct"] = rows["outcome"] == np.where(rows["target_present"], "target", "nobody")
        parts = effects.own_memory(with_conditions(rows), design=study.design)
        outcomes = ["correct", "d_prime", "partial_area"]
    tests = pd.DataFrame(
        [test for each in parts if isinstance(each, Finding) for test in each.tests]
    )
    for outcome in outcomes:
        own = tests[tests["outcome"] == outcome]
        assert len(own) == 2 ** len(study.factors) - 1
        assert own["p"].between(0, 1).all()
