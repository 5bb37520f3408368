"""A visitor's page, in the study's language."""

from html import escape
from string import Template

from facerecall.settings.models import Settings

_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "iw", "ps", "sd", "ug", "ur", "yi"}
_RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "hebr", "nkoo", "syrc", "thaa"}


def visitor_page(template: str, settings: Settings, *, is_shared: bool, is_try_out: bool) -> str:
    language, *more = settings.language.casefold().split("-")
    scripts = {each for each in more if len(each) == 4}
    is_reversed = scripts <= _RIGHT_TO_LEFT_SCRIPTS if scripts else language in _RIGHT_TO_LEFT
    return Template(template).substitute(
        {name: escape(text) for name, text in settings.text.items()},
        language=settings.language,
        direction="rtl" if is_reversed else "ltr",
        kinds=" ".join(["shared"] * is_shared + ["try-out"] * is_try_out),
    )
