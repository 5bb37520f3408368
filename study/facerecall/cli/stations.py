"""Commands for copies of a study that run apart."""

from pathlib import Path
from typing import Annotated

import typer

from facerecall.cli.options import Folder
from facerecall.cli.output import command, say, warn
from facerecall.plumbing.errors import UserError


def station(
    folder: Folder,
    number: Annotated[
        int, typer.Argument(metavar="NUMBER", help="This copy's number, counting from 1.")
    ],
    of: Annotated[int, typer.Option(metavar="N", help="How many copies will run.")],
) -> None:
    """Give this copy its own IDs and share of the plan."""
    from facerecall.design.planning.stations import MOST_STATIONS, Share, Station
    from facerecall.records.archive import Archive
    from facerecall.records.station_file import read_station, write_station
    from facerecall.settings.study_toml import read_settings

    if not 1 <= number <= of <= MOST_STATIONS:
        raise UserError(
            f"There is no station {number} of {of}. Number the copies from 1, up to "
            f"{MOST_STATIONS} of them, and give how many there are with --of."
        )
    archive, own = Archive(folder, pilot=False), Station(number=number, of=of)
    settings = read_settings(folder / "study.toml")
    write_station(archive, own)
    say(f"{folder} is station {number} of {of}.")
    if planned := settings.planned_participants:
        share = sum(map(Share(settings, read_station(archive)).__contains__, range(planned)))
        say(f"Its share is {share} of the {planned} participants.")
    if of > 1:
        say("Give each other copy its own number. Bring them together with facerecall merge.")


def merge(
    folder: Folder,
    others: Annotated[list[Path], typer.Argument(metavar="OTHER...", help="The other copies.")],
) -> None:
    """Bring in the sessions of other copies of the study."""
    from facerecall.records.archive import Archive
    from facerecall.sessions import merging
    from facerecall.sessions.changes import notes_on_people
    from facerecall.sessions.counts import Counts
    from facerecall.settings.study_toml import read_settings

    outcome = merging.merge(folder, others)
    records = Archive(folder, pilot=False).read_all()[0]
    settings = read_settings(folder / "study.toml")
    counts = Counts(settings, records)
    for note in (*outcome.notes, *counts.shared_slots, *notes_on_people(settings, counts)):
        warn(f"Note: {note}")
    kinds = ", ".join(f"{count} {kind}" for kind, count in outcome.sessions.items())
    say(f"Sessions: {kinds or 'none to merge'}. {folder} now has {len(records)}.")
    if outcome.problems:
        raise UserError(*outcome.problems)
    say(f"To check them: {command('verify', folder)}")
