import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import as_text, read_table, tidy, whole_number, write_table
from facerecall.records.naming_codes import Codes
from support import rows

CLEAN = [{"photograph": "a, b.jpg", "person": "007"}, {"photograph": "é.jpg", "person": "NA"}]


@pytest.mark.parametrize(
    "text",
    [
        'photograph,person\n"a, b.jpg",007\né.jpg,NA\n',
        "\ufeffPhotograph;PERSON\r\na, b.jpg;007\r\né.jpg;NA",
        "My faces\t\n\nperson\t photograph \n007\ta, b.jpg\n\t\nNA\te\u0301.jpg\n",
        'sep=,\nphotograph, person,,\n"a, b.jpg", 007,,\n# later\nphotograph, person,,\né.jpg, '
        "NA\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert list(read_table(tmp_path / "t.csv", ["photograph", "person"]).values()) == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"photograph,person\n\xe9.jpg,1", "not UTF-8"),
        (b"file,who\na,b", "no row names the columns"),
        (b"photograph,person\na, b.jpg,1", "line 2: it has more cells"),
        (b'photograph,person\n"a,1\nb,2', "quotation marks"),
        (b"photograph,person,Person\na,1,2", "two columns"),
        (b"x" * 5_000_001, "limit of 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_table_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(UserError, match=rf"t\.csv.*{cause}"):
        read_table(tmp_path / "t.csv", ["photograph", "person"])


@given(st.text('=+-@",;aé ', min_size=1).map(tidy))
def test_text_is_never_a_formula_and_reads_back_unchanged(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    write_table(path, ["n", "text"], [{"n": -1, "text": text}])
    assert not rows(path)[0]["text"].startswith(tuple("=+-@"))
    assert read_table(path, ["text"]) == {2: {"n": "-1", "text": text}}


def test_a_workbook_may_have_other_sheets_and_any_damage_is_named(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "answers.xlsx"
    book.active.append(["my notes"])
    book.create_sheet().append(["page", "n"])
    book.worksheets[1].append(["A", 3])
    book.save(path)
    assert [*read_table(path, ["page"]).values()] == [{"page": "A", "n": "3"}]
    whole, refused = path.read_bytes(), 0
    for place in range(0, len(whole), 97):
        path.write_bytes(whole[:place] + b"\xdc" + whole[place + 1 :])
        try:
            read_table(path, ["page"])
        except UserError:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("3", 3),
        ("03", 3),
        ("3,00", 3),
        ("1.2E+01", 12),
        ("3.5", None),
        ("1,000", None),
        ("9" * 5000, None),
    ],
)
def test_whole_numbers_as_spreadsheets_write_them(cell, number):
    assert whole_number(cell) == number


def test_a_signed_number_stays_a_number_and_a_formula_stays_text(tmp_path):
    numbers, formulas = ["-2", "+1", "-0.5", "-1,5", "-1e-05"], ["-2+3", "-A1", "=2", "+1 (a bit)"]
    write_table(tmp_path / "t.csv", ["answer"], [{"answer": each} for each in numbers + formulas])
    written = [row["answer"] for row in rows(tmp_path / "t.csv")]
    assert written == [*numbers, "'-2+3", "'-A1", "'=2", "'+1 (a bit)"]


def test_a_workbook_keeps_its_far_columns_and_the_rows_after_a_long_gap(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "wide.xlsx"
    others = [f"a question with a long name, number {n}" for n in range(400)]
    book.active.append(["page", *others, "last"])
    book.active.append(["A", *range(400), "near"])
    book.active.cell(60_000, 1, "B")
    book.active.cell(60_000, 402, "far")
    book.save(path)
    found = read_table(path, ["page"])
    assert {line: (row["page"], row["last"]) for line, row in found.items()} == {
        2: ("A", "near"),
        60_000: ("B", "far"),
    }


def test_a_workbook_with_too_many_rows_is_refused_and_not_cut(tmp_path):
    book, path = openpyxl.Workbook(write_only=True), tmp_path / "long.xlsx"
    sheet = book.create_sheet()
    for row in (["page"], *[[1]] * 49_999, [], [2]):
        sheet.append(row)
    book.save(path)
    with pytest.raises(UserError, match="limit of 50,000 rows"):
        read_table(path, ["page"])


@given(st.text("'=-07/.e:%#aMy ", min_size=1).map(tidy).filter(bool))
def test_text_that_is_kept_from_excel_reads_back_unchanged(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    write_table(path, ["n", "text"], [{"n": 1, "text": as_text(text)}])
    assert read_table(path, ["text"]) == {2: {"n": "1", "text": text}}


def test_typed_names_that_excel_would_convert_keep_their_codes(tmp_path):
    converted = {"007": "7", "1/2": "01-Feb", "May 5": "05-May", "true": "TRUE", "1e3": "1.00E+03"}
    Codes(tmp_path).add(("1-2", answer, None) for answer in converted)
    typed = rows(path := tmp_path / "naming_codes.csv")
    cells = [[(converted | {"1-2": "01-Feb"}).get(c, c or "1") for c in r.values()] for r in typed]
    path.write_text("\r\n".join(map(",".join, [typed[0], *cells])), "utf-8-sig")
    assert sorted(Codes(tmp_path).answers()) == sorted(("1-2", each, 1) for each in converted)
