"""Which place in the plan the next participant takes."""

from collections import Counter
from collections.abc import Collection, Mapping

from facerecall.design.assignment import assign_participant
from facerecall.design.people import Participant
from facerecall.design.plan import next_slot
from facerecall.design.sets import assigned_levels, slot_for_gaps
from facerecall.design.study import Study
from facerecall.faces.catalogue import person_key
from facerecall.plumbing.errors import NoPlaceError
from facerecall.records.roster import Roster
from facerecall.sessions.counts import Counts, holds_its_slot
from facerecall.sessions.yoking import Yoking
from facerecall.settings.factors import Key, key


def next_participant(
    study: Study,
    roster: Roster,
    counts: Counts,
    id: str,
    offers: Mapping[str, int],
    *,
    within_plan: bool,
) -> Participant:
    """`offers` has the slots that are kept for people who are reading a consent text, by ID."""
    records, planned = roster.participants.values(), study.settings.planned_participants
    held = {r.manifest.person.slot for r in records if holds_its_slot(r, roster.running)}
    held |= roster.damaged_slots()
    lacking = _unfilled_gaps(study, roster, counts) if len(held) >= planned else ()
    if within_plan and len(held) >= planned and not lacking:
        raise NoPlaceError("full", "The study has its participants.")
    yoking = Yoking(study, records, roster.running)

    def in_slot(slot: int, *, may_reuse: bool) -> Participant | None:
        return yoking.yoked(assign_participant(study, id, slot), may_reuse=may_reuse)

    if id in offers and offers[id] not in held and (person := in_slot(offers[id], may_reuse=True)):
        return person
    held |= {*offers.values()}
    if lacking:
        return assign_participant(study, id, slot_for_gaps(study.settings, lacking, held))
    # A yoked slot waits for a composite that nobody has seen, while any other slot is free.
    begun, waiting = {record.manifest.person.slot for record in records}, list[int]()
    while True:
        slot = next_slot(begun, {*held, *waiting}, planned)
        if waiting and waiting[0] < planned <= slot:
            break
        if person := in_slot(slot, may_reuse=False):
            return person
        waiting.append(slot)
    if person := next(filter(None, (in_slot(slot, may_reuse=True) for slot in waiting)), None):
        return person
    raise NoPlaceError(
        "not_ready",
        f"{study.folder}: the only free places are in the yoked group, and there is no composite "
        "for it to see yet. Wait until someone has built one.",
    )


def _unfilled_gaps(study: Study, roster: Roster, counts: Counts) -> Collection[tuple[Key, str]]:
    """Those that nobody who is under way will fill."""
    coming = Counter(
        (key(assigned_levels(target, study.settings)), person_key(target.person))
        for record in roster.participants.values()
        if not record.finished and holds_its_slot(record, roster.running)
        for target in record.manifest.person.targets
    )
    return counts.gaps - coming
