"""faces.csv as it is shared: the people who are in use, and only the cells that the design uses."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import isfinite

from facerecall.design.attributes import named_columns
from facerecall.faces.attributes import LEAST_IN_GROUP, number, numeric_columns, sex_of
from facerecall.faces.catalogue import Entry, by_person, keyword, person_key
from facerecall.faces.columns import is_about_looks
from facerecall.loading.matching import description
from facerecall.loading.target_groups import levels_of_target
from facerecall.settings.factors import in_each_cell
from facerecall.settings.models import Settings

_PLAIN_KINDS = {"", "neutral", "smiling", "happy", "sad", "angry", "profile"}


def public_entries(
    entries: Sequence[Entry],
    settings: Settings,
    person: Callable[[str], str],
    photograph: Callable[[str], str],
) -> list[Entry]:
    """The training faces keep their order, which a face space depends on. The rest lose theirs."""
    people, kinds = by_person(entries), _kinds({each.kind for each in entries})
    training = [each for each in entries if each.role == "training"]
    learned, targets = (
        _learned(training, settings),
        {person_key(t.person) for t in settings.targets},
    )
    shared = []
    for each in entries:
        rows = people[person_key(each.person)]
        if each.role == "training":
            attributes = {n: v for n, v in each.attributes.items() if (n, v) in learned}
        else:
            sex = sex_of(description(rows))
            attributes = {"sex": sex if sex in ("female", "male") else "other"} if sex else {}
        if person_key(each.person) in targets:
            levels = levels_of_target(rows, settings.by_target).items()
            attributes |= {column: keyword(level) for column, level in levels}
        others = (name if name == "everyone" else person(name) for name in each.differs_from)
        shared.append(
            Entry(
                photograph=photograph(each.photograph),
                person=person(each.person),
                role=each.role,
                kind=kinds[each.kind],
                famous=each.famous,
                attributes=attributes,
                differs_from=tuple(filter(None, others)),
            )
        )
    return sorted(shared, key=lambda each: "" if each.role == "training" else each.person)


def unshared_scales(entries: Sequence[Entry], settings: Settings) -> list[str]:
    """The columns that give witnesses a slider, and that the design does not name."""
    training = [each for each in entries if each.role == "training"]
    if not any(own.controls.scales for own in in_each_cell(settings)):
        return []
    shared = {column for column, _ in _learned(training, settings)}
    return sorted(numeric_columns([each.attributes for each in training]) - shared)


def _learned(training: Sequence[Entry], settings: Settings) -> set[tuple[str, str]]:
    """The (column, value) pairs that shape a face space or a question. A rare word does not."""
    conditions = in_each_cell(settings)
    found = Counter(pair for each in training for pair in each.attributes.items())
    columns = named_columns(settings)
    columns |= {"sex", "gender"} if columns & {"sex", "gender"} else set()
    if any(own.face_model == "appearance" for own in conditions):
        columns.add("glasses")
    if any(own.controls.scales for own in conditions):
        columns |= {column for column, _ in found if is_about_looks(column)}
    measures = numeric_columns([each.attributes for each in training])

    def tells(column: str, value: str) -> bool:
        if column in measures:
            return isfinite(number(value))
        is_plain = value in ("yes", "y", "true", "1") or sex_of({"sex": value}) in (
            "female",
            "male",
        )
        return is_plain or found[column, value] >= LEAST_IN_GROUP

    return {
        (column, value) for column, value in found if column in columns and tells(column, value)
    }


def _kinds(kinds: set[str]) -> dict[str, str]:
    """A kind may come from a file's name. Its code sorts as it does, which picks a photograph."""
    if kinds <= _PLAIN_KINDS:
        return {kind: kind for kind in kinds}
    return {
        kind: kind and f"{'neutral' if 'neutral' in kind else 'kind'} {place:04}"
        for place, kind in enumerate(sorted(kinds), 1)
    }
