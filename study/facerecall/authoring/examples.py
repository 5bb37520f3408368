"""Finding the wording that an ethics committee must approve, where it is still our example."""

from facerecall.design.study import Study
from facerecall.settings.factors import cells
from facerecall.settings.models import SHEETS
from facerecall.settings.study_toml import bundled_text


def example_notes(study: Study) -> list[str]:
    """A browser always asks for consent, so both roles' texts count whatever the settings are."""
    groups = [study.at(levels).settings for levels in cells(study.settings.between)]
    return [
        f"text.{name} is still the example. Put your approved wording in its place."
        for name in SHEETS
        if (study.settings.has_judges if name == "judge_consent" else study.settings.protocol)
        and any(
            each.text[name] == bundled_text()[name].strip()
            for each in groups
            if name != "debrief" or each.procedure.debrief
        )
    ]
