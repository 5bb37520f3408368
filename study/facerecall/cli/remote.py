"""Commands for people who are not at the lab's computer."""

from pathlib import Path
from typing import Annotated

import typer

from facerecall.cli.options import Folder, TryOut
from facerecall.cli.output import command, say, warn
from facerecall.plumbing.errors import UserError


def serve(
    folder: Folder,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Default: the last one, or 8000. 0 takes any."),
    ] = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other devices in.")] = "127.0.0.1",
    url: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="This server's address as visitors know it, if that differs."
        ),
    ] = None,
    try_out: TryOut = False,
) -> None:
    """Run judges and participants in their browsers."""
    from facerecall.frontends.web import server

    server.serve(folder, host, port, url, say, warn, try_out=try_out)


def sheets(
    folder: Folder,
    judges: Annotated[
        int | None,
        typer.Option(min=1, max=5000, help="How many pages. Default: as many as the study needs."),
    ] = None,
) -> None:
    """Print lineups for judging on paper."""
    from facerecall.frontends.paper.printing import write_batch
    from facerecall.records.paper_keys import SHEETS

    batch, count = write_batch(folder, judges)
    say(f"Print {batch / SHEETS}, for {count} judges, and hand the pages out in order.")
    say(f"Type the circled numbers into {batch / 'answers.csv'}, and yes for a ticked box.")
    say(f"Then run: {command('import', folder, batch / 'answers.csv')}")


def import_(
    folder: Folder,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The answers, as .csv or .xlsx.")],
) -> None:
    """Read the answers from paper pages."""
    from facerecall.frontends.paper.importing import import_answers

    outcome = import_answers(folder, file)
    for code, reason in outcome.spoilt.items():
        warn(f"Spoilt: page {code}: {reason}.")
    say(
        f"Pages: {outcome.imported} imported, {outcome.already} in already, "
        f"{len(outcome.spoilt)} spoilt, {outcome.blank} blank."
    )
    if outcome.problems:
        raise UserError(*outcome.problems)
