"""Codes for the people in the photographs, whose names have no place in open data."""

from collections.abc import Mapping

import pandas as pd

from facerecall.analysis.results import Results
from facerecall.authoring.roles import TARGET_FOLDER
from facerecall.faces.catalogue import person_key
from facerecall.faces.sets import LONDON_CREDIT, ORL_CREDIT
from facerecall.plumbing.files import sha256

_NAMING = ("target", "picked", "members", "match")
_BETWEEN_MEMBERS = ";"


def names_are_codes(results: Results) -> bool:
    """As in the published sets."""
    targets = [each for record in results.records for each in record.manifest.person.targets]
    credits = {record.manifest.settings.credit for record in results.records}
    has_own = any(each.lineup.path.startswith(f"{TARGET_FOLDER}/") for each in targets)
    return credits <= {ORL_CREDIT, LONDON_CREDIT} and not has_own


def face_codes(results: Results, secret: str) -> dict[str, str]:
    """By `person_key`. A famous target needs none."""
    if names_are_codes(results):
        return {}
    targets = [each for record in results.records for each in record.manifest.person.targets]
    famous = {person_key(p.person) for each in targets if each.famous for p in each.photographs}
    names = {person_key(p.person) for r in results.records for p in r.manifest.person.photographs}
    names |= {person_key(name) for name in results.tables["mugshots"]["match"]}
    shuffled = sorted(names - famous, key=lambda name: sha256(f"{secret}{name}".encode()))
    return {name: f"F{number:04}" for number, name in enumerate(shuffled, 1)}


def with_codes(frame: pd.DataFrame, codes: Mapping[str, str]) -> pd.DataFrame:
    def coded(name: str) -> str:
        return codes.get(person_key(name), name)

    def all_coded(names: str) -> str:
        return _BETWEEN_MEMBERS.join(sorted(map(coded, names.split(_BETWEEN_MEMBERS))))

    if not codes:
        return frame
    changed = {
        column: frame[column].map(all_coded if column == "members" else coded, na_action="ignore")
        for column in _NAMING
        if column in frame
    }
    if {"condition", "target"} <= set(frame.columns):
        is_target = (frame["condition"] == frame["target"]).fillna(False)
        changed["condition"] = frame["condition"].mask(is_target, changed["target"])
    return frame.assign(**changed).drop(columns="photograph", errors="ignore")
