"""Turning what earlier releases stored into today's schema, as it is read. No file is changed."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from facerecall.design.people import Composite
from facerecall.design.planning.judged_sets import baseline_id
from facerecall.design.reading.logged import Event
from facerecall.faces.recipe import Recipe
from facerecall.plumbing.files import sha256

Stored = dict[str, Any]


def composite_id(maker: str, trial: int, face: Recipe) -> str:
    """It cannot be traced to its maker without the face, which a withdrawal removes."""
    return "c" + sha256(json.dumps([maker, trial, face.to_json()], sort_keys=True).encode())[:11]


def migrated_manifest(stored: Stored) -> Stored:
    """Its `format` stays, since it says how the log beside it is to be read."""
    if stored.get("format", 4) >= 4 or stored["person"]["role"] != "judge":
        return stored
    return stored | {"person": _judge(stored["person"], stored)}


def migrated_batch(stored: Stored) -> Stored:
    if stored.get("format") != 1:
        return stored
    pages = {code: p | {"judge": _judge(p["judge"], p)} for code, p in stored["pages"].items()}
    return stored | {"format": 2, "pages": pages}


def migrated_events(events: Sequence[Event], composites: Sequence[Composite]) -> list[Event]:
    """Before format 4, a judge's log held each composite's whole face in place of its ID."""
    ids = {c.face.weights: c.id for c in composites if isinstance(c.face, Recipe)}

    def named(face: Mapping[str, Any]) -> Mapping[str, Any]:
        id = ids.get(tuple(face.get("weights", ())))
        return {"composite": id} if id else face

    def migrated(details: Stored) -> Stored:
        reference = {"reference": named(details["reference"])} if "reference" in details else {}
        faces = {"faces": [*map(named, details["faces"])]} if "faces" in details else {}
        return details | reference | faces

    return [replace(event, details=migrated(event.details)) for event in events]


def _judge(judge: Stored, holder: Stored) -> Stored:
    """Before format 4, a judge named one maker, and held that maker's faces."""
    maker, kind = judge["participant"], judge.get("kind", "composites")
    version = maker.strip("()") if kind == "mock_witness" else ""
    composites = []
    for each in judge["composites"]:
        levels, target = each["target"].get("levels", {}), each["target"]["person"]
        own = [c for c in holder.get("conditions", ()) if c["levels"] == levels] or [holder]
        made = composite_id(maker, each["trial"], Recipe.model_validate(each["face"]))
        id = made if kind == "composites" else baseline_id(version, target)
        composites.append(each | {"id": id, "space_sha256": own[0]["space_sha256"]})
    rest = {name: value for name, value in judge.items() if name != "participant"}
    return rest | {"composites": composites, "version": version}
