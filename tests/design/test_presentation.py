"""How a composite is shown, as a factor between judges."""

from collections import Counter

import numpy as np
import pytest

from facerecall import FaceSpace
from facerecall.analysis.results import open_results
from support import append, configure, facerecall, report, rows, take_part

SHOWN = """[between_judges.shown]
plain = {}
inner = { judging.inner_faces = true }
tall = { judging.stretch = 2 }
strong = { judging.caricature_percent = 50 }"""


def first_lineup(study, id):
    visit = take_part(study, id, "judge")
    return visit.person, next(view for view in visit.views if view.step == "judgement")


def test_each_level_shows_the_composite_its_own_way_and_needs_its_own_judges(composite):
    take_part(composite, "p1")
    append(composite, SHOWN)
    configure(composite, judges_per_participant=1, participants=1)
    assert "0 finished, 4 more needed" in facerecall("status", composite)
    judges = [first_lineup(composite, f"j{number}") for number in range(4)]
    assert "4 finished, 0 more needed" in facerecall("status", composite)
    seen = {judge.levels["shown"]: view for judge, view in judges}
    width, height = seen["plain"].reference.image.size
    assert seen["tall"].reference.image.size == (width, 2 * height)
    assert seen["inner"].reference.image.height < height
    for level in ("tall", "strong"):
        assert {p.image.tobytes() for p in seen[level].pictures} == {
            p.image.tobytes() for p in seen["plain"].pictures
        }
    assert seen["strong"].reference.image != seen["plain"].reference.image
    judged = open_results(composite).judgements
    assert Counter(judged["condition"]) == Counter(judged["factor_shown"]) == dict.fromkeys(seen, 2)
    facerecall("verify", composite)


def test_a_caricature_is_that_much_further_from_the_mean_face(experiment1):
    take_part(experiment1, "p1")
    append(experiment1, "[between_judges.x]\na = {}\nb = { judging.caricature_percent = 30 }")
    mean = FaceSpace.load(next(experiment1.glob("stimuli/space-*.npz"))).mean
    plain, strong = (
        np.asarray(first_lineup(experiment1, id)[1].reference.image) - mean for id in ("j1", "j2")
    )
    assert np.linalg.norm(strong) / np.linalg.norm(plain) == pytest.approx(1.3, abs=0.03)


def test_paper_pages_share_the_levels_and_a_level_cannot_change_what_participants_do(experiment1):
    take_part(experiment1, "p1")
    append(experiment1, "[between_judges.x]\na = {}\nb = { judging.stretch = 2 }")
    configure(experiment1, judges_per_participant=3)
    assert "for 6 judges" in facerecall("sheets", experiment1)
    append(experiment1, "c = { engine.faces_per_screen = 4 }")
    assert "cannot vary in that way" in facerecall("check", experiment1, code=1)


@pytest.mark.slow
def test_a_pilot_recovers_an_effect_that_is_planted_between_judges(experiment1):
    append(
        experiment1,
        "[between_judges.shown]\nplain = { simulation.identified_percent = 30 }\n"
        "tall = { judging.stretch = 2, simulation.identified_percent = 60 }",
    )
    configure(experiment1, participants=8, judges_per_participant=5, faces_per_screen=4)
    assert "80 simulated judges" in facerecall("simulate", experiment1)
    report(experiment1, "--pilot", notebook="1_identification")
    [found] = rows(experiment1 / "results/pilot/tables/summaries/identification_contrasts.csv")
    assert found["contrast"] == "tall against plain"
    assert 1 < float(found["low_95"]) < (60 / 40) / (30 / 70) < float(found["high_95"])
