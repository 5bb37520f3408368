"""The choice that ends a search. Each step gives None if the witness would rather go on looking."""

import math
from dataclasses import replace

from facerecall.design.running.context import Context, Step
from facerecall.design.screens import Screen, Widgets
from facerecall.faces.recipe import Recipe

_LEAST_PAGE = 30


def choose_variation(
    study: Context, base: Screen, faces: list[Recipe], estimate: Recipe, leave: list[str]
) -> Step[Recipe | None]:
    response = yield replace(
        base,
        text=study.text(f"best_face_{_where(base)}"),
        faces=tuple(faces),
        size="large",
        widgets=Widgets(study.buttons(*leave)),
        round=1,
        notes={**base.notes, "variations": True, "estimate": faces.index(estimate) + 1},
    )
    return faces[response.position - 1] if response.position else None


def choose_pick(
    study: Context, base: Screen, picks: list[Recipe], offered: list[Recipe], leave: list[str]
) -> Step[Recipe | None]:
    """`offered` has the engine's estimate, if it offers one."""
    size = max(study.settings.engine.faces_per_screen, _LEAST_PAGE)
    page, pages = 0, math.ceil(len(picks) / size)
    text = study.text(f"{'best_face' if offered else 'best_choice'}_{_where(base)}")
    while True:
        turning = study.text("page", number=page + 1, total=pages)
        turns = []
        if page > 0:
            turns.append("earlier")
        if page < pages - 1:
            turns.append("later")
        faces = (*picks[page * size : (page + 1) * size], *offered)
        places = {"first_pick": page * size + 1, "estimate": len(faces) if offered else None}
        response = yield replace(
            base,
            text=f"{text} {turning}" if turns else text,
            faces=faces,
            cells=size + len(offered) if turns else 0,
            widgets=Widgets(study.buttons(*leave, *turns)),
            round=page + 1,
            notes={**places, **base.notes},
        )
        if response.position:
            return faces[response.position - 1]
        if response.choice == "search":
            return None
        page += 1 if response.choice == "later" else -1


def _where(base: Screen) -> str:
    return "in_view" if base.reference else "from_memory"
