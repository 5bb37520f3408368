"""A machine's measure of a composite: where its target ranks among the study's lineup faces."""

from collections.abc import Iterator, Sequence

from facerecall.design.kinds import Row
from facerecall.design.people import Judge, Participant, Photograph
from facerecall.faces.catalogue import person_key
from facerecall.faces.recipe import Recipe
from facerecall.faces.space import FaceSpace
from facerecall.gallery.index import Gallery, Member
from facerecall.gallery.reading import read_picture
from facerecall.gallery.texture import texture
from facerecall.records.materials import Materials
from facerecall.records.trials import Construction


class Baselines:
    """The gallery has no training face, since a composite is made of those and favours them."""

    def __init__(self, materials: Materials) -> None:
        self._materials = materials
        self._galleries: dict[frozenset[Photograph], Gallery] = {}

    def ranks(
        self, space: FaceSpace, maker: Participant | Judge, made: Construction
    ) -> Iterator[Row]:
        """None if the study has only one face to rank."""
        shown = [p for t in maker.targets for lineup in ((t.lineup,), *t.fillers) for p in lineup]
        if len(shown := [*shown, *maker.others]) < 2:
            return
        gallery, target = self._gallery(shown), made.target
        people, ranks = len(set(gallery.names)), []
        for picture in space.draw(
            [made.face.styled(outer="shown"), Recipe(weights=target.weights)]
        ):
            names = [match.name for match in gallery.matches(texture(picture.crop), people)]
            ranks.append(names.index(person_key(target.person)) + 1)
        yield {"machine_rank": ranks[0], "machine_rank_of_projection": ranks[1], "gallery": people}

    def _gallery(self, shown: Sequence[Photograph]) -> Gallery:
        if (key := frozenset(shown)) not in self._galleries:
            # One photograph of each, or someone with two would be found more easily.
            people = {person_key(p.person): p for p in sorted(key, key=lambda p: p.path)}
            self._galleries[key] = Gallery.of(
                [
                    Member.of(name, name, p.path, p.sha256, read_picture(picture))
                    for name, p in people.items()
                    for picture in self._materials.pictures([p], "whole")
                ]
            )
        return self._galleries[key]
