"""The small words on a page that say how far a judge has got, and which picture is which."""

from facerecall.design.screens import Screen
from facerecall.records.manifest import Manifest


def captions(screen: Screen, manifest: Manifest) -> dict[str, str]:
    if not (screen.reference or screen.faces):
        return {}
    words, found = manifest.wording, {}
    judged = manifest.person.composites if manifest.person.role == "judge" else ()
    for number, each in enumerate(judged, 1):
        if each.trial == screen.trial and screen.step != "attention_check":
            progress = words["online_progress"].replace("{total}", str(len(judged)))
            found["progress"] = progress.replace("{number}", str(number))
            found["reference"] = words["online_label_composite"] if screen.reference else ""
    if screen.only and len(screen.faces) > 1:  # which must not tell how many more there are
        name = "online_label_first" if screen.only == 1 else "online_label_next"
        found["face"] = words[name].replace("{number}", str(screen.only))
        found["marked"] = "face" if screen.only == 1 else ""
    elif screen.kind == "pair" and screen.faces and found.get("reference"):
        found["face"] = words["online_label_photograph"]
    return found
