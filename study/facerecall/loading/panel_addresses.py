"""Finding the panels' addresses by which people would not be paid."""

import re
from collections.abc import Iterator
from typing import get_args

from facerecall.design.study import Study
from facerecall.loading.rehearsal import rehearse, stand_ins
from facerecall.plumbing.english import counted
from facerecall.settings.factors import cells
from facerecall.settings.online import PLACE_FOR_THE_ID, Endings, PanelName


def address_problems(study: Study) -> Iterator[str]:
    settings = study.settings
    has_role = {"participant": settings.has_participants, "judge": settings.has_judges}
    for panel in get_args(PanelName):
        for role, other in (("participant", "judge"), ("judge", "participant")):
            endings, where = settings.online.endings(panel, role), f"online.{panel}.{role}s"
            found = [*_of_single_addresses(panel, endings)]
            if has_role[role]:
                found += _of_their_number(study, role, len(endings.finished))
            elif endings.finished and not settings.online.endings(panel, other).finished:
                found = [
                    ("finished", f"this study has no {role}s. Move the addresses to {other}s.")
                ]
            yield from (f"study.toml: {where}.{name}: {problem}" for name, problem in found)


def _of_single_addresses(panel: PanelName, endings: Endings) -> Iterator[tuple[str, str]]:
    named = [("finished", address) for address in endings.finished]
    named += [(name, address) for name, address in endings if name != "finished"]
    for name, address in named:
        if re.search("[,;]https?://", address):
            why = "is several addresses. Give each on its own."
        elif panel == "prolific" and re.search(
            r"[?&]cc=(&|$)|/submissions/complete/?\??$", address
        ):
            why = "lacks its completion code, so nobody would be paid. Copy all of it."
        elif panel == "prolific" and "survey_code=" in address:
            why = "is SONA's. Move it there."
        elif (panel, name) == ("sona", "finished") and not PLACE_FOR_THE_ID.search(address or "="):
            why = (
                "has no place for the student's code, so they would get no credit. Use SONA's "
                "client-side completion URL, which ends in survey_code=XXXX."
            )
        else:
            continue
        yield name, f"the address {address} {why}"


def _of_their_number(study: Study, role: str, addresses: int) -> Iterator[tuple[str, str]]:
    if addresses < 2:
        return
    sittings = [1]
    if role == "participant":
        conditions = cells(study.settings.between | study.settings.within)
        people = (each for levels in conditions for each in stand_ins(study, levels))
        sittings = [
            rehearse(study, each).record.sittings_done for each in people if each.role == role
        ]
    # With a factor within participants, one person's targets have different delays.
    least = min(sittings) if study.settings.within else max(sittings)
    if not least <= addresses <= max(sittings):
        yield (
            "finished",
            f"there are {addresses} addresses, and a {role} has "
            f"{counted(max(sittings), 'sitting')}. Give one for each sitting, or one for the end.",
        )
