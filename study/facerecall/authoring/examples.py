"""Finding the wording that an ethics committee approves, where people would not get it."""

from collections.abc import Iterator

from facerecall.design.study import Study
from facerecall.settings.factors import cells
from facerecall.settings.models import SHEETS
from facerecall.settings.study_toml import bundled_text


def example_notes(study: Study) -> Iterator[str]:
    """A browser always asks for consent, so both roles' texts count whatever the settings are."""
    groups = [study.at(levels).settings for levels in cells(study.settings.between)]
    for name in SHEETS:
        if not (study.settings.has_judges if name == "judge_consent" else study.settings.protocol):
            continue
        section = "judging" if name == "judge_consent" else "procedure"
        switch = name.rpartition("_")[2]
        states = {
            (each.text[name] == bundled_text()[name].strip(), dict(dict(each)[section])[switch])
            for each in groups
        }
        if any(is_example and (is_on or switch == "consent") for is_example, is_on in states):
            yield f"text.{name} is still the example. Put your approved wording in its place."
        elif (False, False) in states:
            where = " in the lab" * (switch == "consent")
            yield f"text.{name} is never shown{where}, since {section}.{switch} is off."
