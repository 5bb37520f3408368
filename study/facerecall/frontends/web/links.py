"""A study's links."""

import re
from dataclasses import dataclass

from facerecall.frontends.web.keys import Keys


@dataclass(frozen=True)
class Link:
    role: str
    id: str = ""
    """Of a personal link."""
    is_shared: bool = False
    """For a computer at which one person follows another."""


_COMMON = {
    "judge": Link("judge"),
    "build": Link("participant"),
    "shared-judge": Link("judge", is_shared=True),
    "shared-build": Link("participant", is_shared=True),
}


def common_path(keys: Keys, name: str) -> str:
    """Of a link that many people use, or of the experimenter's page."""
    return f"{name}/{keys.key(name)}"


def personal_path(keys: Keys, id: str) -> str:
    return f"you/{id}.{keys.key('you', id)}"


def is_personal(id: str) -> bool:
    return bool(re.fullmatch(r"online-[s\d-]+", id))


def link_at(keys: Keys, name: str, key: str) -> Link | None:
    if name in _COMMON:
        return _COMMON[name] if keys.fits(key, name) else None
    id, _, own = key.rpartition(".")
    fits = name == "you" and is_personal(id) and keys.fits(own, name, id)
    return Link("participant", id) if fits else None
