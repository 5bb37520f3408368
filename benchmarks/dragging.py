"""How long the face takes to follow a dragged slider, against drawing that one face.

In the window, at 1920 x 1080 with software graphics, it is from the start of the drawing to the
end of the flip. In Chromium, on loopback, it is from the slider's move to the next frame that has
the new picture.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import REPOSITORY, milliseconds, record

# isort: split
import numpy as np
from playwright.sync_api import sync_playwright

from facerecall.authoring.creation import create_study
from facerecall.sessions.enrolment import Enrolment

sys.path.append(str(REPOSITORY / "tests"))
from browsing import Tab
from serving import Server
from station import virtual_screen
from support import CHANGE, scripted, take_part

ID, SLIDER = "online-001", "eyes.apart"
POSITIONS = [7, 8, 9, 10, 11, 5, 4, 3, 2, 1]
FOLLOW = """async ([name, position]) => {
    const input = document.querySelector(`[name="${name}"]`);
    const face = document.querySelector(".reference img");
    const loaded = new Promise((done) => (face.onload = done));
    const start = performance.now();
    input.value = position;
    input.dispatchEvent(new Event("input"));
    await loaded;
    await face.decode();
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def in_the_window(study):
    """Milliseconds to draw the face alone, and for a whole redraw."""
    from facerecall.frontends.psychopy.window import Window

    starts, alone, whole = [], [], []
    with (
        Enrolment(study).open("participant", ID) as session,
        Window(windowed=False, monitor=1, wording=session.manifest.wording) as window,
    ):
        x, y, width, height = window.prepare(session.view(sharp=True))["sliders"][SLIDER]
        window.wait(window.reveal() + 1, stop_at_escape=False)
        flip = window._window.flip

        def timed_flip():
            flip()
            whole.extend(1000 * (time.perf_counter() - starts.pop()) for _ in starts)

        def preview(slider, position):
            starts.append(time.perf_counter())
            return session.preview(slider, position)

        window.preview, window._window.flip = preview, timed_flip
        for number, position in enumerate(POSITIONS * 4):
            place = (x + round(width * (position - 0.5) / 11), y + height // 2)
            press = ["mousedown", "1"] * (number == 0)
            subprocess.run(["xdotool", "mousemove", *map(str, place), *press], check=True)
            window.wait(time.perf_counter() + 0.2, stop_at_escape=False)
            alone.append(milliseconds(lambda at=position: session.preview(SLIDER, at)))
    return alone, whole


def in_the_browser(study):
    with Server(study) as server, sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab, times = Tab(browser, server.participant, viewport={"width": 1920, "height": 950}), []
        for _ in range(3):  # a page keeps the pictures that it has had
            tab.page.reload()
            tab.wait()
            times += [tab.page.evaluate(FOLLOW, [SLIDER, position]) for position in POSITIONS]
        return times


def main():
    with TemporaryDirectory() as scratch, virtual_screen(1920, 1080) as display:
        os.environ["DISPLAY"] = display
        study = create_study(Path(scratch, "s"), "composite", sys.argv[1], left_out=print).folder
        actions = scripted(["skip", "skip", "skip", 3, 1, 4, 3, CHANGE, "adjust", "tab.eyes"])
        take_part(study, ID, answer=actions, until=lambda view: SLIDER in view.widgets.sliders)
        alone, window = in_the_window(study)
        times = {"the face alone": alone, "the window": window, "Chromium": in_the_browser(study)}
    record(
        "dragging",
        [
            {
                "redraw": name,
                "median_milliseconds": round(np.median(each), 1),
                "times_the_face": round(np.median(each) / np.median(alone), 2),
            }
            for name, each in times.items()
        ],
    )


main()
