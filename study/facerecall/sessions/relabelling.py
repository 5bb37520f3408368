"""Keeping a picture from elsewhere in the condition that it has been judged in."""

from collections.abc import Iterable

from facerecall.design.people import OutsidePicture
from facerecall.design.study import Study
from facerecall.loading.outside import FOLDER, TABLE
from facerecall.plumbing.errors import NoPlaceError
from facerecall.records.materials import Materials
from facerecall.records.record import Record
from facerecall.settings.models import SOURCE


def refuse_relabelled(study: Study, judges: Iterable[Record], materials: Materials) -> None:
    """Under a new condition or target it would count as another composite, and split its data."""
    kept = (record for record in judges if not record.discarded)
    judged = {c.id: c for record in kept for c in record.manifest.given if not c.space_sha256}
    listed = {each.id: each.face for each in study.outside}
    unjudged = {
        face.sha256
        for id, face in listed.items()
        if id not in judged and isinstance(face, OutsidePicture)
    }
    for id in sorted(judged.keys() - listed.keys()):
        picture, target = materials.composite(id), judged[id].target
        if isinstance(picture, OutsidePicture) and picture.sha256 in unjudged:
            raise NoPlaceError(
                "not_ready",
                f"{study.folder / FOLDER / TABLE}: {picture.image} has been judged with the target "
                f'"{target.person}" and the condition "{target.levels[SOURCE]}", and other names '
                "would split its data. Put those back, or discard its judges' sessions.",
            )
