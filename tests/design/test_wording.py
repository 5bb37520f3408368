"""What the screens say."""

import pytest

from serving import Server, Visitor
from support import configure, only_a_control_group, replace_in, set_in, take_part


def texts(study, **options):
    return [view.text for view in take_part(study, "p1", **options).views]


def test_one_of_anything_is_singular_and_no_task_lasts_no_time(delayed):
    only_a_control_group(delayed)
    configure(delayed, exposure_seconds=1, filler_minutes=1, control_minutes=0)
    configure(delayed, targets_per_participant=1)
    said = "\n".join(texts(delayed))
    assert "You will see 1 person, and then do some tasks." in said
    assert "for 1 second." in said
    assert "for 1 minute." in said
    assert " 0 minutes" not in said


def test_the_descriptions_answers_are_in_the_wording(composite):
    replace_in(composite / "study.toml", 'answer_female = "Female"', 'answer_female = "Vrouw"')
    views = take_part(composite, "p1", until=lambda view: view.step == "description").views
    assert "Vrouw" in views[-1].widgets.buttons.values()


def test_one_target_is_not_seen_one_at_a_time(composite):
    configure(composite, targets_per_participant=1)
    said = "\n".join(texts(composite, until=lambda view: view.kind == "exposure"))
    assert "You will see 1 person. A little later, you will build their likeness." in said
    assert "1 of 1" not in said


@pytest.mark.parametrize(("hours", "is_late"), [(47, False), (49, True)])
def test_a_late_return_is_told_and_each_lineup_says_whose_it_is(delayed, hours, is_late):
    only_a_control_group(delayed)
    take_part(delayed, "p1")
    first, *rest = take_part(delayed, "p1", away=3600 * hours).views
    assert ("the time for this visit has passed" in first.text) == is_late
    assert [view.text.splitlines()[0] for view in rest if view.step == "lineup"] == [
        f"This lineup is about person {number} of the 2 whom you saw." for number in (1, 2)
    ]


def test_a_judges_progress_runs_through_all_tasks_and_each_new_one_is_introduced(experiment2):
    set_in(experiment2, "judging", tasks=["lineup", "sorting", "likeness"])
    take_part(experiment2, "p1")
    with Server(experiment2) as server:
        judge, screens = Visitor(server.judge), []
        judge.load()
        judge.go(lambda reply: screens.append(reply.get("screen")))
    told = [each["captions"].get("progress") or each["text"][:40] for each in screens[2:-2]]
    assert told == [
        *("1 of 6", "2 of 6", "Now you will see each likeness above pho", "3 of 6", "4 of 6"),
        *("Now you will see each likeness beside a ", "5 of 6", "6 of 6"),
    ]
