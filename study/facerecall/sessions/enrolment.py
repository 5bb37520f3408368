"""Admitting people to a study: their IDs, their slots, and what each judge is given."""

import re
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import cast

from facerecall.authoring.confirmation import refuse_unconfirmed
from facerecall.authoring.loading import load_study
from facerecall.design.assignment import (
    assign_baseline,
    assign_judge,
    assign_participant,
    baseline_name,
)
from facerecall.design.people import Judge, Participant
from facerecall.design.study import Study
from facerecall.plumbing.clock import Clock
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.spreadsheets import tidy
from facerecall.records.archive import Archive
from facerecall.records.locks import claiming, lock_on
from facerecall.records.manifest import Manifest, Medium, StoredCondition
from facerecall.records.record import Record, begin_record, read_record
from facerecall.records.roster import Roster
from facerecall.records.withdrawals import withdrawn
from facerecall.sessions.session import Session
from facerecall.settings.factors import Levels, cells, in_condition, key
from facerecall.settings.models import Settings

_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_READING_SECONDS = 20 * 60


class FullError(UserError):
    """The study has all the people that it planned for."""


class NoCompositesError(UserError):
    pass


class Enrolment:
    """Opens sessions. Several of them, in several processes, can serve one study at once."""

    def __init__(
        self, folder: Path, *, simulation_seed: int | None = None, medium: Medium = "lab"
    ) -> None:
        self.archive = Archive(folder, pilot=simulation_seed is not None)
        self._simulation_seed, self._medium = simulation_seed, medium
        self._roster, self._one_at_a_time = Roster(self.archive), threading.RLock()
        self._offers: dict[str, tuple[int, float]] = {}
        """For each ID that is reading a consent text, its slot and until when that is kept."""

    @cached_property
    def study(self) -> Study:
        """Only a new session needs it: one that has begun carries its own settings."""
        return load_study(self.archive.study)

    @contextmanager
    def roster(self) -> Iterator[Roster]:
        """Up to date, and left alone by this enrolment's other threads."""
        with self._one_at_a_time:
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
        """Begin or resume a participant's or a judge's session. A judge may come without an ID.

        `get_ready` runs once nothing stands in the way, and before anything is written.
        `within_plan` turns a newcomer away if there are enough people.
        """
        id = None if id is None else _checked_id(id)
        if get_ready or not self.archive.sessions.is_dir():
            with self.roster():
                begun = self._begun(role, id) if id else None
            if not begun:
                self.look_ahead(role, within_plan=within_plan)
            if get_ready:
                get_ready(begun.manifest.settings if begun else self.study.settings)
            self.archive.sessions.mkdir(parents=True, exist_ok=True)
        with ExitStack() as opening:
            # Slots are read and claimed under one lock, so that no two stations claim the same.
            with self._one_at_a_time, lock_on(self.archive.folder), self.roster() as roster:
                id = id or self._next_judge_id()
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
            session = Session(record, self.archive.materials, lock, clock or Clock())
            # A browser may have shown the whole of it, and still be trying to say so.
            if self._medium != "browser":
                session.skip_interrupted()
            return session

    def look_ahead(self, role: str, *, within_plan: bool) -> None:
        """Raise whatever would stop a newcomer now."""
        with self.roster():
            self._assign(role, "", within_plan)

    def consent_for(self, role: str, id: str, *, within_plan: bool) -> str:
        """The text that this newcomer would be asked to agree to. Nothing is written."""
        name, groups = f"{role}_consent", map(self.study.at, cells(self.study.settings.between))
        with self.roster():
            person = self._assign(role, id, within_plan)[0]
            # Their group waits while they read, or they could come to read another group's too.
            if role == "participant" and len({each.settings.text[name] for each in groups}) > 1:
                self._offers[id] = (person.slot, time.monotonic() + _READING_SECONDS)
        return in_condition(self.study.settings, person.levels).text[name]

    def next_judge(
        self, id: str, promised: Mapping[str, Collection[int]], *, within_plan: bool
    ) -> tuple[Judge, Record | None]:
        """A judge for the participant who has the fewest, and that participant's session.

        Call it within `roster`. `promised` has, by participant, more slots to treat as taken.
        The mean face counts as one more participant, who has no session.
        """
        study, judging = self.study, self.study.settings.judging
        ready = [record for record in self._roster.participants.values() if record.judgeable]
        if not ready:
            raise NoCompositesError(
                f"{self.archive.sessions}: there are no composites to judge yet. "
                "Run a participant to the end first."
            )
        makers: dict[str, Record | None] = {
            record.id: record for record in sorted(ready, key=lambda r: r.manifest.person.slot)
        }
        makers |= {baseline_name(study, "mean_face"): None} if judging.mean_face else {}

        def slots(name: str) -> list[int]:
            return [*self._roster.judges_slots(name).values(), *promised.get(name, ())]

        name = min(makers, key=lambda name: len(slots(name)))
        if within_plan and len(slots(name)) >= judging.judges_per_participant:
            raise FullError("Every composite has its judges.")
        slot, maker = _first_free({*slots(name)}), makers[name]
        if not maker:
            return assign_baseline(study, "mean_face", id, slot), None
        participant = cast(Participant, maker.manifest.person)
        return assign_judge(study.settings, id, slot, participant, maker.judgeable), maker

    def manifest(self, person: Participant | Judge, maker: Record | None) -> Manifest:
        """A newcomer's. What it names is copied into the study's materials."""
        study, materials = self.study, self.archive.materials

        def condition(levels: Levels) -> StoredCondition:
            if maker:
                return StoredCondition(
                    levels=levels,
                    settings=in_condition(study.settings, levels),
                    space_sha256=maker.manifest.at(levels).space_sha256,
                    engine=study.at({}).engine,
                    mugshots_sha256=None,
                )
            condition = study.at(levels)
            materials.keep(condition.space_path, condition.space_sha256, "space.npz")
            mugshots = condition.mugshot_path if isinstance(person, Participant) else None
            return StoredCondition(
                levels=levels,
                settings=condition.settings,
                space_sha256=condition.space_sha256,
                engine=condition.engine,
                mugshots_sha256=materials.keep_mugshots(mugshots) if mugshots else None,
            )

        if not maker:
            files = {each.path: each.sha256 for each in person.photographs}
            files |= {t.video.path: t.video.sha256 for t in person.targets if t.video}
            for path, digest in files.items():
                materials.keep(study.folder / "stimuli" / path, digest, path)
        own = study.conditions.get(key(person.levels), study.at({}))
        script = own.protocol if isinstance(person, Participant) else own.judging
        is_mock = isinstance(person, Judge) and person.kind == "mock_witness"
        needed = {
            key(each.levels): each.levels for each in (person, *person.targets) if each.levels
        }
        base = condition({})
        return Manifest(
            simulation_seed=self._simulation_seed,
            medium=self._medium,
            person=person,
            space_sha256=base.space_sha256,
            settings=base.settings,
            protocol=study.mock if is_mock and study.mock else script,
            engine=base.engine,
            mugshots_sha256=base.mugshots_sha256,
            conditions=tuple(map(condition, needed.values())),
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
            else:
                return record
            raise UserError(f'{folder}: "{record.id}" {reason}')
        return None

    def _next_judge_id(self) -> str:
        # A withdrawn judge's ID must not come to mean someone else.
        used = sum(name.startswith("judge-") for name in self._roster.judges)
        ids = (f"judge-{n:03}" for n in count(1 + used + withdrawn(self.archive)["judge"].total()))
        return next(id for id in ids if not self._roster.folders_like(id))

    def _assign(
        self, role: str, id: str, within_plan: bool
    ) -> tuple[Participant | Judge, Record | None]:
        """Who a newcomer would be, and the session whose composites they would judge."""
        study = self.study
        if self._simulation_seed is None:
            refuse_unconfirmed(study)
        if role == "judge":
            if wanted := study.settings.judging.mock_witnesses:
                mocks = {*self._roster.judges_slots(baseline_name(study, "mock_witness")).values()}
                if len(mocks) < wanted:
                    return assign_baseline(study, "mock_witness", id, _first_free(mocks)), None
            return self.next_judge(id, {}, within_plan=within_plan)
        records, planned = self._roster.participants.values(), study.settings.participants
        held = {r.manifest.person.slot for r in records if self._roster.holds_its_slot(r)}
        held |= self._roster.damaged_slots()
        if within_plan and len(held) >= planned:
            raise FullError("The study has its participants.")
        self._offers = {k: v for k, v in self._offers.items() if v[1] > time.monotonic()}
        if id in self._offers and self._offers[id][0] not in held:
            return assign_participant(study, id, self._offers[id][0]), None
        held |= {slot for slot, _ in self._offers.values()}
        # A new slot until the planned number have begun. After that, a dropout's is refilled.
        new = _first_free({record.manifest.person.slot for record in records} | held)
        return assign_participant(study, id, new if new < planned else _first_free(held)), None


def _checked_id(typed: str) -> str:
    id = tidy(typed)
    if not re.fullmatch(r"[^\W_]([\w.-]{0,38}\w)?", id) or _WINDOWS_DEVICES.fullmatch(id):
        raise UserError(
            f'"{typed[:60]}" cannot be an ID, since an ID names a folder. Use up to 40 letters and '
            "digits, with - _ or . between them, and no name that Windows reserves, such as CON."
        )
    return id


def _first_free(taken: set[int]) -> int:
    return next(slot for slot in count() if slot not in taken)
