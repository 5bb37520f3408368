"""Which factors and clusters a study's rows have, and so which model they get."""

from dataclasses import replace

import pandas as pd

from facerecall.analysis.stats.mixed import LEAST_PEOPLE, Fit, TooAlikeError, fit, levels_of
from facerecall.analysis.stats.rates import LEAST_RANDOM_TARGETS
from facerecall.analysis.tidy.codebook import FACTOR
from facerecall.settings.models import BUILT, SOURCE

_SOURCE = FACTOR + SOURCE


def factors_of(rows: pd.DataFrame) -> list[str]:
    """The study's own and any familiarity, or with neither, a few targets."""
    names = [name for name in rows.columns if name.startswith(FACTOR) or name == "familiarity"]
    found = [name for name in names if rows[name].nunique(dropna=False) > 1]
    if found or not {"condition", "target"} <= {*rows.columns}:
        return found
    is_few = 1 < rows["target"].nunique() < LEAST_RANDOM_TARGETS
    return ["target"] * (is_few and bool((rows["condition"] == rows["target"]).all()))


def across_sources(rows: pd.DataFrame) -> pd.DataFrame:
    """Judges' rows, arranged so that composites from different sources can be compared."""
    if _SOURCE not in rows or rows.empty:
        return rows
    is_built, sources = (
        rows[_SOURCE].fillna(BUILT) == BUILT,
        levels_of(rows.dropna(subset=_SOURCE), _SOURCE),
    )
    # One artist's pictures are no sample of artists. The condition is then that artist's work.
    has_few = rows.groupby(_SOURCE)["participant"].transform("nunique") < LEAST_PEOPLE
    rows = rows.assign(
        participant=rows["participant"].mask(has_few & ~is_built, rows["composite_id"])
    )
    # A picture from elsewhere has no level of the participants' factors, so those join its own.
    lacking = [n for n in factors_of(rows) if n != _SOURCE and rows.loc[~is_built, n].isna().any()]
    joined = [name for name in lacking if rows[name].nunique() > 1]
    if joined:
        parts = rows[joined].assign(last=rows[_SOURCE].mask(is_built))
        names = parts.apply(lambda row: ", ".join(row.dropna()), axis=1)
        ranks = [rows[_SOURCE].map(sources.index), *(level_ranks(rows, name) for name in joined)]
        order = [name for *_, name in sorted({*zip(*ranks, names, strict=True)})]
        rows = rows.assign(**{_SOURCE: names})
        rows.attrs = rows.attrs | {"levels": rows.attrs.get("levels", {}) | {_SOURCE: order}}
    return rows.drop(columns=lacking)


def fit_judged(rows: pd.DataFrame, outcome: str = "correct") -> Fit:
    """Of judges' rows, with intercepts for constructor, composite and judge."""
    own = ["composite_id"] if "composite_id" in rows else ["participant", "trial"]
    groups = {"composite": own}
    # How a composite is shown may matter more for some composites than for others.
    if shown := [name for name in rows.attrs.get("between_judges", ()) if name in rows]:
        groups["composite by condition"] = [*own, *shown]
    rows = rows.assign(**{n: rows.groupby(by, dropna=False).ngroup() for n, by in groups.items()})
    factors, names = factors_of(rows), ["participant", *groups, "judge"]
    try:
        return fit(rows, outcome, factors, names, is_binary=outcome == "correct")
    except TooAlikeError:
        kept = dict.fromkeys(["participant", "composite", "target", *factors])
        shares = rows.groupby([*kept], dropna=False)[[outcome]].mean().reset_index()
        shares.attrs = rows.attrs | {"between_judges": ()}
        return replace(fit(shares, outcome, factors, ["participant"]), is_by_composite=True)


def fit_memory(rows: pd.DataFrame) -> Fit:
    """Of participants' own lineups. Which of a target's lineups it was is one more factor."""
    return fit(rows, "correct", memory_factors(rows), ["participant"])


def memory_factors(rows: pd.DataFrame) -> list[str]:
    is_repeated = "lineup" in rows and rows["lineup"].nunique() > 1
    return [name for name in factors_of(rows) if name != "target"] + ["lineup"] * is_repeated


def level_ranks(rows: pd.DataFrame, factor: str) -> "pd.Series[int]":
    """Each row's place among that factor's levels."""
    levels = levels_of(rows.dropna(subset=factor), factor)
    return rows[factor].map(lambda level: levels.index(level) if level in levels else 0)
