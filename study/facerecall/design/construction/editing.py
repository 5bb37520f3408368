"""Which screens can change a face's look. Each returns the face as the witness left it."""

from collections.abc import Callable

from facerecall.design.construction.adjusting import adjust
from facerecall.design.construction.colouring import choose_colours
from facerecall.design.construction.galleries import choose_extras, choose_hair
from facerecall.design.construction.marking import place_marks
from facerecall.design.running.context import Context, Step
from facerecall.design.screens import Screen
from facerecall.faces.recipe import Recipe
from facerecall.settings.models import Controls

Editor = Callable[[Context, Screen, Recipe], Step[Recipe]]


def editors(controls: Controls) -> dict[str, Editor]:
    """Those that the settings allow, by the name of the button that opens each."""
    has_sliders = controls.scales or controls.move_features or controls.eigenfeatures
    allowed: dict[str, tuple[Editor, bool]] = {
        "adjust": (adjust, has_sliders or controls.details),
        "colours": (choose_colours, controls.colours),
        "hair": (choose_hair, controls.hair),
        "extras": (choose_extras, controls.overlays),
        "marks": (place_marks, controls.marks),
    }
    return {name: editor for name, (editor, on) in allowed.items() if on}
