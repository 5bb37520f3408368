"""An engine that starts from a description, and whose moves can be undone."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from facerecall.arrays import FloatArray
from facerecall.faces.recipe import WEIGHT_DECIMALS
from facerecall.faces.space import FaceSpace
from facerecall.search import create_engine


class Search:
    def __init__(
        self, space: FaceSpace, engine: Mapping[str, Any], description: Mapping[str, str]
    ) -> None:
        self.centre, self._narrowing = space.population.start(description)
        self._engines = [create_engine(space=space, **engine)]

    def weights(self, faces: int) -> FloatArray:
        """The current screen's (faces, dimensions) weights."""
        self._engines[-1].faces = faces
        return (self.centre + self._engines[-1].ask() @ self._narrowing).round(WEIGHT_DECIMALS)

    def move(self, position: int | None) -> None:
        """Pick the face at that position, from 1, or none of them."""
        self._engines.append(deepcopy(self._engines[-1]))
        self._engines[-1].tell([] if position is None else [position - 1])

    def back(self) -> None:
        self._engines.pop()
