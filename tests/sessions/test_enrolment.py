import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random
from types import SimpleNamespace

import pytest
from PIL import Image

from facerecall.analysis.results import open_results
from facerecall.design.screens import Response
from facerecall.plumbing.errors import UserError
from facerecall.sessions.enrolment import Enrolment
from support import configure, events, facerecall, replace_in, take_part, usual


def saying_yes_to(words):
    return lambda view: Response("yes", 1) if words in view.text else usual(view)


def test_a_used_id_is_refused_and_nothing_is_overwritten(experiment1):
    take_part(experiment1, "p1")
    before = events(experiment1, "p1")
    for command, reason in (
        (("run", "--participant", "p1"), "has finished"),
        (("run", "--participant", "P1"), "only in letter case"),
        (("judge", "--judge", "P1"), "cannot be a judge"),
    ):
        assert reason in facerecall(*command, experiment1, code=1)
    assert events(experiment1, "p1") == before


@pytest.mark.parametrize("id", ["../x", "=1+1", "", "a/b", "CON", "p.", "x" * 41])
def test_an_id_that_cannot_name_a_folder_is_refused(pristine, id):
    assert "cannot be an ID" in facerecall(
        "run", pristine("experiment1"), "--participant", id, code=1
    )


def test_one_id_cannot_run_twice_at_once(experiment1):
    with Enrolment(experiment1).open("participant", "Zoë"):
        with pytest.raises(UserError, match="running in another window"):
            Enrolment(experiment1).open("participant", "Zoe\u0308")
        assert "running at screen 1" in facerecall("status", experiment1)
    assert "stopped at screen 1" in facerecall("status", experiment1)


@pytest.mark.parametrize("role", ["participant", "judge"])
def test_stations_that_start_together_get_different_slots(experiment1, role):
    if role == "judge":
        take_part(experiment1, "first")
    with ThreadPoolExecutor(5) as pool, ExitStack() as stack:
        opened = pool.map(lambda n: Enrolment(experiment1).open(role, f"n{n}"), range(5))
        slots = [stack.enter_context(session).manifest.person.slot for session in opened]
    assert sorted(slots) == [0, 1, 2, 3, 4]


def test_a_server_that_keeps_its_counts_gives_the_slots_that_counting_afresh_would(experiment1):
    take_part(experiment1, "p1")
    server, random, under_way = Enrolment(experiment1, medium="browser"), Random(1), []
    for number in range(40):
        happening = random.choice(["arrives", "arrives", "leaves", "ends", "is judged in the lab"])
        if number == 20:
            take_part(experiment1, "p2")
        elif happening == "is judged in the lab":
            take_part(experiment1, None, "judge")
        elif happening == "arrives" or not under_way:
            afresh = Enrolment(experiment1)
            due = afresh.allotter.next_judge(afresh.counts(), "", {}, within_plan=False)[0]
            under_way.append(server.open("judge", f"j{number}"))
            given = under_way[-1].manifest.person
            assert (given.slot, given.composites[0].id) == (due.slot, due.composites[0].id)
        else:
            with under_way.pop(random.randrange(len(under_way))) as session:
                while happening == "ends" and not session.finished:
                    session.shown({})
                    session.respond(session.token, usual(session.view()))
    for session in under_way:
        session.close()


def test_judging_waits_for_a_finished_participant(experiment1):
    take_part(experiment1, "p1", until=lambda view: view.step == "best_choice")
    assert "no composites to judge yet" in facerecall("judge", experiment1, code=1)


def test_judges_go_where_judgements_are_fewest(experiment1):
    def next_judge(**options):
        judge = take_part(experiment1, None, "judge", **options).person
        makers = (record for record in open_results(experiment1).records if record.made)
        maker = next(record.id for record in makers if judge.composites[0].id in record.made)
        return SimpleNamespace(id=judge.id, slot=judge.slot, participant=maker)

    take_part(experiment1, "p1")
    assert [next_judge().participant for _ in range(2)] == ["p1", "p1"]
    take_part(experiment1, "p2")
    lost = [
        next_judge(answer=saying_yes_to("taken part")),
        next_judge(answer=saying_yes_to("Do you know")),
        next_judge(until=lambda view: view.step == "judgement"),
    ]
    assert {(judge.participant, judge.slot) for judge in lost} == {("p2", 0)}
    assert "judgement" not in {row["step"] for row in events(experiment1, lost[0].id)}
    assert [next_judge().participant for _ in range(4)] == ["p2", "p2", "p1", "p2"]
    printed = facerecall("status", experiment1)
    assert "2 finished, 13 more needed" in printed
    assert "6 finished, 34 more needed" in printed


def test_a_judge_sees_each_of_one_participants_composites_once_above_alike_faces(experiment1):
    targets = {target.person for target in take_part(experiment1, "p1").person.targets}
    views = [v for v in take_part(experiment1, "j1", "judge").views if v.step == "judgement"]
    shown = [row for row in events(experiment1, "j1", "shown") if row["step"] == "judgement"]
    people = Counter(
        face["person"] for row in shown for face in json.loads(row["details"])["faces"]
    )
    assert [people[target] for target in targets] == [1, 1, 1]
    for view, row in zip(views, shown, strict=True):
        assert [(p.image.size, p.image.mode) for p in view.pictures] == [((51, 76), "L")] * 7
        made = Image.open(experiment1 / f"results/sessions/p1/composite-{row['trial']}.png")
        assert view.reference.image.tobytes() == made.tobytes()


def test_a_dropouts_slot_is_refilled_once_the_planned_number_have_begun(experiment1):
    configure(experiment1, participants=3)
    stops = [False, True, False, False, False]
    people = [
        take_part(experiment1, f"p{n}", until=lambda _, s=stop: s) for n, stop in enumerate(stops)
    ]
    assert [each.person.slot for each in people] == [0, 1, 2, 1, 3]


def test_composites_are_judged_in_the_lineups_that_their_participant_began_with(experiment1):
    own = {target.person: target.fillers for target in take_part(experiment1, "p1").person.targets}
    first, second, _ = Enrolment(experiment1).study.settings.targets
    configure(experiment1, fillers=json.dumps(second.fillers))
    assert Enrolment(experiment1).study.settings.targets[0].fillers != first.fillers
    judged = take_part(experiment1, "j1", "judge").person.composites
    assert {each.target.person: each.target.fillers for each in judged} == own


def test_a_discarded_sessions_judges_do_not_count_for_its_namesake(experiment1, tmp_path):
    take_part(experiment1, "001", answer=lambda view: usual(view, picks=1))
    take_part(experiment1, "j1", "judge")
    (experiment1 / "results/sessions/001").rename(tmp_path / "discarded")
    take_part(experiment1, "001")
    assert "Judges: 0 finished, 20 more" in facerecall("status", experiment1)
    assert take_part(experiment1, "j2", "judge").person.slot == 0
    facerecall("verify", experiment1)


def test_a_judge_whom_the_protocol_sends_away_is_not_counted(experiment1):
    take_part(experiment1, "p1")
    replace_in(experiment1 / "protocols/judging.py", "if (yield from", "if not (yield from")
    take_part(experiment1, "j1", "judge")
    printed = facerecall("status", experiment1)
    assert "sent away before judging" in printed
    assert "Judges: 0 finished" in printed
