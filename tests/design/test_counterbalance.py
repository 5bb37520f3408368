from collections import Counter
from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facerecall.design.people import Composite
from facerecall.design.planning.assignment import assign_judge, assign_participant
from facerecall.design.planning.counterbalance import orders
from facerecall.design.planning.judged_sets import JudgedSet
from facerecall.loading.study_folder import load_study


@pytest.fixture(scope="module")
def three(pristine):
    return load_study(pristine("experiment1"))


@pytest.fixture(scope="module")
def two(pristine):
    return load_study(pristine("experiment2"))


def spread(values, kinds):
    counts = Counter(values)
    return max(counts.values()) - (min(counts.values()) if len(counts) == kinds else 0)


@pytest.mark.parametrize("count", range(2, 8))
def test_orders_balance_places_and_neighbours(count):
    rows = orders(count)
    assert all(sorted(row) == list(range(count)) for row in rows)
    assert spread([cell for row in rows for cell in enumerate(row)], count**2) == 0
    assert spread([pair for row in rows for pair in pairwise(row)], count * (count - 1)) == 0


@given(people=st.integers(1, 60))
def test_any_number_of_participants_get_the_six_orders_evenly(three, people):
    given_orders = [
        tuple(target.person for target in assign_participant(three, "p", slot).targets)
        for slot in range(people)
    ]
    assert set(given_orders) <= set(permutations(target.person for target in three.targets))
    assert spread(given_orders, 6) <= 1


def test_eight_participants_cross_order_familiar_target_and_fillers(two):
    people = [assign_participant(two, "p", slot) for slot in range(8)]
    assert [person.familiar_index for person in people] == [0, 1] * 4
    cells = {(p.familiar_index, p.familiar.person, p.familiar.swap_fillers) for p in people}
    assert len(cells) == 8


@given(people=st.integers(1, 60))
def test_memory_lineups_move_the_target_and_use_positions_evenly(two, people):
    targets = [t for slot in range(people) for t in assign_participant(two, "p", slot).targets]
    assert all(target.positions[0] != target.positions[1] for target in targets)
    for which in (0, 1):
        assert (
            spread([t.positions[which] for t in targets if t.person == two.targets[0].person], 7)
            <= 1
        )


@given(judges=st.integers(1, 60), slot=st.integers(0, 20))
def test_one_participants_judges_get_orders_and_positions_evenly(three, judges, slot):
    made = [
        Composite(id=str(n), trial=n, target=target, space_sha256="")
        for n, target in enumerate(three.targets, 1)
    ]
    given_to = [
        assign_judge(three, "j", number, JudgedSet(slot, ()), made).composites
        for number in range(judges)
    ]
    assert spread([tuple(each.trial for each in one) for one in given_to], 6) <= 1
    for trial in (1, 2, 3):
        assert (
            spread([c.target.positions for one in given_to for c in one if c.trial == trial], 7)
            <= 1
        )
