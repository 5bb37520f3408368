"""The order of a construction: description, hair, picks, best choice, last changes."""

import math
from dataclasses import replace

import numpy as np

from facerecall.design.construction.editing import choose_hair, editors
from facerecall.design.construction.keeping import Keeping
from facerecall.design.construction.search import Search
from facerecall.design.context import Context, Step
from facerecall.design.screens import FACE, Screen, Widgets
from facerecall.faces.recipe import WEIGHT_DECIMALS, Look, Recipe

_COUNTS = (4, 6, 9, 12, 15, 20, 30)
_LEAST_PAGE = 30


def build_composite(study: Context, base: Screen, *, seconds: float = math.inf) -> Step[None]:
    """`base` has the step, target, trial and any face in view. Picking ends after `seconds`."""
    description = yield from _describe(study, replace(base, step="description", reference=None))
    yield from _Construction(study, base, description, seconds).run()


def _describe(study: Context, base: Screen) -> Step[dict[str, str]]:
    description, wording = {}, study.settings.text
    for column in study.settings.controls.describe:
        answers = study.space.population.questions[column]
        buttons = {
            f"answer.{answer}": wording.get(
                f"answer_{answer}", answer.replace("_", " ").capitalize()
            )
            for answer in answers
        }
        name = f"describe_{column}" if f"describe_{column}" in wording else "describe"
        text, widgets = (
            study.text(name, column=column.replace("_", " ").capitalize()),
            Widgets(buttons | study.buttons("skip")),
        )
        response = yield replace(base, kind="message", label=column, text=text, widgets=widgets)
        if response.choice != "skip":
            description[column] = response.choice.removeprefix("answer.")
    return description


class _Construction:
    def __init__(
        self, study: Context, base: Screen, description: dict[str, str], seconds: float
    ) -> None:
        self.study, self.base, self.controls = study, base, study.settings.controls
        self.aside = replace(base, step="control", reference=None)
        self.is_practice = base.step == "practice"
        self.where = "in_view" if base.reference else "from_memory"
        engine = {
            "seed": study.seed(base.step, base.trial or 0),
            **study.settings.engine.model_dump(),
        }
        self.notes = {"engine": engine, "description": description}
        self.search, self.keeping = Search(study.space, engine, description), Keeping(study)
        self.editors = editors(study)
        self.look, self.count, self.seconds_left = (
            Look(),
            study.settings.engine.faces_per_screen,
            seconds,
        )
        self.counts = sorted({*_COUNTS, self.count})
        self.moves: list[Recipe | None] = []
        """Each screen's pick, or None for "none of these". Going back removes the last."""

    @property
    def picks(self) -> list[Recipe]:
        return [move.model_copy(update={"look": self.look}) for move in self.moves if move]

    @property
    def latest(self) -> Recipe:
        """The last pick with any kept features or, before one, where the search starts."""
        weights = (
            self.picks[-1].weights if self.picks else self.search.centre.round(WEIGHT_DECIMALS)
        )
        return self.keeping.recipes(np.array([weights]), self.look)[0]

    def run(self) -> Step[None]:
        if self.controls.hair:
            self.look = (yield from choose_hair(self.study, self.aside, self.latest)).look
        while True:
            self.look = self.look.model_copy(update={"outer": self.controls.outer_features})
            yield from self._pick_until_stop()
            self.look = self.look.model_copy(update={"outer": "shown"})
            while best := (yield from self._best_choice()):
                if not self.editors or (yield from self._finish(best)):
                    return

    def _pick_until_stop(self) -> Step[None]:
        prompt = self.study.text(f"construct_{self.where}")
        while not self.picks or self.seconds_left > 0:
            faces = self.keeping.recipes(self.search.weights(self.count), self.look)
            response = yield replace(
                self.base,
                text=f"{prompt} {self.keeping.reminder()}".strip(),
                faces=tuple(faces),
                widgets=self._toolbar(),
                round=len(self.picks) + 1,
                notes={} if self.moves else self.notes,
            )
            self.seconds_left -= response.seconds
            choice, position = response.choice, response.position
            if choice == "enlarge":
                position = yield from self._enlarge(faces)
            if position or choice == "none":
                self.search.move(position)
                self.moves.append(faces[position - 1] if position else None)
            elif choice == "back":
                self.search.back()
                self.moves.pop()
            elif choice in ("fewer", "more"):
                self.count = self.counts[
                    self.counts.index(self.count) + (1 if choice == "more" else -1)
                ]
            elif choice == "keep":
                yield from self.keeping.choose(self.aside, self.latest)
            elif choice in self.editors:
                self.look = (
                    yield from self.editors[choice](self.study, self.aside, self.latest)
                ).look
            elif choice == "stop":
                return

    def _toolbar(self) -> Widgets:
        controls, picked = self.controls, bool(self.picks)
        usable = {
            **({"back": bool(self.moves)} if controls.go_back else {}),
            **({"none": True} if controls.none_of_these else {}),
            **(
                {"fewer": self.count > self.counts[0], "more": self.count < self.counts[-1]}
                if controls.number_of_faces
                else {}
            ),
            **({"enlarge": True} if controls.enlarge else {}),
            **({"keep": picked} if controls.keep_features else {}),
            **{name: picked or name != "adjust" for name in self.editors},
        }
        if usable or picked:
            usable["stop"] = picked
        return Widgets(
            self.study.buttons(*usable), frozenset(name for name in usable if not usable[name])
        )

    def _enlarge(self, faces: list[Recipe]) -> Step[int | None]:
        """Returns the position of the face, if it was picked while large."""
        study, everyone = self.study, tuple(faces)
        toolbar = {**self._toolbar().buttons, "enlarge": study.text("button_cancel")}
        widgets = Widgets(toolbar, frozenset(toolbar) - {"enlarge"})
        screen = replace(
            self.base, step="control", label="enlarge", text=study.text("enlarge"), faces=everyone
        )
        position = (yield replace(screen, widgets=widgets)).position
        while position:
            response = yield replace(
                self.aside,
                kind="panel",
                label="enlarged",
                text=study.text("enlarged", number=position, total=len(faces)),
                reference=faces[position - 1],
                size="full",
                widgets=Widgets(study.buttons("previous", "next", "all_faces", "pick")),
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
        leave = ["search"] * (self.controls.go_back and self.seconds_left > 0)
        while True:
            text, turning = (
                study.text(f"best_choice_{self.where}"),
                study.text("page", number=page + 1, total=pages),
            )
            turns = ["earlier"] * (page > 0) + ["later"] * (page < pages - 1)
            response = yield replace(
                self.base,
                step="practice_best_choice" if self.is_practice else "best_choice",
                text=f"{text} {turning}" if turns else text,
                faces=tuple(picks[page * size : (page + 1) * size]),
                cells=size if turns else 0,
                widgets=Widgets(study.buttons(*leave, *turns)),
                round=page + 1,
                completes="" if self.is_practice or self.editors else FACE,
                notes={"first_pick": page * size + 1},
            )
            if response.position:
                return picks[page * size + response.position - 1]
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
                widgets=Widgets(self.study.buttons("another", *self.editors, "finish")),
                completes="" if self.is_practice else "finish",
            )
            if response.choice not in self.editors:
                return response.choice == "finish"
            face = yield from self.editors[response.choice](self.study, self.aside, face)
            self.look = face.look
