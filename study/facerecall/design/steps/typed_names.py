"""What the two tasks in which a judge types a name have in common."""

from facerecall.design.kinds import Row, Simulated
from facerecall.design.reading.names import RIGHT, score
from facerecall.design.reading.occurrences import Occurrence
from facerecall.design.screens import TYPED, Response

_GUESSES = 0.25  # how often a simulated judge who does not know gives another target's name


def score_of(step: Occurrence) -> int | None:
    return score(step.settings, step.history.codes, step.stamp.target, step.first.typed)


def correctness(code: int | None) -> int | None:
    return None if code is None else int(code == RIGHT)


def name_row(step: Occurrence) -> Row:
    return {
        "answer": step.first.typed or None,
        "correct": correctness(score_of(step)),
        "seconds": step.first.seconds,
        "pasted": step.first.pasted,
    }


def simulated_name(judge: Simulated, *, is_right: bool) -> Response:
    """Without accepted names, it types something for the analyst to code."""
    names = {each.person: each.names[0] for each in judge.settings.targets if each.names}
    right = names.pop(judge.composite.target.person, "")
    random = judge.random("name", judge.screen.step, judge.composite.trial)
    if not right:
        return Response(TYPED, judge.seconds, text=f"simulated name {random.integers(1, 4)}")
    if is_right:
        return Response(TYPED, judge.seconds, text=right)
    if names and random.random() < _GUESSES:
        return Response(TYPED, judge.seconds, text=str(random.choice([*names.values()])))
    return Response("unknown", judge.seconds)
