"""How often identify is right, how often it is fooled by a stranger, and how fast it ranks."""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from common import london, milliseconds, record

# isort: split
import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from facerecall import FaceSpace
from facerecall.faces.landmarks import find_mesh
from facerecall.faces.photographs import open_photograph
from facerecall.faces.sets import obtain
from facerecall.gallery.index import Gallery, Member
from facerecall.gallery.reading import read_face
from facerecall.gallery.texture import texture
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.progress import track

METHODS = {
    "default": ("texture", 0),
    "paper, 7 eigenfaces": ("paper", 7),
    "paper, 40 eigenfaces": ("paper", 40),
}
HALVINGS, INDEXED = 20, 10_000


def read(face_set, entries, method):
    """None where no face is found, which counts against the method."""
    for entry in track(entries, "Reading faces"):
        try:
            reading = read_face(face_set.folder / entry.photograph, method)
        except UserError:
            yield None
        else:
            yield Member.of(entry.person, entry.person, *[entry.photograph] * 2, reading)


def verdicts(members, probes, method, eigenfaces):
    """For each probe, the first name, and whether it is a probable match."""
    gallery = Gallery.of(members, method, eigenfaces)
    firsts = [probe and gallery.matches(probe.numbers, 1)[0] for probe in probes]
    names = np.array([first and first.name for first in firsts])
    return names, np.array([bool(first and first.distance < gallery.threshold) for first in firsts])


def accuracy(name, face_set, in_gallery):
    known, new = ([e for e in face_set.entries if in_gallery(e) == side] for side in (True, False))
    truth = np.array([entry.person for entry in new])
    people, found = np.unique(truth), {}
    for label, (method, eigenfaces) in METHODS.items():
        if method not in found:
            found[method] = [[*read(face_set, entries, method)] for entries in (known, new)]
        members, probes = [*filter(None, found[method][0])], found[method][1]
        right = np.count_nonzero(verdicts(members, probes, method, eigenfaces)[0] == truth)
        fooled, missed = [], []
        for seed in range(HALVINGS):
            kept = np.random.default_rng(seed).permutation(people)[: len(people) // 2]
            names, sure = verdicts(
                [m for m in members if m.name in kept], probes, method, eigenfaces
            )
            enrolled = np.isin(truth, kept)
            fooled += [*sure[~enrolled]]
            missed += [*~(sure & (names == truth))[enrolled]]
        rates = {"false_match_percent": np.mean(fooled), "miss_percent": np.mean(missed)}
        row = {"faces": name, "method": label, "probes": len(new), "first_match_right": right}
        yield row | {key: round(100 * rate, 1) for key, rate in rates.items()}

    def pixels(entries):
        images = (open_photograph(face_set.folder / entry.photograph) for entry in entries)
        return [np.asarray(image.convert("L").resize((92, 112)), float).ravel() for image in images]

    peer = make_pipeline(PCA(40, svd_solver="full"), KNeighborsClassifier(1))
    right = np.count_nonzero(
        peer.fit(pixels(known), [e.person for e in known]).predict(pixels(new)) == truth
    )
    yield row | {
        "method": "scikit-learn, 40 components of whole photographs",
        "first_match_right": right,
    }


def speed(scratch, photographs):
    """The index holds random faces from a face space, since speed depends only on their number."""
    space = FaceSpace.of_model("eigenfaces").fit(london("neutral"))
    faces = space.render(np.random.default_rng(1).normal(size=(INDEXED, space.dimensions)))
    one = Member.of("", "", "", "", read_face(photographs["London"], "texture"))
    members = [
        replace(one, name=str(n), person=str(n), sha256=str(n), numbers=texture(faces[n]))
        for n in track(range(INDEXED), "Describing faces")
    ]
    (file := scratch / "index.npz").write_bytes(Gallery.of(members).to_bytes())
    loading, gallery = milliseconds(lambda: Gallery.load(file)), Gallery.load(file)
    for name, path in photographs.items():
        image, numbers = open_photograph(path), read_face(path, "texture").numbers
        actions = (lambda: find_mesh(path, image), lambda: gallery.matches(numbers, 5))  # noqa: B023
        landmarks, ranking = np.median([[*map(milliseconds, actions)] for _ in range(31)], axis=0)
        yield {
            "probe": name,
            "landmarks_milliseconds": round(landmarks, 1),
            "ranking_milliseconds": round(ranking, 1),
            "ratio": round(ranking / landmarks, 2),
            "loading_milliseconds": round(loading),
            "index_megabytes": round(file.stat().st_size / 1e6),
        }


def main():
    with TemporaryDirectory() as scratch:
        orl, people = (obtain(source, Path(scratch)) for source in ("orl", sys.argv[1]))
        rows = [
            *accuracy("London", people, lambda entry: entry.kind == "neutral"),
            *accuracy("ORL", orl, lambda entry: int(Path(entry.photograph).stem) <= 5),
        ]
        record("gallery", rows)
        smiling = next(e.photograph for e in people.entries if e.kind == "smiling")
        probes = {"London": people.folder / smiling, "ORL": orl.folder / "s1/1.png"}
        record("gallery_speed", [*speed(Path(scratch), probes)])


main()
