"""Which browsers and which members of panels have which sessions."""

import threading
from pathlib import Path

from facerecall.frontends.web.messages import Panel
from facerecall.records.visitors import (
    UNDECIDED,
    Arrival,
    add_arrival,
    read_arrivals,
    write_arrivals,
)


class Arrivals:
    def __init__(self, private: Path) -> None:
        self._private, self._writing, self._is_rewritten = private, threading.Lock(), False
        self.all: list[Arrival] = []
        self._browsers: dict[str, list[str]] = {}
        self._members: dict[tuple[str, str], str] = {}
        self._submissions: dict[str, list[Arrival]] = {}
        for each in read_arrivals(private):
            self._remember(each)

    def in_browser(self, browser: str) -> list[str]:
        return self._browsers.get(browser, [])

    def of_member(self, panel: Panel) -> str | None:
        return self._members.get((panel.panel, panel.panel_id.casefold()))

    def submissions(self, id: str) -> list[Arrival]:
        """That session's arrivals from panels."""
        return self._submissions.get(id, [])

    def arrival(self, id: str, browser: str, panel: Panel | None, sittings_done: int) -> Arrival:
        """Unless its link says, a listing that no work was done under is for the next sitting."""
        new = Arrival(id, browser=browser)
        if panel:
            new = new._replace(**panel.model_dump(exclude={"sitting"}))
        if panel and panel.sitting:
            name = new.panel_session or f"sitting-{panel.sitting}"
            return new._replace(panel_session=name, sitting=panel.sitting)
        known = {each.listing: each.sitting for each in self.submissions(id) if each.sitting}
        following = min(max(known.values(), default=0), sittings_done) + 1
        return new._replace(sitting=known.get(new.listing, following))

    def add(self, new: Arrival, *, is_at_work: bool) -> None:
        """Someone who is early may have opened any later sitting's listing."""
        with self._writing:
            undecided = new._replace(sitting=UNDECIDED)
            own = self.submissions(new.id)
            is_bound = any(each.listing == new.listing and each.sitting for each in own)
            new = new if is_at_work or is_bound or not new.panel else undecided
            if new in own or (not new.panel and new.id in self.in_browser(new.browser)):
                return
            if not self._is_rewritten:  # so that it has today's columns
                write_arrivals(self._private, self.all)
                self._is_rewritten = True
            add_arrival(self._private, new)
            self._remember(new)

    def forget(self, id: str) -> None:
        with self._writing:
            if not (own := [each for each in self.all if each.id == id]):
                return
            kept = [each for each in self.all if each.id != id]
            write_arrivals(self._private, kept)
            self.all = kept
            self._submissions.pop(id, None)
            for each in own:
                self._browsers[each.browser].remove(id)
                self._members.pop((each.panel, each.panel_id.casefold()), None)

    def _remember(self, each: Arrival) -> None:
        self.all.append(each)
        self._browsers.setdefault(each.browser, []).append(each.id)
        if each.panel_id:
            self._members[each.panel, each.panel_id.casefold()] = each.id
            self._submissions.setdefault(each.id, []).append(each)
