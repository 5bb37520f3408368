"""One person's session, as their browser drives it."""

import threading
import time
from typing import Any

from facerecall.design.screens import SKIP_WAIT, Response
from facerecall.frontends.web.captions import captions
from facerecall.frontends.web.messages import Answering, Dragging, Message, Opening, Showing
from facerecall.frontends.web.pictures import addresses, for_browser, tallest_on
from facerecall.plumbing.files import sha256
from facerecall.sessions.session import Session
from facerecall.settings.study_toml import bundled_text

Reply = dict[str, Any]

LEAST_WINDOW = (1000, 540)
"""For a participant, in CSS pixels."""


class Visit:
    """Hold `lock` to use it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.session: Session | None = None
        self.heard = time.monotonic()
        self._shown_to = ""
        """The page that was last sent the current screen."""
        self._unseen: tuple[str, int] | None = None
        """A page, and a screen that was never on view before that page showed it."""

    def close(self) -> None:
        if self.session:
            self.session.close()
        self.session = None

    def arrive(self, session: Session, message: Opening, *, was_open: bool) -> Reply:
        is_new_page, self._unseen = self._unseen != (message.page, session.token), None
        if session.is_shown and was_open and is_new_page:
            session.resume()
        session.skip_interrupted()
        if message.consent:
            self._agree(session, message)
        if message.skips_wait and session.screen.away and session.can_skip:
            session.skip_wait()
        return self.screen(session, message, is_new_page=is_new_page)

    def screen(self, session: Session, message: Message, *, is_new_page: bool = False) -> Reply:
        """The current screen. An exposure's face is held back until the page asks for it."""
        view = session.view(sharp=message.sharp)
        if view.kind == "end":
            return {"end": online_wording(view.text, session.manifest.settings.text)}
        if view.kind == "exposure":
            return {"exposure": view.token}
        if is_new_page or not session.is_shown or self._shown_to not in ("", message.page):
            session.shown({"window": message.window})
            self._shown_to = message.page
        if view.kind == "away":
            return {"away": True}
        return {
            "screen": for_browser(view) | {"captions": captions(session.screen, session.manifest)}
        }

    def _agree(self, session: Session, message: Opening) -> None:
        """Log the consent that let this session begin. Any other text is asked about again."""
        screen = session.screen
        if screen.step == "consent" and sha256(screen.text.encode()) == message.consent_sha256:
            session.shown({"window": message.window})
            session.respond(
                session.token, Response("agree", message.seconds), window=message.window
            )

    def expose(self, session: Session, message: Showing) -> Reply:
        """It is logged before it is sent. Only a page that lost the reply gets it twice."""
        if session.is_shown and message.page != self._shown_to and message.token == session.token:
            session.resume()
        view = session.view(sharp=message.sharp)
        fits = all(size >= least for size, least in zip(message.window, LEAST_WINDOW, strict=True))
        is_judge = session.manifest.person.role == "judge"
        if (view.kind, view.token) != ("exposure", message.token) or not (fits or is_judge):
            return self.screen(session, message)
        if not session.is_shown:
            session.shown({"window": message.window})
            self._shown_to = message.page
        return {"screen": for_browser(view)}

    def preview(self, session: Session, message: Dragging) -> Reply:
        is_current = message.token == session.token and session.is_shown
        face = session.preview(message.slider, message.position) if is_current else None
        return {"preview": addresses([face], tallest_on("panel"))[0] if face else None}

    def answer(self, session: Session, message: Answering) -> Reply:
        """A repeated or impossible answer changes nothing, and gets the current screen."""
        response = Response(message.choice, message.seconds, message.position, message.text)
        if (message.choice, message.token) == (SKIP_WAIT, session.token) and session.can_skip:
            session.skip_wait()
        elif session.accepts(message.token, response):
            hidden = {"hidden_seconds": round(message.hidden_seconds, 3)}
            measured = {"window": message.window} | (hidden if message.hidden_seconds else {})
            session.respond(message.token, response, **measured)
        if message.unsent_up_to and session.token <= message.unsent_up_to + 1:
            self._shown_to, self._unseen = message.page, (message.page, session.token)
        return self.screen(session, message)


def online_wording(text: str, wording: dict[str, str]) -> str:
    """The usual last words send people to the experimenter, who is not there."""
    for name in ("thanks", "cannot_judge"):
        if text == bundled_text()[name]:
            return (bundled_text() | wording)[f"online_{name}"]
    return text
