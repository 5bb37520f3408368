"""The slots that this copy of a study can give out, now that some people are under way."""

from collections.abc import Collection, Container, Iterable, Iterator

from facerecall.design.planning.judged_sets import assigned_levels, needs_met
from facerecall.design.planning.stations import Share, Station
from facerecall.faces.catalogue import person_key
from facerecall.records.archive import Archive
from facerecall.records.record import Record
from facerecall.records.station_file import read_station
from facerecall.records.withdrawals import read_departures
from facerecall.sessions.counts import Counts
from facerecall.sessions.held_slots import holds_its_slot
from facerecall.settings.models import Settings


class Vacancies:
    def __init__(
        self,
        settings: Settings,
        counts: Counts,
        archive: Archive,
        station: Station,
        participants: Collection[Record],
        running: Container[str],
        kept: Iterable[int] = (),
    ) -> None:
        """`kept` has slots that are filled by sessions which cannot be read."""
        self._settings, self._counts = settings, counts
        holders = [record for record in participants if holds_its_slot(record, running)]
        self._under_way = [record for record in holders if not record.finished]
        self._begun = {*counts.slots_of(participants)}
        self._left = self._begun | {each.slot for each in read_departures(archive.folder)}
        begun = (record for record in participants if record.events and station.format == 1)
        first = min(begun, key=lambda record: record.events[0].time, default=None)
        self._share = Share(settings, station, first.manifest.settings if first else None)
        # Another station will fill its own slots, whoever comes here.
        self.filled = counts.seating.filled(
            [*counts.slots_of(holders), *kept],
            may_fill=lambda slot: slot in self._share or slot in self._left,
        )

    def wanted(self) -> Iterator[int]:
        """In the order in which they are given out.

        Its own new slots come first, and then its dropouts'. After those come any that a merge has
        shown to be left at another station, and any that make up for lost trials.
        """
        free = self._counts.seating.free(self.filled)
        yield from (slot for slot in free if slot not in self._begun and slot in self._share)
        yield from (slot for slot in free if slot in self._begun and slot in self._share)
        yield from (slot for slot in free if slot in self._left and slot not in self._share)
        coming = (
            (assigned_levels(target, self._settings), person_key(target.person))
            for record in self._under_way
            for target in record.manifest.person.targets
        )
        lacking = self._counts.gaps - needs_met(self._settings, coming)
        yield from self._counts.seating.extra(self.filled, lacking)

    def beyond(self) -> Iterator[int]:
        """For people whom the study does not need, without end."""
        return filter(self._share.__contains__, self._counts.seating.beyond(self.filled))


def needed_here(
    settings: Settings, counts: Counts, archive: Archive, records: Iterable[Record]
) -> int:
    """Of the participants whom the study still needs, how many are this station's to run."""
    if (station := read_station(archive)).of == 1:
        return counts.participants_needed
    own = [record for record in records if not record.judge_kind]
    wanted = Vacancies(settings, counts, archive, station, own, ()).wanted()
    return min(len([*wanted]), counts.participants_needed)
