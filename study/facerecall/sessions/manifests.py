"""Fixing all that a new session will run with, and copying it into the study's materials."""

from collections.abc import Sequence

from facerecall.design.people import File, Judge, OutsidePicture, Participant, Photograph
from facerecall.design.study import Study
from facerecall.plumbing.errors import UserError
from facerecall.records.manifest import Manifest, Medium, StoredCondition
from facerecall.records.materials import Materials
from facerecall.records.record import Record
from facerecall.settings.factors import Levels, in_condition, key


def new_manifest(
    study: Study,
    materials: Materials,
    person: Participant | Judge,
    makers: Sequence[Record],
    medium: Medium,
    simulation_seed: int | None,
) -> Manifest:
    """A judge's composites come with their `makers`' face spaces and photographs."""

    def stored(levels: Levels) -> StoredCondition:
        if makers:
            return StoredCondition(
                levels=levels,
                settings=in_condition(study.settings, levels),
                space_sha256=makers[0].manifest.space_sha256,
                engine=study.at({}).engine,
                mugshots_sha256=None,
            )
        condition = study.at(levels)
        if condition.space:
            materials.keep(condition.space_path, condition.space_sha256, "space.npz")
        mugshots = condition.mugshot_path if isinstance(person, Participant) else None
        return StoredCondition(
            levels=levels,
            settings=condition.settings,
            space_sha256=condition.space_sha256,
            engine=condition.engine,
            mugshots_sha256=materials.keep_mugshots(mugshots) if mugshots else None,
        )

    videos = [t.video.played for t in person.targets if t.video and isinstance(person, Participant)]
    pictures = [c.face for c in person.composites if isinstance(c.face, OutsidePicture)]
    files: Sequence[Photograph | File | OutsidePicture] = [*person.photographs, *videos, *pictures]
    for path, digest in dict.fromkeys((file.path, file.sha256) for file in files):
        materials.keep(study.folder / "stimuli" / path, digest, path)
    own = study.at({f: level for f, level in person.levels.items() if f in study.settings.between})
    script = own.protocol
    materials.keep_composites(person)
    if isinstance(person, Judge):
        script = study.mock if person.kind == "mock_witness" and study.mock else own.judging
    if not script:
        raise UserError(
            f"study.toml: protocol: it is empty for this {person.role}'s group. Name one."
        )
    needed = {key(each.levels): each.levels for each in (person, *person.targets) if each.levels}
    base = stored({})
    return Manifest(
        simulation_seed=simulation_seed,
        medium=medium,
        person=person,
        space_sha256=base.space_sha256,
        settings=base.settings,
        protocol=script,
        engine=base.engine,
        mugshots_sha256=base.mugshots_sha256,
        training_people={
            study.at(levels).space_sha256: study.at(levels).training_people
            for levels in ({}, *needed.values())
            if isinstance(person, Participant) and study.at(levels).space
        },
        conditions=tuple(map(stored, needed.values())),
    )
