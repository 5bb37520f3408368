"""Finding the wording that an ethics committee approves, where people would not get it."""

import tomllib
from collections.abc import Iterator
from functools import cache

from facerecall.design.study import Study
from facerecall.plumbing.files import read_typed_text
from facerecall.settings.factors import cells
from facerecall.settings.models import SHEETS
from facerecall.settings.study_toml import WORDING, bundled_text

_ALSO_RECORDED = (
    "Online, we also record your kind of device, and whether you paste text or use a program."
)


@cache
def own_examples() -> dict[str, dict[str, str]]:
    """By template, where the usual examples would describe another kind of study."""
    paths = WORDING.glob("examples/*.toml")
    return {path.stem: tomllib.loads(read_typed_text(path)) for path in paths}


def examples_for(template: str, *, has_participants: bool) -> dict[str, str]:
    """What a new study begins with, in place of the bundled wording."""
    examples = dict(own_examples().get(template, {}))
    for name in (
        ("participant_consent", "judge_consent") if has_participants else ("judge_consent",)
    ):
        *first, last = examples.get(name, bundled_text()[name]).split("\n\n")
        examples[name] = "\n\n".join([*first, _ALSO_RECORDED, last])
    return examples


def is_example(name: str, text: str) -> bool:
    examples = [bundled_text(), *own_examples().values()]
    text = text.replace(f"{_ALSO_RECORDED}\n\n", "")
    return any(text == each[name].strip() for each in examples if name in each)


def example_notes(study: Study) -> Iterator[str]:
    """A browser always asks for consent, so both roles' texts count whatever the settings are."""
    groups = [study.at(levels).settings for levels in cells(study.settings.between)]
    for name in SHEETS:
        if not (
            study.settings.has_judges
            if name == "judge_consent"
            else study.settings.has_participants
        ):
            continue
        section = "judging" if name == "judge_consent" else "procedure"
        switch = name.rpartition("_")[2]
        states = {
            (is_example(name, each.text[name]), dict(dict(each)[section])[switch])
            for each in groups
        }
        if any(is_ours and (is_on or switch == "consent") for is_ours, is_on in states):
            yield f"text.{name} is still the example. Put your approved wording in its place."
        elif (False, False) in states:
            where = " in the lab" if switch == "consent" else ""
            yield f"text.{name} is never shown{where}, since {section}.{switch} is off."
