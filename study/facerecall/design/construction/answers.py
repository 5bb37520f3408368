"""Answering one screen of the search, click by click: with picks, or with a rating of each face."""

from dataclasses import dataclass, field, replace

from facerecall.design.running.context import Context
from facerecall.design.screens import FACE, RATED, Screen


@dataclass
class Answer:
    picks: list[int] = field(default_factory=list)
    """Positions from 1, best first. With none and no ratings, it means "none of these"."""
    ratings: list[int] = field(default_factory=list)
    is_partial: bool = False
    """Whether Stop came before all the picks or ratings. A face that has no rating has 0."""

    @property
    def best(self) -> int | None:
        """Of equal ratings, the first."""
        if self.ratings:
            return self.ratings.index(max(self.ratings)) + 1
        return self.picks[0] if self.picks else None


class Picking:
    def __init__(self, study: Context, where: str, wanted: int) -> None:
        self._study, self._where, self._wanted = study, where, wanted
        self._picks: list[int] = []

    @property
    def begun(self) -> bool:
        return bool(self._picks)

    @property
    def has_a_pick(self) -> bool:
        return self.begun

    def so_far(self) -> Answer:
        return Answer(self._picks, is_partial=True)

    def dress(self, grid: Screen) -> Screen:
        prompt = self._study.text("next_pick" if self._picks else f"construct_{self._where}")
        marks = {position: str(rank) for rank, position in enumerate(self._picks, 1)}
        notes = {"picks": self._wanted, "picked": [*self._picks]} if self._wanted > 1 else {}
        return replace(
            grid,
            text=f"{prompt} {grid.text}".strip(),
            widgets=replace(grid.widgets, marks=marks, picks=self._wanted),
            notes={**grid.notes, **notes},
        )

    def take(self, choice: str, position: int | None) -> Answer | None:
        """The answer, once it is whole."""
        if position in self._picks:
            self._picks.remove(position)
        elif position:
            self._picks.append(position)
        return Answer(self._picks) if len(self._picks) == self._wanted else None


class Rating:
    """A number rates the framed face, and the frame moves on. A click on a face frames it."""

    def __init__(self, study: Context, where: str, faces: int, top: int) -> None:
        self._study, self._where = study, where
        self._scale = {f"rate.{rating}": rating for rating in range(1, top + 1)}
        self._ratings, self._current = [0] * faces, 1

    @property
    def begun(self) -> bool:
        return any(self._ratings)

    @property
    def has_a_pick(self) -> bool:
        """The best of a few ratings may be a face that was not liked at all."""
        return max(self._ratings) > len(self._scale) / 2

    def so_far(self) -> Answer:
        return Answer(ratings=self._ratings, is_partial=True)

    def dress(self, grid: Screen) -> Screen:
        study, done = self._study, all(self._ratings)
        prompt = study.text("all_rated" if done else f"rate_{self._where}", top=len(self._scale))
        scale = {name: str(rating) for name, rating in self._scale.items()} | study.buttons(RATED)
        # Once all are rated, Stop waits until they are handed in, so that they are not lost.
        widgets = replace(
            grid.widgets,
            buttons=scale | dict(grid.widgets.buttons),
            disabled=grid.widgets.disabled | {"stop" if done else RATED},
            scale=tuple(scale),
            marks={at: str(rating) for at, rating in enumerate(self._ratings, 1) if rating},
            current=self._current,
            staying=frozenset([FACE, *self._scale]),
        )
        notes = {**grid.notes, "ratings": [*self._ratings], "rating": self._current}
        return replace(grid, text=f"{prompt} {grid.text}".strip(), widgets=widgets, notes=notes)

    def take(self, choice: str, position: int | None) -> Answer | None:
        """The answer, once it is handed in."""
        if position:
            self._current = position
        elif choice in self._scale:
            self._ratings[self._current - 1] = self._scale[choice]
            left = [at for at, rating in enumerate(self._ratings, 1) if not rating]
            self._current = [*(at for at in left if at > self._current), *left, self._current][0]
        return Answer(ratings=self._ratings) if choice == RATED else None
