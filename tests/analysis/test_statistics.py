import math

import numpy as np
import pytest
from scipy import stats

from facerecall.analysis.stats.rates import clustered_rate, sign_test


def test_clusters_of_one_give_nearly_the_exact_binomial_answer():
    rate = clustered_rate([1] * 39 + [0] * 188, [1] * 227, 1 / 7)
    exact = stats.binomtest(39, 227).proportion_ci()
    assert (rate.low, rate.high) == pytest.approx((exact.low, exact.high), abs=5e-4)
    assert rate.p_above_chance == pytest.approx(0.126, abs=0.002)  # the thesis's unfamiliar face


def test_identical_judges_of_a_composite_add_no_certainty():
    few, many = (
        clustered_rate(np.array([1, 0, 1, 1, 0, 0, 1, 0]) * n, [n] * 8, 1 / 7) for n in (20, 2000)
    )
    assert (many.low, many.high) == pytest.approx((few.low, few.high), abs=0.01)
    assert many.high - many.low > 0.7


@pytest.mark.parametrize(("a", "b"), [(1, 6), (3, 3)])
def test_intervals_cover_at_the_thesis_size_where_pooled_ones_do_not(a, b):
    random, truth = np.random.default_rng(7), a / (a + b)
    clustered = pooled = 0
    for _ in range(400):
        correct = random.binomial(20, random.beta(a, b, 15))
        rate = clustered_rate(correct, [20] * 15, 1 / 7)
        clustered += rate.low <= truth <= rate.high
        pooled += stats.binomtest(correct.sum(), 300, truth).pvalue > 0.05
    assert 0.92 <= clustered / 400 <= 0.99
    assert pooled / 400 < 0.85


def test_extremes_give_honest_answers():
    assert math.isnan(clustered_rate([5], [20], 1 / 7).low)
    nobody = clustered_rate([0, 0, 0], [20, 20, 20], 1 / 7)
    assert (nobody.low, nobody.high) == (0, pytest.approx(1 - 0.025 ** (1 / 3)))
    assert sign_test(6, 0) == 2 / 2**6
