"""A check that a judge is looking: one of the faces is an exact copy of the one above them."""

from collections.abc import Sequence

import numpy as np

from facerecall.design.context import Context, Step
from facerecall.design.screens import Face, Screen
from facerecall.faces.recipe import Recipe
from facerecall.settings.models import FILLERS


def check_attention(study: Context, just_seen: Sequence[Face]) -> Step[None]:
    """If one is still due. A study with no face space uses photographs that tell nothing new."""
    number = study.count("attention_check")
    if number > study.settings.judging.attention_checks:
        return
    random = np.random.default_rng(study.seed("attention_check", number))
    faces: tuple[Face, ...]
    if study.whole.has_space:
        # Made-up faces, so that the check says nothing about anyone in a lineup.
        everyones = np.random.default_rng([study.settings.seed, number])
        weights = everyones.standard_normal((FILLERS + 1, study.whole.space.dimensions)).round(2)
        faces = tuple(Recipe(weights=row) for row in random.permutation(weights).tolist())
        wanted: Face = Recipe(weights=weights[0].tolist())
    elif len(just_seen) > 1:
        faces = tuple(
            just_seen[index] for index in random.permutation(len(just_seen))[: FILLERS + 1]
        )
        wanted = faces[random.integers(len(faces))]
    else:
        raise ValueError("an attention check needs two photographs or more to choose from")
    text, answer = study.text("attention_check"), faces.index(wanted) + 1
    yield Screen("lineup", "attention_check", "", text, faces, reference=wanted, answer=answer)
