"""Commands for the analyst."""

from pathlib import Path
from typing import Annotated

import typer

from facerecall.cli.options import Folder, Pilot
from facerecall.cli.output import say, warn
from facerecall.errors import UserError


def report(folder: Folder, pilot: Pilot = False) -> None:
    """Regenerate every table, and report.html."""
    from facerecall.analysis.report import write_report
    from facerecall.frontends.simulated.people import MODEL

    page = write_report(folder, pilot=pilot, notes=[MODEL] if pilot else [])
    say(f"Wrote {page} and the tables in {page.with_name('tables')}.")


def verify(folder: Folder, pilot: Pilot = False) -> None:
    """Check each log, and redraw each composite from it."""
    from facerecall.analysis import verify as analysis
    from facerecall.records.archive import Archive

    verdict = analysis.verify(Archive(folder, pilot=pilot))
    for note in verdict.notes:
        warn(f"Note: {note}")
    if verdict.problems:
        raise UserError(*verdict.problems)
    kind = "simulated sessions" if pilot else "sessions"
    say(f"Verified {verdict.sessions} {kind} and {verdict.composites} composites.")
    if not (pilot or verdict.sessions):
        say("No real person has begun. Add --pilot to verify the simulated ones.")


def thesis(out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")]) -> None:
    """Recompute the 1998 thesis's tables from its raw rows."""
    from facerecall.analysis.thesis import write_thesis

    comparison = write_thesis(out)
    say(f"{comparison['agrees'].sum()} of {len(comparison)} printed cells agree. The others:")
    for cell in comparison[comparison["agrees"] == 0].itertuples():
        say(
            f"  Table {cell.table}, {cell.target}, {cell.statistic}: printed {cell.printed}, raw "
            f"rows {cell.rounded}"
        )
    say(f"Wrote {out / 'report.html'} and {out / 'tables.csv'}.")
