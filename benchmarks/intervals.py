"""How often the mixed model's 95% intervals hold the truth, in simulated studies.

They have the thesis's size: 15 or 16 constructors, two or three composites each, and 20 judges
for each constructor. The SDs are the thesis's, with judges who differ as well.
"""

from common import record

# isort: split
import numpy as np

from facerecall.analysis.stats.designs import Identification
from facerecall.analysis.stats.mixed import fit
from facerecall.plumbing.progress import track

STUDIES, SEED = 500, 1998
DESIGNS = {
    "between, Experiment 1's SDs": (Identification((0.51, 0.61), False, 3, (0.35, 0.73, 0.3)), 16),
    "within, Experiment 1's SDs": (Identification((0.51, 0.61), True, 2, (0.35, 0.73, 0.3)), 15),
    "between, Experiment 2's SDs": (Identification((0.17, 0.58), False, 2, (0.82, 0.31, 0.3)), 16),
    "within, Experiment 2's SDs": (Identification((0.17, 0.58), True, 2, (0.82, 0.31, 0.3)), 15),
}
WEIGHTS = {"contrast": np.array([-1.0, 1.0]), "rate": np.array([1.0, 0.0])}


def covers(effect, constructors, random):
    rows = effect.simulate(constructors, 20, random)
    model = fit(rows, "correct", ["level"], ["participant", "composite", "judge"])
    estimates = ((model.estimate(each), each @ effect.log_odds) for each in WEIGHTS.values())
    return [each.low <= truth <= each.high for each, truth in estimates]


def main():
    rows = []
    for number, (name, design) in enumerate(DESIGNS.items()):
        streams = np.random.default_rng([SEED, number]).spawn(STUDIES)
        shares = np.mean([covers(*design, random) for random in track(streams, name)], axis=0)
        found = {
            f"{kind}_percent": round(100 * s, 1) for kind, s in zip(WEIGHTS, shares, strict=True)
        }
        rows.append({"design": name, "studies": STUDIES} | found | {"simulated": 1})
    record("intervals", rows)


if __name__ == "__main__":
    main()
