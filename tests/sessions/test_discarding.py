"""Leaving a session out by the experimenter's own decision."""

import shutil

import pytest

from facerecall.analysis.results import open_results
from facerecall.plumbing.errors import NoPlaceError
from facerecall.sessions.enrolment import Enrolment
from support import configure, facerecall, report, rows, take_part, traces

REASON = "The fire alarm went off"


def left_out(study):
    return open_results(study).left_out[["id", "reason"]].to_numpy().tolist()


def test_the_reason_reaches_left_out_and_the_flow_and_a_running_server_frees_the_slot(lineup):
    configure(lineup, participants=2)
    for id in ("p1", "p2"):
        take_part(lineup, id)
    server = Enrolment(lineup, medium="browser")
    with pytest.raises(NoPlaceError, match="has its participants"):
        server.look_ahead("participant", within_plan=True)
    assert "Say why" in facerecall("discard", lineup, "p1", code=1)
    facerecall("discard", lineup, "p1", "--reason", REASON)
    server.look_ahead("participant", within_plan=True)
    assert "1 finished, 1 more needed" in facerecall("status", lineup)
    report(lineup)
    tables = lineup / "results/tables"
    assert [(r["id"], r["reason"]) for r in rows(tables / "left_out.csv")] == [("p1", REASON)]
    assert [row["count"] for row in rows(tables / "summaries/flow.csv")][:3] == ["2", "1", "1"]
    assert {row["participant"] for row in rows(tables / "lineups.csv")} == {"p2"}
    facerecall("discard", lineup, "p1", "--undo")
    assert "2 finished, 0 more needed" in facerecall("status", lineup)


def test_a_damaged_session_can_be_discarded_and_stays_in_the_flow(lineup, tmp_path):
    for id in ("p1", "p2"):
        take_part(lineup, id)
    for log in lineup.glob("results/sessions/p1/events.*"):
        log.write_text("scrambled\n")
    assert "facerecall discard" in facerecall("status", lineup, code=1)
    facerecall("discard", lineup, "p1", "--reason", REASON)
    assert left_out(lineup) == [["p1", REASON]]
    shutil.move(lineup / "results/sessions/p1", tmp_path / "away")
    assert left_out(lineup) == [["p1", REASON]]


def test_the_later_decision_goes_with_a_merge_and_a_withdrawal_removes_the_reason(lineup, tmp_path):
    take_part(lineup, "p1")
    other = shutil.copytree(lineup, tmp_path / "other")
    facerecall("discard", other, "p1", "--reason", REASON)
    facerecall("merge", lineup, other)
    assert left_out(lineup) == [["p1", REASON]]
    facerecall("discard", lineup, "p1", "--undo")
    facerecall("merge", lineup, other)
    assert left_out(lineup) == []
    facerecall("withdraw", other, "p1", "--yes")
    assert not traces(other, REASON)
