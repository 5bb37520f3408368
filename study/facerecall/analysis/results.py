"""What a notebook works with: a study's tidy tables and its faces."""

import os
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from facerecall.analysis.page import show
from facerecall.analysis.report.publication import file_name, save_figure, save_table
from facerecall.analysis.tables import Table
from facerecall.analysis.tidy.codebook import COLUMNS
from facerecall.analysis.tidy.frames import tidy_tables, valid_constructions, write_frame
from facerecall.analysis.tidy.snapshot import Snapshot, take_snapshot
from facerecall.faces.recipe import Recipe
from facerecall.plumbing.errors import suggest
from facerecall.plumbing.frozen import Frozen
from facerecall.records.archive import Archive
from facerecall.records.places import PUBLICATION
from facerecall.records.record import Record
from facerecall.records.trials import Construction

REPORT_VARIABLE = "FACERECALL_REPORT"
"""While a report's notebooks run, it names a file that holds the `Reporting`."""


class Reporting(Frozen):
    study: Path
    pilot: bool
    snapshot: Snapshot


@dataclass(frozen=True)
class Faces:
    """One construction's pictures."""

    participant: str
    target: str
    target_picture: Image.Image
    picks: list[Image.Image]
    best_choice: int
    composite: Image.Image
    is_estimate: bool
    projection: Image.Image
    """The closest face to the target that the space can draw."""


class Results:
    def __init__(self, study: Path, *, pilot: bool, snapshot: Snapshot | None = None) -> None:
        self.archive = Archive(study, pilot=pilot)
        self.simulated = pilot
        if snapshot:
            self.snapshot, self.records = snapshot, snapshot.read_again(self.archive)
        else:
            self.snapshot, self.records = take_snapshot(self.archive)
        self.records.sort(key=lambda r: (r.manifest.person.role != "participant", _order(r)))
        self.tables = tidy_tables(self.archive, self.records, self.snapshot)

    def __getattr__(self, name: str) -> pd.DataFrame:
        """Each tidy table, by its name."""
        if name not in COLUMNS:
            raise AttributeError(f'there is no table "{name}". {suggest(name, COLUMNS)}')
        return self.tables[name]

    def setups(self) -> dict[str, str]:
        """The name of each session's setup, by its ID."""
        return dict(zip(self.sessions["id"], self.sessions["setup"], strict=True))

    def designs(self) -> list[tuple[bool, pd.DataFrame]]:
        """(in view, its constructions) for each of the two designs that has any."""
        return [(bool(key), rows) for key, rows in self.constructions.groupby("in_view")]

    def faces(self) -> list[Faces]:
        """In the order of the rows of `constructions`."""
        valid = zip(valid_constructions(self.records), self.constructions["target"], strict=True)
        return [self._faces(record, made, target) for (record, made), target in valid]

    def show(self, *things: Table | Figure | str) -> None:
        """Display tables, figures and sentences, labelled if they are simulated.

        During `facerecall report`, each that has a name is also saved for a paper.
        """
        if REPORT_VARIABLE in os.environ:
            self.save(*things)
        show(*things, simulated=self.simulated)

    def save(self, *things: Table | Figure | str) -> None:
        """A figure's name is its label."""
        for thing in things:
            if isinstance(thing, Table) and (thing.number or thing.name):
                self._save_table(thing)
            elif isinstance(thing, Figure) and (name := file_name(str(thing.get_label()))):
                save_figure(
                    self.archive.folder / PUBLICATION / name, thing, simulated=self.simulated
                )

    def _save_table(self, table: Table) -> None:
        frame = table.frame.copy()
        frame.columns = pd.Index(
            [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
        )
        name = f"table_{table.number.replace('.', '_')}" if table.number else file_name(table.name)
        save_table(self.archive.folder, name, table, simulated=self.simulated)
        path = self.archive.folder / "tables" / "summaries" / f"{name}.csv"
        write_frame(path, frame.reset_index().assign(simulated=int(self.simulated)))

    def _faces(self, record: Record, made: Construction, target: str) -> Faces:
        materials = self.archive.materials
        space = materials.space(record.manifest.at(made.target.levels).space_sha256)
        recipes = [*(pick.picked for pick in made.picks), made.face]
        *picks, composite, best = space.draw([*recipes, Recipe(weights=made.target.weights)])
        studied = materials.pictures(
            [made.target.exposure], "whole" if composite.points else "crop"
        )
        images = [pick.image for pick in picks]
        return Faces(
            record.id,
            target,
            studied[0].image,
            images,
            made.best_choice,
            composite.image,
            made.is_estimate,
            best.image,
        )


def open_results(study: str | Path = "..", *, pilot: bool = False) -> Results:
    """Read a study's logs. During `facerecall report`, that command sets `pilot`."""
    if REPORT_VARIABLE not in os.environ:
        return Results(Path(study).resolve(), pilot=pilot)
    # A report's notebooks read the logs once between them, and each gets tables of its own.
    shared = _read_once(Path(study).resolve(), Path(os.environ[REPORT_VARIABLE]))
    own = copy(shared)
    own.records, own.tables = [*shared.records], deepcopy(shared.tables)
    return own


@cache
def _read_once(study: Path, reporting: Path) -> Results:
    report = Reporting.model_validate_json(reporting.read_bytes())
    snapshot = report.snapshot if study == report.study else None
    return Results(study, pilot=report.pilot, snapshot=snapshot)


def _order(record: Record) -> tuple[str, str]:
    return (record.events[0].time if record.events else "", record.id)
