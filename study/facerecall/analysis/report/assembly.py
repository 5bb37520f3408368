"""Joining a report's sections: what was found comes first, and everything gets its number."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from bs4 import BeautifulSoup, Tag

from facerecall.analysis.page import note_html
from facerecall.analysis.report.publication import SYMBOL
from facerecall.plumbing.english import listed

_SIMULATED = "SIMULATED: no person took part."


class Assembly:
    """It takes the findings and the main figure out of the analyses' HTML."""

    def __init__(self, analyses: Sequence[str], *, simulated: bool) -> None:
        self._analyses, self._simulated = BeautifulSoup("".join(analyses), "html.parser"), simulated
        self._findings = [each.extract() for each in self._analyses.select("p.finding")]
        main = self._analyses.select_one(".chart.main")
        self._main = str(main.extract()) if main else ""

    @property
    def results(self) -> list[str]:
        """Paragraphs in the APA's style."""
        found = [words for each in self._findings if (words := str(each["data-result"]))]
        return [_SIMULATED] * (self._simulated and bool(found)) + found

    @property
    def analysis(self) -> list[str]:
        """The Method's paragraph on it, if anything was analysed."""
        ways: dict[str, list[str]] = {}
        for each in (each for each in self._findings if each["data-how"]):
            ways.setdefault(str(each["data-how"]), []).append(str(each["data-what"]))
        sentences = []
        for how, outcomes in ways.items():
            what = listed(outcomes)
            verb = "was" if what.startswith("discriminability") and len(outcomes) == 1 else "were"
            sentences.append(f"{what[0].upper()}{what[1:]} {verb} {how}.")
        if any("mixed model" in how for how in ways):
            sentences.append(
                "Mixed models were fitted by maximum likelihood with gpboost, and their intervals "
                "use the t distribution."
            )
        closing = (
            "Intervals for observed rates allow for responses that come from the same person. "
            "Comparisons are two-sided, and are not corrected for their number."
        )
        return [" ".join([*sentences, closing])] if sentences else []

    def page(self, opening: Sequence[str], before: Sequence[str]) -> str:
        """`opening` has the summary's first sentences, and `before` the sections that follow it."""
        summary = [*opening, *filter(None, (each.get_text() for each in self._findings))]
        head = [
            note_html("What was found", "h2"),
            *map(note_html, summary),
            self._main,
            "<nav></nav>",
        ]
        page = BeautifulSoup("".join([*head, *before]), "html.parser")
        page.append(self._analyses)
        _number(page)
        _fill_contents(page)
        return str(page)


def paragraphs_html(heading: str, paragraphs: Sequence[str]) -> list[str]:
    """Nothing, if there are none."""
    pieces = (enumerate(SYMBOL.split(each)) for each in paragraphs)
    set_out = [
        "<p>"
        + "".join(note_html(piece, "i") if n % 2 else escape(piece) for n, piece in own)
        + "</p>"
        for own in pieces
    ]
    return [note_html(heading, "h2"), *set_out] if paragraphs else []


def _number(page: BeautifulSoup) -> None:
    counts = Counter[str]()
    for label in page.select("span.label"):
        holder = label.find_parent(["figure", "details"])
        kind = "Table" if isinstance(holder, Tag) and "table" in holder["class"] else "Figure"
        counts[kind] += 1
        label.string = f"{kind} {counts[kind]}. "
        if label.parent and (thesis := label["data-thesis"]):
            label.parent.append(f" (Table {thesis} in the thesis)")


def _fill_contents(page: BeautifulSoup) -> None:
    links = []
    for number, heading in enumerate(page.select("h2")[1:], 1):
        for anchor in heading.select(".anchor-link"):
            anchor.decompose()
        heading["id"] = heading.get("id") or f"section-{number}"
        links.append(
            f'<li><a href="#{escape(str(heading["id"]))}">{escape(heading.get_text())}</a></li>'
        )
    contents = f"<h2>Contents</h2><ul>{''.join(links)}</ul>"
    page.select("nav")[0].append(BeautifulSoup(contents, "html.parser"))
