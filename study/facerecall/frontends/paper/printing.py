"""Writing a batch: its pages as a PDF, a blank answer table, and its key."""

import io
import shutil
from itertools import count
from pathlib import Path

from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from facerecall.faces.sheets import FONT
from facerecall.faces.standardise import Picture
from facerecall.frontends.lettering import block, undrawable
from facerecall.frontends.paper.batches import lineups_on, plan_batch
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole
from facerecall.plumbing.progress import track
from facerecall.plumbing.spreadsheets import write_table
from facerecall.records.derived import derived_files
from facerecall.records.drawing import draw_faces
from facerecall.records.locks import lock_on
from facerecall.records.materials import Materials
from facerecall.records.paper_keys import KEY, SHEETS, Batch, Page
from facerecall.sessions.enrolment import Enrolment

QUESTIONS = ("took_part", "knows_anyone")
_LINEUPS_ON_A_SIDE = 3
# In millimetres from the top left of A4. They leave room for the shorter Letter paper.
_LEFT, _WIDTH, _TOP, _BOTTOM = 14, 182, 44, 262
_MOST_PIXELS, _DOTS_A_POINT = 480, 4
_JOINED_SCRIPTS = 0x590
"""Latin, Greek and Cyrillic come before this character."""


def write_batch(study: Path, judges: int | None) -> tuple[Path, int]:
    """Returns its folder, and how many judges it is for."""
    enrolment = Enrolment(study)
    if problems := enrolment.obstacles():
        raise UserError(*problems)
    enrolment.allotter.next_judge(
        enrolment.counts(), "", {}, within_plan=False
    )  # is there a whole set?
    (paper := enrolment.archive.folder / "paper").mkdir(parents=True, exist_ok=True)
    with lock_on(paper):
        batch = plan_batch(enrolment, judges)
        folder = next(f for n in count(1) if not (f := paper / f"batch-{n}").exists())
        pdf = _Pdf(batch, enrolment.archive.materials)
        for code in track([*batch.pages], "Drawing the pages"):
            pdf.add(code, batch.pages[code])
        most = max(len(page.lineups) for page in batch.pages.values())
        columns = ["page", *(f"lineup_{n}" for n in range(1, most + 1)), *QUESTIONS]
        # The key comes first: pages without it could be printed and never read back.
        try:
            write_whole(folder / KEY, batch.model_dump_json().encode())
            rows = [{"page": code} for code in sorted(batch.pages)]
            write_table(folder / "answers.csv", columns, rows, for_excel=True)
            derived_files(enrolment.archive.folder).write(folder / SHEETS, pdf.content())
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)  # or its pages would hold their slots
            raise
    return folder, len(batch.pages)


class _Pdf:
    def __init__(self, batch: Batch, materials: Materials) -> None:
        registerFont(TTFont("DejaVu", FONT))
        self._batch, self._materials = batch, materials
        self._file = io.BytesIO()
        self._canvas = Canvas(self._file, A4)
        self._canvas.setTitle("Lineups")
        self._forms: dict[int, str] = {}
        """Names, by the identity of a picture that `materials` keeps."""

    def content(self) -> bytes:
        self._canvas.save()
        return self._file.getvalue()

    def add(self, code: str, page: Page) -> None:
        screens, text = [*lineups_on(self._batch, page, self._materials)], self._batch.settings.text
        manifest = self._materials.with_faces(self._batch.manifest(page))
        height = min(100, (_BOTTOM - _TOP) / min(len(screens), _LINEUPS_ON_A_SIDE))
        for first in range(0, len(screens), _LINEUPS_ON_A_SIDE):
            self._words(code, _LEFT + _WIDTH - 26, 22, 26, 14, size=14)
            self._words(text["paper_instructions"], _LEFT, 22, _WIDTH - 32, _TOP - 22)
            for place, screen in enumerate(screens[first : first + _LINEUPS_ON_A_SIDE]):
                composite, faces = (
                    draw_faces(self._materials, manifest, screen, each, screen.size)
                    for each in ([screen.reference] if screen.reference else [], screen.faces)
                )
                self._lineup(first + place + 1, composite[0], faces, _TOP + place * height, height)
            if first + _LINEUPS_ON_A_SIDE >= len(screens):
                for row, name in enumerate(QUESTIONS):
                    self._canvas.rect(_LEFT * mm, _up(_BOTTOM + 6 + 7 * row), 4.5 * mm, 4.5 * mm)
                    self._words(
                        text[f"paper_{name}"], _LEFT + 7, _BOTTOM + 1.5 + 7 * row, _WIDTH - 7, 7
                    )
            self._canvas.showPage()

    def _lineup(
        self, number: int, composite: Picture, faces: list[Picture], top: float, height: float
    ) -> None:
        canvas, pitch = self._canvas, _WIDTH / len(faces)
        tall = min((pitch - 2) / _aspect(faces[0]), 0.42 * height)
        large = height - tall - 11
        canvas.line(_LEFT * mm, _up(top), (_LEFT + _WIDTH) * mm, _up(top))
        self._words(f"{number}.", _LEFT, top + 2, 20, 8, size=14)
        self._picture(composite, _LEFT + _WIDTH / 2, top + 2, large)
        canvas.setFont("DejaVu", 12)
        for position, face in enumerate(faces, 1):
            centre = _LEFT + (position - 0.5) * pitch
            self._picture(face, centre, top + large + 3.5, tall)
            canvas.drawCentredString(centre * mm, _up(top + height - 2.5), str(position))

    def _picture(self, picture: Picture, centre: float, top: float, tall: float) -> None:
        """Each is stored once, however many pages it is on."""
        canvas, wide = self._canvas, tall * _aspect(picture)
        if id(picture) not in self._forms:
            image = picture.image.resize((round(_MOST_PIXELS * _aspect(picture)), _MOST_PIXELS))
            canvas.beginForm(name := f"face{len(self._forms)}")
            canvas.drawImage(ImageReader(image), 0, 0, 1, 1)
            canvas.endForm()
            self._forms[id(picture)] = name
        canvas.saveState()
        canvas.transform(wide * mm, 0, 0, tall * mm, (centre - wide / 2) * mm, _up(top + tall))
        canvas.doForm(self._forms[id(picture)])
        canvas.restoreState()

    def _words(
        self, text: str, x: float, top: float, wide: float, tall: float, size: float = 11
    ) -> None:
        """In the largest type up to `size` that fits."""
        if any(ord(character) >= _JOINED_SCRIPTS and character.isalpha() for character in text):
            self._lettering(text, x, top, wide, tall, size)
            return
        while len(lines := simpleSplit(text, "DejaVu", size, wide * mm)) * 1.25 * size > tall * mm:
            size *= 0.93
        self._canvas.setFont("DejaVu", size)
        for row, line in enumerate(lines):
            self._canvas.drawString(x * mm, _up(top) - (1 + 1.25 * row) * size, line)

    def _lettering(
        self, text: str, x: float, top: float, wide: float, tall: float, size: float
    ) -> None:
        """As a picture, since ReportLab neither joins letters nor sets them from right to left."""
        if why := undrawable(text):
            raise UserError(f"study.toml: the wording for paper: {why}")
        across, down, dots = (
            round(_DOTS_A_POINT * points) for points in (wide * mm, tall * mm, size)
        )
        image = block(text, across, down, dots, "white", "black")
        width, height = (side / _DOTS_A_POINT for side in image.size)
        self._canvas.drawImage(ImageReader(image), x * mm, _up(top) - height, width, height)


def _aspect(picture: Picture) -> float:
    return picture.image.width / picture.image.height


def _up(from_top: float) -> float:
    return A4[1] - from_top * mm
