"""Several participants' composites of a target, averaged and judged beside the single ones."""

import numpy as np
import pytest

from facerecall import FaceSpace
from facerecall.analysis.results import open_results
from facerecall.settings.study_toml import read_settings
from support import append, configure, facerecall, replace_in, report, rows, take_part


def judge_all(study):
    """Returns the picture of each composite, by its ID."""
    seen = {}
    while " 0 more needed for" not in facerecall("status", study):
        visit = take_part(study, None, "judge")
        views = [view for view in visit.views if view.step == "judgement"]
        seen |= {
            c.id: v.reference.image for c, v in zip(visit.person.composites, views, strict=True)
        }
    return seen


def test_an_average_is_judged_and_goes_when_one_of_its_makers_withdraws(experiment1):
    configure(experiment1, average_of=2, judges_per_participant=1, participants=4)
    for id in ("p1", "p2", "p3", "p4"):
        take_part(experiment1, id)
    seen, results = judge_all(experiment1), open_results(experiment1)
    assert results.judgements["condition"].value_counts().to_dict() == {"built": 12, "average": 6}
    mean = FaceSpace.load(next(experiment1.glob("stimuli/space-*.npz"))).mean
    for row in results.other_composites.itertuples():
        members = [np.asarray(seen[id]) - mean for id in row.member_ids.split(";")]
        average = np.asarray(seen[row.composite_id]) - mean
        assert np.corrcoef(average.ravel(), np.mean(members, axis=0).ravel())[0, 1] > 0.99
        assert np.linalg.norm(average) == pytest.approx(
            np.mean([*map(np.linalg.norm, members)]), rel=0.03
        )
    facerecall("verify", experiment1)

    before = results.other_composites.groupby("participant")["composite_id"].agg(set)
    facerecall("withdraw", experiment1, "p1", "--yes")
    after = open_results(experiment1)
    assert {*after.other_composites["composite_id"]} == before["(average 2)"]
    assert (len(after.judgements), len([*experiment1.glob("results/materials/composite-a*")])) == (
        12,
        3,
    )
    assert "0 more needed for" in facerecall("status", experiment1)
    take_part(experiment1, "p5")
    assert len(judge_all(experiment1)) == 6  # p5's own, and their averages with p2's
    facerecall("export", experiment1)
    shared = rows(experiment1 / "results/export/data/study-judgements_data.csv")
    assert {row["participant"][0] for row in shared} == {"P", "M"}

    kept = next(experiment1.glob("results/materials/composite-a*"))
    replace_in(kept, '"weights":[', '"weights":[9,')
    assert "is not the average of its members" in facerecall("verify", experiment1, code=1)


@pytest.mark.slow
def test_a_pilot_recovers_the_planted_advantage_of_averages(experiment1):
    configure(experiment1, average_of=4, participants=3)
    assert "no target is built 4 times" in facerecall("check", experiment1, code=1)
    configure(experiment1, average_of=2, participants=8, faces_per_screen=4, sees='"mixed"')
    configure(experiment1, judges_per_participant=7, identified_percent=30)
    append(experiment1, "[sources]\naverage = { simulation.identified_percent = 60 }")
    facerecall("check", experiment1)
    facerecall("simulate", experiment1)
    report(experiment1, "--pilot", notebook="1_identification")
    [found] = rows(experiment1 / "results/pilot/tables/summaries/identification_contrasts.csv")
    assert found["contrast"] == "average against built"
    assert 1 < float(found["low_95"]) < (60 / 40) / (30 / 70) < float(found["high_95"])


def test_a_study_plans_enough_averages_to_compare(experiment2):
    configure(experiment2, average_of=4, participants=0)
    # Each four people give one average of each of two targets, and a model needs three.
    assert read_settings(experiment2 / "study.toml").planned_participants == 8
