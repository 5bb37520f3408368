"""The small words on a page that say how far a judge has got, and which picture is which."""

from facerecall.design.kinds import kind_of, tasks
from facerecall.design.screens import Screen
from facerecall.design.steps.exposure import WARNINGS
from facerecall.design.steps.instructions import INSTRUCT
from facerecall.records.manifest import Manifest


def captions(screen: Screen, manifest: Manifest) -> dict[str, str]:
    if kind_of(screen) is INSTRUCT and screen.label in WARNINGS:
        return {"advice": manifest.wording["online_stay"]}
    if not (screen.reference or screen.faces):
        return {}
    words, found = manifest.wording, {}
    if progress := _progress(screen, manifest):
        number, total = map(str, progress)
        found["progress"] = (
            words["online_progress"].replace("{total}", total).replace("{number}", number)
        )
        found["reference"] = words["online_label_composite"] if screen.reference else ""
    if screen.only and len(screen.faces) > 1:  # which must not tell how many more there are
        name = "online_label_first" if screen.only == 1 else "online_label_next"
        found["face"] = words[name].replace("{number}", str(screen.only))
        found["marked"] = "face" if screen.only == 1 else ""
    elif screen.kind == "pair" and screen.faces and found.get("reference"):
        found["face"] = words["online_label_photograph"]
    return found


def _progress(screen: Screen, manifest: Manifest) -> tuple[int, int] | None:
    """The number of a judge's trial, through all of their tasks, and how many there are."""
    judge = manifest.person
    if judge.role != "judge" or screen.trial not in [each.trial for each in judge.composites]:
        return None
    asked = {c.trial: manifest.at(c.target.levels).settings.judging.tasks for c in judge.composites}
    trials = [
        (task.name, trial)
        for task in tasks().values()
        for trial, names in asked.items()
        if task.task in names
    ]
    here = (screen.stamp.kind, screen.trial or 0)
    if here not in trials:  # a mock witness's, or a script's own screen
        trials = [(screen.stamp.kind, trial) for trial in asked]
    return trials.index(here) + 1, len(trials)
