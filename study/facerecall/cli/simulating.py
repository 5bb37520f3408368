"""The command that simulates many searches."""

from pathlib import Path
from typing import Annotated

import typer

from facerecall.cli.output import command, say, warn


def sweep(
    plan: Annotated[
        str, typer.Argument(metavar="PLAN", help="A .toml file, engines, table-6.1 or table-6.2.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to save it. Give it again to resume.")
    ],
    faces: Annotated[
        str | None,
        typer.Option(metavar="SET", help="orl, london or a folder. Default: the plan's."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Default: every core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster.")
    ] = None,
) -> None:
    """Compare engines on simulated witnesses."""
    from facerecall.lab import sweep as lab
    from facerecall.lab import workers as pool
    from facerecall.lab.plan import PRESETS, find_plan, read_plan

    path = find_plan(plan)
    chosen = read_plan(path, faces)
    with pool.workers(workers, scheduler):
        finished = lab.run_sweep(chosen, out, warn)
    lab.write_report(chosen, finished)
    say(f"Wrote {out / 'report.html'}, with curves.png, summary.csv and runs.csv beside it.")
    if path.parent == PRESETS:
        if not (copy := out / path.name).exists():
            copy.write_bytes(path.read_bytes())
        more = ("--faces", faces) if faces else ()
        say(f"To vary it, edit {copy} and run: {command('sweep', copy, '--out', out, *more)}")
