"""key.json: what is on each page of a printed batch."""

import re
from pathlib import Path
from typing import Literal

from facerecall.design.people import Judge
from facerecall.design.running.scripts import Script
from facerecall.plumbing.files import read_stored
from facerecall.plumbing.frozen import Frozen
from facerecall.records.archive import Archive
from facerecall.records.manifest import Manifest, StoredCondition
from facerecall.records.migrations import migrated_batch
from facerecall.settings.stored import StoredSettings

FORMAT = 2
SHEETS = "sheets.pdf"
KEY = "key.json"


class Page(Frozen):
    judge: Judge
    space_sha256: str
    conditions: tuple[StoredCondition, ...] = ()
    lineups: tuple[tuple[str, ...], ...] = ()
    """The people in each, as printed."""


class Batch(Frozen):
    format: Literal[2] = 2
    settings: StoredSettings
    protocol: Script
    pages: dict[str, Page]
    """By code."""

    def manifest(self, page: Page) -> Manifest:
        return Manifest(
            simulation_seed=None,
            medium="paper",
            person=page.judge,
            space_sha256=page.space_sha256,
            settings=self.settings,
            protocol=self.protocol,
            conditions=page.conditions,
        )


def page_code(typed: str) -> str:
    return re.sub(r"[\s-]", "", typed).upper()


def read_batches(archive: Archive) -> dict[Path, Batch]:
    keys = sorted((archive.folder / "paper").glob(f"*/{KEY}"))
    return {
        key.parent: read_stored(key, key.read_bytes(), Batch, FORMAT, migrated_batch)
        for key in keys
    }
