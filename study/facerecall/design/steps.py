"""The steps that protocols are written in. Each yields screens and receives responses."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import numpy as np

from facerecall.design.counterbalance import derive_seed
from facerecall.design.people import Composite, Photograph, Target
from facerecall.design.screens import FACE, TIMEOUT, Face, Response, Screen, Weights
from facerecall.design.settings import Settings, Timing
from facerecall.errors import UserError, suggest
from facerecall.search import Space, create_engine

T = TypeVar("T")
Step = Generator[Screen, Response, T]
Procedure = Step[Screen | None]

WEIGHT_DECIMALS = 4
"""Weights are rounded before they are drawn, so the log holds exactly what was shown."""


@dataclass
class Context:
    """The study as one session sees it. A protocol passes it to each step."""

    settings: Settings
    space: Space
    person_id: str
    _counts: Counter[str] = field(default_factory=Counter)

    @property
    def timing(self) -> Timing:
        return self.settings.timing

    def text(self, name: str, **values: object) -> str:
        if name not in self.settings.text:
            raise UserError(
                f'study.toml: [text] has no "{name}". Add it. {suggest(name, self.settings.text)}'
            )
        words = {k: f"{v:g}" if isinstance(v, float) else str(v) for k, v in values.items()}
        return re.sub(r"\{(\w+)\}", lambda m: words.get(m[1], m[0]), self.settings.text[name])

    def buttons(self, *names: str) -> dict[str, str]:
        return {name: self.text(f"button_{name}") for name in names}

    def count(self, step: str) -> int:
        """Note that a step begins, and return how many times it has, from 1."""
        self._counts[step] += 1
        return self._counts[step]

    def seed(self, *parts: str | int) -> int:
        return derive_seed(self.settings.seed, self.person_id, *parts)


def instruct(study: Context, name: str, **values: object) -> Step[None]:
    """Show the text of that name, with `values` filled into its {braces}."""
    text = study.text(name, **values)
    yield Screen("message", "instruction", name, text, buttons=study.buttons("continue"))


def ask(study: Context, name: str) -> Step[bool]:
    """Ask the yes-or-no question of that name."""
    buttons = study.buttons("yes", "no")
    return (
        yield Screen("message", "question", name, study.text(name), buttons=buttons)
    ).choice == "yes"


def goodbye(study: Context, name: str) -> Screen:
    """The last screen, for a protocol to return. The session is finished when it appears."""
    return Screen("end", "end", name, study.text(name), buttons=study.buttons("close"))


def learn(study: Context, target: Target) -> Step[None]:
    """Make a face familiar: show it several times, with a question about it after each."""
    questions = [line for line in study.text("learning_questions").splitlines() if line.strip()]
    for index in range(study.timing.learning_showings):
        showing = Screen("exposure", "learning", target=target.person, round=index + 1)
        face = target.learning[index % len(target.learning)]
        yield replace(showing, faces=(face,), seconds=study.timing.learning_seconds)
        if questions:
            text, buttons = questions[index % len(questions)], study.buttons("yes", "no")
            yield replace(showing, kind="message", label="question", text=text, buttons=buttons)


def expose(study: Context, target: Target, *, seconds: float) -> Step[None]:
    """Show the target once."""
    faces = (target.exposure,)
    yield Screen(
        "exposure", "exposure", faces=faces, seconds=seconds, once=True, target=target.person
    )


def lineup(study: Context, target: Target, *, label: Literal["before", "after"]) -> Step[None]:
    """Test memory for the target. The two lineups differ in fillers and target position."""
    which = ("before", "after").index(label)
    if which >= len(target.fillers):
        raise UserError(
            f'study.toml: targets: "{target.person}" has no second_fillers, '
            "which the second memory lineup needs. Add six."
        )
    screen = _lineup(study, "lineup", target, which)
    yield replace(screen, label=label, text=study.text(f"lineup_{label}"))


def judge_composite(study: Context, composite: Composite) -> Step[None]:
    """Show a composite above its target's lineup."""
    screen = _lineup(study, "judgement", composite.target, 0)
    yield replace(
        screen, text=study.text("judgement"), reference=composite.weights, trial=composite.trial
    )


def filler_task(study: Context, *, minutes: float) -> Step[None]:
    """Sums with four answers to choose from, until the time is up."""
    occasion, left = study.count("filler_task"), 60.0 * minutes
    for number in itertools.count(1):
        if left <= 0:
            return
        random = np.random.default_rng(study.seed("filler_task", occasion, number))
        small, large = sorted(random.integers(12, 90, size=2).tolist())
        adding = random.random() < 0.5
        result = large + small if adding else large + 20 - small
        slips = random.choice([-11, -10, -9, -2, -1, 1, 2, 9, 10, 11], size=3, replace=False)
        options = [str(result + slip) for slip in random.permutation([0, *slips])]
        response = yield Screen(
            "message",
            "filler_task",
            text=f"{large} + {small} = ?" if adding else f"{large + 20} \N{MINUS SIGN} {small} = ?",
            buttons={option: option for option in options},
            seconds=left,
            round=number,
            answer=str(result),
            notes={"planned_seconds": 60.0 * minutes},
        )
        left = 0 if response.choice == TIMEOUT else round(left - response.seconds, 3)


def construct(study: Context, target: Target, *, in_view: bool) -> Step[None]:
    """Pick from screen after screen until Stop, then make the best choice among the picks."""
    reference = target.exposure if in_view else None
    trial = study.count("construction")
    base = Screen("grid", "construction", reference=reference, target=target.person, trial=trial)
    picks = yield from _search(study, base, math.inf)
    yield from _best_choice(study, replace(base, step="best_choice"), picks)


def practise(study: Context, face: Photograph | None, *, minutes: float) -> Step[None]:
    """A construction with the face in view that is never tabulated or judged."""
    if face is None:
        raise UserError(
            "study.toml: practice_person: the protocol has practice, but no face is named for it. "
            'Name a person whose role in stimuli/faces.csv is "practice".'
        )
    base = Screen("grid", "practice", reference=face, trial=study.count("practice"))
    picks = yield from _search(study, base, 60 * minutes)
    yield from _best_choice(study, replace(base, step="practice_best_choice"), picks)


def _lineup(study: Context, step: str, target: Target, which: int) -> Screen:
    fillers, position = target.fillers[which], target.positions[which]
    random = np.random.default_rng(study.seed(step, study.count(step)))
    faces: list[Face] = [fillers[index] for index in random.permutation(len(fillers))]
    faces.insert(position - 1, target.lineup)
    return Screen("lineup", step, faces=tuple(faces), target=target.person, answer=position)


def _search(study: Context, base: Screen, seconds: float) -> Step[list[Weights]]:
    settings = {
        "seed": study.seed(base.step, base.trial or 0),
        **study.settings.engine.model_dump(),
    }
    engine = create_engine(space=study.space, **settings)
    text = study.text("construct_in_view" if base.reference else "construct_from_memory")
    picks: list[Weights] = []
    while not picks or seconds > 0:
        faces = tuple(map(tuple, engine.ask().round(WEIGHT_DECIMALS).tolist()))
        response = yield replace(
            base,
            text=text,
            faces=faces,
            buttons=study.buttons("stop") if picks else {},
            round=len(picks) + 1,
            notes={} if picks else {"engine": settings},
        )
        if response.position is None:
            break
        picks.append(faces[response.position - 1])
        engine.tell([response.position - 1])
        seconds -= response.seconds
    return picks


def _best_choice(study: Context, base: Screen, picks: list[Weights]) -> Step[None]:
    size = max(study.settings.engine.faces_per_screen, 30)
    page, pages = 0, math.ceil(len(picks) / size)
    while True:
        text = study.text("best_choice_in_view" if base.reference else "best_choice_from_memory")
        turns = ["earlier"] * (page > 0) + ["later"] * (page < pages - 1)
        response = yield replace(
            base,
            text=f"{text} {study.text('page', number=page + 1, total=pages)}" if turns else text,
            faces=tuple(picks[page * size : (page + 1) * size]),
            cells=size if turns else 0,
            buttons=study.buttons(*turns),
            round=page + 1,
            notes={"first_pick": page * size + 1},
        )
        if response.choice == FACE:
            return
        page += 1 if response.choice == "later" else -1
