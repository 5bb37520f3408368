import pytest

from support import REPOSITORY, facerecall, rows

ERRATA = {
    ("7.2", "b", "max"): 24,
    ("7.2", "c", "max"): 28,
    ("7.2", "c", "mean"): 10.5,
    ("7.3", "b", "sd"): 6.2,
    ("7.3", "c", "sd"): 6.0,
    ("7.6", "b", "identified"): 152,
    ("7.6", "b", "percent"): 57,
    ("7.6", "c", "judged"): 266,
    ("7.6", "c", "identified"): 78,
    ("7.6", "c", "percent"): 29,
}


def test_65_of_75_printed_cells_agree_and_the_others_are_the_errata(tmp_path):
    assert "65 of 75" in facerecall("thesis", "--out", tmp_path)
    computed = rows(tmp_path / "tables.csv")
    assert list(computed[0]) == ["table", "target", "statistic", "value"]
    values = {
        (row["table"], row["target"], row["statistic"]): float(row["value"]) for row in computed
    }
    different = {}
    for row in rows(REPOSITORY / "results/thesis/printed.csv"):
        cell = (row["table"], row["target"], row["statistic"])
        rounded = round(values.pop(cell), len(row["printed"].partition(".")[2]))
        if rounded != float(row["printed"]):
            different[cell] = rounded
    assert different == pytest.approx(ERRATA)
    assert not values
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<mark>") == 10
    for number in [*(f"7.{n}" for n in range(1, 12)), "B.1", "B.2", "C.1", "C.2"]:
        assert f"Table {number}. " in page


def test_the_bundled_rows_are_the_transcribed_ones(shared):
    for path in (REPOSITORY / "results/thesis").glob("*.csv"):
        assert rows(path) == rows(shared / "thesis" / path.name)
