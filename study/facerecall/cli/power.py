"""The command that works out how many people a study needs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from facerecall.cli.options import Pilot
from facerecall.cli.output import say
from facerecall.plumbing.english import listed
from facerecall.plumbing.errors import UserError

_MEASURE_OF = {"constructors": "identification", "targets": "naming", "participants": "memory"}
_MOST = {"constructors": 1000, "targets": 200, "participants": 20_000}


def power(
    rates: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="A B", help="The percentages right that you expect in two conditions."
        ),
    ] = None,
    measure: Annotated[
        Literal["identification", "naming", "memory"] | None,
        typer.Option(
            help="Judges' lineups (the default), judges' naming, or participants' lineups."
        ),
    ] = None,
    study: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Take the effect from this study's data."),
    ] = None,
    factor: Annotated[
        str | None, typer.Option(help="With --from, the factor to test. Default: the first.")
    ] = None,
    pilot: Pilot = False,
    within: Annotated[
        bool, typer.Option("--within", help="Everyone meets both conditions.")
    ] = False,
    composites: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=20,
            help="How many each participant builds (2). For naming, how many each target has in a "
            "condition (1).",
        ),
    ] = None,
    lineups: Annotated[
        int | None,
        typer.Option(
            min=1, max=100, help="For memory, how many lineups each participant sees (1)."
        ),
    ] = None,
    sds: Annotated[
        tuple[float, float, float] | None,
        typer.Option(
            metavar="A B C",
            help="SDs in log odds of participants (or targets), composites and judges.",
        ),
    ] = None,
    constructors: Annotated[
        str,
        typer.Option(
            metavar="LIST", help="For identification, total numbers of participants, such as 20,40."
        ),
    ] = "",
    targets: Annotated[
        str, typer.Option(metavar="LIST", help="For naming, numbers of targets.")
    ] = "",
    participants: Annotated[
        str, typer.Option(metavar="LIST", help="For memory, total numbers of participants.")
    ] = "",
    judges: Annotated[
        str, typer.Option(metavar="LIST", help="Numbers of judges for each composite.")
    ] = "",
    runs: Annotated[
        int, typer.Option(min=10, max=10_000, help="How many studies to simulate at each size.")
    ] = 400,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="The picture to write. A PDF and a CSV file go beside it."
        ),
    ] = Path("power.png"),
) -> None:
    """Work out how many participants, targets and judges you need."""
    from facerecall.analysis.report.publication import figure_files
    from facerecall.analysis.results import Results
    from facerecall.analysis.stats import power as analysis
    from facerecall.analysis.stats.designs import MEASURES
    from facerecall.analysis.tidy.frames import csv_bytes
    from facerecall.plumbing.written import write_named

    typed = {"constructors": constructors, "targets": targets, "participants": participants}
    sizes = {name: _numbers(name, words, 6, _MOST[name]) for name, words in typed.items() if words}
    if rates and not (all(0 < each < 100 for each in rates) and max(rates) >= 1):
        raise UserError("--rates: give two percentages between 0 and 100, such as --rates 51 61.")
    if sds and not all(0 <= each <= 5 for each in sds):
        raise UserError("--sds: give three numbers from 0 to 5, such as --sds 0.35 0.73 0.")
    implied = next(map(_MEASURE_OF.get, sizes), None)
    if study:
        wanted = measure or ("memory" if implied == "memory" else None)
        effect = analysis.piloted_effect(Results(study, pilot=pilot).tables, wanted, factor)
    elif rates:
        effect = MEASURES[measure or implied or "identification"]((0, 0))
    else:
        raise UserError("There is no effect to look for. Give --rates 51 61, or --from a study.")
    is_memory = effect.size == "participants"
    unused = (
        {"judges": judges, "composites": composites, "sds": sds}
        if is_memory
        else {"lineups": lineups}
    )
    if idle := [
        f"--{name}" for name, value in (sizes | unused).items() if value and name != effect.size
    ]:
        raise UserError(
            f"{listed(idle)}: this design's size is given by --{effect.size}. Leave the rest out."
        )
    effect = replace(
        effect,
        rates=(rates[0] / 100, rates[1] / 100) if rates else effect.rates,
        within=within or effect.within,
        each=composites or lineups or max(effect.each, 2 * (within and is_memory)),
        sds=sds or effect.sds,
    )
    if effect.within and effect.each < 2 and effect.size != "targets":
        raise UserError("--within: everyone needs two composites or lineups. Raise their number.")
    stem = out.with_suffix("") if out.suffix.lower() in (".png", ".pdf", ".csv") else out
    files = [stem.with_name(f"{stem.name}.{kind}") for kind in ("png", "pdf", "csv")]
    if taken := [path for path in files if path.exists()]:
        raise UserError(f"{taken[0]}: it exists already, and is left as it is. Give another --out.")
    each_has = _numbers("judges", judges, 1, 200) if judges else effect.usual_judges
    say(str(effect) + "\nThat effect is from simulated people, and predicts nothing." * pilot)
    curve = analysis.power(effect, sizes.get(effect.size, effect.usual_sizes), each_has, runs, seed)
    contents = figure_files(analysis.power_figure(curve, effect), simulated=True)
    for path, content in zip(
        files, (contents["png"], contents["pdf"], csv_bytes(curve)), strict=True
    ):
        write_named(path, content)
    if is_memory:
        say(
            curve[[effect.size, "power"]]
            .rename(columns={"power": "simulated power (%)"})
            .to_string(index=False)
        )
    else:
        say("Simulated power (%), by the number of judges for each composite.")
        say("Count only judges who know the target, or whose lineup holds it.")
        say(curve.pivot(index=effect.size, columns="judges", values="power").to_string())
    say(f"Wrote {files[0]}, {files[1]} and {files[2]}.")


def _numbers(option: str, typed: str, least: int, most: int) -> list[int]:
    words = typed.replace(",", " ").split()
    if not 0 < len(words) <= 12 or not all(
        w.isdecimal() and least <= int(w) <= most for w in words
    ):
        raise UserError(f"--{option}: give up to 12 numbers from {least} to {most}, such as 10,20.")
    return sorted({*map(int, words)})
