"""How often init finds one person under two names, and how often it sets a stranger aside."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from common import london, record

# isort: split
from facerecall.authoring.identities import set_aside_lookalikes
from facerecall.faces.sets import FaceSet, unpack_orl
from facerecall.faces.survey import survey
from facerecall.plumbing.progress import track


def pairs_in(faces):
    return set_aside_lookalikes(faces, FaceSet(Path(), []), lambda _: None)[1]


def measure(name, firsts, seconds):
    """Each of the `seconds` in turn joins the `firsts`, under a name of its own."""
    found = 0
    for face in track(seconds, name):
        again = replace(face, entry=replace(face.entry, person="again"))
        pairs = [{each.entry.person for each in pair} for pair in pairs_in([*firsts, again])]
        found += {face.entry.person, "again"} in pairs
    return {
        "set": name,
        "people": len(firsts),
        "strangers_set_aside": len(pairs_in(firsts)),
        "second_photographs": len(seconds),
        "found": found,
    }


def main():
    with TemporaryDirectory() as scratch:
        orl = unpack_orl(Path(scratch))
        faces = survey(orl.folder, [replace(entry, role="") for entry in orl.entries])[0]
    firsts = [face for face in faces if face.path.stem == "1"]
    record(
        "lookalikes",
        [
            measure("London", london("neutral"), london("smiling")[1::2]),
            measure("ORL", firsts, [face for face in faces if int(face.path.stem) > 5]),
        ],
    )


main()
