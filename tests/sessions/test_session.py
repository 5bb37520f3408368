import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from facerecall.design.screens import FACE, Response
from facerecall.plumbing.errors import UserError
from facerecall.search import bits
from facerecall.sessions.enrolment import Enrolment
from support import REPOSITORY, configure, events, facerecall, replace_in, take_part

# It prints each screen's number once the session has accepted the response to it.
PARTICIPANT = """
import sys, time
from pathlib import Path
from facerecall.sessions.enrolment import Enrolment
from support import usual
with Enrolment(Path(sys.argv[1])).open("participant", "p1") as session:
    while not session.finished:
        view = session.view()
        session.shown({})
        session.respond(view.token, usual(view, picks=25))
        print(view.token, flush=True)
    time.sleep(float(sys.argv[2]))
"""


def story(study, id="p1"):
    """What was shown and answered, without times or repeated showings."""
    keep = ("event", "screen", "step", "target", "response", "position", "details")
    found = [row for row in events(study, id) if row["event"] in ("shown", "response")]
    return list(dict.fromkeys(tuple(row[name] for name in keep) for row in found))


def test_session_killed_at_several_points_loses_no_accepted_response(experiment1, tmp_path):
    def start(study, linger):
        command = [sys.executable, "-c", PARTICIPANT, study, str(linger)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, cwd=REPOSITORY / "tests")

    untouched = shutil.copytree(experiment1, tmp_path / "untouched")
    start(untouched, 0).communicate()
    random, logged = np.random.default_rng(1), []
    for responses in (1, 9, 14, 20, 12):
        process = start(experiment1, 60)
        accepted = [int(process.stdout.readline()) for _ in range(responses)]
        time.sleep(random.uniform(0, 0.004))
        process.send_signal(signal.SIGKILL)
        accepted += map(int, process.communicate()[0].split())
        assert process.returncode == -signal.SIGKILL
        assert accepted[0] == len(logged) + 1  # it resumed on the very screen
        logged = [int(row["screen"]) for row in events(experiment1, "p1", "response")]
        assert logged == list(range(1, len(logged) + 1))
        assert set(accepted) <= set(logged)
        facerecall("verify", experiment1)
    start(experiment1, 0).communicate()
    assert "1 session and 3 composites" in facerecall("verify", experiment1)
    assert story(experiment1) == story(untouched)


@pytest.mark.parametrize("seed", range(3))
def test_a_log_cut_anywhere_resumes_to_the_same_story(experiment1, seed):
    take_part(experiment1, "p1")
    whole, log = story(experiment1), experiment1 / "results/sessions/p1/events.csv"
    content = log.read_bytes()[: np.random.default_rng(seed).integers(log.stat().st_size)]
    log.write_bytes(content)
    assert "half-written" in take_part(experiment1, "p1").notices[0]
    assert log.with_name("torn-1.txt").read_bytes() == content.rpartition(b"\n")[2]
    assert story(experiment1) == whole
    facerecall("verify", experiment1)


def test_an_interrupted_exposure_is_flagged_never_shown_again_and_not_judged(experiment2):
    take_part(experiment2, "p1", until=lambda view: view.step == "exposure")
    resumed = take_part(experiment2, "p1")
    assert resumed.views[0].text.startswith("That showing was interrupted")
    assert [
        r["response"] for r in events(experiment2, "p1", "response") if r["step"] == "exposure"
    ] == ["interrupted", "timeout"]
    judged = take_part(experiment2, "j1", "judge").person.composites
    assert [each.target.person for each in judged] == [resumed.person.targets[1].person]
    assert "its exposure was interrupted" in facerecall("status", experiment2)


def test_a_repeated_response_counts_once_and_an_impossible_one_not_at_all(experiment1):
    take_part(experiment1, "p1", until=lambda view: view.kind == "grid")
    with Enrolment(experiment1).open("participant", "p1") as session:
        token = session.view().token
        session.shown({})
        for impossible in (Response("stop", 1), Response(FACE, 1, 31), Response(FACE, -1, 1)):
            with pytest.raises(ValueError, match="cannot take"):
                session.respond(token, impossible)
        assert session.respond(token, Response(FACE, 1, 5))
        assert not session.respond(token, Response(FACE, 1, 5))
    assert [r["position"] for r in events(experiment1, "p1", "response") if r["position"]] == ["5"]


def test_editing_a_study_cannot_change_a_session_that_has_begun(experiment2, tmp_path):
    untouched = shutil.copytree(experiment2, tmp_path / "untouched")
    take_part(untouched, "p1")
    take_part(experiment2, "p1", until=lambda view: view.step == "construction")
    configure(experiment2, faces_per_screen=12, seed=9, exposure_seconds=2)
    replace_in(experiment2 / "protocols/experiment2.py", "in_view=False", "in_view=True")
    shutil.rmtree(experiment2 / "stimuli")
    moved = experiment2.rename(tmp_path / "moved")
    take_part(moved, "p1")
    assert story(moved) == story(untouched)


def test_an_engine_that_gives_other_screens_cannot_resume_and_changes_nothing(
    experiment1, monkeypatch
):
    take_part(experiment1, "p1", until=lambda view: view.round == 2)
    log = experiment1 / "results/sessions/p1/events.csv"
    log.write_bytes(before := log.read_bytes() + b"9,torn")
    decode = bits.decode
    monkeypatch.setattr(bits, "decode", lambda drawn: 1.01 * decode(drawn))
    with pytest.raises(UserError, match=r"install facerecall \d.* with numpy"):
        take_part(experiment1, "p1")
    assert log.read_bytes() == before


def test_people_and_trials_have_random_streams_of_their_own(experiment1):
    firsts = [
        view.pictures[0].image.tobytes()
        for id in ("p1", "p2")
        for view in take_part(experiment1, id).views
        if view.step in ("practice", "construction") and view.round == 1
    ]
    assert len(set(firsts)) == 8
