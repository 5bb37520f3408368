"""A Method for a study that has not run, from its settings and a rehearsal of its protocols."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from facerecall.analysis.method.factors import differences
from facerecall.analysis.method.judging import SEES
from facerecall.analysis.method.materials import MODELS, controls_and_endings, fillers, search
from facerecall.analysis.method.people import (
    excluding_answers,
    rules_for_a_person,
    rules_for_a_trial,
)
from facerecall.analysis.method.planned_analysis import planned_analysis
from facerecall.authoring.rehearsal import rehearsed_screens
from facerecall.design.screens import Screen
from facerecall.design.sets import planned_judges
from facerecall.design.steps.talking import FEATURE
from facerecall.design.study import Study
from facerecall.design.tasks import tasks
from facerecall.design.timeline import Stretch, timeline
from facerecall.plumbing.english import counted, duration, either, listed, quoted
from facerecall.settings.factors import cells, label
from facerecall.settings.fillers import Whose, largest_lineup, lineups_of, takes_turns
from facerecall.settings.models import LineupSettings

_STEPS = {
    "questionnaire": "answered questions",
    "describing": "described the face",
    "sound_check": "passed a check of the sound",
    "practice": "practised building a face",
    "learning": "saw a face to learn",
    "exposure": "saw a target for {}",
    "filler_task": "did arithmetic for {}",
    "return_visit": "came back after {}",
    "construction": "built a composite",
    "composite_viewing": "saw another participant's composite",
    "lineup": "was tested with lineups",
}
_LINEUP_STEPS: dict[Whose, str] = {"memory": "lineup", "judging": "judgement"}


def planned_method(study: Study) -> str:
    """As Markdown."""
    groups = {label(each): rehearsed_screens(study, each) for each in cells(study.settings.between)}
    screens = {
        role: {name: own[role] for name, own in groups.items() if role in own}
        for role in ("participant", "judge")
    }
    met = {role: [s for own in each.values() for s in own] for role, each in screens.items()}
    sections = {
        "People and design": _design(study),
        "Materials": _materials(study),
        "Procedure": _procedure(study, screens["participant"]),
        "Exclusions": _exclusions(study, met),
        "Planned analysis": planned_analysis(study, groups),
    }
    head = (
        f"# Planned Method: {study.settings.title}\n\nThis draft comes from the settings, and not "
        "from any data. It is in the past tense, as a registered report's is. Fill in what is in "
        "square brackets."
    )
    parts = (f"## {title}\n\n" + "\n\n".join(own) for title, own in sections.items())
    return "\n\n".join([head, *parts]) + "\n"


def _design(study: Study) -> Iterator[str]:
    settings, people = study.settings, []
    if settings.protocol:
        people.append(counted(settings.planned_participants, "participant"))
    if settings.judging.protocol:
        people.append(counted(planned_judges(settings, study.outside), "judge"))
    yield (
        f"The plan was for {listed(people)}, after exclusions. [State the hypotheses, how people "
        "were recruited, and why that number is enough.]"
    )
    for how, factors in settings.kinds_of_factor.items():
        for factor, levels in factors.items():
            first = f"The factor {quoted(factor)} varied {how}, with the levels "
            yield " ".join([f"{first}{listed(map(quoted, levels))}.", *differences(levels)])
    yield "The file plan.csv lists every planned trial."


def _materials(study: Study) -> Iterator[str]:
    settings = study.settings
    each = f", of whom each participant had {settings.targets_each}" * bool(settings.protocol)
    yield f"The study had {counted(len(study.targets), 'target')}{each}."
    yield f"The photographs were from: {settings.credit or '[Credit them here.]'}"
    if study.shows("lineup") or study.shows("judgement"):
        turns = any(
            takes_turns(each, largest_lineup(settings, section))
            for section, step in _LINEUP_STEPS.items()
            if study.shows(step)
            for each in lineups_of(settings, section)
        )
        yield " ".join(fillers(study.targets, settings, settings.demonstration, take_turns=turns))
    building = {
        label(levels): study.at(levels)
        for levels in cells(settings.between | settings.within | settings.by_target)
        if "construction" in study.steps_at(levels)
    }
    if drawn := [
        f"{MODELS[own.space.model]}, fitted to {own.training_people} people"
        for own in building.values()
        if own.space
    ]:
        searches = dict.fromkeys(search(own.settings) for own in building.values())
        yield (
            f"Composites were drawn by {', or by '.join(dict.fromkeys(drawn))}. None of them was a "
            f"target or a filler. Faces were searched by {', or by '.join(searches)}."
        )
        yield " ".join(controls_and_endings([(n, own.settings) for n, own in building.items()]))
    if study.outside:
        yield f"Judges saw {counted(len(study.outside), 'composite')} from elsewhere. [Say more.]"


def _procedure(study: Study, groups: dict[str, list[Screen]]) -> Iterator[str]:
    settings, judging = study.settings, study.settings.judging
    for name, screens in groups.items():
        who = f"In {quoted(name)}, a participant" if name else "A participant"
        yield f"{who} {', then '.join(_steps(screens))}."
    if groups and settings.within:
        yield "That is for the first level within participants. The levels rotated over targets."
    if study.shows("lineup"):
        yield _lineups("Participants'", settings.memory)
    if judging.protocol:
        done = [task.method for task in tasks().values() if task.name in judging.tasks]
        yield (
            f"Each judge saw {SEES[judging.sees]}, and each composite had "
            f"{counted(judging.judges_per_participant, 'judge')}."
            + "".join(f" They {words}." for words in done)
        )
    if study.shows("judgement"):
        yield _lineups("Judges'", judging)


def _steps(screens: Sequence[Screen]) -> Iterator[str]:
    named = [
        replace(each, step="describing")
        if each.label == "free_description" or each.label.startswith(FEATURE)
        else each
        for each in screens
        if each.step != "confidence"
    ]
    latest = {each.away[0]: each.away[1] for each in screens if each.away}

    def phrase(stretch: Stretch) -> str:
        time = duration(stretch.seconds)
        time += f" to {duration(latest[stretch.seconds])}" if stretch.is_away else ""
        return _STEPS.get(stretch.step, "").format(time) or f"did {quoted(stretch.step)}"

    stretches = (each for each in timeline(named) if each.step != "instruction")
    yield from (words for words, _ in groupby(map(phrase, stretches)))


def _lineups(whose: str, lineup: LineupSettings) -> str:
    how = "one at a time" if lineup.is_one_at_a_time else "all at once"
    return (
        f"Unless a factor varied it, {whose.lower()} lineups had "
        f"{counted(lineup.lineup_size, 'face')}, shown {how}."
        + " Half of them lacked the target." * lineup.target_absent
        + " Each decision was followed by a rating of confidence." * lineup.confidence
    )


def _exclusions(study: Study, met: dict[str, list[Screen]]) -> Iterator[str]:
    settings = study.settings
    for role, screens in ((role, own) for role, own in met.items() if own):
        asked = {each.label for each in screens if each.step == "question"}
        labels, steps = {each.label for each in screens}, {each.step for each in screens}
        reasons = ["did not finish", *rules_for_a_person(settings.exclusions, steps, asked)]
        reasons += [
            excluding_answers(each)
            for name, each in settings.questions.items()
            if each.can_exclude and name in labels
        ]
        yield f"A {role} was left out, and replaced, if they {either(reasons)}."
    steps = {each.step for each in met["participant"]}
    conditions = (study.at(each).settings for each in cells(settings.between | settings.within))
    if reasons_for_trials := either(r for own in conditions for r in rules_for_a_trial(own, steps)):
        yield f"A trial was left out if {reasons_for_trials}."
