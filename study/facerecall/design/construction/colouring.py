"""Saying what colour the skin, hair and eyes were, by picking from the face in each colour."""

from dataclasses import replace

from facerecall.design.construction.adjusting import side_buttons
from facerecall.design.construction.draft import Draft
from facerecall.design.construction.galleries import gallery
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import FACE, Screen, Widgets
from facerecall.faces.recipe import COLOURED, SIDES, Recipe


def ask_colour(study: Context, base: Screen, face: Recipe, part: str) -> Step[Recipe]:
    """One click answers it. Hair may be right as it is, so that is its first option."""
    unsaid, *options = _options(study, face, part, "both")
    captions = _captions(study, part)
    if part == "hair":
        options, captions = [unsaid, *options], [study.text("as_it_is"), *captions]
    widgets = Widgets(study.buttons("skip"), captions=dict(enumerate(captions, 1)))
    base = replace(_base(base, part), text=study.text(f"ask_{part}_colour"), widgets=widgets)
    shown = [each.styled(outer="shown") for each in options]
    position = (yield gallery(study, base, shown, None, {}, "")).position
    return options[position - 1] if position else unsaid


def choose_colours(study: Context, base: Screen, face: Recipe) -> Step[Recipe]:
    has_hair = face.look.hair is not None and face.look.outer != "hidden"
    parts: list[str] = [part for part in COLOURED if part != "hair" or has_hair]
    top = {part: study.text(f"feature_{part}").capitalize() for part in parts}
    sides = side_buttons(study) if study.settings.controls.sides else {}
    draft, part, side = Draft(study, face), parts[0], "both"
    while not draft.is_closed:
        options = _options(study, draft.face, part, side)
        widgets = Widgets(
            sides | draft.buttons,
            draft.disabled | frozenset(() if part == "eyes" else sides),
            frozenset([f"side.{side}"] if sides and part == "eyes" else []),
            captions={1: study.text("button_skip")} | dict(enumerate(_captions(study, part), 2)),
            staying=frozenset([FACE, "undo"]),
        )
        screen = replace(_base(base, part), text=study.text("colours"), widgets=widgets)
        response = yield gallery(study, screen, options, draft.face, top, part)
        if response.position:
            draft.change(options[response.position - 1])
        elif response.choice in draft.buttons:
            draft.take(response.choice)
        elif response.choice in sides:
            side = response.choice.removeprefix("side.")
        else:
            part, side = response.choice, "both"
    return draft.face


def _base(base: Screen, part: str) -> Screen:
    if part == "eyes":
        return replace(base, label="eyes colour", closeup="eyes", size="full")
    return replace(base, label=f"{part} colour")


def _options(study: Context, face: Recipe, part: str, side: str) -> list[Recipe]:
    """The face with that colour left unsaid, and then in each colour."""
    sides = SIDES if side == "both" else [side]
    keys = [f"eyes.{each}" for each in sides] if part == "eyes" else [part]
    others = {key: name for key, name in face.look.colours.items() if key not in keys}
    choices = [{}, *(dict.fromkeys(keys, name) for name in study.appearance.colour_names(part))]
    return [face.styled(colours=others | choice) for choice in choices]


def _captions(study: Context, part: str) -> list[str]:
    """Skin tones have no names, and neither have shades of grey."""
    if part == "skin" or study.appearance.is_grey:
        return []
    return [study.text(f"colour_{name}") for name in study.appearance.colour_names(part)]
