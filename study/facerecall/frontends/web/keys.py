"""The study's private folder: the secret behind its links, panel IDs, and whether it is open."""

import hashlib
import hmac
import secrets
import threading
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, Field

from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole
from facerecall.plumbing.spreadsheets import append_row, read_table
from facerecall.records.places import PRIVATE, VISITOR_COLUMNS, VISITORS

Door = Literal["open", "paused", "closed"]

PANEL_ID = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
_SECRET_DIGITS, _KEY_DIGITS = 64, 20


class Panel(BaseModel):
    panel: Literal["prolific", "sona"]
    panel_id: str = Field(pattern=PANEL_ID)
    panel_study: str = Field(default="", pattern=f"{PANEL_ID}|^$")
    panel_session: str = Field(default="", pattern=f"{PANEL_ID}|^$")


class Keys:
    def __init__(self, study: Path) -> None:
        self.folder = study / PRIVATE
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_whole(self.folder / ".gitignore", b"*\n")
        if not (secret := self.folder / "secret.txt").exists():
            write_whole(secret, secrets.token_hex(_SECRET_DIGITS // 2).encode())
        self._secret = secret.read_bytes().strip()
        if len(self._secret) != _SECRET_DIGITS:
            raise UserError(f"{secret}: it is damaged. Restore it, or delete it to get new links.")
        self._table, self._writing = study / VISITORS, threading.Lock()
        self._browsers: dict[str, list[str]] = {}
        self._panels: dict[tuple[str, str], str] = {}
        self._panel_ids: dict[str, str] = {}
        for row in (
            read_table(self._table, VISITOR_COLUMNS).values() if self._table.exists() else ()
        ):
            self._remember(row)
        saved = door.read_text().strip() if (door := self.folder / "door.txt").exists() else "open"
        self.door: Door = next((each for each in get_args(Door) if each == saved), "paused")

    def key(self, *purpose: str) -> str:
        """80 bits that only this study's server can work out."""
        digest = hmac.new(self._secret, "\n".join(purpose).encode(), hashlib.sha256)
        return digest.hexdigest()[:_KEY_DIGITS]

    def fits(self, key: str, *purpose: str) -> bool:
        return hmac.compare_digest(key.encode(), self.key(*purpose).encode())

    def set_door(self, door: Door) -> None:
        write_whole(self.folder / "door.txt", door.encode())
        self.door = door

    def of_browser(self, ticket: str) -> list[str]:
        """The ID of a session begun in this browser, then those of any others opened in it."""
        begun = f"web-{self.key('session', ticket)[:12]}"
        return [begun, *self._browsers.get(self.key("browser", ticket), ())]

    def of_panel(self, panel: Panel) -> str | None:
        return self._panels.get((panel.panel, panel.panel_id.casefold()))

    def panel_id(self, id: str) -> str | None:
        return self._panel_ids.get(id)

    def link(self, id: str, ticket: str, panel: Panel | None) -> None:
        """Remember that this browser, and this member of a panel, have that session."""
        with self._writing:
            if id not in self.of_browser(ticket) or (panel and not self.of_panel(panel)):
                own = panel.model_dump() if panel else {}
                row = {"id": id, "browser": "b" + self.key("browser", ticket), **own}
                append_row(self._table, VISITOR_COLUMNS, row)
                self._remember(row)

    def _remember(self, row: dict[str, str]) -> None:
        self._browsers.setdefault(row["browser"].removeprefix("b"), []).append(row["id"])
        if row.get("panel_id"):
            self._panels[row["panel"], row["panel_id"].casefold()] = row["id"]
            self._panel_ids[row["id"]] = row["panel_id"]
