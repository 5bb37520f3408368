"""The shipped search, to the end of the best choice, beside other endings and numbers of faces.

The witness sees through one network, and the judge is another. Work is kept in build/search.
"""

import sys
from dataclasses import replace

from common import REPOSITORY, record

# isort: split
import pandas as pd

from facerecall.authoring.templates import TEMPLATES
from facerecall.lab.plan import read_plan
from facerecall.lab.results import over_targets
from facerecall.lab.sweep import run_sweep
from facerecall.lab.workers import workers
from facerecall.settings.models import Controls

PLAN = read_plan(REPOSITORY / "benchmarks/plans/defaults.toml", sys.argv[1])
TEMPLATE = TEMPLATES["composite"]
SHIPPED = (TEMPLATE.faces_per_screen, Controls.all_for(TEMPLATE.model, ()).best_choice)
EARLIER = (12, "best_choice")


def rates(faces, ending):
    """For each target and witness."""
    [engine] = PLAN.engines
    engine = replace(engine, settings=engine.settings | {"faces_per_screen": faces})
    settings = PLAN.settings.model_copy(update={"composite": ending})
    plan = replace(PLAN, settings=settings, engines=[engine])
    runs = run_sweep(plan, REPOSITORY / "build/search", print).runs
    return runs.pivot_table("identified", "target", "witness")


def main():
    [engine] = PLAN.engines
    assert (engine.settings["faces_per_screen"], PLAN.settings.composite) == SHIPPED
    assert engine.name == TEMPLATE.engine
    estimate = (SHIPPED[0], "estimate")
    others = [(faces, SHIPPED[1]) for faces in (12, 20, 30)] + [(SHIPPED[0], EARLIER[1])]
    found = {each: rates(*each) for each in (EARLIER, SHIPPED, estimate, *others)}
    tables = {f"{faces} faces, {ending}": table for (faces, ending), table in found.items()}
    tables["shipped minus earlier"] = found[SHIPPED] - found[EARLIER]
    tables["shipped minus its estimate"] = found[SHIPPED] - found[estimate]
    summary = 100 * over_targets(pd.concat(tables, axis=1))[["mean", "low_95", "high_95"]]
    record(
        "defaults",
        [
            {"search": name, "witness": witness, **row.round(1), "simulated": 1}
            for (name, witness), row in summary.iterrows()
        ],
    )


with workers(None, None):
    main()
