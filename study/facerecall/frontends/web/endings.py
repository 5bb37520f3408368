"""A visitor's last page, and the way back to their panel."""

import re
from datetime import UTC, datetime
from urllib.parse import quote

from facerecall.frontends.web.arrivals import Arrivals
from facerecall.frontends.web.messages import Panel
from facerecall.frontends.web.visits import Reply
from facerecall.records.record import Record
from facerecall.settings.models import Settings


class Endings:
    """For one visitor. Each method gives a whole reply."""

    def __init__(self, settings: Settings, arrivals: Arrivals, role: str, panel: Panel | None):
        self._words, self._arrivals, self._panel = settings.text, arrivals, panel
        self._addresses = settings.online.endings(panel.panel if panel else "sona", role)

    def notice(self, name: str) -> Reply:
        """For someone who should try again in another way."""
        return {"notice": self._words[f"online_{name}"]}

    def no_place(self, reason: str) -> Reply:
        # Someone who is stopped halfway, through no fault of their own, has earned their reward.
        earned = self._addresses.finished if reason == "cannot_go_on" else ()
        address = earned[0] if earned else self._addresses.full
        return self._sent_to("notice", self._words[f"online_{reason}"], address)

    def declined(self) -> Reply:
        return self._sent_to("notice", self._words["online_declined"], self._addresses.declined)

    def took_part(self) -> Reply:
        return self._sent_to("notice", self._words["online_done"], self._addresses.screened_out)

    def finished(self, record: Record, kind: str, text: str) -> Reply:
        if record.lacks_consent:
            return self._sent_to(kind, text, self._addresses.declined)
        # Someone who is excluded after doing the work has earned their reward.
        was_sent_away = record.excluded and not any(a.shown.target for a in record.answers)
        if was_sent_away or self._is_for_a_later_sitting(record):
            return self._sent_to(kind, text, self._addresses.screened_out)
        return {kind: text} | self._reward(record, self._addresses.finished[: record.sittings_done])

    def between_visits(self, record: Record, return_code: str, *, is_early: bool) -> Reply:
        sent = next(event for event in reversed(record.events) if "away" in event.details)
        earliest, latest = record.expected_back or (datetime.now(UTC),) * 2
        reply = {
            "notice": self._words["online_early"] if is_early else sent.details["text"],
            "back": [earliest.isoformat(), latest.isoformat()],
            "wait_seconds": (earliest - datetime.now(UTC)).total_seconds(),
            "return_code": return_code,
        }
        addresses, done = self._addresses.finished, record.sittings_done
        if done >= len(addresses) or self._is_for_a_later_sitting(record):
            return reply  # the last address is for the end
        if reward := self._reward(record, addresses[:done]):
            # The page must not go on by itself, since the next sitting has a sign-up of its own.
            notice = f"{reply['notice']}\n\n{self._words['online_next_listing']}"
            reward |= {"notice": notice, "wait_seconds": None}
        return reply | reward

    def is_from_a_past_listing(self, record: Record) -> bool:
        """Going on from there would leave the next sitting unpaid. Only Prolific's link tells."""
        panel, done, addresses = self._panel, record.sittings_done, self._addresses.finished
        if not (panel and (panel.panel_study or panel.panel_session) and record.expected_back):
            return False
        has_own = done < len(addresses) and bool(addresses[done - 1])
        return has_own and not self._is_for_a_later_sitting(record)

    def _is_for_a_later_sitting(self, record: Record) -> bool:
        """An earlier sitting's address would hand this submission in with the wrong code."""
        own = self._arrivals.arrival(record.id, "", self._panel, record.sittings_done)
        return bool(self._panel) and own.sitting > record.sittings_done

    def _reward(self, record: Record, addresses: tuple[str, ...]) -> Reply:
        """By the last of those addresses, for the latest sign-up that has been earned."""
        if not (self._panel and addresses and addresses[-1]):
            return {}
        earned = [
            (each.sitting, each.panel_id == self._panel.panel_id, each.panel_id)
            for each in self._arrivals.submissions(record.id)
            if each.panel == self._panel.panel and each.sitting <= record.sittings_done
        ]
        return {"redirect": _filled(addresses[-1], max(earned)[-1])} if earned else {}

    def _sent_to(self, kind: str, text: str, address: str) -> Reply:
        if not self._panel:
            return {kind: text}
        if address:
            return {kind: text, "redirect": _filled(address, self._panel.panel_id)}
        return {kind: f"{text}\n\n{self._words[f'online_leave_{self._panel.panel}']}"}


def _filled(address: str, panel_id: str) -> str:
    return re.sub(r"XXXX|(?<==)XXX\b", quote(panel_id), address)
