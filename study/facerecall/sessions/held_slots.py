"""Which slots people hold."""

from collections import defaultdict
from collections.abc import Collection, Container
from datetime import UTC, datetime

from facerecall.design.people import Judge
from facerecall.design.planning.judged_sets import Place, places_of
from facerecall.records.record import Record


def holds_its_slot(record: Record, running: Container[str]) -> bool:
    if record.finished:
        return record.counts
    is_due = (back := record.expected_back) is not None and datetime.now(UTC) < back[1]
    return not record.excluded and (record.folder.name in running or is_due)


class JudgesSlots:
    """Once a study asks for another of these `tasks`, its composites need judges afresh."""

    def __init__(self, tasks: Collection[str]) -> None:
        self._tasks = set(tasks)
        self.held: dict[Place, dict[str, int]] = defaultdict(dict)
        """The slot of each judge who has finished or is under way, by their folder's name."""
        self.finished: dict[Place, set[str]] = defaultdict(set)

    def update(self, record: Record, running: Container[str]) -> None:
        judge, settings, name = record.manifest.person, record.manifest.settings, record.folder.name
        if not isinstance(judge, Judge):
            return
        is_wanted = judge.kind == "mock_witness" or self._tasks.issubset(settings.judging.tasks)
        is_held = is_wanted and holds_its_slot(record, running)
        for place in places_of(judge, settings):
            self.held[place].pop(name, None)
            self.finished[place].discard(name)
            if is_held:
                self.held[place][name] = judge.slot
            if is_held and record.finished:
                self.finished[place].add(name)
