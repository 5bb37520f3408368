"""Placing moles, freckles and scars by clicking on the face."""

import math
from dataclasses import replace

from facerecall.design.construction.draft import Draft
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import PLACE, PLACES, Screen, Widgets
from facerecall.faces.recipe import MARKS, Mark, Recipe

MOST_MARKS = 30
_ERASER = "remove_mark"
_ERASER_REACH = 0.15  # face lengths


def place_marks(study: Context, base: Screen, face: Recipe) -> Step[Recipe]:
    tools, draft, tool, missed = study.buttons(*MARKS, _ERASER), Draft(study, face), MARKS[0], False
    while not draft.is_closed:
        marks = draft.face.look.marks
        is_full = len(marks) >= MOST_MARKS and tool != _ERASER
        prompt = ("marks_remove" if tool == _ERASER else "marks") + ("_missed" if missed else "")
        response = yield replace(
            base,
            kind="panel",
            label="marks",
            text=study.text("marks_full", most=MOST_MARKS) if is_full else study.text(prompt),
            reference=draft.face,
            size="full",
            widgets=Widgets(
                tools | draft.buttons,
                draft.disabled,
                frozenset([tool]),
                tabs=tuple(tools),
                takes_places=not is_full,
                staying=frozenset([PLACE, "undo", *tools]),
            ),
        )
        missed = False
        if response.position:
            row, column = divmod(response.position - 1, PLACES[0])
            x, y = (column + 0.5) / PLACES[0], (row + 0.5) / PLACES[1]
            seen = draft.face.styled(overlays={}) if tool == _ERASER else draft.face
            if mark := study.appearance.mark_at(seen, tool, x, y):
                new = _without_nearest(marks, mark) if tool == _ERASER else (*marks, mark)
                draft.change(draft.face.styled(marks=new))
            missed = draft.face.look.marks == marks
        elif response.choice in tools:
            tool = response.choice
        else:
            draft.take(response.choice)
    return draft.face


def _without_nearest(marks: tuple[Mark, ...], place: Mark) -> tuple[Mark, ...]:
    gaps = [math.hypot(mark.right - place.right, mark.down - place.down) for mark in marks]
    if min(gaps, default=math.inf) > _ERASER_REACH:
        return marks
    nearest = gaps.index(min(gaps))
    return marks[:nearest] + marks[nearest + 1 :]
