"""Cutting a long text, such as an information sheet, into pages that can be read."""

from collections.abc import Mapping
from dataclasses import replace

from facerecall.frontends.lettering import paginate
from facerecall.frontends.psychopy.layout import lay_out
from facerecall.sessions.views import View

TURNS = {"page.previous": -1, "page.next": 1}
_SMALLEST_TYPE = 0.75  # of the usual size


def pages_of(view: View, size: tuple[int, int], wording: Mapping[str, str]) -> list[View]:
    """All have the same buttons. Only the last page can be answered, other than by declining."""
    own = view.widgets
    if view.pictures or view.reference or own.entry or len(own.buttons) > 2:
        return [view]
    layout = lay_out(view, *size)
    texts = paginate(view.text, *layout.text[2:], round(_SMALLEST_TYPE * layout.text_size))
    if len(texts) == 1:
        return [view]
    buttons = {name: wording[name.replace("page.", "button_")] for name in TURNS}
    pages = []
    for number, text in enumerate(texts, 1):
        idle = {"page.next"} if number == len(texts) else set(own.buttons) - {"decline"}
        idle |= {"page.previous"} if number == 1 else set()
        widgets = replace(own, buttons=buttons | dict(own.buttons), disabled=frozenset(idle))
        foot = wording["page"].replace("{number}", str(number)).replace("{total}", str(len(texts)))
        pages.append(replace(view, text=f"{text}\n\n{foot}", widgets=widgets))
    return pages
