"""The study's design as a value of its own: in notebooks, in study.toml, and in analysis.R."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logit

from facerecall.analysis import effects
from facerecall.analysis.method.paragraphs import planned_method
from facerecall.analysis.other_tools.r_script import r_script
from facerecall.analysis.report.attrition import left_out_by_condition
from facerecall.analysis.results import open_results
from facerecall.analysis.sharing.design_export import present_design
from facerecall.analysis.tidy import design as designs
from facerecall.analysis.tidy.frames import csv_bytes
from facerecall.loading.study_folder import load_study
from facerecall.settings.analysis import Analysis
from facerecall.settings.study_toml import read_settings
from made_up import (
    design_of,
    drawn,
    judged,
    named,
    r_estimates,
    said,
    table,
    varying,
    with_conditions,
)
from support import append, configure, facerecall, replace_in, take_part

DELAYS = """
[between.delay]
short = { simulation.remembered_percent = 75 }
"+long" = { simulation.remembered_percent = 50 }
longest = { simulation.remembered_percent = 35 }

[analysis.contrasts]
"any delay" = { factor = "delay", weights = { short = -1, "+long" = 0.5, longest = 0.5 } }
"""


@pytest.fixture(autouse=True)
def no_study_is_open(monkeypatch):
    monkeypatch.setattr(designs, "_opened", {})


def test_a_merge_changes_no_test_and_a_table_without_its_design_says_so(tmp_path):
    rows, random = judged(levels=1, targets=4, judges=40), np.random.default_rng(3)
    rows = pd.concat([rows.assign(participant=rows["participant"] + own) for own in "xyz"])
    rows = with_conditions(rows.assign(factor_x=np.where(rows["target"] < "t2", "own", "other")))
    rows["rating"] = rows["target"].map({"t0": 3, "t1": 5, "t2": 2, "t3": 4})
    rows["rating"] += random.normal(0, 0.3, len(rows))
    design = design_of(rows, of_targets=["factor_x"])
    aged = rows.merge(pd.DataFrame({"judge": rows["judge"].unique(), "age": 30}))
    assert "design is not known" in said(unknown := effects.likeness(aged), "summary")
    assert "p =" not in said(unknown)

    (tmp_path / "saved.json").write_bytes(design.to_bytes())
    given = effects.likeness(aged, designs.read_design(tmp_path / "saved.json"))
    designs.note_opened(tmp_path, design)
    for parts in (given, effects.likeness(aged)):
        p = table(parts, "likeness_tests")["p_two_sided"].item()
        assert p == pytest.approx(stats.ttest_ind([3, 5], [2, 4]).pvalue, abs=0.03)
    designs.note_opened(tmp_path / "another", design_of(rows))
    assert "design is not known" in said(effects.likeness(aged))


def test_a_declared_contrast_compares_averages_of_levels():
    rows, random = judged(levels=3), np.random.default_rng(1)
    rows["rating"] = random.normal(size=len(rows)) + varying(rows, random, 0.5, "participant")
    contrasts = {"rest": {"factor": "x", "weights": {"a": -2, "b": 1, "c": 1}}}
    parts = effects.likeness(rows, design_of(rows, analysis=Analysis(contrasts=contrasts)))
    means = rows.groupby("factor_x")["rating"].mean()
    found = table(parts, "likeness_contrasts").set_index("contrast")["difference"]["rest"]
    assert found == pytest.approx((means["b"] + means["c"]) / 2 - means["a"])
    assert "The declared contrast \u201crest\u201d" in said(parts)


def test_a_contrast_is_checked_and_goes_into_the_exported_design(lineup):
    append(lineup, DELAYS)
    configure(lineup, participants=48)
    with present_design(lineup) as (files, _):
        assert read_settings(files / "study.toml").analysis.contrasts["any delay"].weights == {
            "short": -1,
            "+long": 0.5,
            "longest": 0.5,
        }
    replace_in(lineup / "study.toml", "short = -1", "shrot = -1")
    assert 'Did you mean "short"' in facerecall("check", lineup, code=1)
    replace_in(lineup / "study.toml", "shrot = -1", "short = -2")
    assert "add up to 0" in facerecall("check", lineup, code=1)


@pytest.mark.slow
def test_a_pilot_has_the_planned_model_and_r_gets_its_estimates_from_the_export(lineup):
    append(lineup, DELAYS)
    configure(lineup, participants=48, targets_per_participant=2)
    planned = planned_method(load_study(lineup))
    for command in (["simulate"], ["report", "--pilot"], ["export", "--pilot"]):
        facerecall(command[0], lineup, *command[1:])
    results = lineup / "results/pilot"
    model = "a logistic regression with fixed effects of \u201cdelay\u201d and target"
    assert model in planned
    assert model in (results / "publication/method.txt").read_text("utf-8")
    assert "declared contrast" in (results / "publication/results.txt").read_text("utf-8")
    ratios = pd.read_csv(results / "tables/summaries/memory_contrasts.csv")["odds ratio"][:3]
    for folder in ("tables", "export"):
        found = r_estimates(results / folder)["lineups"].filter(like="against")
        assert [*np.exp(found)] == pytest.approx([*ratios], rel=0.002)
        assert designs.read_design(results / folder / "study_design.json").levels == {
            "factor_delay": ("short", "+long", "longest")
        }


def test_r_gets_the_estimates_of_models_with_slopes_and_pictures_from_elsewhere(tmp_path):
    random, odd = np.random.default_rng(2), '=b"); stop("\\'
    within = judged(targets=8, judges=14, is_within=True).replace({"factor_x": {"b": odd}})
    within = with_conditions(within.rename(columns={"factor_x": "factor_gr\u00f6\u00dfe"}))
    sketches = judged(levels=1, targets=8).drop(columns="factor_x")
    sketches = sketches.assign(
        participant="artist", composite_id="s" + sketches["target"], judge="s" + sketches["judge"]
    )
    sources = [
        judged(targets=8).assign(factor_source="built"),
        sketches.assign(factor_source="sketch"),
    ]
    sources = with_conditions(pd.concat(sources, ignore_index=True))

    def spread(rows, factor):
        groups = (["target"], ["judge"], ["composite_id"], ["judge", factor])
        return sum(varying(rows, random, 0.6, *each) for each in groups)

    tables = {
        "naming": named(within, drawn(spread(within, "factor_gr\u00f6\u00dfe"), random)),
        "likeness": sources.assign(
            rating=spread(sources, "factor_x") + random.normal(size=len(sources))
        ),
    }
    design = design_of(pd.concat(tables.values()))
    for name, rows in tables.items():
        (tmp_path / f"{name}.csv").write_bytes(csv_bytes(rows))
    (tmp_path / "analysis.R").write_text(script := r_script(tables, design, "{}.csv".format))
    assert "_sign | judge)" in script
    found = r_estimates(tmp_path)
    percents = table(effects.naming(tables["naming"], design), "naming_model")["percent"]
    assert [*found["naming"][:2]] == pytest.approx([*logit(percents / 100)], abs=0.01)
    means = table(effects.likeness(tables["likeness"], design), "likeness_model")["mean"]
    assert found["likeness"][:3].to_dict() == pytest.approx(means.to_dict(), abs=0.001)


def test_those_who_were_left_out_are_counted_by_condition(lineup):
    append(lineup, DELAYS)
    groups = [take_part(lineup, id).person.levels["delay"] for id in ("p1", "p2", "p3")]
    facerecall("discard", lineup, "p2", "--reason", "a fire alarm")
    found = left_out_by_condition(open_results(lineup)).set_index("condition")["left out"]
    assert found.to_dict() == dict(zip(groups, (0, 1, 0), strict=True))
