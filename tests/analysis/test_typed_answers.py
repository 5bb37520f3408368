"""What people typed, on its way through Excel, the tables and the export."""

import re

from facerecall.analysis.results import open_results
from facerecall.design.screens import Response
from support import (
    append,
    configure,
    facerecall,
    report,
    rows,
    set_in,
    take_part,
    texts_in,
    through_excel,
    usual,
)


def typing(*texts):
    texts = iter(texts)
    return lambda view: (
        Response("typed", 5, text=next(texts)) if view.widgets.entry else usual(view)
    )


def test_a_name_with_accents_is_coded_in_excel(experiment2):
    set_in(experiment2, "judging", tasks=["naming"])
    take_part(experiment2, "p1")
    take_part(experiment2, "j1", "judge", answer=typing("Zoë", "Ada\u2019s twin"))
    report(experiment2)
    through_excel(experiment2 / "results/naming_codes.csv", lambda t: t.replace(",\n", ",1\n"))
    assert open_results(experiment2).naming["correct"].tolist() == [1, 1]


def test_every_table_that_people_fill_in_tells_excel_its_encoding(experiment2):
    take_part(experiment2, "p1")
    facerecall("sheets", experiment2, "--judges", 1)
    for name in ("stimuli/faces.csv", "results/paper/batch-1/answers.csv"):
        assert (experiment2 / name).read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_student_number_is_free_text_and_a_negative_rating_is_a_number(experiment2):
    append(experiment2, '[questions.student]\ntext = "?"\nnumber = [0, 9999999]')
    append(experiment2, '[questions.mood]\ntext = "?"\nnumber = [-3, 3]')
    set_in(experiment2, "procedure", questions_before=["student", "mood"])
    take_part(experiment2, "p1", answer=typing("0481516", "-2"))
    report(experiment2, notebook="1_memory")
    facerecall("export", experiment2)
    results = experiment2 / "results"
    assert [row["answer"] for row in rows(results / "tables/answers.csv")] == ["0481516", "-2"]
    assert [r["answer"] for r in rows(results / "export/data/study-answers_data.csv")] == ["", "-2"]
    summary = rows(results / "tables/summaries/answers_numbers.csv")
    assert [(row["question"], row["mean"]) for row in summary] == [("mood (participants)", "-2.0")]
    assert "481516" not in (results / "report.html").read_text("utf-8")


def test_an_export_does_not_name_the_people_in_a_labs_own_photographs(experiment1):
    configure(experiment1, credit='""', mock_witnesses=1, mugshots=2)
    take_part(experiment1, "p1")
    for id in ("mock", "j1"):
        take_part(experiment1, id, "judge")
    facerecall("export", experiment1)
    results = experiment1 / "results"
    for name, text in texts_in(results / "export").items():
        assert not re.search(r"\bs\d+\b", text), name
    people = {row["code"]: row["person"] for row in rows(results / "export_faces.csv")}
    shared = rows(results / "export/data/study-judgements_data.csv")
    assert [(people[row["condition"]], people[row["picked"]]) for row in shared] == [
        *open_results(experiment1)
        .judgements[["target", "picked"]]
        .itertuples(index=False, name=None)
    ]
