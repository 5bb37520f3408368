"""The field's usual study: one composite each, after a day, for judges to name."""

import shutil
import tomllib
from collections import Counter

import pytest
import tomlkit

from facerecall.analysis.results import open_results
from facerecall.design.reading.names import name_key
from facerecall.design.screens import Response
from facerecall.faces.sets import ORL_CREDIT
from facerecall.plumbing.errors import UserError
from serving import Server, Visitor
from support import (
    append,
    configure,
    events,
    facerecall,
    report,
    rows,
    set_in,
    take_part,
    traces,
    usual,
)

NAMES = ["Zoë O'Neil", "Søren Berg", "Ada King"]


def targets_of(study):
    return tomllib.loads((study / "study.toml").read_text(encoding="utf-8"))["targets"]


def build(study, id, **options):
    take_part(study, id, **options)
    return take_part(study, id, away=25 * 3600, **options)


@pytest.fixture
def small(once, pristine, tmp_path):
    """Three named targets, of which p1 and p2 have built two."""

    def make(study):
        shutil.copytree(pristine("naming"), study)
        document = tomlkit.parse((path := study / "study.toml").read_text("utf-8"))
        for _ in range(7):
            document["targets"].pop()
        for target, name in zip(document["targets"], NAMES, strict=True):
            target["names"] = [name]
        path.write_text(tomlkit.dumps(document), "utf-8")
        configure(study, least_known_percent=60, judges_per_participant=2)
        for id in ("p1", "p2"):
            build(study, id)

    return shutil.copytree(once("small naming", make), tmp_path / "étude")


def judge(study, id, composites, photographs):
    """Each list has what is typed for each target, in the order of NAMES."""
    people = [target["person"] for target in targets_of(study)]

    def answer(view):
        if not view.widgets.entry:
            return usual(view)
        said = composites if view.step == "naming" else photographs
        text = said[people.index(events(study, id)[-1]["target"])]
        return Response("typed" if text else "unknown", 3, text=text)

    return take_part(study, id, "judge", answer=answer)


@pytest.mark.slow
def test_ten_targets_by_three_conditions_are_piloted_and_the_planted_effect_is_found(naming):
    append(
        naming,
        "[between.system]\n"
        + "\n".join(
            f"{n} = {{ simulation.identified_percent = {p} }}"
            for n, p in zip("abc", (0.01, 15, 55), strict=True)
        ),
    )
    configure(naming, faces_per_screen=4, picks=1, describe="[]", hair="false")
    assert all("fillers" not in target for target in targets_of(naming))
    assert "30 participants each get 1 of 10 targets" in facerecall("plan", naming)
    facerecall("simulate", naming)
    facerecall("verify", naming, "--pilot")
    report(naming, "--pilot", notebook="1_identification")
    tables = naming / "results/pilot/tables"
    made, named = rows(tables / "constructions.csv"), rows(tables / "naming.csv")
    assert (
        len({r["participant"] for r in made})
        == len({(r["target"], r["condition"]) for r in made})
        == len(made)
        == 30
    )
    sets = Counter((row["judge"], row["condition"]) for row in named)
    assert (len(sets), {*sets.values()}) == (30, {10})
    assert Counter(row["composite_id"] for row in named) == {
        row["composite_id"]: 10 for row in made
    }

    rates = rows(tables / "summaries/conditional_naming.csv")
    for row, planted in zip(rates, (0.01, 15, 55), strict=True):
        assert float(row["low_95"]) <= planted <= float(row["high_95"])
    assert rates[0]["right"] == "0"
    contrasts = {row["contrast"]: row for row in rows(tables / "summaries/naming_contrasts.csv")}
    assert (
        1
        < float(contrasts["c against b"]["low_95"])
        < (55 / 45) / (15 / 85)
        < float(contrasts["c against b"]["high_95"])
    )
    assert float(contrasts["c against a"]["low_95"]) > 1
    method = (naming / "results/pilot/publication/method.txt").read_text("utf-8")
    assert "hours later, described the face freely and feature by feature" in method
    assert "all from one condition" in method


@pytest.mark.parametrize(("when", "sitting"), [("after_delay", 1), ("after_exposure", 0)])
def test_the_description_comes_when_the_settings_say(naming, when, sitting):
    configure(naming, describe_when=f'"{when}"', questions_before="[]")
    visits = [take_part(naming, "p1"), take_part(naming, "p1", away=25 * 3600)]
    asked = [[view.text for view in visit.views if view.widgets.entry] for visit in visits]
    assert not asked[1 - sitting]
    assert ("as fully" in asked[sitting][0], asked[sitting][1], len(asked[sitting])) == (
        True,
        "Describe the person's hair.",
        8,
    )


def test_judges_wait_for_a_whole_set_and_someone_who_knows_their_target_is_replaced(small):
    assert "wait until their set is whole: 2." in facerecall("status", small)
    with pytest.raises(UserError, match="2 wait for the rest"):
        take_part(small, "j1", "judge")
    with Server(small) as server:
        assert "still being made" in Visitor(server.judge).load()["notice"]

    def knowing(view):
        return Response("yes", 1) if "know who" in view.text else usual(view)

    lost = take_part(small, "p3", answer=knowing).person
    assert "excluded, knew the target" in facerecall("status", small)
    assert build(small, "p4").person.targets[0].person == lost.targets[0].person
    with Server(small) as server:
        (visitor := Visitor(server.judge)).load()
        assert "end" in visitor.go()


def test_names_are_scored_and_a_judge_who_knows_too_few_is_replaced(small):
    build(small, "p3")
    judge(small, "j1", ["zoe oneil", "Ada King", ""], ["ZOË O\u2019NEIL", "soren-berg", ""])
    judge(small, "j2", ["", "", ""], ["Zoe O'Neil", "the footballer", ""])
    assert "2 finished, 0 more needed" in facerecall("status", small)
    report(small)
    codes = small / "results/naming_codes.csv"
    assert {(r["answer"], r["correct"]) for r in rows(codes)} == {
        ("Ada King", "0"),
        ("the footballer", ""),
    }
    codes.write_text(codes.read_text("utf-8").replace("footballer,", "footballer,0"), "utf-8")
    assert "j2: excluded, knew too few" in facerecall("status", small)
    assert judge(small, "j3", ["", "", "Ada King"], NAMES).person.slot == 1
    found = open_results(small).naming.set_index(["judge", "target"]).loc["j1"]
    found = found.loc[[target["person"] for target in targets_of(small)]]
    assert found[["outcome", "knew_target"]].to_numpy().tolist() == [
        ["correct", 1],
        ["mistaken", 1],
        ["don't know", 0],
    ]
    facerecall("export", small)
    assert not traces(small / "results/export", "King")


def test_names_in_other_scripts_are_not_run_together():
    assert name_key("राम") != name_key("रोम")
    assert name_key("Ἀθηνᾶ") == name_key("αθηνα")


def test_withdrawing_a_maker_keeps_the_judges_other_judgements(small):
    build(small, "zelda-7731")
    judge(small, "j1", ["one", "two", "three"], NAMES)
    report(small)
    take_part(small, "j2", "judge", until=lambda view: view.step == "naming")
    log = (small / "results/sessions/j1/events.csv").read_bytes()
    assert b"weights" not in log
    facerecall("withdraw", small, "zelda-7731", "--yes")
    assert (small / "results/sessions/j1/events.csv").read_bytes() == log
    assert not any(b"zelda" in path.read_bytes() for path in small.rglob("*") if path.is_file())
    assert len([*small.glob("results/materials/composite-*.json")]) == 2
    assert len(rows(small / "results/naming_codes.csv")) == 2
    facerecall("verify", small)
    assert sorted(open_results(small).naming["participant"]) == ["p1", "p2"]
    with pytest.raises(UserError, match="has been withdrawn"):
        take_part(small, "j2", "judge")
    build(small, "p4")
    assert "1 finished, 2 more needed" in facerecall("status", small)


def test_targets_can_come_from_a_folder_of_their_own(own_folder, orl, tmp_path):
    (known := tmp_path / "known").mkdir()
    for number, name in zip((37, 38, 39), ("Ada King", "Ben_Okri", "Zoë"), strict=True):
        shutil.copy(orl / f"s{number}/1.png", known / f"{name}.png")
    command = (
        "init",
        tmp_path / "study",
        "--protocol",
        "naming",
        "--faces",
        own_folder,
        "--target-faces",
        known,
    )
    assert "3 people who can be targets" in facerecall(*command, "--targets", 4, code=1)
    facerecall(*command)
    assert [t["names"] for t in targets_of(tmp_path / "study")] == [
        ["Ada King"],
        ["Ben Okri"],
        ["Zoë"],
    ]
    roles = Counter(row["role"] for row in rows(tmp_path / "study/stimuli/faces.csv"))
    assert (roles["target"], roles["filler"]) == (3, 0)
    assert "ready to run" in facerecall("check", tmp_path / "study")
    configure(tmp_path / "study", credit=f'"{ORL_CREDIT}"')
    build(tmp_path / "study", "p1")
    facerecall("export", tmp_path / "study")
    [shared] = rows(tmp_path / "study/results/export/data/study-constructions_data.csv")
    assert shared["target"].startswith("F000")
    set_in(tmp_path / "study", "judging", tasks=["lineup"])
    assert "has no fillers" in facerecall("check", tmp_path / "study", code=1)


def test_a_typed_dont_know_is_no_mistaken_name(experiment2):
    set_in(experiment2, "judging", tasks=["naming"])
    take_part(experiment2, "p1")
    typed = iter(
        ["Don\N{RIGHT SINGLE QUOTATION MARK}t know!", "DK", "?", "beats me", "Elvis", "idk"]
    )

    def answer(view):
        return Response("typed", 3, text=next(typed)) if view.step == "naming" else usual(view)

    for id in ("j1", "j2", "j3"):
        take_part(experiment2, id, "judge", answer=answer)
    report(experiment2)
    listed = rows(codes := experiment2 / "results/naming_codes.csv")
    assert sorted(row["correct"] for row in listed) == ["", "", "dk", "dk", "dk", "dk"]
    # Before there was a code for it, the analyst could only call "DK" wrong.
    given = {"beats me": "D.K.", "Elvis": "0", "DK": "0"}
    lines = [f"{row['target']},{row['answer']},{given.get(row['answer'], '')}" for row in listed]
    codes.write_text("\n".join(["target,answer,correct", *lines]), encoding="utf-8")
    named = open_results(experiment2).naming
    assert named[named["outcome"] != "don't know"][["answer", "outcome"]].to_numpy().tolist() == [
        ["Elvis", "mistaken"]
    ]
    assert named["correct"].tolist() == [0] * 6
