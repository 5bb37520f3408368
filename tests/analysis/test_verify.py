import shutil
from dataclasses import replace

import pytest

from facerecall.analysis.verifying import verify
from facerecall.records.log import LogWriter, create_log, read_log
from support import facerecall, replace_in


def forge(folder, step, change):
    """Change the first response of a step, with checksums that are right."""
    events = read_log(folder / "events.csv")[0]
    at = next(n for n, e in enumerate(events) if (e.event, e.step) == ("response", step))
    events[at] = change(events[at])
    create_log(folder / "events.csv")
    writer = LogWriter(folder / "events.csv", 0)
    for event in events:
        writer.append(event)
    writer.close()


def another_face(event):
    return replace(event, position=event.position % 2 + 1)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: shutil.copy(f / "composite-2.png", f / "composite-1.png"), "is not the face"),
        (lambda f: (f / "composite-1.png").unlink(), "composite-1.png: there is no such file"),
        (lambda f: replace_in(f / "events.csv", ",continue,", ",stop,"), "events.csv, line 4"),
        (lambda f: replace_in(f / "session.json", '"seed": 1', '"seed": 2'), "not the one"),
        (lambda f: (f / "session.json").unlink(), "session.json: it is missing"),
        (lambda f: shutil.copytree(f, f.with_name("copy")), "it holds the session of"),
        (lambda f: next(f.glob("../../materials/*.npz")).write_bytes(b""), "missing or changed"),
        (lambda f: forge(f, "construction", another_face), "Restore the session"),
        (lambda f: forge(f, "best_choice", another_face), "not the pick that was chosen"),
        (
            lambda f: forge(f, "lineup", lambda e: replace(e, correct=1 - e.correct)),
            "scored wrongly",
        ),
    ],
)
def test_damage_is_found(piloted, damage, message):
    damage(piloted / "results/pilot/sessions/simulated-p001")
    assert message in facerecall("verify", piloted, "--pilot", code=1)


def test_other_faces_are_damage_only_under_the_recorded_versions(piloted, monkeypatch):
    assert "32 simulated sessions and 8 composites" in facerecall("verify", piloted, "--pilot")
    monkeypatch.setattr("facerecall.search.bits.decode", lambda bits: bits.mean(axis=-1))
    assert "do not give the faces" in facerecall("verify", piloted, "--pilot", code=1)
    later = verify.current_versions() | {"numpy": "99"}
    monkeypatch.setattr(verify, "current_versions", lambda: later)
    assert "could not be checked" in facerecall("verify", piloted, "--pilot")


@pytest.mark.parametrize("lines", [0, 1, 9, -1])
def test_a_finished_log_that_was_cut_at_any_line_is_found(piloted, lines):
    log = piloted / "results/pilot/sessions/simulated-j001/events.csv"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:lines]))
    for command in ("verify", "report"):
        assert "it has been cut short" in facerecall(command, piloted, "--pilot", code=1)
