"""Taking one person through a session in the window."""

import math
import time
from dataclasses import replace

from facerecall.design.screens import TIMEOUT, Response, Widgets
from facerecall.frontends.psychopy.video import play
from facerecall.frontends.psychopy.window import Window
from facerecall.session import Session
from facerecall.views import View

_HALF_A_FRAME = 1 / 120
_SHARP_HEIGHT = 1000


def conduct(session: Session, *, windowed: bool) -> None:
    """Returns when the session has finished, or the person has left or been sent away."""
    session.warm_up()
    with Window(windowed=windowed, monitor=session.manifest.settings.display.monitor) as window:
        while not session.finished:
            view = session.view(sharp=window.size[1] >= _SHARP_HEIGHT)
            if view.away:
                session.shown(window.prepare(_with_times(session, view, view.away)))
                break
            present = _expose if view.kind == "exposure" else _await_response
            response = present(session, window, view)
            if response is None:
                return
            session.respond(view.token, response)
        else:
            window.prepare(session.view())
        window.reveal()
        window.wait(math.inf, stop_at_escape=True)


def _with_times(session: Session, view: View, away: tuple[float, float]) -> View:
    words, now = session.manifest.settings.text["come_back_times"], time.time()
    for name, seconds in (("{earliest}", min(away[0] + 60, away[1])), ("{latest}", away[1])):
        words = words.replace(name, time.strftime("%Y-%m-%d %H:%M", time.localtime(now + seconds)))
    return replace(view, text=f"{view.text}\n\n{words}")


def _expose(session: Session, window: Window, view: View) -> Response:
    # Logged first, so that no crash lets the face be seen twice. Escape waits for its end.
    session.shown(window.prepare(view))
    if view.video:
        return play(view.video, view.seconds or 0, window)
    onset = window.reveal()
    window.wait(onset + (view.seconds or 0) - _HALF_A_FRAME, stop_at_escape=False)
    return Response(TIMEOUT, window.blank() - onset)


def _await_response(session: Session, window: Window, view: View) -> Response | None:
    display = window.prepare(view)
    onset = window.reveal()
    session.shown(display)
    # A timed task runs on through a pause, since the delay that it fills does.
    end = onset + (math.inf if view.seconds is None else view.seconds)
    while not (click := window.wait(end, stop_at_escape=True)):
        spent = time.perf_counter() - onset
        if time.perf_counter() >= end:
            return Response(TIMEOUT, spent)
        session.pause()
        if _wants_to_leave(session, window):
            return None
        window.prepare(view)
        onset = window.reveal() - spent
        session.carry_on()
    return Response(click.choice, click.time - onset, click.position, click.text)


def _wants_to_leave(session: Session, window: Window) -> bool:
    text = session.manifest.settings.text
    buttons = Widgets({"stay": text["button_stay"], "quit": text["button_quit"]})
    window.prepare(View(0, "message", "quit", None, None, text["quit"], [], 0, None, buttons, None))
    window.reveal()
    window.escape_pressed = False
    click = window.wait(math.inf, stop_at_escape=True)
    window.escape_pressed = False
    return click is not None and click.choice == "quit"
