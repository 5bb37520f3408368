"""What a study's script adds reaches the tables and the Method as what it was."""

import re
from dataclasses import replace

import pytest

from facerecall.analysis.method.paragraphs import method
from facerecall.analysis.results import open_results
from facerecall.design.screens import Response
from support import (
    REPOSITORY,
    as_a_script,
    configure,
    events,
    facerecall,
    replace_in,
    rows,
    set_in,
    take_part,
    usual,
)

LINEUP = '        yield from lineup(trial, target, label="later")\n'
IMPORTS = "from dataclasses import replace\nfrom facerecall.design.screens import Screen, Widgets\n"


def add(script, line, *more, is_before=True):
    added = "".join(f"        {each}\n" for each in more)
    replace_in(script, line, added + line if is_before else line + added)
    replace_in(script, "\n\ndef procedure", f"{IMPORTS}\n\ndef procedure")


def test_two_lineups_with_one_label_are_both_tabulated_and_told_apart(experiment2):
    for label in ("before", "after"):
        replace_in(experiment2 / "protocols/experiment2.py", f'label="{label}"', 'label="later"')
    take_part(experiment2, "p1")
    assert open_results(experiment2).lineups["lineup"].tolist() == ["later", "later 2"] * 2


def test_sums_after_building_reach_their_table(experiment2):
    after = '        yield from lineup(trial, target, label="after")\n'
    add(experiment2 / "protocols/experiment2.py", after, "yield from filler_task(study, minutes=9)")
    targets = take_part(experiment2, "p1").person.targets
    sums = [r for r in events(experiment2, "p1", "response") if r["step"] == "filler_task"]
    table = open_results(experiment2).tables["filler_task"]
    assert len(table) == sum(row["response"] != "timeout" for row in sums) == 2 * (3 + 5)
    assert table["target"].tolist() == [each.person for each in targets for _ in range(8)]


def test_mugshots_and_a_long_story_are_in_the_method_and_leave_nobody_out(lineup):
    add(
        as_a_script(lineup, "lineup"),
        LINEUP,
        'yield Screen("message", "story", text="He had a scar.", seconds=360)',
        'yield from instruct(trial, "warning")',
        "for face in target.fillers[0][:2]:",
        '    buttons = Widgets(trial.buttons("yes", "no"))',
        '    text = f"Is it {face.person}?" if face is target.fillers[0][0] else "And him?"',
        '    yield Screen("pair", "mugshot", "", text, (face,), only=1, widgets=buttons)',
    )
    replace_in(lineup / "study.toml", "\n[text]\n", '\n[text]\nwarning = "Others may be wrong."\n')
    fillers = [each.person for each in take_part(lineup, "p1").person.targets[0].fillers[0][:2]]
    results = open_results(lineup)
    assert results.tables["left_out"].empty
    assert results.tables["own_steps"]["shown"].dropna().tolist() == fillers
    assert (
        "saw the text “He had a scar.” for 6 minutes (the step “story”), read “Others may be "
        "wrong.”, saw 1 photograph with a text (the step “mugshot”), saw 1 photograph with the "
        "text “And him?” (the step “mugshot”), tried to identify the target"
    ) in " ".join(method(results))


def test_a_scripts_own_lineup_is_not_scored_as_ours(lineup):
    add(
        as_a_script(lineup, "lineup"),
        LINEUP,
        'buttons = Widgets({"not_there": "Not there", "dont_know": "Don\'t know"})',
        'yield Screen("lineup", "lineup", "later", "Who?", target.fillers[0][:3], widgets=buttons, '
        'target=target.person, answer="not_there")',
        is_before=False,
    )
    take_part(
        lineup, "p1", answer=lambda v: Response("dont_know", 2) if v.text == "Who?" else usual(v)
    )
    tables = open_results(lineup).tables
    assert len(tables["lineups"]) == 1
    assert tables["own_steps"][["response", "correct"]].to_numpy().tolist() == [["dont_know", 0]]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (
            [
                'screen = next(lineup(trial, target, label="later"))',
                'yield replace(screen, widgets=Widgets({"dont_know": "Don\'t know"}))',
            ],
            'the step "lineup" has been given other buttons',
        ),
        (['yield Screen("exposure", "gun", faces=("gun.jpg",), seconds=2)'], "'gun.jpg' is not a"),
        (['yield Screen("message", "wait", text="Wait.")'], "never ends"),
        (['yield Screen("picture", "gun", seconds=2)'], 'and not "picture"'),
    ],
)
def test_a_screen_that_could_not_be_shown_or_scored_is_refused(lineup, lines, words):
    add(as_a_script(lineup, "lineup"), LINEUP, *lines)
    printed = " ".join(facerecall("check", lineup, code=1).split())
    assert "protocols/lineup.py" in printed
    assert words in printed


@pytest.mark.slow
def test_the_manuals_script_runs_and_its_own_step_is_tabulated(lineup):
    page = (REPOSITORY / "docs/protocols.md").read_text(encoding="utf-8")
    as_a_script(lineup, "lineup").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    facerecall("rebuild", lineup, "--recast", "--lineups", 3)
    facerecall("check", lineup)
    facerecall("simulate", lineup, "--participants", 2)
    facerecall("report", lineup, "--pilot")
    table = rows(lineup / "results/pilot/tables/own_steps.csv")
    assert [row["step"] for row in table] == ["mugshot"] * 6
    assert all(row["shown"] and row["target"] for row in table)


def test_a_log_with_no_stamps_is_read_as_the_same_steps(experiment2):
    """Its "Don't know" is not scored, and its two lineups of one label are told apart."""
    script = experiment2 / "protocols/experiment2.py"
    add(
        script,
        '        yield from lineup(trial, target, label="after")\n',
        "yield from filler_task(study, minutes=4)",
        'yield Screen("lineup", "lineup", "own", "Who?", target.fillers[0][:3], answer=1, '
        'target=target.person, widgets=Widgets({"dont_know": "Don\'t know"}))',
    )
    replace_in(script, 'label="before"', 'label="after"')
    set_in(experiment2, "memory", confidence=True)
    set_in(experiment2, "procedure", free_description=True, questions_after=["age", "gender"])
    take_part(experiment2, "p1")
    record = open_results(experiment2).records[0]
    unnumbered = [replace(each, label=each.label.removesuffix(" 2")) for each in record.events]
    old = replace(
        record, manifest=record.manifest.model_copy(update={"format": 6}), events=unnumbered
    )

    def read(record):
        return [
            (s.stamp.step, s.kind.name, len(s.answers), [*s.kind.rows(s)]) for s in record.steps
        ]

    assert read(old) == read(record)
    assert [step.kind.name for step in old.steps].count("own") == 2


def test_one_filler_task_after_several_exposures_counts_for_each_of_them(experiment2):
    (experiment2 / "protocols/experiment2.py").write_text(
        "from facerecall.design.steps import *\n"
        "def procedure(study, person):\n"
        "    for target in person.targets:\n"
        "        yield from expose(study, target, seconds=5)\n"
        "    yield from filler_task(study, minutes=5)\n"
        "    for target in person.targets:\n"
        "        yield from construct(study, target, in_view=False)\n"
    )
    configure(experiment2, least_sums_percent=100)
    take_part(experiment2, "p1")
    trials = open_results(experiment2).records[0].trials
    assert [[fault.rule for fault in each.faults] for each in trials] == [
        ["too many wrong sums"]
    ] * 2
