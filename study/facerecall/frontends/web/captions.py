"""The small words on a page that say how far a judge has got, and which picture is which."""

from facerecall.design.screens import Screen
from facerecall.design.tasks import tasks
from facerecall.records.manifest import Manifest

_BEFORE_AN_EXPOSURE = ("exposure", "only_exposure")


def captions(screen: Screen, manifest: Manifest) -> dict[str, str]:
    if screen.step == "instruction" and screen.label in _BEFORE_AN_EXPOSURE:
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
    if judge.role != "judge" or screen.step == "attention_check":
        return None
    asked = {c.trial: manifest.at(c.target.levels).settings.judging.tasks for c in judge.composites}
    trials: list[tuple[str, int | None]] = [
        (task.steps[0], trial)
        for task in tasks().values()
        for trial, names in asked.items()
        if task.name in names
    ]
    if (screen.step, screen.trial) not in trials:  # a mock witness's, or a study's own step
        trials = [(screen.step, trial) for trial in asked]
    if (screen.step, screen.trial) not in trials:
        return None
    return trials.index((screen.step, screen.trial)) + 1, len(trials)
