import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import erf, erfinv

from facerecall import create_engine
from facerecall.plumbing.errors import UserError
from facerecall.search.bits import decode

SPACE = SimpleNamespace(sigma=np.ones(45))


def bits_of(weights):
    """Invert the thesis's formula by hand."""
    whole = np.floor((erf(weights / math.sqrt(2)) + 1) / 2 * 2**22).astype(int)
    return (whole[..., None] >> np.arange(21, -1, -1)) & 1


@given(st.integers(0, 2**22 - 1))
def test_bits_decode_by_the_thesis_formula(number):
    bits = np.array([int(digit) for digit in f"{number:022b}"], dtype=bool)
    assert decode(bits) == pytest.approx(math.sqrt(2) * erfinv(2 * (number + 0.5) / 2**22 - 1))


def test_extreme_bits_give_finite_mirror_weights():
    low, high = decode(np.array([[False] * 22, [True] * 22]))
    assert -6 < low == pytest.approx(-high)


def test_first_screen_is_thirty_standard_normal_faces():
    faces = create_engine("pbil", SPACE, seed=1).ask()
    assert faces.shape == (30, 45)
    assert (faces.mean(), faces.std()) == pytest.approx((0, 1), abs=0.08)


def test_a_pick_moves_each_probability_three_tenths_toward_its_bit():
    engine = create_engine("pbil", SPACE, seed=2, mutation_probability=0)
    picked = engine.ask()[7]
    engine.tell([7])
    assert engine.probabilities == pytest.approx(np.where(bits_of(picked), 0.65, 0.35))


def test_two_per_cent_mutate_three_tenths_toward_a_fair_coin():
    engine = create_engine("pbil", SimpleNamespace(sigma=np.ones(2000)), seed=3)
    learned = np.where(bits_of(engine.ask()[0]), 0.65, 0.35)
    engine.tell([0])
    mutated = ~np.isclose(engine.probabilities, learned)
    coins = (engine.probabilities - 0.7 * learned)[mutated] / 0.3
    assert mutated.mean() == pytest.approx(0.02, abs=0.003)
    assert set(coins.round(9)) == {0, 1}
    assert coins.mean() == pytest.approx(0.5, abs=0.06)


def test_search_approaches_the_target_and_does_not_carry_the_winner_over():
    target = np.random.default_rng(0).normal(size=45)
    engine, distances, winner = create_engine("pbil", SPACE, seed=4), [], None
    for _ in range(30):
        faces = engine.ask()
        assert not any(np.array_equal(face, winner) for face in faces)
        best = int(np.linalg.norm(faces - target, axis=1).argmin())
        winner = faces[best]
        distances.append(np.linalg.norm(winner - target))
        engine.tell([best])
    assert distances[-1] < 0.6 * distances[0]
    assert np.linalg.norm(engine.estimate() - target) < 0.6 * distances[0]


def test_a_misspelt_engine_gets_the_right_name():
    with pytest.raises(UserError, match='Did you mean "pbil"'):
        create_engine("pbill", SPACE, seed=1)


def test_none_of_these_widens_the_search_and_gives_new_faces():
    engine = create_engine("pbil", SPACE, seed=2, mutation_probability=0)
    engine.tell([0])
    rejected = engine.ask()
    engine.tell([])
    assert np.abs(engine.probabilities - 0.5) == pytest.approx(0.7 * 0.15)
    assert not np.isin(engine.ask(), rejected).any()
