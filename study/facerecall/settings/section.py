"""What every table of study.toml has in common."""

from pydantic import BaseModel, BeforeValidator, ConfigDict

LowerCase = BeforeValidator(lambda value: value.casefold() if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
    )
