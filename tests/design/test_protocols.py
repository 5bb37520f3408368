import json
from itertools import groupby

from facerecall.design.screens import FACE, Response
from facerecall.records.record import read_record
from support import configure, events, replace_in, take_part, usual


def steps(study, id):
    shown = (f"{row['step']} {row['label']}".strip() for row in events(study, id, "shown"))
    return [step for step, _ in groupby(shown)]


def faces_of(study, id, step):
    return [json.loads(row["details"]) for row in events(study, id, "shown") if row["step"] == step]


def test_experiment_1_follows_the_thesis(experiment1):
    session = take_part(experiment1, "p1")
    assert steps(experiment1, "p1") == [
        *("instruction explanation", "instruction practice", "practice", "practice_best_choice"),
        *("instruction next_target", "construction", "best_choice") * 3,
    ]
    grids = [view for view in session.views if view.step == "construction"]
    assert all(view.reference and len(view.pictures) == 30 for view in grids)
    assert ["stop" in view.widgets.enabled for view in grids] == [False, True, True, True] * 3
    others = {p.person for target in session.person.targets for p in target.photographs}
    assert faces_of(experiment1, "p1", "practice")[0]["reference"]["person"] not in others


def test_practice_ends_with_the_first_pick_after_its_time(experiment1):
    configure(experiment1, practice_minutes=0.4)
    views = take_part(experiment1, "p1", answer=lambda view: usual(view, picks=5)).views
    assert sum(view.step == "practice" for view in views) == 3  # ten seconds each


def test_time_on_a_control_counts_toward_practice(experiment1):
    configure(experiment1, enlarge="true")
    actions = iter([Response("enlarge", 1), Response("enlarge", 900)])
    views = take_part(
        experiment1, "p1", answer=lambda v: next(actions, usual(v)) if v.pictures else usual(v)
    ).views
    assert [view.step for view in views[2:6]] == [
        "practice",
        "control",
        "practice",
        "practice_best_choice",
    ]


def test_experiment_2_follows_the_thesis(experiment2):
    session = take_part(experiment2, "p1")
    trial = (
        *("instruction exposure", "exposure", "instruction construction", "lineup before"),
        *("instruction filler_task", "filler_task", "instruction time_up"),
        *("construction", "best_choice", "lineup after"),
    )
    assert steps(experiment2, "p1") == [
        *("instruction purpose", "instruction learning", *("learning", "learning question") * 6),
        *trial * 2,
    ]
    assert [view.seconds for view in session.views if view.step == "exposure"] == [15, 15]
    assert not any(view.reference for view in session.views)
    sums = [row for row in events(experiment2, "p1", "response") if row["step"] == "filler_task"]
    assert sum(float(row["seconds"]) for row in sums) == 2 * 300

    before, after, *_ = faces_of(experiment2, "p1", "lineup")
    target = session.person.targets[0].person
    people = [{face["person"] for face in lineup["faces"]} for lineup in (before, after)]
    assert people[0] & people[1] == {target}
    assert before["answer"] != after["answer"]
    studied = faces_of(experiment2, "p1", "exposure") + faces_of(experiment2, "p1", "learning")
    assert before["faces"][before["answer"] - 1] not in [
        s["faces"][0] for s in studied if "faces" in s
    ]


def test_every_sum_has_its_true_answer_among_four(experiment2):
    take_part(experiment2, "p1")
    for screen in faces_of(experiment2, "p1", "filler_task"):
        a, sign, b, *_ = screen["text"].split()
        assert int(screen["answer"]) == int(a) + int(b) * (1 if sign == "+" else -1)
        assert len(screen["buttons"]) == 4
        assert screen["answer"] in screen["buttons"]


def test_best_choice_pages_through_all_picks(experiment2):
    turns = iter([Response("later", 1), Response("earlier", 1), Response("later", 1)])

    def answer(view):
        if view.step == "best_choice":
            return next(turns, Response(FACE, 1, 3))
        return usual(view, picks=34)

    views = take_part(experiment2, "p1", answer=answer).views
    assert [len(view.pictures) for view in views if view.step == "best_choice"] == [
        30,
        4,
        30,
        4,
        30,
    ]
    made = read_record(experiment2 / "results/sessions/p1").constructions[0]
    assert (len(made.picks), made.best_choice) == (34, 33)
    assert made.face.to_json() == faces_of(experiment2, "p1", "construction")[32]["faces"][33 % 30]


def test_wording_and_durations_are_settings(experiment2):
    configure(experiment2, exposure_seconds=7.5)
    replace_in(experiment2 / "study.toml", "You are about to see", "{x.y} Vous allez voir")
    texts = [view.text for view in take_part(experiment2, "p1").views]
    assert any(t.startswith("{x.y} Vous allez voir person 1 of 2, for 7.5 seconds") for t in texts)
