"""The gallery whose closest faces are shown beside a composite as it changes."""

import json
from collections.abc import Sequence
from pathlib import Path

from facerecall.design.people import Target
from facerecall.faces.catalogue import Entry, person_key
from facerecall.faces.photographs import open_photograph
from facerecall.faces.standardise import Picture
from facerecall.gallery.index import Gallery, Member
from facerecall.gallery.reading import read_picture
from facerecall.loading.prepared import Prepared
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import sha256, write_whole
from facerecall.plumbing.progress import track
from facerecall.settings.models import Controls


def gallery_file(
    folder: Path, controls: Controls, entries: Sequence[Entry], prepared: Prepared
) -> Path:
    """The index that the settings name, or else one of the training faces, made on first use."""
    if controls.mugshot_gallery:
        return folder / controls.mugshot_gallery.replace("\\", "/")
    training = [entry for entry in entries if entry.role == "training"]
    facts = [prepared.space_sha256, *(f"{entry.person} {entry.photograph}" for entry in training)]
    path = folder / "stimuli" / f"mugshots-{sha256(json.dumps(facts).encode())[:12]}.npz"
    if not path.is_file():
        members = []
        for entry in track(training, "Indexing the mugshots"):
            known = prepared.photographs[entry.photograph]
            image = open_photograph(folder / "stimuli" / entry.photograph)
            reading = read_picture(Picture(image, known.landmarks.points))
            person = person_key(entry.person)
            members.append(Member.of(entry.person, person, entry.photograph, known.sha256, reading))
        write_whole(path, Gallery.of(members).to_bytes())
    return path


def open_mugshots(path: Path) -> Gallery:
    if path.is_dir():
        raise UserError(
            f"{path}: mugshots need a saved index, not a folder. Make one with "
            "facerecall identify FOLDER --save-index FILE, and name that file."
        )
    gallery = Gallery.load(path)
    if gallery.metric.method != "texture":
        raise UserError(
            f"{path}: mugshots need the default method. Save an index without --method."
        )
    return gallery


def contamination(gallery: Gallery, targets: Sequence[Target]) -> list[str]:
    """A note if it holds anyone from a lineup, as far as names and files can tell."""
    names, hashes = set(map(person_key, gallery.people)), set(gallery.hashes)
    shown = [photograph for target in targets for photograph in target.photographs]
    found = sorted({p.person for p in shown if p.sha256 in hashes or person_key(p.person) in names})
    note = (
        f"The mugshots include {', '.join(found)}, from the lineups. A witness may see them while "
        "building, which can change both the composite and any later lineup."
    )
    return [note] if found else []
