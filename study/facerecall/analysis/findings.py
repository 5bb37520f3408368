"""Estimates as sentences. A difference is claimed only where its 95% interval supports it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from facerecall.analysis.stats.mixed import Contrast
from facerecall.analysis.stats.rates import Estimate
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.plumbing.english import counted, listed

ALL = "(all)"
_MOST_CONDITIONS, _MOST_COMPARISONS, _MOST_IN_RESULTS = 6, 3, 15
_NORMAL = 1000  # with this many degrees of freedom, t is z

Bounded = tuple[float, float, float]
"""A value, and the ends of its interval."""


@dataclass(frozen=True)
class Scale:
    """How a comparison is written."""

    words: str
    symbol: str
    decimals: int
    shown: Callable[[float], float] = float


ODDS = Scale("odds ratio", "OR", 2, math.exp)
DIFFERENCE = Scale("difference", "difference", 2)


def quoted(name: str) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{name}\N{RIGHT DOUBLE QUOTATION MARK}"


def number(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def levels_sentences(
    subject: str, values: Mapping[str, Bounded], decimals: int, unit: str = ""
) -> tuple[str, str]:
    """For the summary, and for the Results. `subject` is such as "The rate of correct names"."""

    def one(name: str, form: str) -> str:
        value, low, high = (number(each, decimals) for each in values[name])
        interval = f" (95% CI {form.format(low, high)})" if math.isfinite(values[name][1]) else ""
        return f"{value}{unit}{interval}" + f" for {quoted(name)}" * (name != ALL)

    def sentence(form: str, most: int) -> str:
        if len(values) <= most:
            return f"{subject} was {listed(one(name, form) for name in values)}."
        lowest, *_, highest = sorted(values, key=values.__getitem__)
        return f"{subject} ranged from {one(lowest, form)} to {one(highest, form)}."

    return sentence("{} to {}", _MOST_CONDITIONS), sentence("[{}, {}]", _MOST_IN_RESULTS)


def comparisons_summary(contrasts: Sequence[Contrast], scale: Scale) -> str:
    """With several, only the clearest of those whose intervals show a difference."""
    clear = sorted((c for c in contrasts if c.estimate.excludes_zero), key=lambda c: c.estimate.p)
    told = contrasts if len(contrasts) < _MOST_COMPARISONS else clear[:_MOST_COMPARISONS]
    sentences = [f"{_claim(c)} ({_plain(c, scale)})." for c in told]
    if contrasts and not told:
        sentences.append(f"None of the {len(contrasts)} comparisons shows a clear difference.")
    elif len(told) < len(contrasts):
        sentences.append(
            f"In all, {len(clear)} of {len(contrasts)} comparisons "
            f"{'shows' if len(clear) == 1 else 'show'} a difference, with no correction for their "
            "number."
        )
    return " ".join(sentences)


def comparisons_result(contrasts: Sequence[Contrast], scale: Scale) -> str:
    if len(contrasts) > _MOST_IN_RESULTS:
        return f"[Report the {counted(len(contrasts), 'comparison')} from their table.]"
    return " ".join(f"{_claim(each, is_apa=True)}, {_apa(each, scale)}." for each in contrasts)


def _claim(contrast: Contrast, *, is_apa: bool = False) -> str:
    estimate, (a, b, *others) = contrast.estimate, map(quoted, contrast.levels)
    if others:
        gap, where = f"difference between {b} and {a}", f"{others[1]} and {others[0]}"
        if estimate.excludes_zero or is_apa:
            verb = "differed" if estimate.excludes_zero else "did not differ significantly"
            return f"The {gap} {verb} for {where}"
        return f"The data do not show whether the {gap} is the same for {where}"
    if estimate.excludes_zero:
        return f"It was {'higher' if estimate.value > 0 else 'lower'} for {b} than for {a}"
    if is_apa:
        return f"It did not differ significantly for {b} compared with {a}"
    return f"The data do not show whether it is higher or lower for {b} than for {a}"


def _numbers(estimate: Estimate, scale: Scale) -> list[str]:
    values = [scale.shown(each) for each in (estimate.value, estimate.low, estimate.high)]
    # An odds ratio is never 0, and must not be rounded to it.
    is_tiny = (scale is ODDS and 0 < each < 0.01 for each in values)
    places = (
        1 - math.floor(math.log10(v)) if tiny else scale.decimals
        for v, tiny in zip(values, is_tiny, strict=True)
    )
    return [*map(number, values, places)]


def _plain(contrast: Contrast, scale: Scale) -> str:
    words = scale.words if len(contrast.levels) == 2 else "interaction"
    return "{} {}, 95% CI {} to {}".format(words, *_numbers(contrast.estimate, scale))


def _apa(contrast: Contrast, scale: Scale) -> str:
    estimate, symbol = contrast.estimate, scale.symbol
    symbol = symbol if len(contrast.levels) == 2 else f"interaction {symbol}"
    test = "z" if estimate.freedom > _NORMAL else f"t({round(estimate.freedom, 1):g})"
    p = f"{estimate.p:.3f}".removeprefix("0")
    p = "< .001" if estimate.p < 0.001 else "> .999" if estimate.p > 0.999 else f"= {p}"
    size = "{} = {}, 95% CI [{}, {}]".format(symbol, *_numbers(estimate, scale))
    return f"{size}, {test} = {number(estimate.value / estimate.error, 2)}, p {p}"


def factor_words(name: str) -> str:
    return name.replace(FACTOR, "")
