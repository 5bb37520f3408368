"""A real studio on loopback, and a person at its page."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import expect

from browsing import serious_faults
from serving import request

PATIENCE = 240_000


class Studio:
    def __init__(self, folder):
        self.folder = folder
        self.process = subprocess.Popen(
            [sys.executable, "-m", "facerecall", "studio", str(folder), "--no-browser"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        line = self.process.stdout.readline()
        found = re.search(r"http://\S+", line)
        assert found, line + self.process.stdout.read()
        self.address = found[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        printed = self.process.communicate()[0]
        assert "Traceback" not in printed, printed

    def get(self, name):
        return request(f"{self.address}api/{name}").json

    def post(self, action, **message):
        """As a page that is up to date would."""
        return request(
            f"{self.address}api/{action}", {"version": self.get("state")["version"]} | message
        )

    def does(self, action, **message):
        """It must succeed, and so must any work that it starts."""
        before = self.get("state")["job"]
        reply = self.post(action, **message)
        assert reply.status == 200, reply.text
        while (job := self.get("state")["job"]) and job["state"] == "running":
            time.sleep(0.1)
        assert job == before or job["state"] == "done", job
        return reply.json["result"]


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
        box = self.page.get_by_label(label).first
        box.fill(text)
        box.blur()

    def adds(self, button, files):
        with self.page.expect_file_chooser() as chooser:
            self.click(button)
        chooser.value.set_files(files)

    def looks(self, name):
        """The page must pass axe. Set FACERECALL_SCREENSHOTS to a folder to keep its picture."""
        if folder := os.environ.get("FACERECALL_SCREENSHOTS"):
            self.page.wait_for_timeout(1200)
            self.page.screenshot(path=Path(folder, f"studio {name}.png"))
        assert not serious_faults(self.page)
        assert not self.faults
