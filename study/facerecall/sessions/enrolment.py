"""Admitting people to a study: their IDs, their slots, and what each judge is given."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import cast

from facerecall.design.people import Composite, Judge, Participant, Target
from facerecall.design.planning.assignment import (
    assign_baseline,
    assign_judge,
    mock_version,
)
from facerecall.design.planning.judged_sets import JudgedSet
from facerecall.design.planning.stations import Station
from facerecall.design.running.screening import SCREENED_OUT
from facerecall.design.steps.identification import JUDGEMENT
from facerecall.design.steps.yoked import VIEW_COMPOSITE, was_seen
from facerecall.design.study import Study
from facerecall.faces.averaging import average_face
from facerecall.faces.recipe import Recipe
from facerecall.loading.confirmation import refuse_unconfirmed
from facerecall.loading.study_folder import load_study
from facerecall.plumbing.clock import Clock
from facerecall.plumbing.errors import NoPlaceError, UserError, collected
from facerecall.plumbing.spreadsheets import tidy
from facerecall.records.archive import Archive
from facerecall.records.locks import claiming, lock_on
from facerecall.records.manifest import Manifest, Medium
from facerecall.records.marks import add_marks, mark, read_marks
from facerecall.records.materials import MATERIALS
from facerecall.records.new_manifests import new_manifest
from facerecall.records.places import MANIFEST
from facerecall.records.record import Record, begin_record, read_record
from facerecall.records.roster import Roster
from facerecall.records.screened_out import forget_session
from facerecall.records.station_file import read_station
from facerecall.records.withdrawals import withdrawn
from facerecall.sessions.changes import refuse_stranding
from facerecall.sessions.counts import Counts, Slots
from facerecall.sessions.relabelling import refuse_relabelled
from facerecall.sessions.session import Session
from facerecall.sessions.slots import next_participant
from facerecall.sessions.vacancies import Vacancies
from facerecall.settings.factors import Levels, cells, in_condition
from facerecall.settings.models import Settings

_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_READING_SECONDS = 20 * 60
_ALL_JUDGED = "Every composite has its judges."


Newcomer = tuple[Participant | Judge, list[Record]]
"""Who someone would be, and the sessions whose composites they would judge."""


class Enrolment:
    """Opens sessions. Several of them, in several processes, can serve one study at once."""

    def __init__(
        self,
        folder: Path,
        *,
        simulation_seed: int | None = None,
        medium: Medium = "lab",
        try_out: bool = False,
    ) -> None:
        self.archive = Archive(folder, pilot=simulation_seed is not None, try_out=try_out)
        self._simulation_seed, self._medium = simulation_seed, medium
        self._roster, self._one_at_a_time = Roster(self.archive), threading.RLock()
        self._may_admit = self.archive.pilot or try_out
        """A real study may once its lineups and its pictures from elsewhere have been checked."""
        self._kept_counts: Counts | None = None
        self._offers: dict[str, tuple[int, float]] = {}
        """For each ID that is reading a consent text, its slot and until when that is kept."""

    @cached_property
    def study(self) -> Study:
        """Only a new session needs it: one that has begun carries its own settings."""
        return load_study(self.archive.study)

    @cached_property
    def station(self) -> Station:
        return read_station(self.archive)

    def is_withdrawn(self, kind: str, name: str) -> bool:
        """A merge can bring the mark of an ID that someone else has here."""
        is_marked = bool(self._marks) and mark(kind, name) in self._marks
        is_here = kind == "id" and (self.archive.sessions / name / MANIFEST).is_file()
        return is_marked and not is_here

    def was_screened_out(self, id: str) -> bool:
        """In a browser."""
        is_marked = bool(self._marks) and mark(SCREENED_OUT, id) in self._marks
        return is_marked and not (self.archive.sessions / id / MANIFEST).is_file()

    @cached_property
    def _marks(self) -> set[str]:
        return {*read_marks(self.archive.private)}

    @contextmanager
    def roster(self, for_role: str = "") -> Iterator[Roster]:
        """Up to date, and left alone by this enrolment's other threads."""
        with self._one_at_a_time:
            if for_role == "judge" and self._medium == "browser":  # who come by the thousand
                self._roster.catch_up()
            else:
                self._roster.refresh()
            yield self._roster

    def open(
        self,
        role: str,
        id: str | None,
        *,
        clock: Clock | None = None,
        get_ready: Callable[[Settings], None] | None = None,
        within_plan: bool = False,
    ) -> Session:
        """Begin or resume a participant's or a judge's session. Without an ID, one is given.

        `get_ready` runs once nothing stands in the way, and before anything is written.
        `within_plan` turns a newcomer away if there are enough people.
        """
        id = None if id is None else _checked_id(id)
        if get_ready or not self.archive.sessions.is_dir():
            with self.roster():
                begun = self._begun(role, id) if id else None
            if not begun:
                self._refuse_withdrawn(id or "")
                self.look_ahead(role, within_plan=within_plan)
            if get_ready:
                get_ready(begun.manifest.settings if begun else self.study.settings)
            self.archive.sessions.mkdir(parents=True, exist_ok=True)
        with ExitStack() as opening:
            # Slots are read and claimed under one lock, so that no two stations claim the same.
            with self._one_at_a_time, lock_on(self.archive.folder), self.roster(role) as roster:
                id = id or self._next_id(role)
                folder = self.archive.sessions / id
                plan = None if self._begun(role, id) else self._assign(role, id, within_plan)
                folder.mkdir(exist_ok=True)
                busy = (
                    f'"{id}" is running in another window or on another station. '
                    "Close that one first, or use another ID."
                )
                lock = opening.enter_context(claiming(folder, busy))
                if plan:
                    begin_record(folder, self.manifest(*plan))
                    self._offers.pop(id, None)
                record = (None if plan else self._begun(role, id)) or read_record(folder)
                roster.opened(record, lock)
            session = Session(
                record, self.archive.materials, lock, clock or Clock(), roster.closed, self._erase
            )
            # A browser may have shown the whole of it, and still be trying to say so.
            if self._medium != "browser":
                session.skip_interrupted()
            return session

    def _erase(self, session: Session) -> None:
        folder = self.archive.sessions / session.id
        with self._one_at_a_time, lock_on(self.archive.folder):
            session.close()
            forget_session(self.archive, folder, session.manifest.person.role)
            self._roster.removed(folder.name)
            if self._medium == "browser":  # where they could otherwise try another answer
                add_marks(self.archive.make_private(), [own := mark(SCREENED_OUT, session.id)])
                self._marks.add(own)

    def look_ahead(self, role: str, *, within_plan: bool) -> None:
        """Raise whatever would stop a newcomer now."""
        with self.roster():
            self._assign(role, "", within_plan)

    def consent_for(self, role: str, id: str, *, within_plan: bool) -> str:
        """The text that this newcomer would be asked to agree to. Nothing is written."""
        name, groups = f"{role}_consent", map(self.study.at, cells(self.study.settings.between))
        with self.roster(role):
            person = self._assign(role, id, within_plan)[0]
            # Their group waits while they read, or they could come to read another group's too.
            if role == "participant" and len({each.settings.text[name] for each in groups}) > 1:
                self._offers[id] = (person.slot, time.monotonic() + _READING_SECONDS)
        return in_condition(self.study.settings, person.levels).text[name]

    def obstacles(self) -> list[str]:
        """What would stop the next participant, or the judges of any set that is whole."""
        counts, problems = self.counts(), list[str]()
        with collected(problems):
            if not self.archive.try_out:
                refuse_unconfirmed(self.study)
        with collected(problems), self.roster() as roster:
            refuse_relabelled(self.study, roster.judges.values(), self.archive.materials)
        with collected(problems), self.roster() as roster:
            if not self.archive.try_out:
                refuse_stranding(self.study.settings, roster.records, roster.running)
        with collected(problems):
            for each in counts.sets:
                self.judge_of(counts, each, "", 0)
        return problems

    def counts(self) -> Counts:
        with self.roster() as roster:
            return self._counts(roster)

    def next_judge(
        self, counts: Counts, id: str, promised: Slots, *, within_plan: bool
    ) -> Newcomer:
        """A judge for the set that has the fewest. `promised` has more slots to treat as taken."""
        if not counts.sets:
            raise self._no_set(counts)
        sets = counts.sets[::-1] if self.station.goes_backwards else counts.sets
        chosen = min(sets, key=lambda each: counts.count_taken(each, promised))
        if within_plan and counts.count_taken(chosen, promised) >= counts.quota(chosen):
            raise (
                self._no_set(counts)
                if counts.waiting and counts.participants_needed
                else NoPlaceError("full", _ALL_JUDGED)
            )
        slot = self.station.free_turn(counts.taken(chosen, promised), counts.quota(chosen))
        return self.judge_of(counts, chosen, id, slot)

    def judge_of(self, counts: Counts, chosen: JudgedSet, id: str, slot: int) -> Newcomer:
        if chosen.kind != "composites":
            return assign_baseline(self.study, chosen.kind, id, slot), []
        composites, everyone = [], []
        for each, makers in map(counts.composites.__getitem__, chosen.ids):
            for maker in makers[:1]:
                self._refuse_too_few_fillers(each.target, each.target.levels | chosen.levels, maker)
            composites.append(self._averaged(each, counts) if each.members else each)
            everyone += makers
        return assign_judge(self.study, id, slot, chosen, composites), everyone

    def _averaged(self, average: Composite, counts: Counts) -> Composite:
        faces = [cast(Recipe, counts.composites[id].composite.face) for id in average.members]
        space = self.archive.materials.space(average.space_sha256)
        return average.model_copy(update={"face": average_face(space, faces)})

    def manifest(self, person: Participant | Judge, makers: Sequence[Record]) -> Manifest:
        materials = self.archive.materials
        made = new_manifest(
            self.study, materials, person, makers, self._medium, self._simulation_seed
        )
        return made.model_copy(update={"is_try_out": self.archive.try_out})

    def _counts(self, roster: Roster) -> Counts:
        study, running = self.study, {*roster.running}
        return Counts(study.settings, roster.records, running, self._mock_version, study.outside)

    def _running_counts(self) -> Counts:
        """For admissions alone, which take turns. They are kept until more than judges change."""
        roster, changed = self._roster, self._roster.changed_judges()
        if changed is None or not self._kept_counts:
            self._kept_counts = self._counts(roster)
        for record in changed or ():
            self._kept_counts.update_judge(record, roster.running)
        return self._kept_counts

    def _counts_for_judges(self) -> Counts:
        """Until try-outs have built a whole set, they borrow the real ones or else the pilot's."""
        counts = self._running_counts()
        for pilot in (False, True) if self.archive.try_out and not counts.sets else ():
            lender, study = Archive(self.archive.study, pilot=pilot), self.study
            makers = [record for record in lender.read_all()[0] if not record.judge_kind]
            records = [*makers, *self._roster.judges.values()]
            lent = Counts(study.settings, records, (), self._mock_version, study.outside)
            if lent.sets:
                self.archive.materials.take_from(lender.folder / MATERIALS, lambda _: False)
                return lent
        return counts

    @cached_property
    def _mock_version(self) -> str:
        return mock_version(self.study)

    def _no_set(self, counts: Counts) -> NoPlaceError:
        if not self.study.settings.judging.protocol:
            return NoPlaceError("no_such_role", f"{self.archive.study}: this study has no judges.")
        if not counts.composites:
            return NoPlaceError(
                "not_ready",
                f"{self.archive.sessions}: there are no composites to judge yet. "
                "Run a participant to the end first."
                + " Or run facerecall simulate, whose composites a try-out can borrow."
                * self.archive.try_out,
            )
        return NoPlaceError(
            "not_whole",
            f"{self.archive.sessions}: a judge gets a whole set of composites, and "
            f"{counts.waiting} wait for the rest of theirs. Run more participants first.",
        )

    def _refuse_too_few_fillers(self, target: Target, levels: Levels, maker: Record) -> None:
        """A composite is judged among its maker's fillers, who did not train its face space."""
        if (rehearsed := self.study.kinds_at(levels)) and JUDGEMENT not in rehearsed:
            return
        lineup, count = (
            in_condition(self.study.settings, levels).judging,
            len(target.judges_fillers),
        )
        needed = lineup.fillers_needed(has_suspect=bool(target.suspect))
        if "lineup" in lineup.tasks and count < needed:
            remedy = (
                f"Lower lineup_size to {lineup.lineup_size + count - needed}"
                if count > 1
                else 'Remove "lineup" from tasks'
            )
            raise NoPlaceError(
                "not_ready",
                f'study.toml: judging: when {maker.id} took part, "{target.person}" had {count} '
                f"fillers, and these lineups need {needed}. Fillers that are added "
                f"later serve only later composites. {remedy}.",
            )

    def _begun(self, role: str, id: str) -> Record | None:
        """The session to resume under this ID, if there is one."""
        for folder in self._roster.folders_like(id):
            if not (record := self.archive.read(folder)):
                continue
            had = record.manifest.person.role
            if had != role:
                reason = (
                    f"was a {had} and has seen the targets, so cannot be a {role}. If this is "
                    "someone else, use another ID."
                )
            elif record.id != id:
                reason = (
                    f'differs from "{id}" only in letter case. To resume it, type it as it is. '
                    "Otherwise use another ID."
                )
            elif record.finished:
                reason = "has finished, and is never overwritten. Use a new ID."
            elif self._has_lost_a_composite(record):
                raise NoPlaceError(
                    "cannot_go_on",
                    f'{folder}: "{record.id}" cannot carry on, since one of their composites has '
                    "been withdrawn. Their slot is free for someone else.",
                )
            else:
                return record
            raise UserError(f'{folder}: "{record.id}" {reason}')
        return None

    def _has_lost_a_composite(self, record: Record) -> bool:
        """One that they still have to see."""
        seen = {step.stamp.target for step in record.history.of(VIEW_COMPOSITE) if was_seen(step)}
        return not all(
            each.has_face or self.archive.materials.composite(each.id)
            for each in record.manifest.given
            if each.target.person not in seen
        )

    def _next_id(self, role: str) -> str:
        # A withdrawn person's ID must not come to mean someone else.
        kind = "try" if self.archive.try_out else role
        begins = self.station.id(kind, 0).removesuffix("000")
        used = sum(record.id.startswith(begins) for record in self._roster.records)
        ids = (
            self.station.id(kind, n)
            for n in count(1 + used + withdrawn(self.archive.folder)[role].total())
        )
        return next(
            id for id in ids if not (self._roster.folders_like(id) or self.is_withdrawn("id", id))
        )

    def _refuse_withdrawn(self, id: str) -> None:
        if self.is_withdrawn("id", id):
            raise UserError(
                f'{self.archive.sessions}: "{id}" took part and has withdrawn, so cannot take '
                "part again. If this is someone else, use another ID."
            )

    def _assign(self, role: str, id: str, within_plan: bool) -> Newcomer:
        study, within_plan = self.study, within_plan and not self.archive.try_out
        self._refuse_withdrawn(id)
        if not self._may_admit:
            refuse_unconfirmed(study)
            refuse_relabelled(study, self._roster.judges.values(), self.archive.materials)
            refuse_stranding(study.settings, self._roster.records, self._roster.running)
            self._may_admit = True
        if role == "judge":
            counts = self._counts_for_judges()
            mocks, quota = counts.mock_set, counts.quota(counts.mock_set)
            turn = self.station.free_turn(counts.taken(mocks, {}), quota)
            if counts.count_taken(mocks, {}) < quota and turn < quota:
                return self.judge_of(counts, mocks, id, turn)
            return self.next_judge(counts, id, {}, within_plan=within_plan)
        if not study.settings.has_participants:
            raise NoPlaceError(
                "no_such_role",
                f"{study.folder}: this study has only judges. Run facerecall judge or serve.",
            )
        self._offers = {k: v for k, v in self._offers.items() if v[1] > time.monotonic()}
        offers = {who: slot for who, (slot, _) in self._offers.items()}
        roster = self._roster
        vacancies = Vacancies(
            study.settings,
            self._running_counts(),
            self.archive,
            self.station,
            roster.participants.values(),
            roster.running,
            roster.damaged_slots(),
        )
        return next_participant(study, vacancies, roster, id, offers, within_plan=within_plan), []


def _checked_id(typed: str) -> str:
    id = tidy(typed)
    if not re.fullmatch(r"[^\W_]([\w.-]{0,38}\w)?", id) or _WINDOWS_DEVICES.fullmatch(id):
        raise UserError(
            f'"{typed[:60]}" cannot be an ID, since an ID names a folder. Use up to 40 letters and '
            "digits, with - _ or . between them, and no name that Windows reserves, such as CON."
        )
    return id
