"""Codes for the people in the photographs, whose names have no place in what is shared."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from facerecall.faces.catalogue import person_key
from facerecall.faces.sets import published_as


class Seen(NamedTuple):
    """One photograph of a person."""

    person: str
    sha256: str
    is_famous: bool = False


class FaceCodes:
    """Only the famous keep their names, and the people of a published set that is credited."""

    def __init__(self, *groups: Iterable[Seen], credit: str = "") -> None:
        """The numbers go by the photographs' hashes, group after group, and so tell no name."""
        self._shared: dict[str, str] = {}
        self.key: dict[str, str] = {}
        """Who each code stands for."""
        self._published: dict[str, str] = {}
        people, firsts = defaultdict(list), dict[str, tuple[int, str]]()
        for number, group in enumerate(groups):
            for each in dict.fromkeys(group):
                people[key := person_key(each.person)].append(each)
                firsts[key] = min(firsts.get(key, (number, each.sha256)), (number, each.sha256))
        for key in sorted(people, key=firsts.__getitem__):
            own, name = people[key], people[key][0].person
            files = {each.sha256: published_as(name, each.sha256, credit) for each in own}
            if all(files.values()):
                self._published |= files
            elif not any(each.is_famous for each in own):
                name = f"F{len(self.key) + 1:04}"
                self.key[name] = own[0].person
            self._shared[key] = name

    def __call__(self, name: str) -> str:
        """Empty for someone who was not seen."""
        return self._shared.get(person_key(name), "")

    def published_name(self, digest: str) -> str:
        """Of that file in its set, if its person goes by their name there."""
        return self._published.get(digest, "")
