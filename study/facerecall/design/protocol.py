"""Running a protocol's script, with its faults reported by file and line."""

import ast
from collections.abc import Callable
from inspect import isgeneratorfunction
from pathlib import Path

from facerecall.design import steps
from facerecall.design.context import Condition, Context
from facerecall.design.people import Judge, Participant, target_photographs
from facerecall.design.screening import is_excluding, is_work
from facerecall.design.screens import FACE, RATED, RETURNED, TIMEOUT, TYPED, Response, Screen
from facerecall.design.scripts import Script, faults_explained
from facerecall.design.steps import Procedure, goodbye
from facerecall.design.steps.sound import check_sound
from facerecall.design.steps.talking import ask_consent
from facerecall.plumbing.errors import UserError
from facerecall.settings.factors import Levels

_MOST_REHEARSED_SCREENS = 20_000


def read_script(folder: Path, path: str) -> Script:
    script = Script.read(folder, path)
    try:
        tree = ast.parse(script.source, path)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}. Correct the script.") from None
    # A step that is called without "yield from" does nothing, and Python does not complain.
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Call(ast.Name(name))) if isgeneratorfunction(vars(steps).get(name)):
                raise UserError(
                    f'{path}, line {node.lineno}: {name} would be skipped. Write "yield from" '
                    "before it."
                )
    return script


def _after_consent(study: Context, role: str, procedure: Procedure) -> Procedure:
    if not (yield from ask_consent(study, role)):
        return goodbye(study, "declined")
    return (yield from procedure)


def _after_sound_check(study: Context, procedure: Procedure) -> Procedure:
    yield from check_sound(study)
    return (yield from procedure)


class Run:
    """One person's way through a protocol. `screen` is the screen that awaits a response."""

    screen: Screen

    def __init__(
        self,
        script: Script,
        conditions: Callable[[Levels], Condition],
        person: Participant | Judge,
        *,
        is_online: bool = False,
    ) -> None:
        engines = [conditions(target.levels).engine for target in person.targets]
        context = Context(
            conditions, person.id, person.levels, target_photographs=target_photographs(person)
        )
        self._path, self._scripts = script.path, (script, context.engine, *engines)
        names = script.definitions()
        if "procedure" not in names:
            raise UserError(f"{script.path}: it has no procedure(study, person). Add one.")
        with faults_explained(script):
            self._screens = names["procedure"](context, person)
        if person.role == "participant" and any(
            t.video and t.video.has_sound for t in person.targets
        ):
            self._screens = _after_sound_check(context, self._screens)
        if is_online or context.settings.asks_consent(person.role):
            self._screens = _after_consent(context, person.role, self._screens)
        self._context, self._has_worked = context, False
        self.advance(None)

    def advance(self, response: Response | None) -> None:
        self._has_worked |= response is not None and is_work(self.screen)
        with faults_explained(*self._scripts):
            try:
                screen = self._screens.send(response)
            except StopIteration as end:
                screen = end.value or goodbye(self._context, "thanks")
        if not isinstance(screen, Screen):
            raise UserError(
                f'{self._path}: a step is not a screen. Write "yield from" before each step.'
            )
        self.screen = screen

    @property
    def lost(self) -> set[str]:
        """The targets whose trials are skipped."""
        return self._context.lost

    def screens_out(self, response: Response) -> bool:
        """Whether that response would send this person away, with nothing kept."""
        return not self._has_worked and is_excluding(
            self.screen.notes, response.choice, response.text
        )

    def send_away(self) -> None:
        self.screen = goodbye(self._context, "screened_out")

    def rehearse(self) -> list[Screen]:
        """Run to the end with hasty responses and no log, so that a fault shows now."""
        screens = []
        for _ in range(_MOST_REHEARSED_SCREENS):
            screens.append(screen := self.screen)
            widgets = screen.widgets
            if screen.kind == "end":
                return screens
            if screen.away:
                self.advance(Response(RETURNED, screen.away[0]))
            elif screen.step == "consent":
                self.advance(Response("agree", 1))
            elif screen.beeps:
                self.advance(Response(str(screen.beeps), 1))
            elif screen.seconds is not None:
                self.advance(Response(TIMEOUT, screen.seconds))
            elif widgets.enabled == [TYPED]:
                self.advance(Response(TYPED, 1, text=str(screen.notes.get("admitted", "?")[0])))
            elif excluding := screen.notes.get("excludes"):
                self.advance(Response([n for n in widgets.enabled if n not in excluding][-1], 1))
            elif not screen.clickable_faces or "stop" in widgets.enabled:
                self.advance(Response(widgets.enabled[-1], 1))
            elif widgets.scale:
                self.advance(Response(RATED if RATED in widgets.enabled else widgets.scale[0], 1))
            else:
                self.advance(Response(FACE, 1, position=len(widgets.marks) + 1))
        raise UserError(f"{self._path}: the procedure never ends. Check its loops.")
