"""What a notebook can put into a report, besides tables and sentences."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from facerecall.analysis.tables import Table


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Finding:
    """A report gathers these from all its notebooks. Any of the three can be empty."""

    summary: str = ""
    """For "What was found"."""
    result: str = ""
    """For the Results, in the APA's style."""
    analysis: tuple[str, str] = ("", "")
    """For the Method: what was analysed, and the sentence's end that says how."""


class Chart(Figure):
    caption = ""
    alt = ""
    """What it shows, for someone who cannot see it."""
    is_main = False
    """The first such chart opens the report."""
    folded = False


Part = Table | Figure | Heading | Finding | str
