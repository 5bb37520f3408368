"""What the screens say."""

from support import configure, only_a_control_group, replace_in, take_part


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
