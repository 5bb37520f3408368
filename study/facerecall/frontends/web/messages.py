"""What a visitor's page may send."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from facerecall.settings.models import MOST_TEXT
from facerecall.settings.online import PanelName

_Random = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
_Pixels = Annotated[int, Field(ge=0, le=100_000)]
_Seconds = Annotated[float, Field(ge=0, le=1e7)]
_PANEL_ID = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
_UNGUESSABLE = 16  # characters. Prolific's IDs have 24, and SONA's codes as few as 2


class Panel(BaseModel):
    panel: PanelName
    panel_id: str = Field(pattern=_PANEL_ID)
    panel_study: str = Field(default="", pattern=f"{_PANEL_ID}|^$")
    panel_session: str = Field(default="", pattern=f"{_PANEL_ID}|^$")

    @property
    def could_be_guessed(self) -> bool:
        return len(self.panel_id) < _UNGUESSABLE


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    ticket: _Random
    """The browser draws it once, and keeps it."""
    page: _Random
    """Drawn anew each time that the page loads."""
    window: tuple[_Pixels, _Pixels]
    sharp: bool = False
    panel: Panel | None = None


class Opening(Message):
    consent: bool = False
    consent_sha256: str = Field(default="", max_length=64)
    """Of the text that was agreed to."""
    seconds: _Seconds = 0
    return_code: str = Field(default="", max_length=MOST_TEXT)
    is_first_visit: bool = False
    skips_wait: bool = False


class Showing(Message):
    """The page is ready for an exposure."""

    token: int


class Dragging(Message):
    token: int
    slider: str = Field(max_length=200)
    position: int


class Answering(Message):
    token: int
    choice: str = Field(max_length=200)
    position: int | None = None
    text: str = Field(default="", max_length=MOST_TEXT)
    seconds: _Seconds
    hidden_seconds: _Seconds = 0
    unsent_up_to: int = 0
    """The last token that an earlier page answered and got no reply to. It showed no later one."""
