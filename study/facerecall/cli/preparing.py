"""Commands for setting a study up."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facerecall.cli.analysing import report
from facerecall.cli.options import Composites, Folder, Group
from facerecall.cli.output import command, left_out, say, warn
from facerecall.plumbing.english import listed, some_of
from facerecall.plumbing.errors import UserError

if TYPE_CHECKING:
    from facerecall.design.study import Study


def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo")) -> None:
    """Make, pilot and report four studies, offline."""
    from facerecall.authoring.creation import create_study

    studies = [
        folder / "experiment1",
        folder / "experiment2",
        folder / "composite",
        folder / "naming",
    ]
    for study in studies:
        say(f"\n{study}")
        if not (study / "study.toml").is_file():
            create_study(
                study,
                study.name,
                "orl",
                target_count=6 if study.name == "naming" else None,
                left_out=left_out,
            )
        simulate(study, *((4, 40) if study.name == "composite" else (None, None)))
        report(study, pilot=True)
    say("\nThose people were simulated. To try it yourself, as a participant and a judge:")
    for study in (studies[0], studies[2]):
        say(f"\n  {command('run', study, '--try', '--windowed')}")
        say(f"  {command('judge', study, '--try', '--windowed')}")


def init(
    folder: Folder,
    faces: Annotated[str, typer.Option(metavar="SET", help="orl, london, or a folder.")],
    protocol: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The template: naming, composite, delayed, lineup, evaluation, experiment1 or "
            "experiment2.",
        ),
    ] = None,
    design: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Or a design, from export --design."),
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="PERSON", help="Make this person a target. Repeatable."),
    ] = None,
    targets: Annotated[
        int | None, typer.Option(min=1, max=100, help="How many. Default: the protocol's number.")
    ] = None,
    target_faces: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Take the targets from this folder.")
    ] = None,
    familiar: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Well-known people: a familiar target and its fillers."
        ),
    ] = None,
    composites: Composites = None,
    target_factor: Annotated[
        str | None,
        typer.Option(metavar="COLUMN[=A,B]", help="Compare groups of targets, from faces.csv."),
    ] = None,
    space_for_each: Annotated[
        bool, typer.Option("--space-for-each", help="Give each of those groups a face space.")
    ] = False,
    group: Group = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed chooses other targets.")] = 1,
    fillers: Annotated[int, typer.Option(min=2, max=12, help="For each lineup.")] = 6,
) -> None:
    """Make a study from photographs."""
    from facerecall.authoring.creation import create_study
    from facerecall.authoring.identities import PAIRS_SHEET

    if design:
        if any((protocol, target, targets, target_factor, group, seed != 1, fillers != 6)):
            raise UserError(
                "--from: the design settles all else. Give it only folders of pictures."
            )
        _remake(folder, design, faces, [*filter(None, (target_faces, familiar, composites))])
        return
    if not protocol:
        raise UserError("Say which study to make: give --protocol NAME, or --from a design.")
    study = create_study(
        folder,
        protocol,
        faces,
        targets=target or (),
        target_count=targets,
        target_faces=target_faces,
        familiar=familiar,
        composites=composites,
        target_factor=target_factor,
        space_for_each=space_for_each,
        group=group or (),
        seed=seed,
        fillers=fillers,
        left_out=left_out,
    )
    _describe(study)
    if (folder / PAIRS_SHEET).exists():
        say(f"{folder / PAIRS_SHEET} shows the pairs that may be one person.")
        say(
            "One of each pair is unused. To use them, correct stimuli/faces.csv as said above, "
            f"give them a role there, and run: {command('rebuild', folder)}"
        )
    say(f"Then pilot it: {command('simulate', folder)}")


def _remake(folder: Path, design: Path, faces: str, others: list[Path]) -> None:
    from facerecall.authoring.remaking import remake_study

    differing, own_scripts = remake_study(folder, design, faces, others)
    if differing:
        warn(f"Note: The photographs differ from the design's. These do: {some_of(differing)}.")
    else:
        say("The photographs are the same as the design's.")
    say("The design's scripts and notebooks will run when you check, pilot or open the study.")
    if own_scripts:
        warn(
            "Note: They can do anything that you can on this computer. Go on only if you trust "
            f"their author, or have read these, which are not facerecall's: {listed(own_scripts)}."
        )
    else:
        say("They are the ones that come with facerecall, unchanged.")
    say(f"Next: {command('check', folder)}")


def rebuild(
    folder: Folder,
    recast: Annotated[bool, typer.Option("--recast", help="Choose the fillers again.")] = False,
    lineups: Annotated[
        int | None, typer.Option(min=1, max=3, help="Recast with so many for each target.")
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="PERSON", help="Recast with these targets. Repeatable."),
    ] = None,
    swap: Annotated[
        tuple[str, str, str] | None,
        typer.Option(metavar="TARGET OLD NEW", help="Replace one of a target's fillers."),
    ] = None,
    composites: Composites = None,
    refit: Annotated[
        bool, typer.Option("--refit", help="Fit the face space even if its faces are the same.")
    ] = False,
) -> None:
    """Catch up with changes to faces.csv or the pictures."""
    from facerecall.authoring import outside, rebuilding, recasting

    recasts = bool(recast or lineups or target)
    if sum(map(bool, (recasts, swap, composites or refit))) > 1:
        raise UserError("Those options make several changes. Run rebuild once for each.")
    if recasts:
        _describe(recasting.recast(folder, lineups, target or ()))
    elif swap:
        _describe(recasting.swap(folder, *swap))
    else:
        added = outside.read_list(composites, left_out) if composites else []
        _describe(rebuilding.rebuild(folder, added, refit=refit))


def check(
    folder: Folder,
    station: Annotated[
        bool, typer.Option("--station", help="Also try this computer's window, timing and sound.")
    ] = False,
) -> None:
    """List everything that would spoil a session."""
    from facerecall.authoring.examples import example_notes
    from facerecall.authoring.previews import draw_lineups
    from facerecall.frontends.checking import check_study
    from facerecall.frontends.psychopy.readiness import screen_notes

    study, problems = check_study(folder)
    if study:
        draw_lineups(study)
    if problems or not study:
        raise UserError(*problems)
    _describe(study)
    for note in (*example_notes(study), *screen_notes(study.settings)):
        warn(f"Note: {note}")
    if station:
        from facerecall.frontends.psychopy.self_test import try_station

        measured, problems = try_station(study.settings)
        say("\n".join(measured))
        if problems:
            raise UserError(*problems)
    say("The study is ready to run.")


def plan(
    folder: Folder,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Write every planned trial.")
    ] = None,
) -> None:
    """Show who will see what, and how evenly the design is crossed."""
    from facerecall.authoring.loading import load_study
    from facerecall.design import audit

    study = load_study(folder)
    rows = audit.planned_rows(study)
    for line in audit.summary(study, rows):
        say(line)
    if csv:
        audit.write_plan(csv, rows)
        say(f"Wrote {len(rows)} trials to {csv}.")
    if problems := audit.confounds(study):
        raise UserError(*problems)


def confirm(folder: Folder) -> None:
    """Say that you have looked at the lineups, and nobody stands out."""
    from facerecall.authoring import confirmation
    from facerecall.authoring.loading import load_study

    lineups = confirmation.confirm(load_study(folder))
    for lineup in lineups:
        say(f"Confirmed: {lineup.target} among {', '.join(lineup.fillers)}.")
    if not lineups:
        say("No lineup needs confirming.")


def simulate(
    folder: Folder,
    participants: Annotated[int | None, typer.Option(min=0, help="Default: as planned.")] = None,
    judges: Annotated[int | None, typer.Option(min=0, help="Default: as planned.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the simulated people.")] = 1,
    fresh: Annotated[bool, typer.Option("--fresh", help="Delete the old pilot first.")] = False,
) -> None:
    """Pilot a study with simulated people."""
    from facerecall.frontends.simulated.pilot import pilot

    totals = pilot(folder, participants, judges, seed, fresh=fresh)
    say(f"The pilot has {totals[0]} simulated participants and {totals[1]} simulated judges.")


def _describe(study: "Study") -> None:
    from facerecall.authoring.confirmation import refuse_unconfirmed
    from facerecall.authoring.previews import COMPOSITE_SHEET, LINEUP_SHEET
    from facerecall.authoring.rebuilding import CONTACT_SHEET
    from facerecall.authoring.roles import LEAST_TRAINING_PEOPLE
    from facerecall.design.study import CATALOGUE
    from facerecall.plumbing.errors import NoPlaceError
    from facerecall.settings.models import SOURCE

    say(
        f"There are {len(study.entries)} photographs of {study.people()} people, going by "
        f"{CATALOGUE}."
    )
    say(f"Targets: {', '.join(target.person for target in study.targets)}.")
    space = study.at({}).space
    for how, factors in study.settings.kinds_of_factor.items():
        for name, levels in factors.items():
            say(f"The factor {name} varies {how}: {', '.join(levels)}.")
    if sources := Counter(each.target.levels[SOURCE] for each in study.outside):
        say(
            f"Composites from elsewhere: {listed(f'{n} in {name}' for name, n in sources.items())}."
        )
        say(f"The judges' tasks: {listed(study.settings.judging.tasks)}.")
    if space:
        say(
            f"The face space has {space.dimensions} dimensions, from "
            f"{len(space.trained_on)} photographs of {study.people('training')} training people "
            f"(the least is {LEAST_TRAINING_PEOPLE})."
        )
    for note in study.notes:
        warn(f"Note: {note}")
    try:
        refuse_unconfirmed(study)
    except NoPlaceError as error:
        warn(str(error))
    sheets = [CONTACT_SHEET, LINEUP_SHEET, *[COMPOSITE_SHEET] * bool(study.outside)]
    say(f"Look at {listed(str(study.folder / each) for each in sheets)}.")
