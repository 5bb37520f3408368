"""A design to publish, in which the people in the photographs have codes in place of names."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from facerecall.authoring import outside
from facerecall.authoring.design_file import ABOUT, About
from facerecall.design.study import CATALOGUE
from facerecall.faces.catalogue import by_person, person_key, read_catalogue, write_catalogue
from facerecall.faces.photographs import OVERLAY_FOLDER
from facerecall.plumbing.files import write_whole
from facerecall.plumbing.spreadsheets import read_table, write_table
from facerecall.settings.models import FILLER_LISTS, FORMAT
from facerecall.settings.toml_files import read_toml
from facerecall.settings.writing import rewritten


def put_in_codes(files: Path, about: About, known: Mapping[str, str]) -> None:
    """Change an unpacked design. `known` has the codes that the tables use, by `person_key`."""
    entries = [e for e in read_catalogue(files / CATALOGUE) if e.role not in ("", "unused")]
    people = by_person(entries)
    hashed = sorted(
        people, key=lambda key: about.stimuli[f"stimuli/{people[key][0].photograph}"].sha256
    )
    codes = {key: f"T{number:04}" for number, key in enumerate(hashed, 1)} | dict(known)
    codes |= {key: rows[0].person for key, rows in people.items() if rows[0].famous}
    unused = {e.photograph for e in read_catalogue(files / CATALOGUE)} - {
        e.photograph for e in entries
    }
    paths = _numbered(about, unused)

    def coded(name: str) -> str:
        return codes.get(person_key(name), "") if name else ""

    def moved(name: str) -> str:
        return paths[f"stimuli/{name}"].removeprefix("stimuli/")

    write_catalogue(
        files / CATALOGUE,
        [
            replace(
                each,
                photograph=moved(each.photograph),
                person=coded(each.person),
                differs_from=tuple(
                    n for n in (coded(o) or o * (o == "everyone") for o in each.differs_from) if n
                ),
            )
            for each in entries
        ],
    )
    typed = read_toml(files / "study.toml", FORMAT)
    typed["practice_person"] = coded(typed.get("practice_person", ""))
    for target in typed["targets"]:
        target |= {n: coded(target[n]) for n in ("person", "innocent_suspect") if n in target}
        target |= {name: [*map(coded, target[name])] for name in FILLER_LISTS if name in target}
        if target.get("video"):
            target["video"] = moved(target["video"].replace("\\", "/"))
    write_whole(files / "study.toml", rewritten(typed).encode())
    plan = [*read_table(files / "plan.csv", ["target"]).values()]
    write_table(files / "plan.csv", [*plan[0]], [r | {"target": coded(r["target"])} for r in plan])
    if (table := files / outside.FOLDER / outside.TABLE).exists():
        rows = [*read_table(table, outside.COLUMNS).values()]
        for row in rows:
            row["image"] = moved(f"composites/{row['image']}").removeprefix("composites/")
            row["target"] = coded(row["target"])
        write_table(table, outside.COLUMNS, rows)
    for name in (name for name in about.stimuli if (files / name).exists()):
        content = (files / name).read_bytes()
        (files / name).unlink()
        if name in paths:
            write_whole(files / paths[name], content)
    cast = {
        person_key(coded(target)): tuple(person_key(coded(name)) for name in fillers)
        for target, fillers in about.cast.items()
        if coded(target)
    }
    stimuli = {new: about.stimuli[old] for old, new in paths.items()}
    changed = about.model_copy(update={"stimuli": stimuli, "cast": cast})
    write_whole(files / ABOUT, changed.model_dump_json(indent=1).encode())


def hide_other_names(files: Path) -> None:
    """The accepted names of targets who are not famous, and the makers of outside composites."""
    famous = {person_key(each.person) for each in read_catalogue(files / CATALOGUE) if each.famous}
    typed = read_toml(files / "study.toml", FORMAT)
    for target in typed["targets"]:
        if "names" in target and person_key(target["person"]) not in famous:
            target["names"] = [target["person"]]
    write_whole(files / "study.toml", rewritten(typed).encode())
    if (table := files / outside.FOLDER / outside.TABLE).exists():
        rows = [*read_table(table, outside.COLUMNS).values()]
        makers = [*dict.fromkeys(["", *(row["maker"] for row in rows)])]
        for row in rows:
            row["maker"] = row["maker"] and f"maker {makers.index(row['maker'])}"
        write_table(table, outside.COLUMNS, rows)


def _numbered(about: About, unused: set[str]) -> dict[str, str]:
    """A new path for each stimulus that is in use. Landmarks stay beside their photograph."""
    skipped = {PurePosixPath("stimuli", name).with_suffix("") for name in unused}
    stems: dict[PurePosixPath, str] = {}
    counts, paths = Counter[str](), {}
    for name in about.stimuli:
        path = PurePosixPath(name)
        if (stem := path.with_suffix("")) in skipped:
            continue
        top = path.parts[1] if len(path.parts) > 2 else "videos"
        if stem not in stems:
            counts[top] += 1
            stems[stem] = f"stimuli/{top}/{counts[top]:04}"
        is_named_for_nobody = top == OVERLAY_FOLDER or path.suffix == ".npz"
        paths[name] = name if is_named_for_nobody else stems[stem] + path.suffix
    return paths
