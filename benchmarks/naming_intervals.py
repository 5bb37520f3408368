"""How often the 95% intervals of a naming study hold the truth, in simulated studies.

Each has ten targets in three conditions, one composite of each, and ten judges for each condition.
Targets, judges and the effect of the condition on each target all differ. A judge knows nine in ten
of the targets, and only those count.
"""

from common import record

# isort: split
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.optimize import brentq
from scipy.special import expit, roots_hermitenorm

from facerecall.analysis.stats.mixed import UnfitError
from facerecall.analysis.stats.outcomes import fit_judged
from facerecall.analysis.stats.rates import rate_of

STUDIES, SEED = 500, 2021
TARGETS, JUDGES, EFFECTS = 10, 10, np.array([0, 0.5, 1])
SDS = {"target": 0.7, "judge": 0.5, "target by condition": 0.6}


def rate_at(log_odds):
    """Over all targets and judges."""
    points, weights = roots_hermitenorm(40)
    return weights @ expit(log_odds + np.hypot.reduce([*SDS.values()]) * points) / weights.sum()


def simulate(base, random):
    level, target, judge = np.indices((len(EFFECTS), TARGETS, JUDGES)).reshape(3, -1)
    made, judge = level * TARGETS + target, level * JUDGES + judge
    linear = base + EFFECTS[level]
    for code, sd in zip((target, judge, made), SDS.values(), strict=True):
        linear = linear + random.normal(0, sd, code.max() + 1)[code]
    rows = pd.DataFrame({"participant": made, "target": target, "judge": judge, "factor_x": level})
    rows = rows.assign(trial=1, correct=(random.random(len(rows)) < expit(linear)).astype(int))
    return rows[random.random(len(rows)) < 0.9]


def covers(base, random):
    rows = simulate(base, random)
    rate = rate_of(rows[rows["factor_x"] == 0])
    found = {"observed_rate": rate.low <= rate_at(base) <= rate.high}
    try:
        model = fit_judged(rows)
    except UnfitError:
        return found | {"contrast": False, "model_rate": False}
    contrast, typical = model.estimate(np.array([-1.0, 1, 0])), model.estimate(np.eye(3)[0])
    return found | {
        "contrast": contrast.low <= EFFECTS[1] <= contrast.high,
        "model_rate": typical.low <= base <= typical.high,
    }


def main():
    found = []
    for percent in (10, 40):
        base = brentq(lambda log_odds, p=percent: rate_at(log_odds) - p / 100, -9, 9)
        streams = np.random.default_rng([SEED, percent]).spawn(STUDIES)
        shares = pd.DataFrame(Parallel(-1)(delayed(covers)(base, each) for each in streams)).mean()
        own = {f"{name}_percent": round(100 * share, 1) for name, share in shares.items()}
        found.append({"naming_percent": percent, "studies": STUDIES} | own | {"simulated": 1})
    record("naming_intervals", found)


if __name__ == "__main__":
    main()
