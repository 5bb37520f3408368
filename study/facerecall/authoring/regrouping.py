"""Correcting who is who in faces.csv. Each function gives the cells to change, by photograph."""

from collections.abc import Collection, Sequence

from facerecall.faces.catalogue import Entry, by_person, person_key, plain_name
from facerecall.loading.roles import is_apart
from facerecall.plumbing.errors import UserError

Cells = dict[str, dict[str, str]]


def moved(
    entries: Sequence[Entry], photographs: Collection[str], name: str, cast: Collection[str]
) -> Cells:
    """Make those photographs the named person's, who may be new. `cast` has `person_key`s."""
    people, key = by_person(entries), person_key(name := plain_name(name))
    staying = [row for row in people.get(key, ()) if row.role != "unused"]
    cells = {}
    for old, rows in people.items():
        going = [row for row in rows if row.photograph in photographs and old != key]
        if old in cast and going and all(row in going or row.role == "unused" for row in rows):
            raise UserError(
                f'"{rows[0].person}" is a target or a filler, and would have no photograph. '
                "Keep that name, or replace them in the study first."
            )
        for row in going:
            role = staying[0].role if staying else "unused" if old in cast else row.role
            is_spare = role == "training" and bool(staying) and row.kind != staying[0].kind
            cells[row.photograph] = {
                "person": people[key][0].person if key in people else name,
                "role": "unused"
                if is_spare or (row.role == "unused" and role == "training")
                else role,
            }
    return cells


def told_apart(entries: Sequence[Entry], one: str, other: str, free_role: str) -> Cells:
    """They are two people. Whoever was set aside for the doubt gets any `free_role`."""
    people = by_person(entries)
    first = people[person_key(one)][0]
    cells = {first.photograph: {"differs_from": "; ".join([*first.differs_from, other])}}
    for rows in (people[person_key(one)], people[person_key(other)]):
        if free_role and all(row.role == "unused" for row in rows) and not is_apart(rows[0]):
            kind = min((row.kind for row in rows), key=lambda kind: ("neutral" not in kind, kind))
            for row in rows:
                if row.kind == kind or free_role != "training":
                    cells.setdefault(row.photograph, {})["role"] = free_role
    return cells
