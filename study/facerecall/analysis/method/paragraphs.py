"""The Method's paragraphs, in order. One writer serves a report and a plan."""

import re
from collections.abc import Iterator, Sequence

from facerecall.analysis.method.basis import Basis
from facerecall.analysis.method.factors import design
from facerecall.analysis.method.judging import judging, other_composites
from facerecall.analysis.method.materials import materials
from facerecall.analysis.method.people import exclusions, people
from facerecall.analysis.method.planned_analysis import planned_analysis
from facerecall.analysis.method.procedure import procedure
from facerecall.analysis.results import Results
from facerecall.design.study import Study

_SIMULATED = "SIMULATED: no person took part, and the times are modelled."
_PLANNED = (
    "This draft comes from the settings, and not from any data. It is in the past tense, as a "
    "registered report's is. Fill in what is in square brackets."
)


def method(results: Results) -> list[str]:
    """There are none until someone counts. A report adds one on the analysis."""
    basis = Basis.of_results(results)
    if not basis.records:
        return []
    paragraphs = [text for _, text in _paragraphs(basis)]
    return [_SIMULATED, *paragraphs] if results.simulated else paragraphs


def planned_method(study: Study) -> str:
    """As Markdown."""
    parts = [f"# Planned Method: {study.settings.title}", _PLANNED]
    for heading, text in _paragraphs(Basis.of_plan(study)):
        parts += [f"## {heading}", text]
    return "\n\n".join([*parts, "## Planned analysis", *planned_analysis(study)]) + "\n"


def _paragraphs(basis: Basis) -> Iterator[tuple[str, str]]:
    """Each with its heading."""
    sentences = {
        "Participants": [*people("participant", basis)],
        "Design": [*design(basis)],
        "Materials": [*materials(basis), *other_composites(basis)],
        "Procedure": [*procedure(basis)],
        "Judges": [*people("judge", basis), *judging(basis)],
        "Exclusions": [*exclusions(basis)],
    }
    return ((heading, _joined(own)) for heading, own in sentences.items() if own)


def _joined(sentences: Sequence[str]) -> str:
    """A quotation that ends with a full stop ends its sentence too."""
    return " ".join(
        re.sub(r"(?<=[.?!]\N{RIGHT DOUBLE QUOTATION MARK})\.$", "", each) for each in sentences
    )
