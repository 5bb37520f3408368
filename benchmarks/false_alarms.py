"""How often each test rejects at 0.05 when nothing differs, in simulated studies.

A lineup is simulated by signal detection: each face gives a match to memory, and the best one is
chosen if it passes a criterion. People, targets and composites differ, and so does an effect
between targets where there are several.
"""

from common import record

# isort: split
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit

from facerecall.analysis.stats.detection import Counts, difference, shared_limit
from facerecall.analysis.stats.mixed import UnfitError
from facerecall.analysis.stats.outcomes import fit_judged, fit_memory
from facerecall.plumbing.progress import track

STUDIES, SEED, SIZE = 1000, 2018, 6
CONFIDENCES = range(100, -1, -10)


def spread(random, codes, sd):
    return random.normal(0, sd, codes.max() + 1)[codes]


def lineups(random, columns, strength, has_suspect=False):
    rows = pd.DataFrame(columns)
    present = rows["target_present"].to_numpy()
    matches = random.normal(size=(len(rows), SIZE))
    matches[:, 0] += np.where(present, 1.5 + strength, 0.5 * has_suspect)
    if "target" in rows:  # some targets' lineups are more tempting than others
        matches += spread(random, rows["target"].to_numpy(), 0.25)[:, None]
    best, is_first = matches.max(axis=1), matches.argmax(axis=1) == 0
    passed = best - 1.2 - spread(random, rows["participant"].to_numpy(), 0.3)
    first = np.where(present, "target", "suspect" if has_suspect else "filler")
    return rows.assign(
        outcome=np.where(passed < 0, "nobody", np.where(is_first, first, "filler")),
        confidence=np.clip(np.round(5 * np.abs(passed)), 0, 10) * 10,
        lineup_size=SIZE,
        has_innocent_suspect=has_suspect & (present == 0),
    )


def one_lineup_each(random, has_suspect=False):
    """400 people in two groups."""
    person = np.arange(400)
    columns = {"participant": person, "factor_x": person % 2, "target_present": person // 2 % 2}
    return lineups(random, columns, spread(random, person, 0.4), has_suspect)


def named_suspect(random):
    return one_lineup_each(random, has_suspect=True)


def within_people(random):
    """100 people, with a lineup of each kind in each condition."""
    person, level, present = np.indices((100, 2, 2)).reshape(3, -1)
    columns = {"participant": person, "factor_x": level, "target_present": present}
    return lineups(random, columns, spread(random, person, 0.6))


def groups_of_targets(random):
    """60 people see all of 12 targets, who are in two groups."""
    person, target = np.indices((60, 12)).reshape(2, -1)
    columns = {"participant": person, "target": target, "factor_x": target % 2}
    strength = spread(random, person, 0.4) + spread(random, target, 0.4)
    rows = lineups(random, columns | {"target_present": (person + target // 2) % 2}, strength)
    rows.attrs["by_target"] = ["factor_x"]
    return rows


def rejects(fit, rows, correct):
    try:
        return next(fit(rows.assign(correct=correct.astype(int))).contrasts()).estimate.p < 0.05
    except UnfitError:
        return None


def lineup_tests(design, random):
    rows = design(random)
    conditions = [Counts(own, CONFIDENCES) for _, own in rows.groupby("factor_x")]
    gaps = difference(*conditions, shared_limit(conditions))._asdict()
    found = {name: each and each.p < 0.05 for name, each in gaps.items()}
    present, absent = (rows[rows["target_present"] == value] for value in (1, 0))
    if design is named_suspect:
        return found | {
            "innocent suspect": rejects(fit_memory, absent, absent["outcome"] == "suspect")
        }
    return found | {
        "target, present": rejects(fit_memory, present, present["outcome"] == "target"),
        "filler, present": rejects(fit_memory, present, present["outcome"] == "filler"),
        "anyone, absent": rejects(fit_memory, absent, absent["outcome"] != "nobody"),
    }


def between_judges(_, random):
    """20 constructors of two targets, and five judges of each constructor in each level."""
    person, target, level, judge = np.indices((20, 2, 2, 5)).reshape(4, -1)
    made, judge = 2 * person + target, (2 * person + level) * 5 + judge
    groups = ((person, 0.35), (made, 0.7), (judge, 0.3), (2 * made + level, 0.4))
    odds = sum(spread(random, codes, sd) for codes, sd in groups)
    columns = {"participant": person, "target": target, "composite_id": made, "judge": judge}
    rows = pd.DataFrame(columns | {"factor_x": level})
    rows.attrs["between_judges"] = ["factor_x"]
    return {"identified": rejects(fit_judged, rows, random.random(len(rows)) < expit(odds))}


def main(studies=STUDIES, seed=SEED):
    tests = dict.fromkeys(
        [one_lineup_each, named_suspect, within_people, groups_of_targets], lineup_tests
    )
    found = []
    for number, (design, test) in enumerate((tests | {between_judges: between_judges}).items()):
        streams = np.random.default_rng([seed, number]).spawn(studies)
        jobs = Parallel(-1, return_as="generator")(delayed(test)(design, each) for each in streams)
        name = design.__name__.replace("_", " ")
        runs = pd.DataFrame(
            [each for _, each in zip(track(streams, name), jobs, strict=True)], dtype=float
        )
        found += [
            {"design": name, "test": test, "studies": studies, "without_a_test": own.isna().sum()}
            | {"rejected_percent": round(100 * own.mean(), 1), "simulated": 1}
            for test, own in runs.items()
        ]
    record("false_alarms", found)


if __name__ == "__main__":
    main()
