"""How alike the faces of one set are, by the gallery's matcher and whatever their names say."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from facerecall.faces.catalogue import person_key
from facerecall.faces.survey import Surveyed
from facerecall.gallery.metric import Metric
from facerecall.gallery.texture import texture
from facerecall.plumbing.arrays import FloatArray, Pixels

# A score is in SDs above the usual pair of strangers in the set.
_SAME, _UNLIKE = 4.2, 2.0
_TAIL = 0.5  # strangers who score this much more are e times as rare
_LEAST_FACES, _FITTED_OF_EACH = 10, 2


def same_person_score(people: int) -> float:
    """Two faces that score more may be one person. A large set has more lookalikes."""
    return _SAME + _TAIL * math.log(max(1, people / 100))


def pair_scores(crops: Sequence[Pixels], fitted: Sequence[int]) -> FloatArray:
    """(crops, crops). All score 0 if too few are `fitted` to tell how alike strangers are."""
    if len(fitted) < _LEAST_FACES:
        return np.zeros((len(crops),) * 2)
    numbers = np.array([*map(texture, crops)])
    vectors = Metric.fit("texture", numbers[[*fitted]], 0).vectors(numbers)
    cosines = vectors @ vectors.T
    pairs = cosines[np.tri(len(cosines), k=-1, dtype=bool)]
    usual = np.median(pairs)
    return np.asarray((cosines - usual) / max(1.48 * np.median(np.abs(pairs - usual)), 1e-6))


class Resemblance:
    def __init__(self, faces: Sequence[Surveyed]) -> None:
        self.faces = faces
        self.people: dict[str, list[int]] = {}
        """The indexes of each person's photographs, by `person_key`."""
        for index, face in enumerate(faces):
            self.people.setdefault(person_key(face.entry.person), []).append(index)
        self.same = same_person_score(len(self.people))

    @cached_property
    def scores(self) -> FloatArray:
        """(faces, faces)"""
        # Many photographs of one person would teach the metric to ignore what they share.
        fitted = [index for own in self.people.values() for index in own[:_FITTED_OF_EACH]]
        return pair_scores([face.crop for face in self.faces], fitted)

    @cached_property
    def between_people(self) -> FloatArray:
        """(people, people): the score of one's closest photograph with all of the other's."""
        groups = [*self.people.values()]
        with_person = np.column_stack([self.scores[:, own].mean(axis=1) for own in groups])
        closest = np.array([with_person[own].max(axis=0) for own in groups])
        np.fill_diagonal(closest, 0)
        return np.asarray(np.maximum(closest, closest.T))

    def lookalikes(self, margin: float = 1) -> list[tuple[Surveyed, Surveyed]]:
        """The closest photographs of each two people who may be one, the most alike first."""
        groups, pairs = [*self.people.values()], []
        found = np.argwhere(np.triu(self.between_people > margin * self.same)).tolist()
        for one, other in sorted(found, key=lambda pair: -self.between_people[*pair]):
            block = self.scores[np.ix_(groups[one], groups[other])]
            row, column = divmod(int(block.argmax()), len(groups[other]))
            pairs.append((self.faces[groups[one][row]], self.faces[groups[other][column]]))
        return pairs

    def unlike_themselves(self) -> set[str]:
        """The people whose photographs seem to show several people."""
        return {
            key
            for key, own in self.people.items()
            if len(own) > 1
            and np.median(squareform(self.scores[np.ix_(own, own)], checks=False)) < _UNLIKE
        }

    def groups(self, *, by_names_too: bool) -> list[list[Surveyed]]:
        """The photographs, in groups that each seem to be one person."""
        gaps = np.maximum(2 * self.same - self.scores, 0)
        for own in self.people.values() if by_names_too else ():
            gaps[np.ix_(own, own)] = 0
        tree = linkage(squareform(gaps, checks=False), "average")
        numbers = fcluster(tree, self.same, "distance")
        alone = np.flatnonzero(np.bincount(numbers)[numbers] == 1)
        if 1 < len(alone) < len(numbers) / 4:
            # Where most have several photographs, two that are left over are likely to be a pair.
            scores = self.scores[np.ix_(alone, alone)] * (1 - np.eye(len(alone)))
            best = scores.argmax(axis=1)
            for one, other in enumerate(best):
                if best[other] == one and scores[one, other] > _UNLIKE:
                    numbers[alone[other]] = numbers[alone[one]]
        groups: dict[int, list[Surveyed]] = {}
        for face, group in zip(self.faces, numbers, strict=True):
            groups.setdefault(group, []).append(face)
        return [*groups.values()]
