from dataclasses import replace

import pytest

from facerecall.frontends.simulated.pilot import SimulatedClock
from facerecall.records.record import read_record
from facerecall.sessions.enrolment import Enrolment
from support import take_part, usual


def trials(study):
    return read_record(study / "results/sessions/p1").constructions


def test_times_are_those_of_the_procedure(experiment2):
    take_part(experiment2, "p1")
    for made in trials(experiment2):
        assert made.minutes * 60 == pytest.approx(40)  # three picks and Stop
        assert made.delay_minutes * 60 == pytest.approx(
            340
        )  # three instructions, a lineup, the sums
        assert (made.exposure_seconds, made.faults) == (15, [])


def test_time_away_and_in_the_quit_dialog_is_not_construction_time(experiment2):
    take_part(experiment2, "p1", until=lambda view: (view.step, view.round) == ("construction", 2))
    clock = SimulatedClock()
    clock.seconds_since = lambda _: 3600
    with Enrolment(experiment2).open("participant", "p1", clock=clock) as session:
        clock.now += 5  # the window opens
        session.shown({})
        session.pause()
        clock.now += 115
        session.carry_on()
    take_part(experiment2, "p1")
    made = trials(experiment2)[0]
    assert (made.minutes * 60, made.minutes_away, made.faults) == (
        pytest.approx(40),
        pytest.approx(62),
        [],
    )


@pytest.mark.parametrize(
    ("away", "fault"), [(200, ""), (700, "12.3 minutes after"), (-9, "set back")]
)
def test_time_away_before_construction_counts_as_delay(experiment2, away, fault):
    take_part(experiment2, "p1", until=lambda view: view.step == "filler_task")
    take_part(experiment2, "p1", away=away)
    first, second = trials(experiment2)
    assert [fault in each.words for each in first.faults] == [True] * bool(fault)
    assert not second.faults


def test_an_exposure_that_ran_long_is_a_fault(experiment2):
    def slow(view):
        return replace(usual(view), seconds=15.6) if view.step == "exposure" else usual(view)

    take_part(experiment2, "p1", answer=slow)
    assert trials(experiment2)[0].fault_words == "its exposure lasted 15.60 s, not 15 s"
