"""Deciding who a visitor is, and whether they may begin or go on."""

import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from facerecall.design.screens import DOUBLE_CLICK_SECONDS, SETTLING_SECONDS
from facerecall.frontends.web.keys import Keys
from facerecall.frontends.web.messages import Answering, Message, Opening, Showing
from facerecall.frontends.web.visits import LEAST_WINDOW, Reply, Visit
from facerecall.plumbing.clock import Clock
from facerecall.plumbing.errors import NoPlaceError, UserError
from facerecall.plumbing.files import sha256
from facerecall.records.locks import is_running
from facerecall.records.record import MANIFEST, Record, read_record
from facerecall.sessions.enrolment import Enrolment
from facerecall.sessions.session import Session, TooEarlyError

_PARTICIPANT_SILENCE = 3600
_UNGUESSABLE = 16  # characters of a panel ID. Prolific's have 24, and SONA's as few as 2
_PAGE_WORDS = (
    "online_too_small",
    "online_waiting",
    "online_declined",
    "online_come_back",
    "online_needs_panel",
    "too_soon",
    "too_long",
)
_CLICK_RULE = {"settling": SETTLING_SECONDS, "double_click": DOUBLE_CLICK_SECONDS}
_PAGE_BUTTONS = ("button_agree", "button_decline", "button_return", "button_play")


@dataclass(frozen=True)
class Link:
    role: str
    id: str = ""
    """Of a personal link."""


class Visitors:
    """It can be used from several threads."""

    def __init__(self, folder: Path) -> None:
        self.enrolment = Enrolment(folder, medium="browser")
        self.settings = self.enrolment.study.settings
        self.keys = Keys(folder)
        self._visits: dict[str, Visit] = {}
        self._lock = threading.Lock()
        self._admissions = [threading.Lock() for _ in range(64)]

    def start(self) -> None:
        """Those who were under way when the last server stopped keep their slots."""
        with self.enrolment.roster() as roster:
            records, running = (
                [*roster.judges.values(), *roster.participants.values()],
                {*roster.running},
            )
        for record in records:
            is_open = record.manifest.medium == "browser" and not (
                record.finished or record.expected_back
            )
            if is_open and record.folder.name not in running and self._was_just_heard(record):
                with suppress(UserError):  # which they are told of if they come back
                    role = record.manifest.person.role
                    self._visit(record.id).session = self.enrolment.open(role, record.id)

    def release_dropouts(self) -> None:
        for visit in [*self._visits.values()]:
            if visit.lock.acquire(blocking=False):
                session, silence = visit.session, time.monotonic() - visit.heard
                if session and silence > self._patience(session.manifest.person.role):
                    visit.close()
                visit.lock.release()

    def stop(self) -> None:
        for visit in [*self._visits.values()]:
            with visit.lock:
                visit.close()

    def open(self, link: Link, message: Opening) -> Reply:
        """A page has loaded, or its visitor has just agreed to take part."""
        words = {name: self.settings.text[name] for name in (*_PAGE_WORDS, *_PAGE_BUTTONS)}
        least = LEAST_WINDOW if link.role == "participant" else (0, 0)
        who = message.panel.panel_id.casefold() if message.panel else message.ticket
        # One person's two tabs must not both be admitted before either is remembered.
        with self._admissions[hash(who) % len(self._admissions)]:
            reply = self._open(link, message)
        return {"words": words, "rule": _CLICK_RULE, "least_window": least} | reply

    def expose(self, link: Link, message: Showing) -> Reply:
        return self._go_on(link, message, lambda visit, session: visit.expose(session, message))

    def answer(self, link: Link, message: Answering) -> Reply:
        return self._go_on(link, message, lambda visit, session: visit.answer(session, message))

    def _open(self, link: Link, message: Opening) -> Reply:
        panel, own = message.panel, self.keys.of_browser(message.ticket)
        id = link.id or (panel and self.keys.of_panel(panel)) or self._first_of(own)
        record = self._record(id)
        if record and (record.finished or record.manifest.person.role != link.role):
            return self._over(link, message, record, "done")
        if self.keys.door == "closed":
            return self._notice("closed")
        if (
            record
            and id not in own
            and not link.id
            and panel
            and len(panel.panel_id) < _UNGUESSABLE
        ):
            return self._notice("elsewhere")
        if record and panel and self.keys.panel_id(id) and not self.keys.of_panel(panel):
            return self._notice("done")  # a second panel ID in one browser
        if not record and (refusal := self._refusal(link, message)):
            return self._notice(refusal)
        if not (record or message.consent):
            try:
                text = self.enrolment.consent_for(link.role, id, within_plan=not link.id)
            except NoPlaceError as error:  # before consent, to waste nobody's time
                return self._notice(error.reason)
            return {"consent": text, "consent_sha256": sha256(text.encode())}

        def arrive(visit: Visit, session: Session) -> Reply:
            self.keys.link(id, message.ticket, panel)
            if session.is_shown and not just_opened:
                session.resume()
            session.skip_interrupted()
            if message.consent:
                visit.agree(session, message)
            return visit.screen(session, message, is_new_page=True)

        just_opened = not (id in self._visits and self._visits[id].session)
        return self._with_session(link, message, id, arrive)

    def _refusal(self, link: Link, message: Opening) -> str:
        """Why a newcomer cannot begin, whatever places are free."""
        if link.role == "participant" and not (link.id or message.panel):
            return "needs_panel"
        return "not_ready" if self.keys.door == "paused" else ""

    def _go_on(self, link: Link, message: Message, act: Callable[[Visit, Session], Reply]) -> Reply:
        own = self.keys.of_browser(message.ticket)
        theirs = message.panel and self.keys.of_panel(message.panel)
        id = link.id or (theirs if theirs and theirs in own else self._first_of(own))
        session = self._visits[id].session if id in self._visits else None
        if not (session and session.manifest.person.role == link.role):
            if not (record := self._record(id)):
                return {"reload": True}
            if record.finished or record.manifest.person.role != link.role:
                return self._over(link, message, record, "thanks")  # the last reply was lost
        return self._with_session(link, message, id, act)

    def _with_session(
        self, link: Link, message: Message, id: str, act: Callable[[Visit, Session], Reply]
    ) -> Reply:
        visit = self._visit(id)
        with visit.lock:
            visit.heard = time.monotonic()
            try:
                if not visit.session:
                    if (record := self._record(id)) and record.finished:
                        return self._over(link, message, record, "done")
                    if record and is_running(record.folder):
                        return self._notice("elsewhere")
                    visit.session = self.enrolment.open(link.role, id, within_plan=not link.id)
                reply = act(visit, visit.session)
            except NoPlaceError as error:
                return self._notice(error.reason)
            except TooEarlyError:
                reply = {"away": True}
            except BaseException:
                visit.close()  # the next request starts again from the log
                raise
            if "away" in reply:
                visit.close()
                return self._come_back(id)
            if "end" in reply:
                visit.close()
                reply |= self._way_back(link, message, id)
        return reply

    def _first_of(self, ids: list[str]) -> str:
        """A browser's own session, which opening someone else's link in it does not change."""
        begun = (id for id in ids if (self.enrolment.archive.sessions / id / MANIFEST).exists())
        return next(begun, ids[0])

    def _over(self, link: Link, message: Message, record: Record, words: str) -> Reply:
        """A debriefing is shown as often as it is asked for."""
        if record.manifest.person.role != link.role:
            return self._notice("done")
        reply = self._notice(words)
        if record.events[-1].label == "debrief":
            reply = {"notice": record.manifest.during("").settings.text["debrief"]}
        reply = {"end": reply["notice"]} if words == "thanks" else reply
        return reply | self._way_back(link, message, record.id)

    def _come_back(self, id: str) -> Reply:
        record = read_record(self.enrolment.archive.sessions / id)
        sent = next(event for event in reversed(record.events) if "away" in event.details)
        times = [each.isoformat() for each in record.expected_back or ()]
        return {"notice": sent.details["text"], "back": times}

    def _way_back(self, link: Link, message: Message, id: str) -> Reply:
        """The completion address, for the member of a panel whose session it was."""
        online = self.settings.online
        address = (
            online.judge_completion_url
            if link.role == "judge"
            else online.participant_completion_url
        )
        is_other = message.panel and self.keys.of_panel(message.panel) != id
        if not (address and (panel_id := self.keys.panel_id(id))) or is_other:
            return {}
        return {"redirect": re.sub(r"(?<==)XXXX?\b", quote(panel_id), address)}

    def _visit(self, id: str) -> Visit:
        with self._lock:
            return self._visits.setdefault(id, Visit())

    def _record(self, id: str) -> Record | None:
        return self.enrolment.archive.read(self.enrolment.archive.sessions / id)

    def _was_just_heard(self, record: Record) -> bool:
        own = [event for event in record.events if event.event != "resumed"]
        return not own or Clock().seconds_since(own[-1].time) < self._patience(
            record.manifest.person.role
        )

    def _patience(self, role: str) -> float:
        return (
            60 * self.settings.online.dropout_minutes if role == "judge" else _PARTICIPANT_SILENCE
        )

    def _notice(self, name: str) -> Reply:
        return {"notice": self.settings.text[f"online_{name}"]}
