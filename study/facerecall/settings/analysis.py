"""What a study declares in advance about its analysis."""

from typing import Annotated

from pydantic import Field, field_validator

from facerecall.settings.section import LowerCase, Section

_Weight = Annotated[float, Field(allow_inf_nan=False)]


class Contrast(Section):
    factor: Annotated[str, LowerCase] = Field(description="The factor whose levels it compares.")
    weights: dict[str, _Weight] = Field(
        description="A number for each level that takes part. They add up to 0."
    )

    @field_validator("weights")
    @classmethod
    def _compares(cls, weights: dict[str, float]) -> dict[str, float]:
        size = sum(map(abs, weights.values()))
        # Thirds are typed as 0.33.
        if not size or abs(sum(weights.values())) > 0.01 * size:
            raise ValueError("They must add up to 0, as in { short = -1, long = 1 }")
        return weights


class Analysis(Section):
    smallest_odds_ratio: float = Field(
        default=1, ge=1, le=100, description="The smallest that matters, to test equivalence."
    )
    smallest_d_prime: float = Field(
        default=0, ge=0, le=10, description="Likewise for a difference in d'. 0 has no such test."
    )
    smallest_likeness: float = Field(
        default=0, ge=0, le=6, description="Likewise for a difference in likeness ratings."
    )
    contrasts: dict[Annotated[str, Field(min_length=1, max_length=60)], Contrast] = Field(
        default={}, max_length=20
    )
