"""Everything that is needed to draw one face."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Weights = tuple[float, ...]
Outer = Literal["shown", "blurred", "hidden"]
Coloured = Literal["skin", "hair", "eyes"]
COLOURED: tuple[Coloured, ...] = ("skin", "hair", "eyes")

FEATURES = ("eyes", "brows", "nose", "mouth", "shape")
PARTS = (*FEATURES, "skin")
"""Between them, the parts hold all of a face's landmarks and colour."""
OVERLAYS = ("facial_hair", "glasses", "hat")
EIGENFEATURES = 4
"""Sliders for each feature, besides its MOVES."""
MOVES = {
    "eyes": ("up", "apart", "width", "height"),
    "brows": ("up", "apart", "width", "height"),
    "nose": ("up", "right", "width", "height"),
    "mouth": ("up", "right", "width", "height"),
    "shape": ("jaw", "chin"),
}
DETAILS = {
    "brows": ("thickness", "darkness"),
    "skin": ("lightness", "warmth", "lines", "stubble"),
    "ears": ("size", "out"),
}
"""Sliders for what a witness can say outright."""
SIDES = ("left", "right")
"""Of the picture. A slider such as eyes.up.left adds to eyes.up on that side."""
PAIRED = ("eyes", "brows", "ears")
MARKS = ("mole", "large_mole", "freckles", "scar_down", "scar_across")
NOTCHES = 5
"""A slider runs from -NOTCHES to NOTCHES."""
WEIGHT_DECIMALS = 4
"""Weights are rounded before they are drawn, so a log holds exactly what was shown."""


class Mark(BaseModel):
    """Its place is on the mean shape, in face lengths from between the eyes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: str
    right: float
    down: float


class Look(BaseModel):
    """What the witness sets by hand. It applies on top of the searched weights."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sliders: dict[str, float] = {}
    """Notches by name, such as face.caricature, scale.age, nose.height or eyes.type1."""
    hair: int | None = None
    """A style of the face space's library, from 0."""
    overlays: dict[str, str] = {}
    """The overlay's name, for any of OVERLAYS."""
    outer: Outer = "shown"
    colours: dict[str, str] = {}
    """The colour's name, for any of skin, hair, eyes.left and eyes.right."""
    marks: tuple[Mark, ...] = ()

    def notches(self, slider: str, side: str = "") -> float:
        return self.sliders.get(slider, 0) + self.sliders.get(f"{slider}.{side}", 0)


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    weights: Weights
    parts: dict[str, Weights] = {}
    """Weights that take the place of `weights` in those parts of the face."""
    look: Look = Field(default_factory=Look)

    def part(self, name: str) -> Weights:
        return self.parts.get(name, self.weights)

    def styled(self, **changes: Any) -> "Recipe":
        """The same face with those fields of its look changed."""
        return self.model_copy(update={"look": self.look.model_copy(update=changes)})

    def scaled(self, factor: float) -> "Recipe":
        """That many times as far from the mean face. What the witness set by hand stays."""

        def times(weights: Weights) -> Weights:
            return tuple(factor * each for each in weights)

        parts = {name: times(weights) for name, weights in self.parts.items()}
        return self.model_copy(update={"weights": times(self.weights), "parts": parts})

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)
