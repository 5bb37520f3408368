"""An experimenter's own runs."""

import shutil

from facerecall.records.record import read_record
from facerecall.sessions.enrolment import Enrolment
from support import facerecall, take_part, usual


def test_a_try_out_takes_no_slot_and_cannot_be_passed_off_as_real(experiment2):
    assert take_part(experiment2, None, try_out=True).person.id == "try-001"
    take_part(experiment2, None, "judge", try_out=True)
    assert take_part(experiment2, "p1").person.slot == 0
    assert "Verified 1 session" in facerecall("verify", experiment2)
    results = experiment2 / "results"
    shutil.copytree(results / "tryouts/sessions/try-001", results / "sessions/try-001")
    assert "this session is a try-out" in facerecall("report", experiment2, code=1)


def test_a_try_out_judge_borrows_composites_until_their_maker_withdraws(piloted):
    assert take_part(piloted, None, "judge", try_out=True).person.composites
    take_part(piloted, "p1")
    given = take_part(piloted, None, "judge", try_out=True).person.composites
    assert {each.id for each in given} == {*read_record(piloted / "results/sessions/p1").made}
    facerecall("withdraw", piloted, "p1", "--yes")
    assert not [*piloted.glob("results/tryouts/*/[!.]*")]


def test_skipping_every_wait_spoils_no_trial(delayed):
    with Enrolment(delayed, try_out=True).open("participant", "me") as session:
        while not session.finished:
            session.shown({})
            if session.can_skip:
                session.skip_wait()
            else:
                session.respond(session.token, usual(session.view()))
    record = read_record(delayed / "results/tryouts/sessions/me")
    assert record.sittings_done == 2
    assert [trial.faults for trial in record.trials] == [[], []]
