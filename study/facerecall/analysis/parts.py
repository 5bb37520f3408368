"""What a notebook can put into a report, besides tables and sentences."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from matplotlib.figure import Figure

from facerecall.analysis.tables import Table


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


class TestRow(NamedTuple):
    """A row of tests.csv. The statistic is F."""

    outcome: str
    term: str
    statistic: float
    df: int
    p: float
    df_error: float
    table: str


@dataclass(frozen=True)
class Finding:
    """A report gathers these from all its notebooks. Any part can be empty."""

    summary: str = ""
    """For "What was found"."""
    result: str = ""
    """For the Results, in the APA's style."""
    analysis: tuple[str, str] = ("", "")
    """For the Method: what was analysed, and the sentence's end that says how."""
    methods: tuple[str, ...] = ()
    """Sentences for the Method, which has each once."""
    tests: tuple[TestRow, ...] = ()

    def then(self, summary: str, result: str) -> "Finding":
        """With further sentences."""
        summary, result = f"{self.summary} {summary}".strip(), f"{self.result} {result}".strip()
        return replace(self, summary=summary, result=result)


class Chart(Figure):
    caption = ""
    alt = ""
    """What it shows, for someone who cannot see it."""
    is_main = False
    """The first such chart opens the report."""
    folded = False


Part = Table | Figure | Heading | Finding | str
