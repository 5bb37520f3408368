"""What people gave is kept, and their time is not wasted."""

import numpy as np
import pytest

from facerecall.analysis.results import open_results
from facerecall.design.screens import Response
from facerecall.records.record import read_record
from support import configure, facerecall, scripted, take_part, usual


@pytest.mark.parametrize(
    ("engine", "clicks", "ranked"),
    [
        ("adaptive", [1, 2, 4], [1, 2, 4]),
        ("johnston", [*["rate.2"] * 5, "rated", "rate.3", 4, "rate.9"], [1, 2, 3, 4, 5, 1, 4]),
    ],
)
def test_a_face_that_was_picked_just_before_stop_is_offered(experiment1, engine, clicks, ranked):
    configure(experiment1, name=f'"{engine}"', faces_per_screen=5)
    take_part(experiment1, "p1", until=lambda view: view.step == "construction")
    views = take_part(experiment1, "p1", answer=scripted([*clicks, "stop", 2])).views
    picked, offered = views[len(clicks)].pictures[3], views[len(clicks) + 1].pictures[1]
    assert np.array_equal(picked.crop, offered.crop)
    results = open_results(experiment1)
    assert results.constructions.loc[0, ["choices", "best_choice"]].tolist() == [2, 2]
    assert results.rankings["position"].tolist()[: len(ranked)] == ranked
    assert "not rerun" not in facerecall("verify", experiment1)


def test_a_timed_task_runs_on_through_a_reload_and_ends_on_a_screen_of_its_own(experiment2):
    configure(experiment2, filler_minutes=0.25)
    take_part(experiment2, "p1", until=lambda view: view.step == "filler_task")

    def quickly(view):
        return Response(view.widgets.enabled[0], 1) if view.step == "filler_task" else usual(view)

    again = take_part(experiment2, "p1", away=11, answer=quickly, until=lambda v: v.round == 3)
    assert [view.seconds for view in again.views] == [4, 3, 2]
    views = take_part(experiment2, "p1").views
    assert [(v.step, v.seconds) for v in views[:3]] == [
        ("filler_task", 2),
        ("instruction", None),
        ("construction", None),
    ]


@pytest.mark.parametrize(("minutes", "faults"), [(12, []), (120, ["delay out of tolerance"])])
def test_a_reload_during_a_long_description_does_not_spoil_the_trial(experiment2, minutes, faults):
    configure(experiment2, free_description="true")
    take_part(experiment2, "p1", until=lambda view: view.step == "questionnaire")
    take_part(experiment2, "p1", away=60 * minutes)
    first = read_record(experiment2 / "results/sessions/p1").trials[0]
    assert [fault.rule for fault in first.faults] == faults


@pytest.mark.parametrize("protocol", ["experiment2", "composite", "delayed"])
def test_after_an_interrupted_exposure_the_person_is_told_and_goes_on(protocol, request):
    study = request.getfixturevalue(protocol)
    lost, kept = take_part(study, "p1", until=lambda view: view.step == "exposure").person.targets
    views = take_part(study, "p1").views
    assert "interrupted" in views[0].text
    assert "person 2 of 2" in views[1].text
    if protocol == "delayed":
        assert [view.step for view in take_part(study, "p1", away=25 * 3600).views].count(
            "lineup"
        ) == 1
    faults = {
        trial.target.person: (trial.trial, [fault.rule for fault in trial.faults])
        for trial in read_record(study / "results/sessions/p1").trials
    }
    assert faults == {lost.person: (1, ["exposure interrupted"]), kept.person: (2, [])}
    facerecall("verify", study)
    assert len(open_results(study).tables["left_out"]) == 1


def test_someone_who_saw_no_whole_exposure_is_not_asked_to_come_back(delayed):
    def in_another_tab(view):
        return Response("timeout", 1) if view.step == "exposure" else usual(view)

    views = take_part(delayed, "p1", answer=in_another_tab).views
    assert {view.step for view in views} == {"consent", "questionnaire", "instruction", "exposure"}
    assert "no valid trial" in facerecall("status", delayed)


def test_a_face_that_was_rated_low_just_before_stop_is_no_pick(experiment1):
    configure(experiment1, name='"johnston"', faces_per_screen=3)
    take_part(experiment1, "p1", until=lambda view: view.step == "construction")
    take_part(experiment1, "p1", answer=scripted([*["rate.2"] * 3, "rated", "rate.1", "stop", 1]))
    assert open_results(experiment1).constructions.loc[0, "choices"] == 1
