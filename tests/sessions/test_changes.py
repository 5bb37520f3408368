"""The people that a study needs, when it has more to it or is changed halfway."""

import json
import shutil
from collections import Counter
from contextlib import suppress
from itertools import count, pairwise

import pytest
import tomlkit

from facerecall.analysis.method.paragraphs import method
from facerecall.analysis.results import open_results
from facerecall.design.planning.plan import group_of
from facerecall.design.planning.stations import Share, Station
from facerecall.faces.catalogue import edit_catalogue, read_catalogue
from facerecall.plumbing.errors import NoPlaceError
from facerecall.sessions.enrolment import Enrolment
from facerecall.settings.study_toml import read_settings
from histories import go_through, make_base
from support import append, configure, facerecall, replace_in, set_in

IDS = (f"p{number}" for number in count())


@pytest.fixture
def study(once, tmp_path):
    """Two targets, and two others who could be."""
    study = shutil.copytree(once("histories", make_base), tmp_path / "study")
    document = tomlkit.parse((path := study / "study.toml").read_text("utf-8"))
    del document["targets"][2:]
    path.write_text(tomlkit.dumps(document), "utf-8")
    configure(study, faces_per_screen=8, judges_per_participant=1)
    return study


def admit(study, most=100, role="participant", **how):
    """As a browser does, until the study is full."""
    enrolment, people = Enrolment(study), []
    with suppress(NoPlaceError):
        while len(people) < most:
            people.append(go_through(enrolment, role, next(IDS), **how))
    return people


def test_a_factor_between_judges_needs_no_more_participants(study):
    append(study, "[between_judges.shown]\nwhole = {}\ntall = { judging.stretch = 2 }")
    configure(study, participants=2, sees='"condition"')
    assert len(admit(study)) == 2
    assert "2 finished, 0 more needed" in facerecall("status", study)


@pytest.mark.parametrize("sees", ["participant", "condition"])
@pytest.mark.parametrize("mishap", ["lost trial", "rebuild"])
def test_an_average_that_lacks_a_member_gets_one(study, sees, mishap):
    configure(study, participants=2, sees=f'"{sees}"', average_of=2)
    admit(study, 1, loses=0 if mishap == "lost trial" else None)
    if mishap == "rebuild":
        entries = read_catalogue(table := study / "stimuli/faces.csv")
        spare = next(each for each in entries if each.role == "training")
        edit_catalogue(table, {spare.photograph: {"role": "unused"}})
        facerecall("rebuild", study)
    admit(study, 1)
    assert "2 finished, 1 more needed" in facerecall("status", study)
    assert len(admit(study)) == 1
    given = [each for judge in admit(study, role="judge") for each in judge.composites]
    assert len({each.target.person for each in given if each.members}) == 2


def test_a_third_level_after_half_the_people_ends_with_even_groups(study):
    append(study, "[between.group]\na = {}\nb = {}")
    configure(study, participants=24)
    people = admit(study, 12)
    append(study, "c = {}")
    facerecall("check", study)
    people += admit(study)
    assert Counter(each.levels["group"] for each in people) == {"a": 8, "b": 8, "c": 8}


def test_a_level_that_has_data_cannot_be_respelt(study):
    append(study, "[between.group]\nbreif = {}\nlong = {}")
    configure(study, participants=8)
    (first,) = (each for each in admit(study, 2) if each.levels["group"] == "breif")
    replace_in(study / "study.toml", "breif", "brief")
    assert f'{first.id} took part in the level "breif"' in facerecall("check", study, code=1)
    assert not admit(study)
    facerecall("discard", study, first.id, "--reason", "A test")
    assert len(admit(study)) == 7


def test_a_target_stays_until_its_composites_are_judged(study):
    configure(study, participants=4, sees='"condition"')
    (maker,) = admit(study, 1)
    staying, leaving = (each.person for each in read_settings(study / "study.toml").targets)
    before = (study / "study.toml").read_bytes()
    printed = facerecall("rebuild", study, "--target", staying, code=1)
    assert f'the composites of "{leaving}", by {maker.id}, would never be judged' in printed
    assert (study / "study.toml").read_bytes() == before
    admit(study, role="judge")
    facerecall("rebuild", study, "--target", staying)
    assert "others take their places" in facerecall("check", study)
    assert "1 finished, 4 more needed" in facerecall("status", study)


def test_levels_that_were_meant_to_differ_and_do_not_are_refused(study):
    configure(study, participants=8)
    append(study, "[between.exposure]\nbrief = { timing.exposure_seconds = 15 }\nlong = {}")
    assert '"brief" and "long" have the same settings' in facerecall("check", study, code=1)
    set_in(study, "timing", exposure_seconds=30)
    facerecall("check", study)


def two_stations(study):
    copies = study, shutil.copytree(study, study.with_name("other"))
    for number, copy in enumerate(copies, 1):
        facerecall("station", copy, number, "--of", 2)
    return copies


@pytest.mark.parametrize("format", [1, 2])
def test_two_stations_that_raise_their_number_admit_just_that_many(study, format):
    append(study, "[between.group]\na = {}\nb = {}")
    configure(study, participants=16)
    copies = two_stations(study)
    for path in (copy / "private/station.json" for copy in copies):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format": format}))
    people = [person for copy in copies for person in admit(copy)]
    if format == 1:  # as the release that wrote it divided them
        assert [each.slot for each in people] == [*range(16)]
    for copy in copies:
        configure(copy, participants=32)
        people += admit(copy)
    assert sorted(each.slot for each in people) == [*range(32)]


def test_another_stations_dropout_and_withdrawal_are_replaced_after_a_merge(study):
    configure(study, participants=6)
    _, other = two_stations(study)
    gone = [*admit(other, 1), *admit(other, 1, stops=True)]
    admit(other, 1)
    facerecall("withdraw", other, gone[0].id, "--yes")
    assert len(admit(study)) == 3
    facerecall("merge", study, other)
    assert {each.slot for each in admit(study)} == {each.slot for each in gone}
    assert "6 finished, 0 more needed" in facerecall("status", study)


def test_a_station_gets_its_groups_in_random_blocks(study):
    append(study, "[between.group]\na = {}\nb = {}")
    settings = read_settings(study / "study.toml")
    for number in (1, 2):
        share = Share(settings, Station(number=number, of=2))
        groups = [group_of(settings, slot)[0]["group"] for slot in range(800) if slot in share]
        assert all({*groups[at : at + 2]} == {"a", "b"} for at in range(0, 400, 2))
        repeats = sum(one == other for one, other in pairwise(groups))
        assert 75 < repeats < 125  # half of the 199 joins between blocks


def test_each_station_is_told_its_own_share(study):
    configure(study, participants=8)
    two_stations(study)
    admit(study, 1)
    assert "3 more needed at this station, and 7 at all" in facerecall("status", study)


EXPOSURES = """[between.exposure]
brief = { timing.exposure_seconds = 5 }
long = { timing.exposure_seconds = 30 }"""


def test_a_level_gives_way_to_another_with_other_settings_and_the_method_has_both(study):
    append(study, EXPOSURES)
    configure(study, participants=4)
    admit(study, 2)
    replace_in(study / "study.toml", "\nlong = ", "\nlonger = ")
    printed = facerecall("status", study, code=1)
    assert "would split that condition" in printed
    assert "more needed" not in printed
    replace_in(study / "study.toml", "seconds = 30 }", "seconds = 60 }")
    assert "It will take 5 participants, where 4 are planned" in facerecall("plan", study)
    assert len(admit(study)) == 3
    written = " ".join(method(open_results(study)))
    assert "“brief” (n = 2), “longer” (n = 2) and “long” (n = 1)" in written
    assert "The groups were changed during collection" in written


def test_a_level_that_is_edited_halfway_is_reported_with_both_its_values(study):
    append(study, EXPOSURES)
    configure(study, participants=8)
    admit(study, 2)
    replace_in(study / "study.toml", "seconds = 5 }", "seconds = 10 }")
    assert 'The level "brief" of "exposure" had other settings' in facerecall("check", study)
    admit(study)
    written = " ".join(method(open_results(study)))
    assert "lasted 5 seconds for 1 person; the exposure lasted 10 seconds for 3 people" in written
    assert "In “long”, the exposure lasted 30 seconds" in written


def test_a_station_makes_up_for_its_lost_trial_with_one_person(study):
    append(study, EXPOSURES)
    configure(study, participants=8, sees='"condition"')
    _, other = two_stations(study)
    admit(study, 1, loses=0)
    assert (len(admit(study)), len(admit(other))) == (4, 4)
    facerecall("merge", study, other)
    assert "9 finished, 0 more needed." in facerecall("status", study)
