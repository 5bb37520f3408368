"""What people typed, on its way through Excel, the tables and the export."""

from facerecall.analysis.results import open_results
from facerecall.design.screens import Response
from support import facerecall, report, set_in, take_part, through_excel, usual


def typing(*texts):
    texts = iter(texts)
    return lambda view: (
        Response("typed", 5, text=next(texts)) if view.widgets.entry else usual(view)
    )


def test_a_name_with_accents_is_coded_in_excel(experiment2):
    set_in(experiment2, "judging", tasks=["naming"])
    take_part(experiment2, "p1")
    take_part(experiment2, "j1", "judge", answer=typing("Zoë", "don\u2019t know"))
    report(experiment2)
    through_excel(experiment2 / "results/naming_codes.csv", lambda t: t.replace(",\n", ",1\n"))
    assert open_results(experiment2).naming["correct"].tolist() == [1, 1]


def test_every_table_that_people_fill_in_tells_excel_its_encoding(experiment2):
    take_part(experiment2, "p1")
    facerecall("sheets", experiment2, "--judges", 1)
    for name in ("stimuli/faces.csv", "results/paper/batch-1/answers.csv"):
        assert (experiment2 / name).read_bytes().startswith(b"\xef\xbb\xbf")
