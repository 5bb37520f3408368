"""The columns of faces.csv that a design asks for by name."""

from facerecall.faces.catalogue import keyword
from facerecall.faces.columns import is_about_looks
from facerecall.settings.factors import in_each_cell
from facerecall.settings.models import Settings
from facerecall.settings.study_toml import bundled_text


def named_columns(settings: Settings) -> set[str]:
    """To ask the witness about, to word a slider, or to choose the training faces."""
    named = set()
    for own in in_each_cell(settings):
        named |= {*own.controls.describe, keyword(own.training_group.partition("=")[0].strip())}
        sliders = (name for name in own.text.keys() - bundled_text() if name.startswith("slider_"))
        named |= {name.removeprefix("slider_") for name in sliders if own.controls.scales}
    return named - {""}


def may_be_named(column: str, settings: Settings) -> bool:
    """In anything that is shared. Another column's very name may be private."""
    return is_about_looks(column) or column in {*settings.by_target, *named_columns(settings)}
