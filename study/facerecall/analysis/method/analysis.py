"""How the data are analysed, in words. The planned Method and the report's both use these."""

import math
from collections.abc import Sequence

from facerecall.analysis.findings import factor_words, quoted
from facerecall.analysis.stats.outcomes import SOURCE_COLUMN
from facerecall.analysis.stats.specification import COMPOSITE, PARTICIPANT, Specification
from facerecall.plumbing.english import listed

LOGISTIC = (
    "Logistic models were estimated by maximum likelihood, with Laplace's approximation, in "
    "gpboost. A term was tested by the rise in penalised deviance when it was set to zero, as an F "
    "ratio. For these tests, variances were held at their restricted maximum-likelihood (REML) "
    "estimates from penalised quasi-likelihood, and a quarter of a response of each kind was added "
    "for each condition. Intervals for odds ratios were profile intervals from the same test."
)
PENALISED = (
    "Where maximum likelihood gave no stable estimate, as when a condition's responses were all "
    "alike, odds ratios came from the penalised fit."
)
LINEAR = "Linear models were estimated by REML, with Wald F tests and t intervals."
DELTA = (
    "Tests and intervals for these measures used the delta method: each lineup's influence on a "
    "measure was analysed with a linear model that had the target's presence as one more factor, "
    "and every random intercept and slope that the design allowed."
)
FREEDOM = (
    "Error degrees of freedom (df) were Satterthwaite's. In a logistic model, whose binomial "
    "variance is known, they were divided by the share of the effect's variance that was due to "
    "random effects. They were at most one less than the number of people who responded."
)
FREEDOM_OF_TARGETS = (
    "For a factor that belonged to targets, they were at most the number of targets less the "
    "number of their groups."
)
COMPARISONS = (
    "Tests were two-sided, at .05, and gave each condition equal weight (Type III). Pairs of a "
    "factor's levels, and the simple effects of a significant interaction, had Holm's correction "
    "within that term. Their intervals were not corrected, and nor were the tests of different "
    "terms and outcomes."
)
DECLARED = "Contrasts that the study's settings declare were not corrected."
EQUIVALENCE = "Equivalence was tested with two one-sided tests, against the declared bounds."
RATES = (
    "Intervals for observed rates were based on an effective sample size. Where only participants "
    "were sampled, they were Korn and Graubard's, with df from the number of participants. Where "
    "judges crossed participants, or targets were sampled, they were Jeffreys's, with the variance "
    "and Satterthwaite's df from a model with a random intercept for each."
)
ACCURACY = (
    "The accuracy of suspect identifications assumed that half of all lineups hold the target. Its "
    "intervals were Jeffreys's for the split between correct and false identifications, on their "
    "effective sample size."
)
CALIBRATION = (
    "Calibration (C, over- or underconfidence, and ANDI) was computed from the choices that count "
    "as correct or false identifications, in five bands of confidence."
)
BY_MEANS = (
    "Naming was also compared by t tests on each target's and each judge's rate, with Holm's "
    "correction. Cohen's d divides the difference by the root mean square of the two SDs."
)


def model_words(spec: Specification, *, is_logistic: bool) -> str:
    """Such as "a logistic mixed model with ..."."""
    kind = "logistic" if is_logistic else "linear"
    fixed = [*map(quoted, map(factor_words, spec.levels))]
    if len(spec.cells) < math.prod(map(len, spec.levels.values())):
        fixed = [f"{listed(fixed)} (a mean for each condition that had data)"]
    elif len(fixed) > 1:
        fixed.append("their interaction" if len(fixed) == 2 else "their interactions")
    if spec.has_fixed_targets:
        fixed.append("target")
    parts = [f"fixed effects of {listed(fixed)}"] if fixed else []
    if groups := [group_words(term.group, spec) for term in spec.random if not term.factors]:
        parts.append(f"random intercepts for {listed(groups)}")
    for group in dict.fromkeys(term.group for term in spec.random if term.factors):
        own = (term.factors for term in spec.random if term.factors and term.group == group)
        slopes = listed(map(_slope_words, own))
        parts.append(f"uncorrelated random slopes by {group_words(group, spec)} for {slopes}")
    model = f"a {kind} {'mixed model' if spec.random else 'regression'}"
    if len(parts) > 2:
        return f"{model} with {'; '.join(parts[:-1])}; and {parts[-1]}"
    return f"{model} with {', and '.join(parts)}" if parts else model


def group_words(group: str, spec: Specification) -> str:
    if group == PARTICIPANT and SOURCE_COLUMN in spec.levels:
        return "maker"
    return "composite" if group == COMPOSITE else group


def _slope_words(factors: Sequence[str]) -> str:
    return " \N{MULTIPLICATION SIGN} ".join(map(quoted, map(factor_words, factors)))


def rules_of_tests(spec: Specification, *, has_declared: bool, has_bounds: bool) -> list[str]:
    sentences = [FREEDOM]
    if spec.of_targets and spec.samples_targets:
        sentences.append(FREEDOM_OF_TARGETS)
    sentences.append(COMPARISONS)
    if has_declared:
        sentences.append(DECLARED)
    if has_bounds:
        sentences.append(EQUIVALENCE)
    return sentences


IN_ORDER = (
    *(LOGISTIC, PENALISED, LINEAR, FREEDOM, FREEDOM_OF_TARGETS, COMPARISONS, DECLARED),
    *(EQUIVALENCE, BY_MEANS, RATES, ACCURACY, CALIBRATION),
)
