"""Factors that belong to targets, such as their sex, and face spaces for such groups."""

from collections import Counter
from collections.abc import Sequence

from facerecall.faces.attributes import fits, numeric_columns
from facerecall.faces.catalogue import Entry, by_person, keyword
from facerecall.loading.matching import description
from facerecall.loading.roles import LEAST_TRAINING_PEOPLE
from facerecall.plumbing.errors import UserError, suggest
from facerecall.settings.factors import Levels
from facerecall.settings.models import Factors

TARGETS_IN_A_GROUP = 3
"""The least that init takes by itself, since groups are tested against how targets vary."""


def people_in(entries: Sequence[Entry], group: str) -> set[str]:
    """Those who fit COLUMN=VALUE, by `person_key`."""
    column, _, value = (keyword(word.strip()) for word in group.partition("="))
    people = by_person(entries)
    return {name for name, rows in people.items() if fits(description(rows), column, value)}


def training_group(entries: Sequence[Entry], group: str) -> set[str]:
    people = people_in([entry for entry in entries if entry.role == "training"], group)
    if len(people) < LEAST_TRAINING_PEOPLE:
        raise UserError(
            f'study.toml: training_group: {len(people)} training people fit "{group}", and a face '
            f"space needs {LEAST_TRAINING_PEOPLE}. Add photographs, or use one space for all."
        )
    return people


def levels_of_target(rows: Sequence[Entry], factors: Factors) -> Levels:
    """From one target's rows of faces.csv."""
    found = {}
    for column, levels in factors.items():
        own = [level for level in levels if people_in(rows, f"{column}={level}")]
        if len(own) != 1:
            raise UserError(
                f'study.toml: by_target.{column}: the target "{rows[0].person}" must fit one of '
                f"its levels ({', '.join(levels)}), and fits {len(own)}. Correct the levels, or "
                f"that person's {column} in stimuli/faces.csv."
            )
        found[column] = own[0]
    return found


def asked_for(typed: str, candidates: Sequence[Entry]) -> tuple[str, list[str]]:
    """The column and the levels that --target-factor names, as COLUMN or COLUMN=A,B."""
    column, _, named = (keyword(word.strip()) for word in typed.partition("="))
    column = "sex" if column == "gender" else column.replace(" ", "_")
    people = [description(rows) for rows in by_person(candidates).values()]
    if not (values := Counter(each[column] for each in people if column in each)):
        columns = sorted({name for each in people for name in each})
        remedy = suggest(column, columns) if columns else "Add a faces.csv with that column."
        raise UserError(f'--target-factor: the possible targets have no "{column}". {remedy}')
    common = [value for value, count in values.most_common() if count >= TARGETS_IN_A_GROUP]
    is_measure = column in numeric_columns(people)
    levels = [*dict.fromkeys(filter(None, map(str.strip, named.split(","))))]
    if len(levels := levels or ([] if is_measure else common)) < 2:
        example = "18-25,26-40" if is_measure else ",".join([*values, "other"][:2])
        raise UserError(f"--target-factor: name two groups or more, such as {column}={example}.")
    for level in (level for level in levels if not people_in(candidates, f"{column}={level}")):
        raise UserError(f'--target-factor: nobody has {column} "{level}". {suggest(level, values)}')
    return column, levels
