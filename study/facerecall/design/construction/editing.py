"""Screens that change a face's look. Each returns the face as the witness left it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from facerecall.design.context import Context, Step
from facerecall.design.screens import FACE, Screen, Slider, Widgets
from facerecall.faces.recipe import EIGENFEATURES, MOVES, NOTCHES, OVERLAYS, Recipe

_GALLERY = 12


def editors(study: Context) -> dict[str, Callable[[Context, Screen, Recipe], Step[Recipe]]]:
    """Those that the settings allow, by the name of the button that opens each."""
    controls = study.settings.controls
    allowed = {
        "adjust": (adjust, controls.scales or controls.move_features or controls.eigenfeatures),
        "hair": (choose_hair, controls.hair),
        "extras": (choose_extras, controls.overlays),
    }
    return {name: editor for name, (editor, on) in allowed.items() if on}


def adjust(study: Context, base: Screen, face: Recipe) -> Step[Recipe]:
    """Sliders, on a tab for the whole face and one for each feature."""
    tabs = _slider_tabs(study)
    buttons = {f"tab.{tab}": study.text(f"feature_{tab}").capitalize() for tab in tabs}
    buttons |= study.buttons("reset", "done")
    tab = next(iter(tabs))
    while True:
        notches = dict(face.look.sliders)
        sliders = {
            name: Slider(low.strip(), high.strip(), round(notches.get(name, 0)) + NOTCHES + 1)
            for name, words in tabs[tab].items()
            for low, _, high in [words.partition("|")]
        }
        response = yield replace(
            base,
            kind="panel",
            label="adjust",
            text=study.text("adjust"),
            reference=face,
            size="large",
            widgets=Widgets(buttons, selected=frozenset({f"tab.{tab}"}), sliders=sliders),
        )
        if response.choice == "done":
            return face
        if response.position:
            notches[response.choice] = float(response.position - NOTCHES - 1)
        elif response.choice == "reset":
            notches |= dict.fromkeys(sliders, 0.0)
        else:
            tab = response.choice.removeprefix("tab.")
        face = face.styled(sliders={name: value for name, value in notches.items() if value})


def choose_hair(study: Context, base: Screen, face: Recipe) -> Step[Recipe]:
    """A gallery of the face in each style, sorted by likeness, with a tab for each colour."""
    tabs = {"any_colour": study.appearance.hair_by_likeness(face)}
    for colour, styles in study.appearance.hair.by_colour().items():
        tabs[colour] = [style for style in tabs["any_colour"] if style in styles]
    # Without the hat, which would hide what is being chosen.
    bare = face.styled(overlays={k: v for k, v in face.look.overlays.items() if k != "hat"})
    tab, page = "any_colour", 0
    while True:
        options = [bare.styled(hair=style, outer="shown") for style in tabs[tab]]
        leave = [] if face.look.hair is None else ["cancel"]
        screen = _gallery(study, replace(base, label="hair"), options, page, [*tabs], tab, leave)
        response = yield screen
        if response.position:
            return face.styled(hair=tabs[tab][page * _GALLERY + response.position - 1])
        if response.choice == "cancel":
            return face
        tab, page = _turned(response.choice, tab, page)


def choose_extras(study: Context, base: Screen, face: Recipe) -> Step[Recipe]:
    """Galleries of facial hair, glasses and hats."""
    tab, page = OVERLAYS[0], 0
    while True:
        others = {kind: name for kind, name in face.look.overlays.items() if kind != tab}
        choices = [{}, *({tab: name} for name in study.appearance.overlays(tab))]
        options = [face.styled(overlays=others | choice) for choice in choices]
        # Hidden outer features would hide the hats too.
        shown = [each.styled(outer="shown") for each in options] if tab == "hat" else options
        screen = _gallery(
            study, replace(base, label="extras"), shown, page, OVERLAYS, tab, ["done"]
        )
        widgets = replace(screen.widgets, staying=frozenset([FACE]))
        response = yield replace(screen, reference=face, widgets=widgets)
        if response.choice == "done":
            return face
        if response.position:
            face = options[page * _GALLERY + response.position - 1]
        else:
            tab, page = _turned(response.choice, tab, page)


def _gallery(
    study: Context,
    base: Screen,
    options: Sequence[Recipe],
    page: int,
    tabs: Sequence[str],
    tab: str,
    leave: list[str],
) -> Screen:
    pages = math.ceil(len(options) / _GALLERY)
    text, turning = study.text(base.label), study.text("page", number=page + 1, total=pages)
    disabled = ["previous"] * (page == 0) + ["next"] * (page == pages - 1)
    buttons = study.buttons(*tabs, "previous", "next", *leave)
    return replace(
        base,
        kind="grid",
        text=f"{text} {turning}" if pages > 1 else text,
        faces=tuple(options[page * _GALLERY : (page + 1) * _GALLERY]),
        cells=_GALLERY if pages > 1 else 0,
        widgets=Widgets(buttons, frozenset(disabled), frozenset({tab})),
    )


def _turned(choice: str, tab: str, page: int) -> tuple[str, int]:
    turns = {"previous": -1, "next": 1}
    return (tab, page + turns[choice]) if choice in turns else (choice, 0)


def _slider_tabs(study: Context) -> dict[str, dict[str, str]]:
    """For each tab, its sliders' wording by name."""
    controls, tabs = study.settings.controls, {}
    if controls.scales:
        tabs["face"] = {
            f"scale.{name}": study.text(f"slider_{name}")
            if f"slider_{name}" in study.settings.text and name not in ("scale", "type")
            else study.text("slider_scale", name=name.replace("_", " "))
            for name in study.space.population.scales
        } | {f"face.{name}": study.text(f"slider_{name}") for name in ("width", "caricature")}
    for feature, moves in MOVES.items():
        sliders = {
            f"{feature}.{move}": study.text(f"slider_{move}")
            for move in moves
            if controls.move_features
        }
        for number in range(1, EIGENFEATURES + 1) if controls.eigenfeatures else ():
            sliders[f"{feature}.type{number}"] = study.text("slider_type", number=number)
        if sliders:
            tabs[feature] = sliders
    return tabs
