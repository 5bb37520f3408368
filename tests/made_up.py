"""Made-up tidy tables, what the report says of them, and R as a second opinion."""

import io
import subprocess

import numpy as np
import pandas as pd
from scipy.special import expit

from facerecall.analysis.parts import Finding
from facerecall.analysis.tables import Table
from facerecall.analysis.tidy.design import Design


def design_of(rows, **more):
    factors = rows.filter(like="factor_")
    return Design(
        levels={n: tuple(sorted(own.dropna().unique())) for n, own in factors.items()}, **more
    )


def with_conditions(rows):
    levels = rows.filter(like="factor_").apply(lambda row: ", ".join(row.dropna()), axis=1)
    return rows.assign(condition=levels, simulated=1)


def judged(levels=2, targets=10, judges=10, *, is_within=False):
    """One composite of each target in each condition. Within, every judge sees them all."""
    level, target, judge = np.indices((levels, targets, judges)).reshape(3, -1)
    made = [f"m{n}" for n in level * targets + target]
    rows = {
        "participant": made,
        "composite_id": made,
        "target": [f"t{n}" for n in target],
        "judge": [f"j{n}" for n in (judge if is_within else level * judges + judge)],
        "factor_x": np.array([*"abcdef"])[level],
    }
    return with_conditions(pd.DataFrame(rows))


def varying(rows, random, sd, *columns):
    member = rows.groupby([*columns], dropna=False).ngroup().to_numpy()
    return random.normal(0, sd, member.max() + 1)[member]


def named(rows, correct):
    outcome = np.where(correct, "correct", "don't know")
    return rows.assign(correct=np.asarray(correct, int), outcome=outcome, knew_target=1)


def drawn(log_odds, random):
    return random.random(len(log_odds)) < expit(log_odds)


def table(parts, name):
    return next(each.frame for each in parts if isinstance(each, Table) and each.name == name)


def said(parts, what="result"):
    return " ".join(getattr(each, what) for each in parts if isinstance(each, Finding))


def in_r(code, folder):
    """The data frame that the code's last line gives."""
    script = f"found <- {{{code}}}; cat('FOUND\\n'); write.csv(found, row.names = FALSE)"
    run = subprocess.run(["Rscript", "-e", script], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return pd.read_csv(io.StringIO(run.stdout.partition("FOUND\n")[2]), keep_default_na=False)


def r_estimates(folder):
    found = in_r("source('analysis.R', encoding = 'UTF-8'); estimates", folder)
    return found.set_index(["table", "of"])["estimate"]
