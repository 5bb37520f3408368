"""Steps that build a composite."""

from facerecall.design.construction.editing import editors
from facerecall.design.construction.flow import build_composite
from facerecall.design.context import Context, Step
from facerecall.design.people import Photograph, Target
from facerecall.design.screens import Screen, Widgets
from facerecall.design.steps.talking import instruct
from facerecall.plumbing.errors import UserError
from facerecall.search.engine import Engine


def construct(study: Context, target: Target | None, *, in_view: bool) -> Step[None]:
    """Pick from screen after screen until Stop, then make the best choice among the picks.

    The settings say which other controls the witness has. With no target, nothing is tabulated.
    """
    if target:
        study.require(target)
    else:
        study = study.whole
    if target and not (in_view or target.famous or target.person in study.seen):
        raise ValueError("the target is built from memory before expose or learn has shown it")
    base = Screen(
        "grid",
        "construction",
        reference=target.exposure if target and in_view else None,
        target=target.person if target else "",
        trial=study.count("construction"),
    )
    if not study.skips(target):
        yield from _explain_answers(study)
        yield from build_composite(study, base)


def practise(study: Context, face: Photograph | None, *, minutes: float) -> Step[None]:
    """A construction with the face in view that is never tabulated or judged."""
    if face is None:
        raise UserError(
            "study.toml: practice_person: the protocol has practice, but no face is named for it. "
            'Name a person whose role in stimuli/faces.csv is "practice".'
        )
    study = study.whole
    base = Screen("grid", "practice", reference=face, trial=study.count("practice"))
    yield from _explain_answers(study)
    yield from build_composite(study, base, seconds=60 * minutes)


def explain_building(study: Context) -> Step[None]:
    """One screen of instructions for `construct`, which covers just what the settings turn on."""
    if study.skips():
        return
    controls, engine = study.settings.controls, study.start_engine(0)
    name, way = _way_of_answering(engine)
    has_variations = controls.best_choice == "variations" and engine.offers_estimate
    paragraphs = [
        ["intro"],
        ["questions"] * bool(controls.describe or controls.asked_colours)
        + ["hair"] * controls.hair,
        [name] + ["likeness"] * controls.show_likeness + ["changes"] * bool(editors(controls)),
        ["variations" if has_variations else "best_pick"],
    ]
    numbers = {"top": engine.rating_scale, "picks": engine.asked_picks}
    text = "\n\n".join(
        " ".join(study.text(f"building_{each}", **numbers) for each in names)
        for names in paragraphs
        if names
    )
    study.explained.append(way)
    yield Screen(
        "message", "instruction", "building", text, widgets=Widgets(study.buttons("continue"))
    )


def _explain_answers(study: Context) -> Step[None]:
    """A protocol's own instructions need only cover one pick a screen."""
    name, way = _way_of_answering(engine := study.start_engine(0))
    if way != study.explained[-1]:
        study.explained.append(way)
        yield from instruct(study, name, top=engine.rating_scale, picks=engine.asked_picks)


def _way_of_answering(engine: Engine) -> tuple[str, str]:
    """The name of its text, and that with its number."""
    picks = engine.asked_picks
    name = "every_rating" if engine.rating_scale else "several_picks" if picks > 1 else "one_pick"
    return name, name if name == "one_pick" else f"{name} {engine.rating_scale or picks}"
