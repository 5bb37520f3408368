"""The tutorial's own commands and settings."""

import math
import re
import shlex
import tomllib

import docx
import pytest

from support import REPOSITORY, append, configure, facerecall, rows


@pytest.mark.slow
def test_the_tutorial_recovers_its_planted_effect(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study, page = tmp_path / "twobytwo", (REPOSITORY / "docs/tutorial.md").read_text()
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "sh":
            for line in block.splitlines():
                facerecall(*shlex.split(line)[1:])
        elif block.startswith("["):
            append(study, block)
        else:
            configure(study, **tomllib.loads(block))
    pilot = study / "results/pilot"
    contrasts = rows(pilot / "tables/summaries/identification_contrasts.csv")
    found = {r["contrast"]: (float(r["low_95"]), float(r["high_95"])) for r in contrasts}
    low, high = found["day against none"]
    assert low < (35 / 65) / (60 / 40) < high < 1
    assert math.prod(end - 1 for end in found["adaptive against pbil"]) < 0

    assert "Warning" not in (pilot / "report.html").read_text()
    method = (pilot / "publication/method.txt").read_text()
    for words in (
        "SIMULATED",
        "16 participants",
        "160 judges",
        "they then came back 24 to 48 hours later",
        "AT&T",
        "n = 8",
    ):
        assert words in method
    table = docx.Document(pilot / "publication/identification_contrasts.docx")
    assert "(simulated)" in table.paragraphs[0].text
    lines = [[cell.text for cell in row.cells] for row in table.tables[0].rows]
    assert [line[3] for line in lines if line[1] == "day against none"] == [f"{low:.2f}"]
    assert r"95\% from" in (pilot / "publication/identification_contrasts.tex").read_text()
    assert all(
        (pilot / f"publication/identification_model.{kind}").exists() for kind in ("pdf", "png")
    )

    witnesses = rows(pilot / "export/pywitness/judgements.csv")
    right = sum(int(row["correct"]) for row in rows(pilot / "tables/judgements.csv"))
    assert sum(row["responseType"] == "suspectId" for row in witnesses) == right
    assert {(row["lineupSize"], row["targetLineup"], row["simulated"]) for row in witnesses} == {
        ("7", "targetPresent", "1")
    }
    sizes = ("--constructors", 40, "--judges", 10, "--runs", 10)
    assert "predicts nothing" in facerecall(
        "power", "--from", study, "--pilot", "--factor", "delay", *sizes
    )
    assert float(rows(tmp_path / "power.csv")[0]["power"]) > 70
