"""Deciding whether a visitor may begin or go on, and keeping their session open."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from facerecall.design.screens import DOUBLE_CLICK_SECONDS, SETTLING_SECONDS
from facerecall.frontends.web.arrivals import Arrivals
from facerecall.frontends.web.endings import Endings
from facerecall.frontends.web.keys import Keys
from facerecall.frontends.web.links import Link
from facerecall.frontends.web.messages import Answering, Dragging, Message, Opening, Showing
from facerecall.frontends.web.recognition import Recognition
from facerecall.frontends.web.visits import LEAST_WINDOW, Reply, Visit
from facerecall.plumbing.clock import Clock
from facerecall.plumbing.errors import NoPlaceError, UserError
from facerecall.plumbing.files import sha256
from facerecall.records.locks import is_running
from facerecall.records.record import Record, read_record
from facerecall.sessions.enrolment import Enrolment
from facerecall.sessions.session import Session, TooEarlyError

_PARTICIPANT_SILENCE = 3600
_PAGE_WORDS = (
    *("online_too_small", "online_come_back", "online_needs_panel", "online_time_has_come"),
    *("online_return_code", "too_soon", "too_long", "button_agree", "button_decline"),
    *("button_return", "button_play", "button_continue", "button_typed", "button_first_visit"),
    "button_next_person",
)
_CLICK_RULE = {"settling": SETTLING_SECONDS, "double_click": DOUBLE_CLICK_SECONDS}


class Visitors:
    """It can be used from several threads."""

    def __init__(self, folder: Path, *, try_out: bool = False) -> None:
        self.enrolment = Enrolment(folder, medium="browser", try_out=try_out)
        self.settings = self.enrolment.study.settings
        self.keys = Keys(self.enrolment.archive)
        self.arrivals = Arrivals(self.keys.folder)
        self._recognition = Recognition(self.enrolment, self.keys, self.arrivals)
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
        words = {name: self.settings.text[name] for name in _PAGE_WORDS}
        least = LEAST_WINDOW if link.role == "participant" else (0, 0)
        who = message.panel.panel_id.casefold() if message.panel else message.ticket
        # One person's two tabs must not both be admitted before either is remembered.
        with self._admissions[hash(who) % len(self._admissions)]:
            reply = self._open(link, message)
        return {"words": words, "rule": _CLICK_RULE, "least_window": least} | reply

    def expose(self, link: Link, message: Showing) -> Reply:
        return self._go_on(link, message, lambda visit, session: visit.expose(session, message))

    def preview(self, link: Link, message: Dragging) -> Reply:
        return self._go_on(link, message, lambda visit, session: visit.preview(session, message))

    def answer(self, link: Link, message: Answering) -> Reply:
        return self._go_on(link, message, lambda visit, session: visit.answer(session, message))

    def _open(self, link: Link, message: Opening) -> Reply:
        endings, id = self._endings(link, message), self._recognition.who(link, message)
        if self._recognition.has_withdrawn(link, message, id):
            return endings.took_part()
        record, is_known = self._record(id), self._recognition.is_known(link, message, id)
        if message.return_code and not (record and is_known):
            if not (record := self._recognition.by_return_code(link, message)):
                return self._ask_for_return_code("online_wrong_return_code")
            id, is_known = record.id, True
        if not record:
            return self._admit(link, message, id)
        if record.manifest.person.role != link.role:
            return endings.took_part()
        if is_known:
            self._recognition.remember(message, id, record.sittings_done)
        if record.finished:
            return self._over(link, message, record, "notice")
        if self.keys.door == "closed":
            return endings.notice("closed")
        is_skipping = message.skips_wait and record.manifest.is_try_out
        if is_known and endings.is_from_a_past_listing(record) and not is_skipping:
            return endings.between_visits(record, "", is_early=False)
        if is_known:
            return self._arrive(link, message, id)
        if message.panel and link.role == "participant" and record.sittings_done:
            return self._ask_for_return_code() | {"may_be_new": False}
        return endings.notice("elsewhere" if message.panel else "needs_panel")

    def _admit(self, link: Link, message: Opening, id: str) -> Reply:
        endings = self._endings(link, message)
        if self.keys.door == "closed":
            return endings.no_place("closed")
        if link.role == "participant" and not (link.id or link.is_shared or message.panel):
            return endings.notice("needs_panel")
        if not (message.consent or message.is_first_visit) and self._recognition.could_be_back(
            link, message
        ):
            return self._ask_for_return_code()
        if self.keys.door == "paused":
            return endings.no_place("not_ready")
        if message.consent:
            return self._arrive(link, message, id)
        try:
            text = self.enrolment.consent_for(link.role, id, within_plan=not link.id)
        except NoPlaceError as error:  # before consent, to waste nobody's time
            return endings.no_place(error.reason)
        digest = sha256(text.encode())
        return {"consent": text, "consent_sha256": digest, "if_declined": endings.declined()}

    def _arrive(self, link: Link, message: Opening, id: str) -> Reply:
        def arrive(visit: Visit, session: Session) -> Reply:
            self._recognition.remember(message, id, 0)
            return visit.arrive(session, message, was_open=was_open)

        was_open = bool(id in self._visits and self._visits[id].session)
        return self._with_session(link, message, id, arrive)

    def _go_on(self, link: Link, message: Message, act: Callable[[Visit, Session], Reply]) -> Reply:
        id = self._recognition.who(link, message)
        if not self._recognition.is_known(link, message, id):
            return {"reload": True}
        session = self._visits[id].session if id in self._visits else None
        if not (session and session.manifest.person.role == link.role):
            if not (record := self._record(id)) or record.manifest.person.role != link.role:
                return {"reload": True}
            if record.finished:
                return self._over(link, message, record, "end")  # the last reply was lost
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
                        return self._over(link, message, record, "notice")
                    if record and is_running(record.folder):
                        return self._endings(link, message).notice("elsewhere")
                    visit.session = self.enrolment.open(link.role, id, within_plan=not link.id)
                with visit.session.batch():
                    reply = act(visit, visit.session)
            except NoPlaceError as error:
                return self._endings(link, message).no_place(error.reason)
            except TooEarlyError:
                reply = {"away": True}
            except BaseException:
                visit.close()  # the next request starts again from the log
                raise
            if "away" in reply or "end" in reply:
                visit.close()
                return self._last_page(link, message, id, reply)
        return reply

    def _last_page(self, link: Link, message: Message, id: str, reply: Reply) -> Reply:
        if "end" in reply and not message.panel:
            return reply
        endings, record = self._endings(link, message), read_record(self._folder(id))
        if "end" in reply:
            return endings.finished(record, "end", reply["end"])
        code = (
            self.keys.return_code(id) if self._recognition.needs_return_code(link, message) else ""
        )
        return endings.between_visits(record, code, is_early=isinstance(message, Opening))

    def _over(self, link: Link, message: Message, record: Record, kind: str) -> Reply:
        """A debriefing is shown as often as it is asked for."""
        text = self.settings.text["online_thanks" if kind == "end" else "online_done"]
        if record.events[-1].label == "debrief":
            text = record.manifest.during("").settings.text["debrief"]
        return self._endings(link, message).finished(record, kind, text)

    def _ask_for_return_code(self, *more: str) -> Reply:
        texts = (self.settings.text[name] for name in (*more, "online_ask_return_code"))
        return {"ask_return_code": "\n\n".join(texts), "may_be_new": True}

    def _endings(self, link: Link, message: Message) -> Endings:
        return Endings(self.settings, self.arrivals, link.role, message.panel)

    def _folder(self, id: str) -> Path:
        return self.enrolment.archive.sessions / id

    def _visit(self, id: str) -> Visit:
        with self._lock:
            return self._visits.setdefault(id, Visit())

    def _record(self, id: str) -> Record | None:
        return self.enrolment.archive.read(self._folder(id))

    def _was_just_heard(self, record: Record) -> bool:
        own = [event for event in record.events if event.event != "resumed"]
        return not own or Clock().seconds_since(own[-1].time) < self._patience(
            record.manifest.person.role
        )

    def _patience(self, role: str) -> float:
        return (
            60 * self.settings.online.dropout_minutes if role == "judge" else _PARTICIPANT_SILENCE
        )
