"""Which place in the plan the next participant takes."""

from collections.abc import Mapping

from facerecall.design.people import Participant
from facerecall.design.planning.assignment import assign_participant
from facerecall.design.study import Study
from facerecall.plumbing.errors import NoPlaceError
from facerecall.records.roster import Roster
from facerecall.sessions.vacancies import Vacancies
from facerecall.sessions.yoking import Yoking


def next_participant(
    study: Study,
    vacancies: Vacancies,
    roster: Roster,
    id: str,
    offers: Mapping[str, int],
    *,
    within_plan: bool,
) -> Participant:
    """`offers` has the slots that are kept for people who are reading a consent text, by ID."""
    yoking = Yoking(study, roster.participants.values(), roster.running)

    def in_slot(slot: int, *, may_reuse: bool) -> Participant | None:
        return yoking.yoked(assign_participant(study, id, slot), may_reuse=may_reuse)

    is_free = id in offers and offers[id] not in vacancies.filled
    if is_free and (person := in_slot(offers[id], may_reuse=True)):
        return person
    # A yoked slot waits for a composite that nobody has seen, while any other slot is free.
    waiting = []
    for slot in vacancies.wanted():
        if slot not in offers.values() and (person := in_slot(slot, may_reuse=False)):
            return person
        waiting.append(slot)
    for slot in sorted(waiting, key=lambda slot: slot in offers.values()):
        if person := in_slot(slot, may_reuse=True):
            return person
    if waiting:
        raise NoPlaceError(
            "not_ready",
            f"{study.folder}: the only free places are in the yoked group, and there is no "
            "composite for it to see yet. Wait until someone has built one.",
        )
    if within_plan:
        raise NoPlaceError("full", "The study has its participants.")
    return next(filter(None, (in_slot(slot, may_reuse=False) for slot in vacancies.beyond())))
