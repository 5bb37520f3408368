"""What every table of study.toml has in common."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

LowerCase = BeforeValidator(lambda value: value.casefold() if isinstance(value, str) else value)
Names = tuple[Annotated[str, LowerCase], ...]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
    )
