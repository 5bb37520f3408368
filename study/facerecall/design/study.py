"""Loading a study's folder, and finding everything in it that would spoil a session."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from facerecall.design.counterbalance import assign_judge, assign_participant
from facerecall.design.lineups import Lineups
from facerecall.design.people import Composite, Photograph, Target
from facerecall.design.prepared import REBUILD, Prepared, read_prepared
from facerecall.design.protocol import Run, Script, read_script
from facerecall.design.roles import role_conflicts, too_few_training
from facerecall.design.settings import Settings
from facerecall.design.settings_file import read_settings
from facerecall.errors import UserError
from facerecall.faces.catalogue import Entry, by_person, read_catalogue
from facerecall.faces.landmarks import read_tem, tem_beside
from facerecall.faces.space import FaceSpace
from facerecall.files import sha256

CATALOGUE = "stimuli/faces.csv"
DEMONSTRATION = (
    "This face set has enough people for a demonstration, not for a study. Its face space is "
    "small and its lineups share fillers, which can give a target away."
)
_REHEARSED_SLOTS = 4


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: Settings
    targets: tuple[Target, ...]
    practice: Photograph | None
    space: FaceSpace
    space_path: Path
    space_sha256: str
    training_people: int
    protocol: Script
    judging: Script
    notes: tuple[str, ...]
    """Things to know that do not stop a session."""


def load_study(folder: Path) -> Study:
    """The study, or a UserError with all of its problems at once."""
    problems: list[str] = []
    settings = entries = prepared = space = lineups = None
    scripts = []
    with _collected(problems):
        settings = read_settings(folder / "study.toml")
    if not (folder / "study.toml").is_file():
        raise UserError(*problems)
    with _collected(problems):
        entries = read_catalogue(folder / CATALOGUE)
        problems += role_conflicts(entries, CATALOGUE) + too_few_training(entries, CATALOGUE)
    with _collected(problems):
        prepared = read_prepared(folder / "stimuli")
        space = _load_space(folder / "stimuli" / prepared.space_name, prepared)
    for path in (settings.protocol, settings.judging.protocol) if settings else ():
        with _collected(problems):
            scripts.append(read_script(folder, path))
    if entries and prepared:
        problems += _changes_since_building(folder / "stimuli", entries, prepared, space)
        if settings:
            lineups = Lineups(settings, entries, prepared)
            problems += lineups.problems
    if not (settings and prepared and space and lineups and lineups.targets and len(scripts) == 2):
        raise UserError(*dict.fromkeys(problems))
    study = Study(
        folder,
        settings,
        lineups.targets,
        lineups.practice,
        space,
        folder / "stimuli" / prepared.space_name,
        prepared.space_sha256,
        len(by_person(entry for entry in entries or () if entry.role == "training")),
        scripts[0],
        scripts[1],
        tuple(lineups.notes) + (DEMONSTRATION,) * settings.demonstration,
    )
    if problems := problems + _rehearse(study):
        raise UserError(*dict.fromkeys(problems))
    return study


@contextmanager
def _collected(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        problems.extend(error.problems)
    except FileNotFoundError as error:
        problems.append(f"{error.filename}: there is no such file. Put it back.")


def _load_space(path: Path, prepared: Prepared) -> FaceSpace:
    if not path.is_file() or sha256(path.read_bytes()) != prepared.space_sha256:
        raise UserError(
            f"{path}: the face space is missing, or is not the one that was built. "
            f"Put it back, or {REBUILD}."
        )
    return FaceSpace.load(path)


def _changes_since_building(
    stimuli: Path, entries: Sequence[Entry], prepared: Prepared, space: FaceSpace | None
) -> list[str]:
    problems: list[str] = []
    training = set()
    for entry in entries:
        path, measured = stimuli / entry.photograph, prepared.photographs.get(entry.photograph)
        if entry.role == "training":
            training.add(measured.sha256 if measured else "")
        if entry.role in ("", "unused") or not measured:
            continue
        with _collected(problems):
            tem = tem_beside(path)
            moved = tem and read_tem(tem) != measured.landmarks
            if moved or sha256(path.read_bytes()) != measured.sha256:
                problems.append(
                    f"{tem if moved else path}: it has changed since the face space was built. "
                    f"Put the old one back, or {REBUILD}."
                )
    if space and training != set(space.trained_on):
        problems.append(
            f"{CATALOGUE}: its training photographs are not those that the face space was fitted "
            f"on, so a target or filler could be in the space. To refit it, {REBUILD}."
        )
    return problems


def _rehearse(study: Study) -> list[str]:
    problems: list[str] = []
    mean_face = (0.0,) * study.space.dimensions
    composites = [Composite(trial=1, target=each, weights=mean_face) for each in study.targets]
    for slot in range(_REHEARSED_SLOTS):
        participant = assign_participant("rehearsal", slot, study.targets, study.practice)
        judge = assign_judge("rehearsal", slot, participant, composites)
        with _collected(problems):
            Run(study.protocol, study.settings, study.space, participant).rehearse()
        with _collected(problems):
            Run(study.judging, study.settings, study.space, judge).rehearse()
    return problems
