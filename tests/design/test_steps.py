"""Consent, questions, return visits, control groups, and the ways to judge."""

import pytest
import tomlkit

from facerecall.analysis import effects
from facerecall.analysis.report.attrition import flows
from facerecall.analysis.results import open_results
from facerecall.design.reading.decisions import decision_in
from facerecall.design.screens import FACE, Response
from facerecall.design.steps.identification import JUDGEMENT
from facerecall.frontends.simulated.pilot import SimulatedClock
from facerecall.plumbing.errors import UserError
from facerecall.sessions.enrolment import Enrolment
from support import append, configure, events, facerecall, report, rows, set_in, take_part, usual

HOUR = 3600


def answering(**by_step):
    """For each step, its responses in order: a button, a position, or (text,)."""
    queues = {step: iter(responses) for step, responses in by_step.items()}

    def answer(view):
        match next(queues.get(view.step, iter(())), None):
            case (text,):
                return Response("typed", 400, text=text)
            case int(position):
                return Response(FACE, 2, position)
            case str(button):
                return Response(button, 2)
        return usual(view)

    return answer


def test_answers_are_kept_as_typed_and_typing_does_not_spoil_the_delay(experiment2):
    set_in(experiment2, "procedure", consent=True, free_description=True, debrief=True)
    set_in(
        experiment2,
        "procedure",
        questions_before=["age", "gender"],
        questions_each=["own_likeness"],
    )
    words = '=1+1, "ein Bär"\nسلم'
    said = [
        ("twenty",),
        ("700",),
        (" 24 ",),
        "choice.2",
        (words,),
        "choice.7",
        "unanswered",
        "choice.1",
    ]
    stop = take_part(
        experiment2, "p1", answer=answering(questionnaire=said), until=lambda v: v.step == "lineup"
    )
    assert "from 1 to 110" in stop.views[2].text
    take_part(experiment2, "p1", answer=answering(questionnaire=said[5:]))
    results = open_results(experiment2)
    assert results.answers[["question", "answer", "is_free_text"]].fillna(
        ""
    ).to_numpy().tolist() == [
        ["age", "24", 0],
        ["gender", "Man", 0],
        ["free_description", words, 1],
        ["own_likeness", "7", 0],
        ["free_description", "", 1],
        ["own_likeness", "1", 0],
    ]
    assert len(results.constructions) == 2
    assert events(experiment2, "p1")[-1]["label"] == "debrief"


def test_declared_rules_leave_people_and_trials_out_and_the_flow_adds_up(experiment2):
    append(experiment2, '[questions.sight]\ntext = "?"\nchoices = ["Yes", "No"]\nexcludes = ["No"]')
    set_in(experiment2, "procedure", consent=True, questions_after=["sight"])
    set_in(experiment2, "exclusions", least_picks=3, least_judging_seconds=3)
    assert len(take_part(experiment2, "a", answer=answering(consent=["decline"])).views) == 1
    take_part(experiment2, "b", answer=answering(questionnaire=["choice.2"]))
    take_part(experiment2, "c", answer=answering(construction=[1, "stop"]))
    take_part(experiment2, "d", until=lambda view: view.step == "lineup")
    take_part(experiment2, "fast", "judge", answer=answering(judgement=[1]))
    take_part(experiment2, "slow", "judge")
    report(experiment2)
    assert [
        (r["of"], r["step"], int(r["count"]))
        for r in rows(experiment2 / "results/tables/summaries/flow.csv")
    ] == [
        ("participants", "began", 4),
        ("participants", "did not consent", 1),
        ("participants", "gave an excluding answer to the question sight", 1),
        ("participants", "has not finished", 1),
        ("participants", "analysed", 1),
        ("their trials", "began", 2),
        ("their trials", "too few picks", 1),
        ("their trials", "analysed", 1),
        ("judges", "began", 2),
        ("judges", "judged too fast", 1),
        ("judges", "analysed", 1),
    ]
    said = effects.identification(open_results(experiment2).judgements)[1]
    assert "cannot be fitted: the study needs data from 3" in said


def test_a_return_visit_refuses_an_early_start_and_logs_the_true_delay(delayed):
    configure(delayed, participants=4)
    groups = {take_part(delayed, id).person.levels["group"]: id for id in ("p1", "p2", "p4", "p5")}
    log = (path := delayed / "results/sessions/p1/events.csv").read_bytes()
    with pytest.raises(UserError, match="too early"):
        take_part(delayed, "p1", away=23.9 * HOUR)
    with pytest.raises(UserError, match="too early"):
        Enrolment(delayed).open("participant", "p1")
    assert path.read_bytes() == log
    assert "due back from" in facerecall("status", delayed)
    with Enrolment(delayed).open("participant", "p3", clock=SimulatedClock()) as session:
        assert session.manifest.person.slot == 4  # those who are away keep their slots
    sure = answering(lineup=["not_there", 3], confidence=["70", "0"])
    assert (
        "Back after 30.0 hours."
        in take_part(delayed, groups["control"], answer=sure, away=30 * HOUR).notices
    )
    assert "too late" in take_part(delayed, groups["composite"], away=49 * HOUR).notices[-1]
    results = open_results(delayed)
    found = results.lineups
    assert found[["condition", "built", "outcome", "confidence"]].to_numpy().tolist()[0] == [
        "control",
        0,
        "nobody",
        70,
    ]
    assert sorted(found["target_present"]) == [0, 1]
    assert found["delay_minutes"].between(30 * 60 + 15, 30 * 60 + 35).all()
    assert [*results.tables["left_out"]["rule"]].count("returned late") == 2
    facerecall("verify", delayed)


def test_opening_the_session_in_time_does_not_excuse_a_late_lineup(delayed):
    take_part(delayed, "p1")
    take_part(delayed, "p1", away=25 * HOUR, until=lambda view: view.step == "lineup")
    take_part(delayed, "p1", away=240 * HOUR)
    results = open_results(delayed)
    assert results.lineups.empty
    assert results.answers.empty
    assert flows(results) == {
        "participants": {"began": 1, "had no valid trial (returned late)": 1, "analysed": 0}
    }


def test_nobody_can_answer_their_way_past_the_wait(delayed):
    with Enrolment(delayed).open("participant", "p1", clock=(clock := SimulatedClock())) as session:
        while session.shown({}) or session.view().kind != "away":
            session.respond(session.token, usual(session.view()))
        for choice in ("returned", "close"):
            assert not session.accepts(session.token, Response(choice, 25 * HOUR))
        clock.now += 24 * HOUR
        assert session.accepts(session.token, Response("returned", 24 * HOUR))


@pytest.mark.parametrize("sequential", [False, True])
def test_lineups_without_their_target_are_scored_by_who_was_shown(experiment2, sequential):
    set_in(
        experiment2,
        "judging",
        lineup_size=4,
        sequential=sequential,
        target_absent=True,
        confidence=True,
    )
    take_part(experiment2, "p1")
    choices = ["no", "no", "yes", *["no"] * 4] if sequential else [3, "not_there"]
    for number in range(8):
        answer = answering(judgement=choices, confidence=["100", "30"])
        views = take_part(experiment2, f"j{number}", "judge", answer=answer).views
        assert {len(v.pictures) for v in views if v.step == "judgement"} == {1 if sequential else 4}
    results = open_results(experiment2)
    found = results.judgements
    assert found.groupby("target")["target_present"].sum().tolist() == [4, 4]
    first, second = found[found["order"] == 1], found[found["order"] == 2]
    assert ({*first["position"]}, {*first["confidence"]}, {*second["outcome"]}) == (
        {3},
        {100},
        {"nobody"},
    )
    assert (first["correct"] == (first["picked"] == first["target"])).all()
    assert (second["correct"] == 1 - second["target_present"]).all()
    assert {*first["seconds"]} == {6 if sequential else 2}
    for record in results.records[1:]:
        for each in (decision_in(step.answers) for step in record.history.of(JUDGEMENT)):
            people = [face["person"] for face in each.faces]
            assert (len({*people}), each.shown.target in people) == (4, bool(each.target_position))
    made = results.constructions
    assert ({*made["chance"]}, {*made["judges_correct"] + made["judges_incorrect"]}) == (
        {0.25},
        {4},
    )
    facerecall("verify", experiment2)
    assert "printed page offers only" in facerecall("sheets", experiment2, code=1)


def test_names_are_coded_by_the_analyst_and_likeness_comes_last(experiment2):
    set_in(experiment2, "judging", tasks=["likeness", "naming", "lineup"])
    take_part(experiment2, "p1")
    for id, name in (("j1", "Ada  King"), ("j2", "=Ben")):
        answer = answering(naming=[(name,), "unknown"], likeness=["6", "2"])
        steps = [view.step for view in take_part(experiment2, id, "judge", answer=answer).views]
    assert steps[2:] == ["naming"] * 2 + ["judgement"] * 2 + ["instruction"] + ["likeness"] * 2
    report(experiment2)
    assert "2 of the answers have no" in effects.naming(open_results(experiment2).naming)[1]
    codes = experiment2 / "results/naming_codes.csv"
    listed = {row["answer"]: row["target"] for row in rows(codes)}
    assert listed.keys() == {"Ada King", "'=Ben"}
    codes.write_text(
        f"Target;Answer;Correct\n{listed['Ada King']};ada "
        f"king;Yes\n\n{listed[chr(39) + '=Ben']};=Ben;0\n"
    )
    results = open_results(experiment2)
    assert results.naming.sort_values(["judge", "answer"])["correct"].tolist() == [1, 0, 0, 0]
    assert sorted(results.likeness["rating"]) == [2, 2, 6, 6]
    codes.write_text("target,answer,correct\ns1,x,maybe\n")
    assert "line 2" in facerecall("report", experiment2, code=1)


def test_mock_witnesses_come_first_and_the_mean_face_has_judges_of_its_own(experiment2):
    set_in(experiment2, "judging", mock_witnesses=4, mean_face=True)
    configure(experiment2, description='"a man with dark hair"')
    mocks = [take_part(experiment2, f"m{number}", "judge") for number in range(4)]
    lineups = [view for view in mocks[0].views if view.step == "mock_lineup"]
    assert sorted("dark hair" in view.text for view in lineups) == [False, True]
    assert not any(view.reference for view in lineups)
    with pytest.raises(UserError, match="no composites"):
        take_part(experiment2, "j0", "judge")
    take_part(experiment2, "p1")
    judges = [take_part(experiment2, f"j{number}", "judge").person for number in range(4)]
    assert [judge.kind for judge in judges] == ["composites", "mean_face"] * 2
    assert not any(judges[1].composites[0].face.weights)
    facerecall("verify", experiment2)
    report(experiment2, notebook="1_identification")
    tables = experiment2 / "results/tables"
    assert [
        len(rows(tables / f"{name}.csv")) for name in ("judgements", "mean_face", "mock_witnesses")
    ] == [4, 4, 8]
    assert [row["mock witnesses"] for row in rows(tables / "summaries/fairness.csv")] == ["2"] * 4
    document = tomlkit.parse((experiment2 / "study.toml").read_text())
    own = document["targets"][0]
    own["fillers"][0], own["second_fillers"][0] = own["second_fillers"][0], own["fillers"][0]
    (experiment2 / "study.toml").write_text(tomlkit.dumps(document))
    assert take_part(experiment2, "m5", "judge").person.kind == "mock_witness"


def test_a_video_that_is_missing_or_damaged_is_refused(experiment2):
    configure(experiment2, video='"crime.mp4"')
    assert "no such video" in facerecall("check", experiment2, code=1)
    (experiment2 / "stimuli/crime.mp4").write_bytes(b"not a video")
    assert "is no video" in facerecall("check", experiment2, code=1)


def test_a_showing_to_learn_from_is_given_again_if_it_was_cut_short(experiment2):
    configure(experiment2, learning_showings=2)
    take_part(experiment2, "p1", until=lambda view: view.step == "learning")
    told, *views = take_part(experiment2, "p1", until=lambda view: view.step == "exposure").views
    assert "you will see it again" in told.text
    assert [v.round for v in views if (v.kind, v.step) == ("exposure", "learning")] == [1, 2]
