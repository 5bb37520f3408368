"""What a visitor's page may send."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from facerecall.frontends.web.keys import Panel
from facerecall.settings.models import MOST_TEXT

_Random = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
_Pixels = Annotated[int, Field(ge=0, le=100_000)]
_Seconds = Annotated[float, Field(ge=0, le=1e7)]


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


class Showing(Message):
    """The page is ready for an exposure."""

    token: int


class Answering(Message):
    token: int
    choice: str = Field(max_length=200)
    position: int | None = None
    text: str = Field(default="", max_length=MOST_TEXT)
    seconds: _Seconds
    hidden_seconds: _Seconds = 0
