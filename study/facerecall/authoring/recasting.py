"""Choosing a study's fillers again, by what its faces.csv says now."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import tomlkit

from facerecall.authoring.casting import Casting, Needs, cast
from facerecall.authoring.rebuilding import build, survey_again
from facerecall.authoring.roles import LEAST_TRAINING_PEOPLE, is_apart
from facerecall.design.study import CATALOGUE, Study
from facerecall.faces.catalogue import Entry, by_person, person_key, read_catalogue
from facerecall.faces.survey import remember
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import read_typed_text, write_whole
from facerecall.plumbing.spreadsheets import read_table, tables_named, write_table
from facerecall.settings.factors import every_condition
from facerecall.settings.models import FILLER_LISTS
from facerecall.settings.study_toml import read_settings


def recast(folder: Path, lineups: int | None) -> Study:
    """The targets stay, and each gets fillers for so many `lineups`. A failure changes nothing."""
    settings, table = read_settings(path := folder / "study.toml"), folder / CATALOGUE
    if workbooks := [each for each in tables_named(table) if each.suffix.lower() != ".csv"]:
        raise UserError(
            f'{workbooks[0]}: new roles are written to faces.csv alone. Save it as "CSV UTF-8" '
            "under that name, and move the workbook to another folder."
        )
    sizes = [
        each.lineup_size
        for condition in every_condition(settings).values()
        for each in (condition.judging, condition.memory)
    ]
    needs = Needs(
        targets=len(settings.targets),
        lineups=lineups or max((len(target.lineups) for target in settings.targets), default=1),
        practice=False,
        fillers=max(sizes) - 1,
        training=LEAST_TRAINING_PEOPLE if settings.face_model != "none" else 0,
    )
    suspects = {person_key(target.innocent_suspect) for target in settings.targets}
    faces = survey_again(folder, _without_roles(read_catalogue(table)))
    staying = [face for face in faces if person_key(face.entry.person) in suspects]
    casting = cast(
        [face for face in faces if face not in staying],
        needs,
        [target.person for target in settings.targets],
        share=settings.demonstration,
        seed=None,
        source=str(table),
    )
    casting.faces.extend(replace(f, entry=replace(f.entry, role="filler")) for f in staying)
    remember(folder / "stimuli", faces)
    before = {each: each.read_bytes() for each in (path, table)}
    try:
        _write_fillers(path, casting)
        _write_roles(table, casting)
        return build(
            folder, [face for face in casting.faces if face.entry.role != "unused"], casting.targets
        )
    except BaseException:
        for each, content in before.items():
            write_whole(each, content)
        raise


def _without_roles(entries: Sequence[Entry]) -> list[Entry]:
    """Those that may get one. A person's other kinds of photograph were only not needed so far."""
    free = []
    for rows in by_person(entries).values():
        in_use = [row for row in rows if row.role != "unused"]
        kinds = {row.kind for row in in_use}
        role = "practice" * any(row.role == "practice" for row in rows)
        free += [
            replace(row, role=role)
            for row in rows
            if row in in_use or ((in_use or is_apart(row)) and not role and row.kind not in kinds)
        ]
    return free


def _write_fillers(path: Path, casting: Casting) -> None:
    document = tomlkit.parse(read_typed_text(path))
    chosen = {person_key(target.person): target for target in casting.targets}
    for section in document.get("targets", ()):
        for name in FILLER_LISTS:
            fillers = getattr(chosen[person_key(str(section["person"]))], name)
            if fillers or name in section:
                section[name] = [*fillers]
    document["demonstration"] = casting.shares_fillers
    write_whole(path, tomlkit.dumps(document).encode())


def _write_roles(table: Path, casting: Casting) -> None:
    """Every other cell stays as it was typed."""
    roles = {face.entry.photograph: face.entry.role for face in casting.faces}
    rows = [
        row | {"role": roles.get(Path(row["photograph"].replace("\\", "/")).as_posix(), "unused")}
        for row in read_table(table, ["photograph", "person"]).values()
    ]
    write_table(table, [*rows[0]], rows, for_excel=True)
