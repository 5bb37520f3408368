"""Removing one person's data from a study, with everything that derives from it."""

import re
import shutil
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import nbformat

from facerecall.design.logged import Answered
from facerecall.plumbing.errors import UserError, suggest
from facerecall.plumbing.files import TYPED_FILE_LIMIT, write_whole
from facerecall.plumbing.spreadsheets import read_table, tidy, write_table
from facerecall.records.archive import SPOILT_COLUMNS, Archive
from facerecall.records.copies import fingerprint, folders_under, sessions_under
from facerecall.records.locks import claiming, deriving, is_running, lock_on
from facerecall.records.marks import mark, read_marks, session_mark
from facerecall.records.materials import MATERIALS, Materials
from facerecall.records.naming_codes import Codes
from facerecall.records.paper_keys import KEY, Page, page_code, read_batches
from facerecall.records.places import DERIVED, MANIFEST, TRY_OUTS
from facerecall.records.record import loose_person
from facerecall.records.visitors import VISITORS, read_arrivals, write_arrivals
from facerecall.records.withdrawals import count_withdrawal, mark_and_count

_WITHDREW, _JUDGED = "withdrew", "judged composites that were withdrawn"
_TELLING = 4
"""Characters. A shorter ID, such as 7, is in any settings file or script."""


class Withdrawal:
    """Nobody can begin a session while it is open. If it is interrupted, it can be run again."""

    def __init__(self, study: Path, typed: str, *, pilot: bool) -> None:
        self._study, self._archive = study, Archive(study, pilot=pilot)
        self._visitors = read_arrivals(self._archive.private)
        self._folder = self._find(tidy(typed))
        self._id, self._person = tidy(self._folder.name), loose_person(self._folder)
        self._top = self._archive.folder if pilot else study
        """Copies of their data may lie anywhere under it."""
        self._arrivals = [each for each in self._visitors if each.id == self._id]
        self._locks = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as locks:
            if self._archive.private.is_dir():
                busy = "this study is being served. Stop the server first."
                locks.callback(locks.enter_context(claiming(self._archive.private, busy)).release)
            locks.enter_context(deriving(self._archive.folder))
            locks.enter_context(lock_on(self._archive.folder))
            self._records, damaged = self._archive.read_all()
            self._averages = self._archive.materials.averages()
            self._judges = [*filter(self._is_their_old_judge, self._archive.folders())]
            for folder in (self._folder, *self._judges):
                if folder.is_dir() and is_running(folder):
                    raise UserError(f"{folder}: this session is running. Close it first.")
            self._copies = self._find_copies()
            going = tuple(f"{folder}:" for folder in (self._folder, *self._copies))
            self._is_all_read = all(each.startswith(going) for each in damaged)
            for record in self._records:
                is_going = any(self._is_going(each.id) for each in record.manifest.given)
                if is_going and not record.finished and is_running(record.folder):
                    raise UserError(f"{record.folder}: this session is running. Close it first.")
            self._batches = {
                folder: (batch, codes)
                for folder, batch in read_batches(self._archive).items()
                if (codes := {code for code, page in batch.pages.items() if self._is_theirs(page)})
            }
            self._locks = locks.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._locks.close()

    def _is_going(self, composite: str) -> bool:
        """If this person's log cannot be read, that is any composite that nobody else made."""
        if composite in self._averages:
            return any(map(self._is_going, self._averages[composite]))
        own = [record for record in self._records if record.folder == self._folder]
        if own or self._person.get("role") != "participant":
            return any(composite in record.made for record in own)
        return composite.startswith("c") and not any(
            composite in each.made for each in self._records
        )

    def _is_their_old_judge(self, folder: Path) -> bool:
        """Before format 4, a judge's records named the maker and held their faces."""
        if loose_person(folder).get("participant") != self._person.get("id", self._id):
            return False
        read = (record.manifest.given for record in self._records if record.folder == folder)
        return all(any(self._is_going(each.id) for each in given) for given in read)

    def _find_copies(self) -> list[Path]:
        going = {self._folder, *self._judges}
        prints = {*map(fingerprint, going)} - {""}
        found = sessions_under(self._top, going)
        return [folder for folder in found if fingerprint(folder) in prints]

    def _is_about_theirs(self, answer: Answered) -> bool:
        shown = answer.shown.details.get("reference", {}).get("composite")
        return bool(shown) and self._is_going(shown)

    def _is_theirs(self, page: Page) -> bool:
        return page.judge.id == self._id or any(self._is_going(c.id) for c in page.judge.composites)

    def summary(self) -> Iterator[str]:
        composites = len([*self._folder.glob("composite-*.png")])
        yield f"the session of {self._id}" + f", with its {composites} composites" * bool(
            composites
        )
        if self._judges:
            yield f"the {len(self._judges)} sessions of those who judged these composites"
        if composites:
            yield "from every table, all judgements of these composites, and of averages of them"
        for copy in self._copies:
            yield f"the copy in {copy}"
        if self._arrivals:
            yield f"their rows in {self._archive.private / VISITORS}, with any panel ID"
        for folder, (_, codes) in self._batches.items():
            yield f"what is theirs on {len(codes)} pages in {folder}, and its whole PDF"
        if derived := self._derived():
            names = ", ".join(path.name for path in derived)
            yield f"what derives from all the data, and can be made again without theirs: {names}"
        for path, _ in self._run_notebooks():
            yield f"the saved output in {path}"
        if Codes(self._archive.folder).path.exists():
            yield "any naming answer that nobody else gave"

    def carry_out(self) -> None:
        composites = {*filter(self._is_going, self._archive.materials.composite_ids())}
        composites |= {
            id for each in self._records if each.folder == self._folder for id in each.made
        }
        self._leave_marks(composites)
        for path in self._derived():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path, notebook in self._run_notebooks():
            for cell in notebook.cells:
                if cell.cell_type == "code":
                    cell.update(outputs=[], execution_count=None)
            write_whole(path, nbformat.writes(notebook).encode())
        self._forget_pages()
        going = {self._folder, *self._judges}
        if self._is_all_read:  # a damaged session's answers must keep their codes
            answers = (
                answer
                for record in self._records
                for answer in record.answers
                if record.folder not in going and not self._is_about_theirs(answer)
            )
            Codes(self._archive.folder).keep_only(
                (a.shown.target, a.typed) for a in answers if a.typed
            )
        for folder, _ in folders_under(self._top):
            for id in composites if folder.name == MATERIALS else ():
                Materials(folder).remove_composite(id)
        for copy in self._copies:
            shutil.rmtree(copy)
        for folder in self._judges:
            self._remove(folder, _JUDGED)
        self._remove(self._folder, _WITHDREW)
        if self._arrivals:
            write_arrivals(self._archive.private, (a for a in self._visitors if a.id != self._id))

    def _leave_marks(self, composites: Iterable[str]) -> None:
        """So that they are not admitted again, and no merge brings their data back."""
        if self._archive.pilot:
            return
        names = [("id", self._id), *(("composite", id) for id in composites)]
        names += [("browser", each.browser) for each in self._arrivals]
        names += [(each.panel, each.panel_id) for each in self._arrivals if each.panel]
        rules = {self._folder: _WITHDREW} | dict.fromkeys(self._judges, _JUDGED)
        sessions = {
            session_mark(folder): (loose_person(folder).get("role", ""), rule)
            for folder, rule in rules.items()
            if fingerprint(folder)
        }
        mark_and_count(self._archive, {mark(*name): ("", "") for name in names} | sessions)

    def mentions(self) -> list[Path]:
        """Files that still hold the ID, apart from other people's sessions and the stimuli."""
        names = [self._id, *(each.panel_id for each in self._arrivals if each.panel_id)]
        pattern = re.compile(
            rf"(?<![\w.-])({'|'.join(map(re.escape, names))})(?![\w-]|\.\w{{6}}|\.\d)"
        )
        ours = {record.folder for record in self._records} | {self._study / "stimuli"}
        ours |= {self._archive.folder / MATERIALS}
        if len(self._id) < _TELLING:
            ours |= {self._study / name for name in ("study.toml", "protocols", "analysis")}
        return [
            path
            for folder, files in folders_under(self._study, ours)
            for name in sorted(files)
            if (path := folder / name) not in ours
            and pattern.search(
                f"{folder.relative_to(self._study).as_posix()} {path.stem} {_words_in(path)}"
            )
        ]

    def _find(self, typed: str) -> Path:
        # A folder of stray sessions is nobody's.
        known = {
            tidy(folder.name): folder
            for folder in self._archive.folders()
            if folder.is_dir() and sessions_under(folder) in ([], [folder])
        }
        absent = [f"paper-{code}" for code in self._archive.spoilt_pages()]
        absent += [each.id for each in self._visitors]
        known = {id: self._archive.sessions / id for id in absent} | known
        panel = {each.panel_id.casefold(): each.id for each in self._visitors if each.panel_id}
        if (id := typed if typed in known else panel.get(typed.casefold())) is None:
            raise UserError(self._why_not_found(typed, known))
        return known[id]

    def _why_not_found(self, typed: str, known: Collection[str]) -> str:
        archive, marks = self._archive, read_marks(self._archive.private)
        for folder in sessions_under(archive.folder):
            if typed in (tidy(folder.name), loose_person(folder).get("id")):
                return (
                    f'{folder}: this session of "{typed}" lies in the wrong place. Withdraw it '
                    f'once you have run: facerecall merge "{self._study}" "{folder.parent}"'
                )
        if any(mark(kind, typed) in marks for kind in ("id", "prolific", "sona")):
            return f'{archive.sessions}: "{typed}" has been withdrawn already. Nothing is left.'
        remedy = suggest(typed, known) if 0 < len(known) < 20 else "facerecall status lists them."
        return f'{archive.sessions}: nobody has the ID "{typed}". {remedy}'

    def _derived(self) -> list[Path]:
        paths = [self._archive.folder / name for name in (*DERIVED, TRY_OUTS)]
        # What a killed export or report left behind. A try-out may have borrowed their composites.
        paths += [p for p in self._archive.folder.glob(".*") if p.is_dir() or p.suffix == ".part"]
        return [
            path for path in (*paths, self._study / "analysis/.ipynb_checkpoints") if path.exists()
        ]

    def _run_notebooks(self) -> Iterator[tuple[Path, Any]]:
        """The analyst's own, if they were saved with their output."""
        for path in sorted((self._study / "analysis").glob("*.ipynb")):
            with suppress(ValueError, AttributeError, nbformat.ValidationError):
                notebook = nbformat.read(path, as_version=4)
                if any(cell.get("outputs") for cell in notebook.cells):
                    yield path, notebook

    def _forget_pages(self) -> None:
        for folder, (batch, touched) in self._batches.items():
            # A page that also has other people's composites stays, for their judgements.
            codes = {
                code
                for code in touched
                if batch.pages[code].judge.id == self._id
                or all(self._is_going(each.id) for each in batch.pages[code].judge.composites)
            }
            for code in batch.pages.keys() - touched:  # a key of format 1 held their faces itself
                self._archive.materials.keep_composites(batch.pages[code].judge)
            (folder / "sheets.pdf").unlink(missing_ok=True)
            for table, columns in (
                (folder / "answers.csv", ["page"]),
                (self._archive.spoilt, SPOILT_COLUMNS),
            ):
                if rows := [*read_table(table, columns).values()] if table.exists() else []:
                    kept = [row for row in rows if page_code(row["page"]) not in codes]
                    write_table(table, [*rows[0]], kept, for_excel=True)
            pages = {code: page for code, page in batch.pages.items() if code not in codes}
            write_whole(
                folder / KEY, batch.model_copy(update={"pages": pages}).model_dump_json().encode()
            )

    def _remove(self, folder: Path, rule: str) -> None:
        is_counted = fingerprint(folder) and not self._archive.pilot  # with its mark
        role = loose_person(folder).get("role")
        if folder.is_dir():
            # The manifest says whose data this is, so it goes last.
            for path in sorted(folder.iterdir(), key=lambda path: path.name == MANIFEST):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            folder.rmdir()
        if role and not is_counted:
            count_withdrawal(self._archive, role, rule)


def _words_in(path: Path) -> str:
    """Its text or, for a zip file, the names of the files in it."""
    with suppress(OSError, zipfile.BadZipFile):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                return "\n".join(archive.namelist())
        if path.stat().st_size < TYPED_FILE_LIMIT:
            return path.read_text("utf-8", "replace")
    return ""
