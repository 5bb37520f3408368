"""What must work in any installation, on any system. It needs only pytest beside facerecall.

Run it with: python -m pytest --noconftest tests/installed.py
"""

import shutil
import subprocess
import sys

import pytest

from serving import Server, Visitor, request
from serving_studio import Studio
from support import REPOSITORY, configure, events, set_in

PARTICIPANT = """
import sys
from pathlib import Path
from support import take_part, usual

def answer(view):
    if view.step == "construction" and view.round == 3:
        print("waiting", flush=True)
        input()
    return usual(view)

take_part(Path(sys.argv[1]), "Zoë", answer=answer)
"""


def command(*words, code=0):
    done = subprocess.run(
        [sys.executable, "-m", "facerecall", *map(str, words)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == code, done.stdout + done.stderr
    assert "Warning" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def participant(study):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    script = [sys.executable, "-c", PARTICIPANT, study]
    return subprocess.Popen(script, cwd=REPOSITORY / "tests", text=True, **pipes)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    command("demo", folder := tmp_path_factory.mktemp("demo") / "démo")
    return folder


@pytest.fixture
def study(demo, tmp_path):
    without_pilot = shutil.ignore_patterns("results")
    return shutil.copytree(demo / "experiment1", tmp_path / "étude", ignore=without_pilot)


def test_the_demo_writes_its_reports(demo):
    for name, words in {
        "experiment1": "Table 7.6",
        "experiment2": "Table 7.11",
        "composite": "What was found",
        "naming": "Conditional naming",
    }.items():
        assert words in (demo / name / "results/pilot/report.html").read_text(encoding="utf-8")
    command("export", demo / "naming", "--pilot")
    command("thesis", "--out", demo / "thesis")


def test_a_served_study_takes_a_participant_and_a_judge(study):
    configure(study, participants=1)
    with Server(study) as server:
        for link in (server.participant, server.judge):
            visitor = Visitor(link)
            visitor.load()
            visitor.go()
    assert "2 sessions and 3 composites" in command("verify", study)


def test_a_killed_session_resumes_and_its_id_cannot_run_twice(study):
    with participant(study) as first:
        assert first.stdout.readline() == "waiting\n", first.stderr.read()
        assert "running in another window" in participant(study).communicate()[1]
        before = events(study, "Zoë", "response")
        first.kill()
    assert "stopped at screen" in command("status", study)
    assert participant(study).communicate("\n" * 10)[1] == ""
    after = events(study, "Zoë", "response")
    assert after[: len(before)] == before
    assert [int(row["screen"]) for row in after] == [*range(1, len(after) + 1)]
    assert "1 session and 3 composites" in command("verify", study)


def test_the_studio_opens_and_makes_a_study(tmp_path):
    with Studio(tmp_path / "étude") as studio:
        for name in ("", "static/studio.js", "static/studio.css", "static/elements.js"):
            assert request(studio.address + name).status == 200
        studio.does("start/choose", template="lineup")
        studio.does("start/begin", bundled="orl")
        assert studio.get("verdict")["problems"] == []


def test_the_window_opens_and_keeps_time(study):
    set_in(study, "timing", exposure_tolerance_seconds=2)
    assert "exposures of 0.3 s were off by" in command("check", study, "--station")
