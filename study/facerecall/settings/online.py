"""The settings for a browser, and for the panels that send people to it."""

import re
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from facerecall.settings.section import Section

PanelName = Literal["prolific", "sona"]


def _web_address(typed: str) -> str:
    if typed and not re.fullmatch(r"https?://\S+", typed, re.IGNORECASE):
        raise ValueError("It must begin with https:// and have no spaces")
    return typed


_Address = Annotated[str, AfterValidator(_web_address)]
_OneOrMore = BeforeValidator(lambda typed: [typed] if isinstance(typed, str) else typed)


class Endings(Section):
    finished: Annotated[tuple[_Address, ...], _OneOrMore] = Field(
        default=(), description="The completion address, or a list with one for each sitting."
    )
    screened_out: _Address = Field(
        default="", description="For someone who is sent away before any task, or has taken part."
    )
    declined: _Address = Field(default="", description="For someone who does not consent.")
    full: _Address = Field(default="", description="For someone who finds it full or not open.")


class PanelAddresses(Section):
    judges: Endings = Endings()
    participants: Endings = Endings()


class Online(Section):
    dropout_minutes: float = Field(
        default=5, gt=0, description="A judge who is silent for this long gives up their slot."
    )
    prolific: PanelAddresses = PanelAddresses()
    sona: PanelAddresses = PanelAddresses()

    def endings(self, panel: PanelName, role: str) -> Endings:
        addresses = self.prolific if panel == "prolific" else self.sona
        return addresses.judges if role == "judge" else addresses.participants

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, typed: Any) -> Any:
        """An earlier release's file has one address for each role. It goes to the panel it fits."""
        if not isinstance(typed, dict):
            return typed
        typed = dict(typed)
        for role in ("judge", "participant"):
            address = str(typed.pop(f"{role}_completion_url", ""))
            signs = {"prolific": r"prolific|[?&]cc=", "sona": r"sona-systems|survey_code="}
            fitting = [panel for panel, sign in signs.items() if re.search(sign, address)]
            for panel in (fitting or signs) if address else ():
                with suppress(AttributeError, TypeError):  # what is no table is refused later
                    own = typed.get(panel, {})
                    endings = {"finished": address} | own.get(f"{role}s", {})
                    typed[panel] = own | {f"{role}s": endings}
        return typed
