"""Turning a filled answer table into judges' sessions."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from facerecall.design.screens import FACE, Response
from facerecall.frontends.paper.batches import people_on
from facerecall.frontends.paper.printing import QUESTIONS
from facerecall.plumbing.clock import Clock
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.progress import track
from facerecall.plumbing.spreadsheets import read_table, whole_number, write_table, yes_or_no
from facerecall.records.archive import SPOILT_COLUMNS, Archive
from facerecall.records.locks import claiming
from facerecall.records.paper_keys import Batch, Page, page_code, read_batches
from facerecall.records.record import begin_record, read_record
from facerecall.sessions.session import Session


@dataclass
class Imported:
    imported: int = 0
    already: int = 0
    blank: int = 0
    spoilt: dict[str, str] = field(default_factory=dict)
    """Reasons, by code."""
    problems: list[str] = field(default_factory=list)


def import_answers(study: Path, table: Path) -> Imported:
    """Every sound page goes in, whatever is wrong with the others."""
    archive, outcome = Archive(study, pilot=False), Imported()
    if not (batches := read_batches(archive)):
        raise UserError(f"{study}: it has no printed pages. Make them with facerecall sheets.")
    if not table.is_file():
        raise UserError(f"{table}: there is no such file. Give the filled answer table.")
    known = {code: batch for batch in batches.values() for code in batch.pages}
    most = (
        max(len(page.lineups) for batch in batches.values() for page in batch.pages.values())
        if known
        else 0
    )
    typed: dict[str, dict[tuple[Response, ...] | str, int]] = {}
    rows = read_table(table, ["page", "lineup_1", *QUESTIONS])
    for line, row in rows.items():
        code = page_code(row["page"])
        cells = [row.get(f"lineup_{number}", "") for number in range(1, most + 1)]
        if code not in known:
            near = get_close_matches(code, known, 1)
            outcome.problems.append(
                f'{table}, line {line}: no page has the code "{row["page"]}". '
                + (f'Did you mean "{near[0]}"?' if near else "Copy it from the page's top right.")
            )
        elif any(cells):
            typed.setdefault(code, {})[_responses(known[code].pages[code], cells, row)] = line
        else:
            outcome.blank += 1
    for code in track([*typed], "Importing the pages"):
        (responses, line), *others = typed[code].items()
        folder = archive.sessions / known[code].pages[code].judge.id
        try:
            if others:
                raise UserError(f"page {code} has other answers on line {others[0][1]}. Keep one.")
            if not isinstance(responses, str):
                is_new = _record(archive, known[code], known[code].pages[code], responses)
                outcome.imported += is_new
                outcome.already += not is_new
            elif archive.read(folder):
                raise _changed(code, folder)
            else:
                outcome.spoilt[code] = responses
        except UserError as error:
            outcome.problems += [f"{table}, line {line}: {each}" for each in error.problems]
    reasons = archive.spoilt_pages() | outcome.spoilt
    spoilt = [{"page": code, "reason": reason} for code, reason in reasons.items()]
    write_table(archive.spoilt, SPOILT_COLUMNS, spoilt)
    return outcome


def _responses(page: Page, cells: list[str], row: dict[str, str]) -> tuple[Response, ...] | str:
    """In the order of the page, or else why it is spoilt."""
    responses = []
    for number, cell in enumerate(cells, 1):
        if number > len(page.lineups):
            if cell:
                return f"it has no lineup {number}, but that has an answer"
            continue
        size, position = len(page.lineups[number - 1]), whole_number(cell)
        if position and position <= size:
            responses.append(Response(FACE, 0, position))
        else:
            found = f'"{cell[:20]}", not one number from 1 to {size}' if cell else "blank"
            return f"lineup {number} is {found}"
    for name in QUESTIONS:
        if (is_ticked := yes_or_no(row[name] or "no")) is None:
            return f'{name} is "{row[name][:20]}", not yes or no'
        responses.append(Response("yes" if is_ticked else "no", 0))
    return tuple(responses)


def _record(archive: Archive, batch: Batch, page: Page, responses: tuple[Response, ...]) -> bool:
    """False if the page is in already. One that an interrupted import left halfway is finished."""
    folder, code = archive.sessions / page.judge.id, page.judge.id.removeprefix("paper-")
    folder.mkdir(exist_ok=True)
    with claiming(folder, "another import is running. Wait for it to end.") as lock:
        record = archive.read(folder)
        logged = (
            [(a.response.response, a.response.position) for a in record.answers] if record else []
        )
        if logged != [(each.choice, each.position) for each in responses[: len(logged)]]:
            raise _changed(code, folder)
        if record and record.finished:
            lock.release()
            return False
        if people_on(batch, page, archive.materials) != page.lineups:
            raise UserError(
                f"page {code}: this installation orders its fillers differently from the printed "
                "page. Import it with the releases that printed it."
            )
        if not record:
            archive.materials.keep_composites(page.judge)  # a key of format 1 holds them itself
            begin_record(folder, batch.manifest(page))
        with Session(read_record(folder), archive.materials, lock, Clock()) as session:
            for response in responses[len(logged) :]:
                session.shown({})
                session.respond(session.token, response)
    return True


def _changed(code: str, folder: Path) -> UserError:
    return UserError(
        f"page {code} was imported before with other answers, which are kept. To replace them, "
        f"move {folder} out of the study and import again."
    )
