"""Rules about who may play which part, and which of their photographs is used."""

import math
from collections.abc import Collection, Sequence

from facerecall.faces.catalogue import Entry, by_person

LEAST_TRAINING_PEOPLE = 20
TARGET_FOLDER = "targets"
"""In stimuli, for the photographs of --target-faces."""
_THESIS_TRAINING_FACES = 46


def is_apart(entry: Entry) -> bool:
    """Whether it never trains, and shares lineups only with its like, lest it stand out."""
    return entry.famous or is_from_target_folder(entry)


def is_from_target_folder(entry: Entry) -> bool:
    return entry.photograph.startswith(f"{TARGET_FOLDER}/")


def role_conflicts(entries: Sequence[Entry], table: str) -> list[str]:
    """A problem for each person whose photographs have more than one role."""
    problems = []
    for rows in by_person(entries).values():
        roles = {row.role: row.photograph for row in rows if row.role not in ("", "unused")}
        if len(roles) > 1:
            parts = " and ".join(f"{role} ({photograph})" for role, photograph in roles.items())
            why = ""
            if {"target", "training"} <= {*roles}:
                why = ", so its composites would be too good"
            problems.append(
                f'{table}: "{rows[0].person}" has the roles {parts}{why}. '
                'Give all of this person\'s photographs one role, or "unused".'
            )
    return problems


def too_few_training(entries: Sequence[Entry], table: str) -> list[str]:
    people = len(by_person(entry for entry in entries if entry.role == "training"))
    if people >= LEAST_TRAINING_PEOPLE:
        return []
    return [
        f"{table}: {people} people train the face space, and the least is "
        f"{LEAST_TRAINING_PEOPLE}. Add photographs of more people."
    ]


def best_first(entries: Sequence[Entry], turns: dict[str, float]) -> list[Entry]:
    """One person's photographs: neutral before other kinds, then the most frontal first."""
    return sorted(
        entries,
        key=lambda entry: ("neutral" not in entry.kind, entry.kind, turns[entry.photograph]),
    )


def for_training(ranked: Sequence[Entry], people: int) -> list[Entry]:
    """One person's share of 46 training photographs, all of one kind."""
    most = math.ceil(_THESIS_TRAINING_FACES / people)
    return [entry for entry in ranked if entry.kind == ranked[0].kind][:most]


def exposure_and_lineup(ranked: Sequence[Entry], kinds: Collection[str]) -> tuple[Entry, Entry]:
    """Two different photographs if there are two, and the lineup's of one of the `kinds`.

    The lineup gets the most frontal of its kind, as it does for each filler.
    """
    usable = [entry for entry in ranked if entry.kind in kinds]
    lineup = next((entry for entry in usable if entry.kind != ranked[0].kind), usable[0])
    return next((entry for entry in ranked if entry != lineup), lineup), lineup
