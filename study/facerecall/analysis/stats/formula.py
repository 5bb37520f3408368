"""A model's specification as lme4 writes it."""

from collections.abc import Mapping

from facerecall.analysis.stats.specification import RandomTerm, Specification


def random_terms(spec: Specification, names: Mapping[str, str]) -> list[str]:
    """`names` has each factor's name in R. One of two levels is also there as NAME_sign."""
    return [_random_term(term, [names[factor] for factor in term.factors]) for term in spec.random]


def _random_term(term: RandomTerm, factors: list[str]) -> str:
    if term.is_signed:
        return f"(0 + {':'.join(f'{name}_sign' for name in factors)} | {term.group})"
    return f"(1 | {':'.join([term.group, *factors])})"
