"""Commands that simulate many studies or searches."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from facerecall.cli.options import Pilot
from facerecall.cli.output import command, say, warn
from facerecall.plumbing.errors import UserError


def power(
    rates: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="A B", help="Percent identified in two conditions."),
    ] = None,
    study: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Or take the effect from a study.")
    ] = None,
    factor: Annotated[
        str | None, typer.Option(help="Which of its factors. Default: the first.")
    ] = None,
    pilot: Pilot = False,
    within: Annotated[
        bool, typer.Option("--within", help="Everyone builds in both conditions.")
    ] = False,
    composites: Annotated[
        int | None, typer.Option(min=1, max=20, help="By each. Default: 2.")
    ] = None,
    sds: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="A B C", help="Of constructors, composites and judges, in log odds."),
    ] = None,
    constructors: Annotated[str, typer.Option(metavar="LIST", help="In all.")] = "20,40,80,160",
    judges: Annotated[str, typer.Option(metavar="LIST", help="For each constructor.")] = "5,10,20",
    runs: Annotated[int, typer.Option(min=10, max=10_000, help="For each point.")] = 400,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    out: Annotated[Path, typer.Option(metavar="FILE", help="With a PDF and a CSV.")] = Path(
        "power.png"
    ),
) -> None:
    """Draw power against the numbers of constructors and judges."""
    from facerecall.analysis.report.publication import save_figure
    from facerecall.analysis.results import Results
    from facerecall.analysis.stats import power as analysis
    from facerecall.analysis.tidy.frames import write_frame

    sizes = _numbers("--constructors", constructors, 6, 1000), _numbers("--judges", judges, 1, 200)
    if rates and not (all(0 < each < 100 for each in rates) and max(rates) >= 1):
        raise UserError("--rates: give two percentages between 0 and 100, such as --rates 51 61.")
    if sds and not all(0 <= each <= 5 for each in sds):
        raise UserError("--sds: give three numbers from 0 to 5, such as --sds 0.35 0.73 0.")
    if study:
        effect = analysis.piloted_effect(Results(study, pilot=pilot).judgements, factor)
    elif not rates:
        raise UserError("There is no effect to look for. Give --rates 51 61, or --from a study.")
    else:
        effect = analysis.Effect((0, 0))
    effect = replace(
        effect,
        rates=(rates[0] / 100, rates[1] / 100) if rates else effect.rates,
        within=within or effect.within,
        composites=composites or effect.composites,
        sds=sds or effect.sds,
    )
    if effect.within and effect.composites < 2:
        raise UserError("--within: each constructor needs two composites. Raise --composites.")
    stem = out.with_suffix("") if out.suffix.lower() in (".png", ".pdf", ".csv") else out
    files = [stem.with_name(f"{stem.name}.{kind}") for kind in ("png", "pdf", "csv")]
    if taken := [path for path in files if path.exists()]:
        raise UserError(f"{taken[0]}: it exists already, and is left as it is. Give another --out.")
    say(str(effect) + "\nThat effect is from simulated people, and predicts nothing." * pilot)
    curve = analysis.power(effect, *sizes, runs, seed)
    save_figure(stem, analysis.power_figure(curve, effect), simulated=True)
    write_frame(files[2], curve)
    say("Simulated power (%). Judges are those of a composite whose lineup holds the target.")
    say(curve.pivot(index="constructors", columns="judges", values="power").to_string())
    say(f"Wrote {files[0]}, {files[1]} and {files[2]}.")


def _numbers(option: str, typed: str, least: int, most: int) -> list[int]:
    words = typed.replace(",", " ").split()
    if not 0 < len(words) <= 12 or not all(
        w.isdecimal() and least <= int(w) <= most for w in words
    ):
        raise UserError(f"{option}: give up to 12 numbers from {least} to {most}, such as 10,20.")
    return sorted({*map(int, words)})


def sweep(
    plan: Annotated[
        str, typer.Argument(metavar="PLAN", help="A .toml file, engines, table-6.1 or table-6.2.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The same folder resumes.")],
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
