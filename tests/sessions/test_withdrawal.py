import io
import json
import re
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest

from facerecall.design.screens import Response
from facerecall.plumbing.errors import UserError
from facerecall.records.record import read_record
from facerecall.sessions.enrolment import Enrolment
from facerecall.sessions.withdrawal import Withdrawal
from serving import Server, Visitor, at
from support import append, facerecall, report, rows, set_in, take_part, texts_in, traces, usual

ID, PANEL_ID, WORDS = "zelda-7731", "5f3c9a1b2d4e6f708192a3b4", "a wonderful moustache"


def typing(view):
    return Response("typed", 5, text=WORDS) if view.widgets.entry else usual(view)


@pytest.fixture
def study(experiment2):
    set_in(experiment2, "procedure", free_description=True)
    take_part(experiment2, ID, answer=typing)
    take_part(experiment2, "other")
    for number in range(4):
        take_part(experiment2, f"j{number}", "judge")
    return experiment2


def test_a_participant_leaves_no_trace_and_everyone_else_stays(study, monkeypatch):
    facerecall("sheets", study, "--judges", 4)
    report(study, notebook="2_construction")
    facerecall("export", study, "--free-text", "--composites")
    (study / "analysis/2_construction.ipynb").write_bytes(
        (study / "results/notebooks/2_construction.ipynb").read_bytes()
    )
    (study / "my notes.txt").write_text(f"{ID} came late")
    before = traces(study, ID, WORDS)
    assert "analysis/2_construction.ipynb" in before
    weights = [
        str(each.weights[:3])[1:-1].replace(" ", "")
        for each in read_record(study / "results/sessions" / ID).composites.values()
    ]
    assert len(traces(study / "results/materials", *weights)) == 2

    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert "all judgements of these composites" in facerecall("withdraw", study, ID, code=1)
    assert traces(study, ID, WORDS) == before
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert "my notes.txt (has that ID)" in facerecall("withdraw", study, ID)
    assert traces(study, ID, WORDS) == ["my notes.txt"]
    assert not traces(study, *weights, *(each.replace(",", ", ") for each in weights))
    assert len([*study.glob("results/**/composite*.png")]) == 2
    assert not [*study.glob("results/**/*.pdf")]
    nbformat.validate(nbformat.read(study / "analysis/2_construction.ipynb", 4))

    facerecall("verify", study)
    report(study)
    assert traces(study, ID, WORDS) == ["my notes.txt"]
    assert {row["participant"] for row in rows(study / "results/tables/judgements.csv")} == {
        "other"
    }
    flow = {
        (r["of"], r["step"]): r["count"] for r in rows(study / "results/tables/summaries/flow.csv")
    }
    assert (flow["participants", "withdrew"], flow["judges", "began"]) == ("1", "4")
    assert len(rows(answers := study / "results/paper/batch-1/answers.csv")) == 2
    assert "2 blank" in facerecall("import", study, answers)


def test_a_panel_id_is_never_exported_and_finds_its_judge(study):
    with Server(study) as server:
        visitor = Visitor(server.judge, panel={"panel": "prolific", "panel_id": PANEL_ID})
        visitor.load()
        visitor.go()
        assert "Stop the server" in facerecall("withdraw", study, PANEL_ID, "--yes", code=1)
    facerecall("export", study)
    out, session = study / "results/export", rows(study / "private/visitors.csv")[0]["id"]
    assert not traces(out, PANEL_ID, session, ID, WORDS)
    assert {path.suffix for path in out.rglob("*.*")} == {".R", ".csv", ".json", ".md", ".zip"}
    dated = [name for name, text in texts_in(out).items() if re.search(r"20\d\d-\d\d-\d\d", text)]
    assert dated == ["design.zip/design.json"], "only the design's own export has a date"
    described = json.loads((out / "dataset_description.json").read_text())["variableMeasured"]
    columns = {column for path in out.glob("data/study-*_data.csv") for column in rows(path)[0]}
    assert columns == {each["name"] for each in described if each["description"]}
    assert len({row["judge"] for row in rows(out / "data/study-judgements_data.csv")}) == 5

    facerecall("withdraw", study, PANEL_ID, "--yes")
    assert not traces(study, PANEL_ID, session)
    assert len([*study.glob("results/sessions/*")]) == 6


def test_nothing_goes_for_an_unknown_id_or_a_running_session(study):
    assert f'Did you mean "{ID}"' in facerecall("withdraw", study, "zelda-773", "--yes", code=1)
    with Enrolment(study).open("judge", "busy"):
        assert "is running" in facerecall("withdraw", study, ID, "--yes", code=1)
    assert len([*study.glob("results/sessions/*")]) == 7


def test_a_report_does_not_say_that_nothing_was_left_out_after_a_withdrawal(study):
    facerecall("withdraw", study, "j0", "--yes")
    report(study)
    page = (study / "results/report.html").read_text("utf-8")
    assert "Nothing was left out" not in page
    assert "removed by a withdrawal, and only counted: 1." in page


def test_copies_in_the_study_go_too_and_a_zip_is_pointed_out(study):
    results = study / "results"
    shutil.copytree(results, study / "backup")
    shutil.copytree(results / "sessions" / ID, results / f"sessions/{ID} - Copy")
    shutil.make_archive(study / "old", "zip", results)
    (results / f".{'0' * 32}.part").write_text(WORDS)  # as a killed report leaves it
    printed = facerecall("withdraw", study, ID, "--yes")
    assert f"the copy in {study / 'backup/sessions' / ID}" in printed
    assert "old.zip (has that ID)" in printed
    assert {name.split("/")[0] for name in traces(study, ID, WORDS)} == {"old.zip"}
    assert len([*study.glob("backup/materials/composite-*")]) == 2
    assert (study / "backup/sessions/other").is_dir()


def test_a_withdrawal_and_a_report_do_not_run_at_once(study):
    with Withdrawal(study, ID, pilot=False):
        for command in ("report", "export"):
            assert "is under way" in facerecall(command, study, code=1)


def test_someone_who_withdrew_is_not_admitted_again(study):
    panel = {"panel": "sona", "panel_id": "4071"}
    with Server(study) as server:
        person = Visitor(link := server.participant)
        person.load()
        Visitor(server.look()["panel_link"], panel=panel).load()
        server.kill()
        for id in (ID, "online-001", "4071"):
            facerecall("withdraw", study, id, "--yes")
        server.start()
        assert server.look()["personal"][0] == {
            "id": "online-001",
            "state": "withdrawn",
            "link": "",
        }
        again = (
            Visitor(link),
            Visitor(server.judge, person.ticket),
            Visitor(server.judge, panel=panel),
        )
        assert all("already taken part" in each.load()["notice"] for each in again)
    with pytest.raises(UserError, match="has withdrawn"):
        take_part(study, ID.upper(), "judge")


def test_a_folder_of_stray_sessions_is_nobody_and_its_people_are_found(experiment1):
    take_part(experiment1, "p1")
    (strays := experiment1 / "results/sessions/sessions").mkdir()
    (experiment1 / "results/sessions/p1").rename(strays / "p1")
    assert "nobody has" in facerecall("withdraw", experiment1, "sessions", "--yes", code=1)
    assert "facerecall merge" in facerecall("withdraw", experiment1, "p1", "--yes", code=1)
    assert (strays / "p1/events.csv").exists()


def test_a_backup_cannot_bring_a_withdrawn_person_back(experiment1, tmp_path):
    take_part(experiment1, "p1")
    take_part(experiment1, "p2")
    shutil.copytree(session := experiment1 / "results/sessions/p1", tmp_path / "backup")
    facerecall("withdraw", experiment1, "p1", "--yes")
    assert "withdrawn already" in facerecall("withdraw", experiment1, "p1", "--yes", code=1)
    shutil.copytree(tmp_path / "backup", session)
    for command in ("verify", "report", "export"):
        assert "is here again" in facerecall(command, experiment1, code=1)
    facerecall("withdraw", experiment1, "p1", "--yes")
    facerecall("verify", experiment1)
    assert [row["people"] for row in rows(experiment1 / "results/withdrawn.csv")] == ["1"]


def test_a_panels_judge_who_loses_a_composite_halfway_is_still_paid(experiment1):
    take_part(experiment1, "p1")
    append(experiment1, '[online.prolific.judges]\nfinished = "http://127.0.0.1/paid"')
    panel = {"panel": "prolific", "panel_id": "a" * 24}
    with Server(experiment1) as server:
        (judge := Visitor(server.judge, panel=panel)).load()
        judge.go(at("judgement"))
    facerecall("withdraw", experiment1, "p1", "--yes")
    with Server(experiment1) as server:
        assert Visitor(server.judge, panel=panel).load()["redirect"] == "http://127.0.0.1/paid"


def test_the_users_own_files_stay_and_those_that_may_hold_the_person_are_named(study):
    report(study)
    results = study / "results"
    table = (results / "tables/constructions.csv").read_bytes()
    named = {
        ".git/HEAD": b"ref",
        f"sessions/{ID}/events (conflicted copy).csv": b"",
        "tables/constructions (conflicted copy).csv": table,
        "publication/method.docx": b"edited",
        "sessions/other/notes.txt": f"came with {ID}".encode(),
    }
    for name, content in (named | {"sessions/other/room.txt": b"B"}).items():
        (results / name).parent.mkdir(exist_ok=True)
        (results / name).write_bytes(content)
    printed = facerecall("withdraw", study, ID, "--yes")
    assert {name: (results / name).read_bytes() for name in named} == named
    notes = [line for line in printed.splitlines() if line.startswith("Note: ")]
    assert len(notes[1:]) == len(named)
    assert all(str(results / name.removesuffix("/HEAD")) in printed for name in named)
    assert not (results / "tables/constructions.csv").exists()
    facerecall("verify", study)
    with pytest.raises(UserError, match="has withdrawn"):
        take_part(study, ID)


class KilledError(BaseException):
    pass


def test_a_withdrawal_that_is_killed_at_any_write_is_counted_once(experiment1, tmp_path):
    take_part(experiment1, "p1")
    take_part(experiment1, "j1", "judge")
    for writes in count():
        study, left = shutil.copytree(experiment1, tmp_path / str(writes)), iter(range(writes))

        def dying(real, left=left):
            def call(*arguments, **options):
                if next(left, None) is None:
                    raise KilledError
                return real(*arguments, **options)

            return call

        with (
            patch.object(Path, "replace", dying(Path.replace)),
            patch.object(Path, "unlink", dying(Path.unlink)),
            suppress(KilledError),
            Withdrawal(study, "p1", pilot=False) as withdrawal,
        ):
            withdrawal.carry_out()
            break
        if (study / "results/withdrawn.csv").exists():
            assert "was withdrawn" in facerecall("report", study, code=1)
        facerecall("withdraw", study, "p1", "--yes")
        assert [row["people"] for row in rows(study / "results/withdrawn.csv")] == ["1"]
        assert not [*study.glob("results/sessions/p1/*"), *study.glob("results/*/composite-*")]
    assert writes > 10
