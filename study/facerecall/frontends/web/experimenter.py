"""What the experimenter's page shows."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Any

import segno

from facerecall.design.sets import built_cells
from facerecall.faces.photographs import open_photograph
from facerecall.faces.standardise import Picture
from facerecall.frontends.web.keys import Keys
from facerecall.frontends.web.pictures import addresses
from facerecall.frontends.web.visitors import Visitors
from facerecall.plumbing.errors import UserError
from facerecall.records.record import Record, composite_name
from facerecall.records.roster import Roster
from facerecall.sessions.counts import Counts

_THUMBNAIL, _MOST_LISTED = 160, 200


def shared_path(keys: Keys, name: str) -> str:
    """Of the judges' link, the link for a panel's participants, or the experimenter's page."""
    return f"{name}/{keys.key(name)}"


def personal_path(keys: Keys, id: str) -> str:
    return f"you/{id}.{keys.key('you', id)}"


def qr_png(address: str) -> bytes:
    segno.make_qr(address).save(content := io.BytesIO(), kind="png", scale=16, border=4)
    return content.getvalue()


def overview(visitors: Visitors, base: str) -> dict[str, Any]:
    """`base` is the address that links start from."""
    settings, keys = visitors.settings, visitors.keys
    with visitors.enrolment.roster() as roster:
        counts = visitors.enrolment.counts()
        people = sorted(roster.participants.values(), key=lambda r: r.manifest.person.slot)
        rows = [_participant(roster, counts, record) for record in people]
        states = {
            record.id: _state(roster, record) for record in (*people, *roster.judges.values())
        }
        damaged = dict(roster.damaged)
        judges = [states[record.id] for record in roster.judges.values()]
    states |= {name: f"damaged. {problem}" for name, problem in damaged.items()}
    used = sum(id.startswith("online-") for id in states)
    invited = [
        f"online-{number:03}" for number in range(1, settings.planned_participants + used + 1)
    ]
    dropouts = [
        f"{id}: {state}"
        for id, state in states.items()
        if not (state in ("finished", "running") or state.startswith("due"))
    ]
    return {
        "title": settings.title,
        "door": keys.door,
        "has_participants": bool(settings.protocol),
        "has_judges": settings.has_judges,
        "has_composites": bool(built_cells(settings)),
        "planned": settings.planned_participants,
        "participants_finished": len(counts.participants),
        "judges_finished": len(counts.judges),
        "judges_needed": counts.judges_needed,
        "waiting": counts.waiting,
        "quota": settings.judging.judges_per_participant,
        "participants": [
            row | {"composites": _composites(record)}
            for row, record in zip(rows, people, strict=True)
        ],
        "judges_running": judges.count("running"),
        "dropouts": len(dropouts),
        "some_dropouts": dropouts[:_MOST_LISTED],
        "judge_link": (link := base + shared_path(keys, "judge")),
        "qr": segno.make_qr(link).png_data_uri(scale=16, border=4),
        "panel_link": base + shared_path(keys, "build"),
        "personal": [
            {"id": id, "state": states.get(id, "not begun"), "link": base + personal_path(keys, id)}
            for id in invited
        ],
    }


def _participant(roster: Roster, counts: Counts, record: Record) -> dict[str, Any]:
    least = min((each.id for each in record.judgeable), key=counts.judged, default="")
    return {
        "id": record.id,
        "state": _state(roster, record),
        "is_judgeable": bool(least),
        "judged": counts.judged(least),
        "judging": counts.judging(least),
    }


def _state(roster: Roster, record: Record) -> str:
    # A running session's record is not reread, so its screen's number would be out of date.
    is_running = record.folder.name in roster.running and not (record.finished or record.excluded)
    return "running" if is_running else record.state(is_running=False)


def _composites(record: Record) -> list[dict[str, str]]:
    """Found on the disk, since a running session's record is not reread."""
    faults = {composite_name(made.trial): made.fault_words for made in record.constructions}
    return [
        {"picture": _thumbnail(path, path.stat().st_mtime_ns), "fault": faults.get(path.name, "")}
        for path in sorted(record.folder.glob("composite-*.png"))
    ]


@lru_cache(maxsize=2000)
def _thumbnail(path: Path, _: int) -> str:
    try:
        return addresses([Picture(open_photograph(path))], _THUMBNAIL)[0]
    except UserError:  # verify names it, and the page must still work
        return ""
