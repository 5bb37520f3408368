"""Choosing by sight: the face in each hairstyle, and with each beard, pair of glasses or hat."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from facerecall.design.construction.draft import Draft
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import FACE, Screen, Widgets
from facerecall.faces.recipe import OVERLAYS, Recipe

_PAGE = 12


def choose_hair(
    study: Context, base: Screen, face: Recipe, description: Mapping[str, str] | None = None
) -> Step[Recipe]:
    """Sorted by likeness, with a tab for each length and each colour."""
    library = study.appearance.hair
    order = study.appearance.hair_by_likeness(face, description)
    lengths = library.by_length()
    colours = {} if lengths and "hair" in face.look.colours else library.by_colour()
    tabs = {"any_colour": order} | {
        name: [style for style in order if style in styles]
        for name, styles in (lengths | colours).items()
    }
    # Where bald heads have a tab, the first is not only about colour, and grey is only grey.
    wording = {"any_colour": "all_styles", "grey": "grey_hair"} if lengths else {}
    top = {tab: study.text(f"button_{wording.get(tab, tab)}") for tab in tabs}
    leave = Widgets({} if face.look.hair is None else study.buttons("cancel"))
    # Without the hat, which would hide what is being chosen.
    bare = face.styled(overlays={k: v for k, v in face.look.overlays.items() if k != "hat"})
    base, tab, page = replace(base, label="hair", text=study.text("hair")), "any_colour", 0
    while True:
        options = [bare.styled(hair=style, outer="shown") for style in tabs[tab]]
        current = bare.styled(outer="shown")
        response = yield gallery(
            study, replace(base, widgets=leave), options, current, top, tab, page
        )
        if response.position:
            return face.styled(hair=tabs[tab][page * _PAGE + response.position - 1])
        if response.choice == "cancel":
            return face
        tab, page = _turned(response.choice, tab, page)


def choose_extras(study: Context, base: Screen, face: Recipe) -> Step[Recipe]:
    """A hat is an outer feature. While those are hidden it could not be seen, and must wait."""
    is_hidden = face.look.outer == "hidden"
    top = study.buttons(*(kind for kind in OVERLAYS if not (kind == "hat" and is_hidden)))
    base = replace(base, label="extras", text=study.text("extras"))
    draft, tab, page = Draft(study, face), OVERLAYS[0], 0
    while not draft.is_closed:
        others = {kind: name for kind, name in draft.face.look.overlays.items() if kind != tab}
        choices = [{}, *({tab: name} for name in study.appearance.overlays(tab))]
        options = [draft.face.styled(overlays=others | choice) for choice in choices]
        # Sessions before format 4 could choose a hat at any time, and saw it with the hair.
        shown = [each.styled(outer="shown") for each in options] if tab == "hat" else options
        widgets = Widgets(
            draft.buttons,
            draft.disabled,
            captions={} if page else {1: study.text("without")},
            staying=frozenset([FACE, "undo"]),
        )
        response = yield gallery(
            study, replace(base, widgets=widgets), shown, draft.face, top, tab, page
        )
        if response.position:
            draft.change(options[page * _PAGE + response.position - 1])
        elif response.choice in draft.buttons:
            draft.take(response.choice)
        else:
            tab, page = _turned(response.choice, tab, page)
    return draft.face


def gallery(
    study: Context,
    base: Screen,
    options: Sequence[Recipe],
    current: Recipe | None,
    tabs: Mapping[str, str],
    tab: str,
    page: int = 0,
) -> Screen:
    """A page of options, on which the current one is framed. `base` has the other buttons."""
    pages, own = math.ceil(len(options) / _PAGE), base.widgets
    turning = study.text("page", number=page + 1, total=pages)
    turns = study.buttons("previous", "next") if pages > 1 else {}
    faces = tuple(options[page * _PAGE : (page + 1) * _PAGE])
    idle = {"previous"} if page == 0 else set()
    idle |= {"next"} if page == pages - 1 else set()
    return replace(
        base,
        kind="grid",
        text=f"{base.text} {turning}" if turns else base.text,
        faces=faces,
        reference=base.beside,  # a target that is in view, where every other grid has it
        beside=None,
        cells=_PAGE if turns else 0,
        widgets=replace(
            own,
            buttons={**tabs, **turns, **own.buttons},
            disabled=own.disabled | (idle & turns.keys()),
            selected=own.selected | ({tab} & tabs.keys()),
            tabs=tuple(tabs),
            current=faces.index(current) + 1 if current and current in faces else None,
        ),
    )


def _turned(choice: str, tab: str, page: int) -> tuple[str, int]:
    turns = {"previous": -1, "next": 1}
    return (tab, page + turns[choice]) if choice in turns else (choice, 0)
