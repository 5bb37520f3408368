"""Each fault ends in a message, with nothing lost and nothing silently wrong."""

import errno
import os
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from facerecall.analysis.results import open_results
from facerecall.plumbing.errors import UserError
from facerecall.records import showings
from support import events, facerecall, report, rows, take_part


def refusing(monkeypatch, name, wanted, code=errno.EACCES):
    """Make a method of Path fail for some files, as it would on Windows or without the right."""
    original = getattr(Path, name)

    def method(path, *arguments, **options):
        if wanted(path, *arguments):
            raise OSError(code, os.strerror(code), str(path))
        return original(path, *arguments, **options)

    monkeypatch.setattr(Path, name, method)


@pytest.mark.parametrize("writes", [0, 1, 2, 14, 20, 45, 60])
def test_a_disk_that_fills_at_any_moment_loses_nothing(experiment2, monkeypatch, writes):
    left, sync = iter(range(writes)), os.fsync

    def full(file):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(file)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises((UserError, OSError), match="No space left"):
            take_part(experiment2, "p1")
    take_part(experiment2, "p1")
    numbers = [int(row["screen"]) for row in events(experiment2, "p1", "response")]
    assert numbers == list(range(1, len(numbers) + 1))
    assert "1 session and 2 composites" in facerecall("verify", experiment2)
    assert not [*experiment2.rglob("*.part")]


def test_a_log_or_a_table_that_excel_holds_is_named_and_left_whole(experiment2, monkeypatch):
    take_part(experiment2, "p1", until=lambda view: view.step == "construction")
    log = experiment2 / "results/sessions/p1/events.csv"
    before = log.read_bytes()
    with monkeypatch.context() as patch:
        refusing(patch, "open", lambda path, mode="r", *_: path == log and "a" in mode)
        with pytest.raises(UserError, match=r"events\.csv: it cannot be written.*has it open"):
            take_part(experiment2, "p1")
        assert log.read_bytes() == before
        refusing(patch, "replace", lambda _, to: to.name == "choices.csv")
        assert "choices.csv: Permission denied" in facerecall("report", experiment2, code=1)
    assert take_part(experiment2, "p1").views[0].step == "construction"


def test_a_clock_that_is_changed_mid_session_changes_no_measure(experiment2, monkeypatch):
    class Wandering(datetime):
        calls = 0

        @classmethod
        def now(cls, zone):
            cls.calls += 1
            return datetime.now(zone) + timedelta(hours=(-1) ** cls.calls * cls.calls)

    take_part(experiment2, "steady")
    monkeypatch.setattr(showings, "datetime", Wandering)
    take_part(experiment2, "changed")
    made = open_results(experiment2).constructions
    assert len(made) == 4
    assert len(made[["minutes", "delay_minutes", "exposure_seconds"]].drop_duplicates()) == 1
    facerecall("verify", experiment2)


def test_a_replaced_face_space_stops_new_sessions_and_not_begun_ones(experiment2, pristine):
    take_part(experiment2, "p1", until=lambda view: view.step == "construction")
    other = next(pristine("experiment1").glob("stimuli/space-*.npz"))
    next(experiment2.glob("stimuli/space-*.npz")).write_bytes(other.read_bytes())
    with pytest.raises(UserError, match="is not the one that was built"):
        take_part(experiment2, "p2")
    take_part(experiment2, "p1")
    assert "1 session and 2 composites" in facerecall("verify", experiment2)


def test_awkward_ids_stay_as_typed_in_every_table(experiment2):
    ids = ["007", "7", "NA", "Zoë", "1e3"]
    for id in ids:
        take_part(experiment2, id)
    for id, refusal in (
        ("na", "letter case"),
        ("Zoe\u0308", "has finished"),
        ("=1+1", "cannot be an ID"),
    ):
        with pytest.raises(UserError, match=refusal):
            take_part(experiment2, id)
    report(experiment2)
    for name in ("constructions", "choices", "lineups"):
        assert {row["participant"] for row in rows(experiment2 / f"results/tables/{name}.csv")} == {
            *ids
        }
