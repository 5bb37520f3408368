"""The command that makes a study, from a template or from a design."""

from pathlib import Path
from typing import Annotated

import typer

from facerecall.cli.describing import describe
from facerecall.cli.options import Composites, Folder, Group
from facerecall.cli.output import command, left_out, say, warn
from facerecall.plumbing.english import listed, some_of
from facerecall.plumbing.errors import UserError


def init(
    folder: Folder,
    faces: Annotated[
        str,
        typer.Option(
            metavar="SET", help="Your folder of photographs, or the ready set london or orl."
        ),
    ],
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
        typer.Option(
            "--from",
            metavar="FILE",
            help="Make the study from an exported design, in place of a template.",
        ),
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="PERSON", help="Make this person a target. Repeatable."),
    ] = None,
    targets: Annotated[
        int | None,
        typer.Option(min=1, max=100, help="How many targets. Each template has a default."),
    ] = None,
    target_faces: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Take the targets from this folder.")
    ] = None,
    familiar: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Take a familiar target and its fillers from this folder of well-known people.",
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
    fillers: Annotated[
        int, typer.Option(min=2, max=12, help="How many fillers each lineup has.")
    ] = 6,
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
    describe(study)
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
