"""How often the report finds an effect, beside lme4's likelihood-ratio test and a t over targets.

All three get the same studies, of designs with one factor. It needs R with lme4.
"""

from common import record

# isort: split
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import drawn_studies
import numpy as np
import pandas as pd
from drawn_studies import Variation, answers, effects
from joblib import Parallel, delayed
from scipy import stats

from facerecall.analysis.stats.comparisons import Measure
from facerecall.analysis.stats.formula import random_terms
from facerecall.analysis.stats.logistic import LogisticFit
from facerecall.analysis.stats.specification import UnfitError, specify
from facerecall.plumbing.progress import track

DESIGNS, STUDIES, SEED = 12, 300, 5028
FACTOR = "factor_a"
SCRIPT = """
suppressMessages(library(lme4))
rows <- read.csv("rows.csv", colClasses = "factor")
rows$x_sign <- 2 * as.integer(rows$x) - 3
control <- glmerControl(optimizer = "nloptwrap", calc.derivs = FALSE)
fit <- function(f) {{
  if (grepl("|", f, fixed = TRUE)) glmer(f, rows, binomial, control) else glm(f, binomial, rows)
}}
for (y in read.csv("answers.csv")) {{
  rows$y <- y
  gain <- tryCatch(logLik(fit("y ~ x + {rest}")) - logLik(fit("y ~ {rest}")), error = function(e) 0)
  cat(pchisq(2 * gain, nlevels(rows$x) - 1, lower.tail = FALSE), "\\n")
}}
"""


def by_lme4(spec, drawn):
    fixed = ["1", "target"] if spec.has_fixed_targets else ["1"]
    script = SCRIPT.format(rest=" + ".join([*fixed, *random_terms(spec, {FACTOR: "x"})]))
    with TemporaryDirectory() as folder:
        spec.rows.rename(columns={FACTOR: "x"}).to_csv(Path(folder, "rows.csv"), index=False)
        pd.DataFrame(np.transpose(drawn)).to_csv(Path(folder, "answers.csv"), index=False)
        Path(folder, "test.R").write_text(script)
        run = subprocess.run(["Rscript", "test.R"], cwd=folder, capture_output=True, check=True)
    return [float(each) for each in run.stdout.split()]


def by_targets(spec, right):
    """A one-way analysis of variance of the targets' means, which with two levels is a t test."""
    means = spec.rows.assign(right=right).pivot_table("right", "target", FACTOR).to_numpy()
    if np.isnan(means).any():
        return stats.f_oneway(*(own[~np.isnan(own)] for own in means.T)).pvalue
    targets, levels = means.shape
    left = means - means.mean(axis=0) - means.mean(axis=1)[:, None] + means.mean()
    error = (left**2).sum() / (targets - 1) / (levels - 1)
    statistic = targets * means.mean(axis=0).var(ddof=1) / max(error, 1e-12)
    return stats.f.sf(statistic, levels - 1, (targets - 1) * (levels - 1))


def by_the_report(spec, right):
    try:
        return Measure.of_means(LogisticFit(spec, right.astype(float))).test((FACTOR,)).p
    except UnfitError:
        return 1


def one_design(number, studies, seed):
    random = np.random.default_rng([seed, number])
    while len((study := drawn_studies.draw(random, number % 3 > 0)).factors) > 1:
        pass
    if not study.is_judged:
        study.rows = study.rows[study.rows["target_present"] == 1]
    variation, spec = Variation(study), specify(study.rows, study.factors, study.design)
    # An effect of about 2.5 standard errors, at which tests differ most in their power.
    weights = np.eye(len(spec.cells))[1] - np.eye(len(spec.cells))[0]
    pilots = (answers(study, variation, effects(study, 0), random)[0] for _ in range(20))
    size = 2.5 * np.median([LogisticFit(spec, own.astype(float)).error(weights) for own in pilots])
    row = {"design": study.words, "rate": study.rate, "slope_sd": study.slope, "studies": studies}
    for name, own, count in (("false_alarms", 0, 2 * studies), ("power", size, studies)):
        drawn = [answers(study, variation, effects(study, own), random)[0] for _ in range(count)]
        ps = {
            "report": [by_the_report(spec, each) for each in drawn],
            "lme4": by_lme4(spec, drawn),
            "targets": [by_targets(spec, each) for each in drawn],
        }
        for test, found in ps.items():
            row[f"{name}_{test}"] = round(100 * np.mean(np.array(found) < 0.05), 1)
    return row | {"simulated": 1}


def main(designs=DESIGNS, studies=STUDIES, seed=SEED):
    jobs = Parallel(-1, return_as="generator")(
        delayed(one_design)(number, studies, seed) for number in range(designs)
    )
    record("sensitivity", [r for _, r in zip(track(range(designs), "Designs"), jobs, strict=True)])


if __name__ == "__main__":
    main(*map(int, sys.argv[2:]))
