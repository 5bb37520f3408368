"""Joining a report's sections: what was found comes first, and everything gets its number."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from bs4 import BeautifulSoup, Tag
from pydantic import TypeAdapter

from facerecall.analysis.method.analysis import in_order
from facerecall.analysis.outcomes.values_in_words import capitalised
from facerecall.analysis.page import note_html
from facerecall.analysis.parts import Finding, TestRow
from facerecall.analysis.report.publication import SYMBOL
from facerecall.plumbing.english import listed
from facerecall.plumbing.spreadsheets import table_bytes
from facerecall.plumbing.written import Written
from facerecall.records.places import TABLES

_SIMULATED = "SIMULATED: no person took part."


class Assembly:
    """It takes the findings and the main figure out of the analyses' HTML."""

    def __init__(self, analyses: Sequence[str], *, simulated: bool) -> None:
        self._analyses, self._simulated = BeautifulSoup("".join(analyses), "html.parser"), simulated
        self._findings = [
            TypeAdapter(Finding).validate_json(str(each.extract()["data-finding"]))
            for each in self._analyses.select("p.finding")
        ]
        main = self._analyses.select_one(".chart.main")
        self._main = str(main.extract()) if main else ""

    @property
    def results(self) -> list[str]:
        """Paragraphs in the APA's style."""
        found = [each.result for each in self._findings if each.result]
        return [_SIMULATED, *found] if self._simulated and found else found

    @property
    def analysis(self) -> list[str]:
        """The Method's paragraphs on it: each outcome's model, and then the general rules."""
        ways: dict[str, list[str]] = {}
        for what, how in (each.analysis for each in self._findings if each.analysis[1]):
            ways.setdefault(how, []).append(what)
        models = [f"{capitalised(listed(what))} were {how}." for how, what in ways.items()]
        rules = in_order(sentence for each in self._findings for sentence in each.methods)
        return [paragraph for paragraph in (" ".join(models), rules) if paragraph]

    def save_tests(self, written: Written) -> None:
        """Every omnibus test, in one table."""
        rows = (
            test._asdict() | {"simulated": int(self._simulated)}
            for each in self._findings
            for test in each.tests
        )
        content = table_bytes([*TestRow._fields, "simulated"], rows)
        written.write(written.folder / TABLES / "summaries" / "tests.csv", content)

    def page(self, opening: Sequence[str], before: Sequence[str]) -> str:
        """`opening` has the summary's first sentences, and `before` the sections that follow it."""
        summary = [*opening, *filter(None, (each.summary for each in self._findings))]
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
