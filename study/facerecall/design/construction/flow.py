"""The order of a construction: description, hair, picks, best choice, last changes."""

import math
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any

from facerecall.design.construction.answers import Answer, Picking, Rating
from facerecall.design.construction.editing import choose_hair, editors
from facerecall.design.construction.keeping import Keeping
from facerecall.design.construction.search import Search
from facerecall.design.context import Context, Step
from facerecall.design.screens import FACE, Screen, Widgets
from facerecall.faces.recipe import WEIGHT_DECIMALS, Look, Recipe
from facerecall.gallery.texture import texture

_COUNTS = (4, 6, 9, 12, 15, 20, 30)
_LEAST_PAGE = 30


def build_composite(study: Context, base: Screen, *, seconds: float = math.inf) -> Step[None]:
    """`base` has the step, target, trial and any face in view. Picking ends after `seconds`."""
    construction = _Construction(study, base, seconds)
    screens, response = construction.run(), None
    with suppress(StopIteration):
        while True:
            screen = next(screens) if response is None else screens.send(response)
            response = yield construction.with_mugshots(screen)
            construction.seconds_left -= response.seconds


def answer_words(answer: str) -> str:
    """For an answer of the description that the study's wording lacks."""
    return answer.replace("_", " ").title()


def _describe(study: Context, base: Screen) -> Step[dict[str, str]]:
    description, wording = {}, study.settings.text
    for column in study.settings.controls.describe:
        buttons = {
            f"answer.{answer}": wording.get(f"answer_{answer}", answer_words(answer))
            for answer in study.space.population.questions[column]
        }
        name = f"describe_{column}" if f"describe_{column}" in wording else "describe"
        text = study.text(name, column=column.replace("_", " ").capitalize())
        widgets = Widgets(buttons | study.buttons("skip"))
        response = yield replace(base, kind="message", label=column, text=text, widgets=widgets)
        if response.choice != "skip":
            description[column] = response.choice.removeprefix("answer.")
    return description


class _Construction:
    search: Search
    notes: dict[str, Any]

    def __init__(self, study: Context, base: Screen, seconds: float) -> None:
        self.study, self.base, self.controls = study, base, study.settings.controls
        self.aside = replace(base, step="control", reference=None)
        self.is_practice = base.step == "practice"
        self.where = "in_view" if base.reference else "from_memory"
        self.editors = editors(study)
        self.keeping, self.look, self.seconds_left = Keeping(study), Look(), seconds
        self.count = study.settings.engine.faces_per_screen
        self.counts = sorted({*_COUNTS, self.count})
        self.moves: list[tuple[Recipe | None, Keeping]] = []
        """Each screen's best pick (None for "none of these"), and what was kept on that screen."""

    @property
    def picks(self) -> list[Recipe]:
        return [pick.model_copy(update={"look": self.look}) for pick, _ in self.moves if pick]

    @property
    def is_over(self) -> bool:
        return self.seconds_left <= 0 or bool(self.search.fault)

    @property
    def latest(self) -> Recipe:
        """The last pick or, before there is one, where the search starts."""
        start = self.search.centre.round(WEIGHT_DECIMALS).tolist()
        return self.picks[-1] if self.picks else Recipe(weights=start, look=self.look)

    def with_mugshots(self, screen: Screen) -> Screen:
        """Grids and the panels that change a face get the gallery's closest to the composite."""
        gallery, face = self.study.mugshots, screen.reference
        if gallery and (screen.step == self.base.step or screen.label == "enlarge"):
            face = [self.latest, *self._estimate()][-1]
        elif not (gallery and isinstance(face, Recipe) and screen.label in ("adjust", "finish")):
            return screen
        crop = self.study.space.draw([face.styled(outer="shown")])[0].crop
        return replace(
            screen, mugshots=tuple(gallery.matches(texture(crop), self.controls.mugshots))
        )

    def _estimate(self) -> list[Recipe]:
        """Empty unless the engine offers one."""
        estimate = self.search.estimate()
        return [] if estimate is None else self.keeping.recipes(estimate[None], self.look)

    def run(self) -> Step[None]:
        yield from self._start()
        if self.controls.hair:
            self.look = (yield from choose_hair(self.study, self.aside, self.latest)).look
        while True:
            self.look = self.look.model_copy(update={"outer": self.controls.outer_features})
            yield from self._pick_until_stop()
            self.look = self.look.model_copy(update={"outer": "shown"})
            while best := (yield from self._best_choice()):
                if not self.editors or (yield from self._finish(best)):
                    return

    def _start(self) -> Step[None]:
        study = self.study
        description = yield from _describe(study, replace(self.aside, step="description"))
        seed = study.seed(self.base.step, self.base.trial or 0)
        self.search = Search(study.space, study.start_engine(seed), description)
        settings = self.search.engine.settings.model_dump(mode="json")
        engine = {"name": study.settings.engine.name, "seed": seed, **settings}
        self.notes = {"engine": engine, "description": description}

    def _pick_until_stop(self) -> Step[None]:
        while True:
            faces = self.keeping.recipes(self.search.weights(self.count), self.look)
            choice, answer = yield from self._answer(faces)
            if answer:
                self.search.move(answer)
                best = faces[answer.best - 1] if answer.best else None
                self.moves.append((best, copy(self.keeping)))
            elif choice == "back":
                self.search.back()
                self.keeping = self.moves.pop()[1]
            elif choice == "describe":
                yield from self._start()
            elif choice in ("fewer", "more"):
                step = 1 if choice == "more" else -1
                self.count = self.counts[self.counts.index(self.count) + step]
            elif choice == "keep":
                yield from self.keeping.choose(self.aside, self.latest, self.search.estimate())
            elif choice in self.editors:
                edited = yield from self.editors[choice](self.study, self.aside, self.latest)
                self.look = edited.look
            if choice == "stop" or (answer and answer.best and self.is_over):
                return

    def _answer(self, faces: list[Recipe]) -> Step[tuple[str, Answer | None]]:
        """Show one set of faces until it is answered, or until a button leads away from it."""
        engine, count = self.search.engine, len(faces)
        clicks = (
            Rating(self.study, self.where, count, engine.rating_scale)
            if engine.rating_scale
            else Picking(self.study, self.where, engine.asked_picks)
        )
        while True:
            toolbar = self._toolbar()
            stop_counts = clicks.has_a_pick and self.study.format >= 3
            if clicks.begun:
                held = toolbar.buttons.keys() - {"enlarge", "stop"}
                toolbar = replace(toolbar, disabled=toolbar.disabled | held)
            grid = replace(
                self.base,
                text=self.keeping.reminder(),
                faces=tuple(faces),
                widgets=toolbar,
                round=len(self.picks) + 1,
                notes=({} if self.moves else self.notes) | {"stop_counts": stop_counts or None},
            )
            response = yield (grid := clicks.dress(grid))
            choice, position = response.choice, response.position
            if choice == "enlarge":
                position = yield from self._enlarge(faces, grid.widgets)
                if position in grid.widgets.marks and not engine.rating_scale:
                    continue  # "Pick this face" never undoes a pick
            elif choice == "stop" and stop_counts:
                return choice, clicks.so_far()
            elif choice in toolbar.buttons:
                return choice, Answer() if choice == "none" else None
            if answer := clicks.take(choice, position):
                return choice, answer

    def _toolbar(self) -> Widgets:
        controls, picked = self.controls, bool(self.picks)
        redescribe = bool(controls.describe) and not self.moves
        buttons = {  # whether each is offered, and whether it can be used now
            "describe" if redescribe else "back": (
                controls.go_back,
                redescribe or bool(self.moves),
            ),
            "none": (controls.none_of_these, True),
            "fewer": (controls.number_of_faces, self.count > self.counts[0]),
            "more": (controls.number_of_faces, self.count < self.counts[-1]),
            "enlarge": (controls.enlarge, True),
            "keep": (controls.keep_features, picked),
            **dict.fromkeys(self.editors, (True, True)),
        }
        usable = {name: now for name, (offered, now) in buttons.items() if offered}
        if usable or picked:
            usable["stop"] = picked
        disabled = frozenset(name for name in usable if not usable[name])
        return Widgets(self.study.buttons(*usable), disabled)

    def _enlarge(self, faces: list[Recipe], usual: Widgets) -> Step[int | None]:
        """Returns the position of the face, if it was picked while large."""
        study, everyone = self.study, tuple(faces)
        toolbar = {**usual.buttons, "enlarge": study.text("button_cancel")}
        widgets = replace(
            usual,
            buttons=toolbar,
            disabled=frozenset(toolbar) - {"enlarge"},
            picks=0,
            staying=frozenset(),
        )
        screen = replace(
            self.base, step="control", label="enlarge", text=study.text("enlarge"), faces=everyone
        )
        position = (yield replace(screen, widgets=widgets)).position
        buttons = study.buttons("previous", "next", "all_faces")
        buttons["pick"] = study.text("button_rate" if usual.scale else "button_pick")
        while position:
            response = yield replace(
                self.aside,
                kind="panel",
                label="enlarged",
                text=study.text("enlarged", number=position, total=len(faces)),
                reference=faces[position - 1],
                size="full",
                widgets=Widgets(buttons),
                notes={"position": position},
            )
            if response.choice in ("pick", "all_faces"):
                return position if response.choice == "pick" else None
            position = (position - (response.choice == "previous") * 2) % len(faces) + 1
        return None

    def _best_choice(self) -> Step[Recipe | None]:
        """None if the witness would rather go on looking."""
        study, picks = self.study, self.picks
        size = max(study.settings.engine.faces_per_screen, _LEAST_PAGE)
        page, pages = 0, math.ceil(len(picks) / size)
        offered = self._estimate()
        name = "best_face" if offered else "best_choice"
        leave = ["search"] * (self.controls.go_back and not self.is_over)
        while True:
            text, turning = (
                study.text(f"{name}_{self.where}"),
                study.text("page", number=page + 1, total=pages),
            )
            turns = ["earlier"] * (page > 0) + ["later"] * (page < pages - 1)
            faces = (*picks[page * size : (page + 1) * size], *offered)
            response = yield replace(
                self.base,
                step="practice_best_choice" if self.is_practice else "best_choice",
                text=f"{text} {turning}" if turns else text,
                faces=faces,
                cells=size + len(offered) if turns else 0,
                widgets=Widgets(study.buttons(*leave, *turns)),
                round=page + 1,
                completes="" if self.is_practice or self.editors else FACE,
                notes={
                    "first_pick": page * size + 1,
                    "estimate": len(faces) if offered else None,
                    "engine_fault": self.search.fault,
                },
            )
            if response.position:
                return faces[response.position - 1]
            if response.choice == "search":
                return None
            page += 1 if response.choice == "later" else -1

    def _finish(self, face: Recipe) -> Step[bool]:
        """False if the witness would rather choose another pick."""
        while True:
            response = yield replace(
                self.aside,
                kind="panel",
                label="finish",
                text=self.study.text("finish"),
                reference=face,
                size="full",
                widgets=Widgets(
                    self.study.buttons("another", *self.editors, "finish"), apart="finish"
                ),
                completes="" if self.is_practice else "finish",
            )
            if response.choice not in self.editors:
                return response.choice == "finish"
            face = yield from self.editors[response.choice](self.study, self.aside, face)
            self.look = face.look
