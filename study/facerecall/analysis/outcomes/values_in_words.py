"""Values and their intervals as words."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from facerecall.analysis.stats.fits import Estimate
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.plumbing.english import listed, quoted

ALL = "(all)"
_HUGE = 1000
_MOST_IN_SUMMARY, MOST_IN_RESULTS = 3, 8

Bounded = tuple[float, float, float]
"""A value, and the ends of its interval."""


@dataclass(frozen=True)
class Scale:
    """How a comparison is written."""

    words: str
    symbol: str
    decimals: int
    shown: Callable[[float], float] = float
    directions: tuple[str, str] = ("lower", "higher")

    def written(self, value: float) -> str:
        shown = self.shown(value)
        if math.isinf(shown):
            return "\N{INFINITY}" if shown > 0 else "\N{MINUS SIGN}\N{INFINITY}"
        if self.shown is math.exp and shown > _HUGE:
            return f"over {_HUGE:,}"
        if self.shown is math.exp and shown < 1 / _HUGE:
            return f"under {1 / _HUGE}"
        if self.shown is math.exp and 0 < shown < 0.01:  # a ratio must not be rounded to 0
            return number(shown, 1 - math.floor(math.log10(shown)))
        return number(shown, self.decimals)

    def direction(self, estimate: Estimate) -> str:
        return self.directions[estimate.t > 0]


ODDS = Scale("odds ratio", "OR", 2, math.exp)
DIFFERENCE = Scale("difference", "difference", 2)
TIMES = Scale("ratio", "ratio", 2, math.exp, ("shorter", "longer"))


def number(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def capitalised(words: str) -> str:
    """Unlike str.capitalize, it leaves the rest alone. The symbol d' stays as it is."""
    return words if words.startswith("d\N{PRIME}") else words[:1].upper() + words[1:]


def p_words(p: float) -> str:
    if p < 0.001:
        return "p < .001"
    return "p > .999" if p > 0.999 else f"p = {p:.3f}".replace("0.", ".")


def freedom_words(freedom: float) -> str:
    return f"{round(freedom, 1):g}"


def for_condition(name: str) -> str:
    return "" if name == ALL else f" for {quoted(name)}"


def levels_sentences(
    subject: str, values: Mapping[str, Bounded], decimals: int, unit: str = ""
) -> tuple[str, str]:
    """For the summary, and for the Results. `subject` is such as "The rate of correct names"."""

    def one(name: str, form: str) -> str:
        value, low, high = (number(each, decimals) for each in values[name])
        interval = f" (95% CI {form.format(low, high)})" if math.isfinite(values[name][1]) else ""
        return f"{value}{unit}{interval}{for_condition(name)}"

    def sentence(form: str, most: int) -> str:
        if len(values) <= most:
            return f"{subject} was {listed(one(name, form) for name in values)}."
        lowest, *_, highest = sorted(values, key=values.__getitem__)
        return f"{subject} ranged from {one(lowest, form)} to {one(highest, form)}."

    return sentence("{} to {}", _MOST_IN_SUMMARY), sentence("[{}, {}]", MOST_IN_RESULTS)


def factor_words(name: str) -> str:
    return name.replace(FACTOR, "")
