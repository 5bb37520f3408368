"""A person at the studio's page."""

import os
from pathlib import Path

from playwright.sync_api import expect

from browsing import serious_faults

PATIENCE = 240_000


class User:
    def __init__(self, browser, studio, size=(1366, 768)):
        self.context = browser.new_context(viewport={"width": size[0], "height": size[1]})
        self.page, self.faults = self.context.new_page(), []
        self.page.on("pageerror", self.faults.append)
        self.page.on(
            "console", lambda m: "Security Policy" in m.text and self.faults.append(m.text)
        )
        self.page.on(
            "request",
            lambda r: r.url.startswith(("http://127.0.0.1:", "data:")) or self.faults.append(r.url),
        )
        self.page.goto(studio.address)

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click(timeout=PATIENCE)

    def go(self, step):
        self.page.get_by_role("navigation", name="Steps").get_by_role("link", name=step).click()
        expect(self.page.locator("h1")).to_contain_text(step)
        expect(self.page.locator("#page")).not_to_have_attribute(
            "data-version", "", timeout=PATIENCE
        )

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=PATIENCE)
        assert not self.faults

    def waits(self):
        """Until the work that has just been started is over."""
        expect(self.page.locator(".job")).to_be_visible(timeout=20_000)
        expect(self.page.locator(".job")).to_be_hidden(timeout=PATIENCE)

    def types(self, label, text):
        """Key by key, since `fill` would not notice a box that swallows them."""
        (box := self.page.get_by_label(label).first).click()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.type(text)
        expect(box).to_have_value(text)
        self.page.keyboard.press("Tab")
        expect(box).not_to_be_focused()

    def adds(self, button, files):
        with self.page.expect_file_chooser() as chooser:
            self.click(button)
        chooser.value.set_files(files)

    def looks(self, name):
        """The page must pass axe. Set FACERECALL_SCREENSHOTS to a folder to keep its picture."""
        if folder := os.environ.get("FACERECALL_SCREENSHOTS"):
            self.page.wait_for_timeout(1200)
            self.page.screenshot(path=Path(folder, f"studio {name}.png"))
        assert not (faults := serious_faults(self.page)), faults
        assert not self.faults
