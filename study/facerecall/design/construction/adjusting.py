"""Sliders, on a tab for the whole face and one for each feature."""

from dataclasses import replace

from facerecall.design.construction.draft import Draft
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import SLIDER_POSITIONS, Screen, Slider, Widgets
from facerecall.faces.recipe import DETAILS, EIGENFEATURES, MOVES, NOTCHES, PAIRED, SIDES, Recipe


def adjust(study: Context, base: Screen, face: Recipe) -> Step[Recipe]:
    tabs, draft = _tabs(study, face), Draft(study, face)
    tab, side = next(iter(tabs)), "both"
    while not draft.is_closed:
        screen = _screen(study, base, draft, tabs, tab, side)
        response = yield screen
        kind, _, name = response.choice.partition(".")
        if slid := screen.slid(response.choice, response.position or 0):
            draft.change(slid)
        elif kind == "tab":
            tab, side = name, "both"
        elif kind == "side":
            side = name
        elif kind == "reset":
            shown = screen.widgets.sliders
            cleared = {*shown, *(f"{slider}.{each}" for slider in shown for each in SIDES)}
            kept = {n: value for n, value in draft.face.look.sliders.items() if n not in cleared}
            draft.change(draft.face.styled(sliders=kept))
        else:
            before = draft.face.look.sliders
            draft.take(response.choice)
            # What was undone comes into view.
            if undone := sorted(before.items() ^ draft.face.look.sliders.items()):
                feature, *move, last = undone[0][0].split(".")
                tab, side = (
                    feature if feature in tabs else "face",
                    last if move and last in SIDES else "both",
                )
    return draft.face


def _screen(
    study: Context, base: Screen, draft: Draft, tabs: dict[str, dict[str, str]], tab: str, side: str
) -> Screen:
    face, own = draft.face, tabs[tab]
    sided = {name: words for name, words in own.items() if ".type" not in name}
    has_sides = study.settings.controls.sides and tab in PAIRED and bool(sided)
    own = own if side == "both" else {f"{name}.{side}": words for name, words in sided.items()}
    sliders = {
        name: Slider(low.strip(), high.strip(), round(face.look.sliders.get(name, 0)) + NOTCHES + 1)
        for name, words in own.items()
        for low, _, high in [words.partition("|")]
    }
    top = {f"tab.{name}": study.text(f"feature_{name}").capitalize() for name in tabs}
    sides = side_buttons(study) if study.settings.controls.sides else {}
    screen = replace(
        base,
        kind="panel",
        label="adjust",
        text=study.text("sliders"),
        reference=face,
        size="full",
        closeup=tab,
        widgets=Widgets(
            top | sides | study.buttons("reset") | draft.buttons,
            draft.disabled | frozenset(() if has_sides else sides),
            frozenset([f"tab.{tab}", *([f"side.{side}"] if has_sides else [])]),
            sliders,
            tabs=tuple(top),
            staying=frozenset(["reset"]),
        ),
    )
    plain = replace(screen, reference=face.styled(overlays={}))
    ends = {
        name: (low, high)
        for name in sliders
        if ".type" in name
        and (low := plain.slid(name, 1))
        and (high := plain.slid(name, SLIDER_POSITIONS))
    }
    return replace(screen, slider_ends=ends)


def side_buttons(study: Context) -> dict[str, str]:
    return {f"side.{side}": study.text(f"button_side_{side}") for side in ("both", *SIDES)}


def _tabs(study: Context, face: Recipe) -> dict[str, dict[str, str]]:
    """For each tab, its sliders' wording by name."""
    controls, tabs = study.settings.controls, {}
    if controls.scales:
        tabs["face"] = {
            f"scale.{name}": study.text(f"slider_{name}")
            if f"slider_{name}" in study.settings.text and name not in ("scale", "type")
            else study.text("slider_scale", name=name.replace("_", " "))
            for name in study.space.population.scales
        } | {f"face.{name}": study.text(f"slider_{name}") for name in ("width", "caricature")}
    unseen = (
        {"ears.size", "ears.out"}
        if face.look.hair is None or face.look.outer == "hidden"
        else set()
    )
    unseen |= {"skin.warmth"} if study.appearance.is_grey else set()
    for feature in MOVES | DETAILS:
        sliders = {
            f"{feature}.{name}": study.text(f"detail_{feature}_{name}")
            for name in DETAILS.get(feature, ())
            if controls.details and f"{feature}.{name}" not in unseen
        }
        for move in MOVES.get(feature, ()) if controls.move_features else ():
            sliders[f"{feature}.{move}"] = study.text(f"slider_{move}")
        for number in (
            range(1, EIGENFEATURES + 1) if controls.eigenfeatures and feature in MOVES else ()
        ):
            sliders[f"{feature}.type{number}"] = study.text("slider_type", number=number)
        if sliders:
            tabs[feature] = sliders
    return tabs
