"""What participants did, told from their logs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

import pandas as pd

from facerecall.analysis.method.words import lasting, spread
from facerecall.analysis.results import Results
from facerecall.design.logged import Event
from facerecall.design.steps.talking import FEATURE
from facerecall.design.steps.yoked import VIEWING
from facerecall.plumbing.english import counted, duration, listed, quoted
from facerecall.records.record import Record
from facerecall.records.trials import Trial
from facerecall.settings.factors import label

_Story = tuple[str, ...]


def procedure(participants: Sequence[Record], results: Results) -> Iterator[str]:
    shown = [answer for record in participants for answer in record.answers]
    if any(each.shown.step == "practice" for each in shown):
        yield "Participants first practised on another face."
    if rounds := [each.shown.round or 0 for each in shown if each.shown.step == "learning"]:
        yield f"One target was first made familiar in {counted(max(rounds), 'showing')}."
    trials = [(r, trial) for r in participants for trial in r.trials if not trial.faults]
    stories = [(label(t.target.levels), *_stories(record, t)) for record, t in trials]
    has_several = any(len(record.manifest.person.targets) > 1 for record in participants)
    opening = "For each target, participants" if has_several else "Participants"
    yield from _told(opening, [(condition, first) for condition, first, _ in stories])
    yield from _told("After the last target, they", [(name, last) for name, _, last in stories])

    errors = [
        abs((t.exposure_seconds or 0) - t.exposure.shown.details["seconds"])
        for _, t in trials
        if t.exposure
    ]
    if errors and not results.simulated:
        yield (
            f"Every exposure was measured to be within {max(0.01, *errors):.2f} seconds of its "
            "plan."
        )
    if visits := [a.response.seconds or 0 for a in shown if a.shown.step == "return_visit"]:
        yield f"The time away was {lasting(visits)}."
    if len(made := results.constructions):
        yield (
            f"They built {counted(len(made), 'composite')}, "
            f"{'which' if len(made) == 1 else 'each of which'} took "
            f"{spread(made['choices'], 'screen')} "
            f"and {lasting(60 * made['minutes'])}."
        )
    if len(tests := results.lineups):
        for name, rows in tests.dropna(subset="delay_minutes").groupby("lineup", sort=False):
            which = "lineup" if name == "later" else f"lineup {name} construction"
            yield f"The {which} followed the exposure by {lasting(60 * rows['delay_minutes'])}."
        yield from lineups(tests, "that the participant had studied")


def lineups(rows: pd.DataFrame, studied: str) -> Iterator[str]:
    """`studied` ends "the photograph ...", for whoever chose."""
    kinds = rows[["lineup_size", "sequential"]].drop_duplicates().to_numpy().tolist()
    words = (
        "a showup of one face"
        if size == 1
        else f"{size} faces shown {'one at a time until the first yes' if one else 'all at once'}"
        for size, one in sorted(kinds)
    )
    yield f"A lineup was {', or '.join(words)}."
    absent, present = (rows[rows["target_present"] == value] for value in (0, 1))
    if len(absent):
        # A showup's face is only a filler, unless a suspect was named.
        lined_up = absent[absent["lineup_size"] > 1]["has_innocent_suspect"]
        other = "an innocent suspect" if lined_up.any() else "one more filler"
        if lined_up.nunique() > 1:
            other += " or one more filler"
        elif lined_up.empty:
            other = "an innocent person"
        yield (
            f"In {len(absent)} of {counted(len(rows), 'lineup')}, {other} took the target's place."
        )
    if (rejectable := rows["could_reject"] == 1).any():
        yield f"Choosing nobody was allowed{'' if rejectable.all() else ' in some conditions'}."
    else:
        yield "It always held the target, and a choice was required."
    if rows["lineup_size"].max() > 1:
        yield "The target's position was counterbalanced."
    if len(same := present["same_photograph"].dropna()):
        which = (
            "the one" if same.all() else "in some lineups the one" if same.any() else "not the one"
        )
        yield f"The target's photograph was {which} {studied}."
    if (rated := rows["confidence"].notna()).any():
        yield (
            f"{'Each answer was' if rated.all() else 'Some answers were'} followed by a confidence "
            "rating from 0 to 100."
        )


def _told(opening: str, stories: Sequence[tuple[str, _Story]]) -> Iterator[str]:
    """What all had in common is said once, before and after what differed."""
    groups = defaultdict[_Story, list[str]](list)
    for condition, story in stories:
        groups[story].append(condition)
    start = _common_start([*groups])
    end = _common_start([story[len(start) :][::-1] for story in groups])[::-1]
    if start:
        yield f"{opening} {_in_turn(start)}."
    for story, conditions in groups.items():
        others = {name for other in groups if other != story for name in groups[other]}
        is_clear = all(conditions) and not others.intersection(conditions)
        where = listed(map(quoted, conditions)) if is_clear else counted(len(conditions), "trial")
        if middle := story[len(start) : len(story) - len(end)]:
            who = "they then" if start else opening[0].lower() + opening[1:]
            yield f"In {where}, {who} {_in_turn(middle)}."
    if end:
        yield f"In every condition, they then {_in_turn(end)}."


def _common_start(stories: Sequence[_Story]) -> _Story:
    alike = takewhile(lambda clauses: len({*clauses}) == 1, zip(*stories, strict=False))
    return tuple(clauses[0] for clauses in alike)


def _in_turn(clauses: Sequence[str]) -> str:
    *first, last = clauses
    return f"{', '.join(first)}{',' * (len(first) > 1)} and then {last}" if first else last


def _stories(record: Record, trial: Trial) -> tuple[_Story, _Story]:
    """What was done about its target, and then what came once every target had been seen."""
    shown, person = [each.shown for each in record.answers], trial.target.person
    seen = max((at for at, each in enumerate(shown) if each.step == "exposure"), default=0)
    late = (
        at for at, each in enumerate(shown) if at > seen and each.step in ("return_visit", "lineup")
    )
    split = next(late, len(shown))
    if len({each.target for each in shown[split:]} - {""}) < 2:
        split = len(shown)
    current, own = "", list[Event]()
    for each in shown[:split]:
        current = each.target or current
        own += [each] * (current == person)
    return _clauses(own, trial), _clauses(
        [e for e in shown[split:] if e.target in ("", person)], trial
    )


def _clauses(shown: Sequence[Event], trial: Trial) -> _Story:
    found = [_clause(each, trial) for each in shown]
    # Two spells of arithmetic in a row are two clauses, but a construction's screens are one.
    clauses = [
        c
        for words, run in groupby(filter(None, found))
        for c in ([*run] if "arithmetic" in words else [words])
    ]
    return tuple(clauses)


def _clause(shown: Event, trial: Trial) -> str:
    details = shown.details
    match shown.step:
        case "exposure":
            medium = "video" if trial.target.video else "photograph"
            return f"saw the face in a {medium} for {duration(details['seconds'])}"
        case "filler_task" if shown.round == 1:
            return f"did arithmetic for {duration(details['planned_seconds'])}"
        case "return_visit":
            least, most = (seconds / 3600 for seconds in details["away"])
            return f"came back {least:g} to {most:g} hours later"
        case "questionnaire" if shown.label == "free_description":
            return "described the face freely"
        case "questionnaire" if shown.label.startswith(FEATURE):
            return "described the face feature by feature"
        case "question" if shown.label == "knows_target":
            return "said whether they knew the person"
        case "construction":
            return (
                f"built a composite {'with the target in view' if trial.in_view else 'from memory'}"
            )
        case "lineup":
            return "tried to identify the target" + " again" * (
                shown.label == "after" and len(trial.lineups) > 1
            )
    is_viewing = shown.step == VIEWING
    return (
        f"saw another participant's composite of it for {duration(details['seconds'])}"
        if is_viewing
        else ""
    )
