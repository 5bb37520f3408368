import csv
import shutil
import subprocess
from collections import Counter

import cv2
import numpy as np
import openpyxl
import pytest
from PIL import Image

from facerecall.analysis.results import open_results
from facerecall.sessions.enrolment import Enrolment
from support import configure, facerecall, rows, take_part


@pytest.fixture
def printed(once, pristine, tmp_path):
    """Experiment 1 with two participants, and seven pages for each."""

    def build(path):
        configure(shutil.copytree(pristine("experiment1"), path), judges_per_participant=7)
        for id in ("p1", "p2"):
            take_part(path, id)
        assert "for 14 judges" in facerecall("sheets", path)

    return shutil.copytree(once("printed", build), tmp_path / "étude")


def codes(study, batch=1):
    return [row["page"] for row in rows(study / f"results/paper/batch-{batch}/answers.csv")]


def fill(study, lines, code=0):
    table = study.parent / "typed.csv"
    with table.open("w", newline="") as file:
        header = ["Page", "Lineup 1", "Lineup 2", "Lineup 3", "Took part", "Knows anyone"]
        csv.writer(file, delimiter=";").writerows([["Monday's lecture"], header, *lines])
    return facerecall("import", study, table, code=code)


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs Poppler")
def test_circling_the_targets_on_the_printed_pages_scores_every_judgement_correct(
    printed, tmp_path
):
    pdf, desk = printed / "results/paper/batch-1/sheets.pdf", Enrolment(printed)
    text = subprocess.run(
        ["pdftotext", pdf, "-"], capture_output=True, text=True, check=True
    ).stdout
    subprocess.run(["pdftoppm", "-r", "50", "-gray", pdf, tmp_path / "page"], check=True)
    targets = [
        desk.archive.materials.pictures([t.lineup], "crop")[0].image for t in desk.study.targets
    ]
    lines = []
    for words, path in zip(text.split("\f"), sorted(tmp_path.glob("page-*")), strict=False):
        page, places = np.asarray(Image.open(path)), []
        for target in targets:
            fit = cv2.matchTemplate(page, np.asarray(target.resize((40, 60))), cv2.TM_CCOEFF_NORMED)
            assert fit.max() > 0.9
            places.append(np.unravel_index(fit.argmax(), fit.shape))
        columns = [
            int((x + 20 - 14 / 210 * page.shape[1]) // (26 / 210 * page.shape[1])) + 1
            for _, x in sorted(places)
        ]
        lines.append([next(code for code in codes(printed) if code in words), *columns])
    assert "14 imported" in fill(printed, lines)
    facerecall("verify", printed)
    found = open_results(printed).judgements
    assert found["correct"].tolist() == [1] * 42
    assert found["seconds"].isna().all()
    assert set(Counter(zip(found["target"], found["target_position"], strict=True)).values()) == {2}


def test_spoilt_pages_are_reported_and_importing_twice_counts_once(printed):
    a, b, c, d, e, f, *_ = codes(printed)
    lines = [
        [a.lower(), 1, "2,0", " 3 "],
        [b, 1, "2/5", 3],
        [c, 1, "", 3],
        [d, 7, 7, 7, "", "X"],
        [e],
        [f, 1, 1, 8],
    ]
    printed_text = fill(printed, lines)
    assert "2 imported, 0 in already, 3 spoilt, 1 blank" in printed_text
    assert f'page {b}: lineup 2 is "2/5"' in printed_text
    assert "0 imported, 2 in already" in fill(printed, lines)
    assert "1 imported" in fill(printed, [[c, 1, 4, 3]])
    results = open_results(printed)
    positions = results.judgements.groupby("judge")["position"].agg(list).to_dict()
    assert positions == {f"paper-{a}": [1, 2, 3], f"paper-{c}": [1, 4, 3]}
    left_out = results.tables["left_out"].set_index("id")["reason"]
    assert set(left_out.index) == {f"paper-{code}" for code in (b, d, f)}
    assert "knew someone" in left_out[f"paper-{d}"]

    wrong = [[a, 1, 2, 4], [e[:-1], 1, 1, 1], [f, 1, 1, 1], [f, 1, 1, 2], [b, 5, 5, 5]]
    message = fill(printed, wrong, code=1)
    for words in (
        "imported before with other",
        f'Did you mean "{e}"',
        "other answers on line 6",
        "1 imported",
    ):
        assert words in message
    assert open_results(printed).judgements.groupby("judge")["position"].agg(list)[
        f"paper-{a}"
    ] == [1, 2, 3]


def test_a_workbook_is_read_and_the_next_batch_fills_the_gaps(printed, tmp_path):
    assert "counting the pages in" in facerecall("sheets", printed, code=1)
    book = openpyxl.Workbook()
    for line in ([], ["page", "lineup_1", "lineup_2", "lineup_3", "took_part", "knows_anyone"]):
        book.active.append(line)
    for code in codes(printed)[:9]:
        book.active.append([code, 1, 2.0, "3", False, None])
    book.create_sheet()
    book.save(tmp_path / "answers.xlsx")
    assert "9 imported" in facerecall("import", printed, tmp_path / "answers.xlsx")
    (tmp_path / "old.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    assert "Save it as .xlsx" in facerecall("import", printed, tmp_path / "old.xls", code=1)
    take_part(printed, "in-the-lab", "judge")
    assert "for 4 judges" in facerecall("sheets", printed)
    fill(printed, [[code, 1, 1, 1] for code in codes(printed, 2)])
    judges = open_results(printed).tables["sessions"].query("role == 'judge'")
    assert Counter(judges["slot"]) == dict.fromkeys(range(1, 8), 2)


def test_an_interrupted_import_is_finished_by_the_next(printed):
    code = codes(printed)[0]
    fill(printed, [[code, 1, 2, 3]])
    log = printed / f"results/sessions/paper-{code}/events.csv"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:5]))
    assert "1 imported" in fill(printed, [[code, 1, 2, 3]])
    assert open_results(printed).judgements["position"].tolist() == [1, 2, 3]
