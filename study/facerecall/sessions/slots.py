"""Which place in the plan the next participant takes."""

from collections import Counter
from collections.abc import Collection, Mapping

from facerecall.design.assignment import assign_participant
from facerecall.design.people import Participant
from facerecall.design.plan import next_slot
from facerecall.design.sets import assigned_levels, slot_for_gaps
from facerecall.design.stations import Share, Station
from facerecall.design.study import Study
from facerecall.faces.catalogue import person_key
from facerecall.plumbing.errors import NoPlaceError
from facerecall.records.roster import Roster
from facerecall.sessions.counts import Counts
from facerecall.sessions.holdings import holds_its_slot
from facerecall.sessions.yoking import Yoking
from facerecall.settings.factors import Key, key


def next_participant(
    study: Study,
    roster: Roster,
    counts: Counts,
    station: Station,
    id: str,
    offers: Mapping[str, int],
    *,
    within_plan: bool,
) -> Participant:
    """`offers` has the slots that are kept for people who are reading a consent text, by ID."""
    records, share = roster.participants.values(), Share(study.settings, station)
    slots = {r.manifest.person.slot for r in records if holds_its_slot(r, roster.running)}
    slots |= roster.damaged_slots()
    is_full = len(share.indexes(slots)) >= share.planned
    # One station cannot tell what the others will fill.
    lacking = _unfilled_gaps(study, roster, counts) if is_full and station.of == 1 else ()
    if within_plan and is_full and not lacking:
        raise NoPlaceError("full", "The study has its participants.")
    yoking = Yoking(study, records, roster.running)

    def in_slot(slot: int, *, may_reuse: bool) -> Participant | None:
        return yoking.yoked(assign_participant(study, id, slot), may_reuse=may_reuse)

    if id in offers and offers[id] not in slots and (person := in_slot(offers[id], may_reuse=True)):
        return person
    slots |= {*offers.values()}
    if lacking:
        return assign_participant(study, id, slot_for_gaps(study.settings, lacking, slots))
    # A yoked slot waits for a composite that nobody has seen, while any other slot is free.
    begun = share.indexes({record.manifest.person.slot for record in records})
    held, waiting = share.indexes(slots), list[int]()
    while True:
        index = next_slot(begun, {*held, *waiting}, share.planned)
        if waiting and waiting[0] < share.planned <= index:
            break
        if person := in_slot(share.slot(index), may_reuse=False):
            return person
        waiting.append(index)
    if person := next(
        filter(None, (in_slot(share.slot(i), may_reuse=True) for i in waiting)), None
    ):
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
