"""naming_codes.csv, in which the analyst says which typed names are right."""

from collections.abc import Iterable
from pathlib import Path

from facerecall.design.reading.names import DONT_KNOW, RIGHT, WRONG, answer_key, name_key
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import (
    as_text,
    read_table,
    tables_named,
    tidy,
    write_table,
    yes_or_no,
)

FILE = "naming_codes.csv"
_COLUMNS = ("target", "answer", "correct")
_CELLS = {RIGHT: "1", WRONG: "0", DONT_KNOW: "dk", None: ""}


def _code_in(cell: str) -> int | None:
    if name_key(cell) in ("dk", "dontknow"):
        return DONT_KNOW
    # A cross is a tick on a form, but here it could as well mean wrong.
    is_right = None if cell.casefold() in ("x", "-") else yes_or_no(cell)
    return None if is_right is None else int(is_right)


class Codes:
    """The file names no judge, composite or condition, so the coding is blind."""

    def __init__(self, results: Path) -> None:
        self.path = results / FILE
        self._rows = read_table(self.path, _COLUMNS) if self.path.exists() else {}
        self.codes: dict[str, int | None] = {}
        for line, row in self._rows.items():
            key, code = answer_key(row["target"], row["answer"]), _code_in(row["correct"])
            if row["correct"] and code is None:
                raise UserError(
                    f'{self.path}, line {line}: correct is "{row["correct"]}". Type 1 or 0, or dk '
                    'for an answer that means "I don\'t know".'
                )
            if code is not None and self.codes.get(key) not in (None, code):
                raise UserError(
                    f'{self.path}, line {line}: "{row["answer"]}" is coded both ways. Keep one.'
                )
            self.codes[key] = self.codes.get(key) if code is None else code
        for workbook in tables_named(self.path):
            if workbook.suffix.lower() != ".csv" and not self._has_the_codes_of(workbook):
                raise UserError(
                    f"{workbook}: it has codes that {self.path.name} lacks, and only that file is "
                    'read. Save it over that file as "CSV UTF-8", or move it to another folder.'
                )

    def _has_the_codes_of(self, workbook: Path) -> bool:
        return all(
            self.codes.get(answer_key(row["target"], row["answer"])) == _code_in(row["correct"])
            for row in read_table(workbook, _COLUMNS).values()
            if row["correct"]
        )

    def add(self, given: Iterable[tuple[str, str, int | None]]) -> None:
        """A row for each (target, answer, code) whose answer has none yet."""
        new = {answer_key(*each[:2]): each for each in given}
        rows = [
            {"target": target, "answer": tidy(answer), "correct": _CELLS[code]}
            for key, (target, answer, code) in sorted(new.items())
            if key not in self.codes
        ]
        if rows:
            self._write([*self._rows.values(), *rows])

    def code(self, target: str, answer: str, code: int | None) -> None:
        """None takes a code back."""
        key, cell = answer_key(target, answer), _CELLS[code]
        new = [] if key in self.codes else [{"target": target, "answer": tidy(answer)}]
        self._write(
            [
                row | {"correct": cell} if answer_key(row["target"], row["answer"]) == key else row
                for row in (*self._rows.values(), *new)
            ]
        )

    def answers(self) -> list[tuple[str, str, int | None]]:
        """Each target and answer with its code, in an order that says nothing of who gave it."""
        return [(r["target"], r["answer"], self.codes[key]) for key, r in self._by_key().items()]

    def take_from(self, other: "Codes", given: Iterable[tuple[str, str]]) -> None:
        """Its codes of those (target, answer) pairs. Any that differs from ours is an error."""
        keys = {answer_key(*pair) for pair in given}
        theirs = {
            key: row for key, row in other._by_key().items() if key in keys and row["correct"]
        }
        if taken := {key: row for key, row in theirs.items() if self.codes.get(key) is None}:
            self._write([*(self._by_key() | taken).values()])
        if conflicts := [
            f'{self.path}: "{row["answer"]}" for the target "{row["target"]}" is coded '
            f"{_CELLS[self.codes[key]]} here, which counts, and {_CELLS[other.codes[key]]} in "
            f"{other.path}. Decide which is right, and give it that code in both."
            for key, row in theirs.items()
            if key not in taken and self.codes[key] != other.codes[key]
        ]:
            raise UserError(*conflicts)

    def _by_key(self) -> dict[str, dict[str, str]]:
        rows = sorted(self._rows.values(), key=lambda row: bool(row["correct"]))
        return dict(sorted({answer_key(r["target"], r["answer"]): r for r in rows}.items()))

    def keep_only(self, given: Iterable[tuple[str, str]]) -> None:
        keys = {answer_key(*pair) for pair in given}
        rows = [
            row for row in self._rows.values() if answer_key(row["target"], row["answer"]) in keys
        ]
        if len(rows) < len(self._rows):
            self._write(rows)

    def _write(self, rows: list[dict[str, str]]) -> None:
        columns = [*dict.fromkeys([*_COLUMNS, *(column for row in rows for column in row)])]
        kept = (row | {name: as_text(row[name]) for name in ("target", "answer")} for row in rows)
        write_table(self.path, columns, kept, for_excel=True)
