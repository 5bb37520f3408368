"""How long the face takes to follow a dragged slider, against drawing that one face.

In the window, at 1920 x 1080 with software graphics, it is from the mouse's event to the end of
the flip. The window draws the neighbouring notches ahead, so a jump takes longer than a step. In
Chromium, on loopback, it is from the slider's move to the next frame that has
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
STEPS, JUMPS = [7, 8, 9, 10, 11], [1, 4, 7, 10]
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
    from facerecall.frontends.psychopy.window import Window

    times, moves, flips = {"the face alone": [], "a step": [], "a jump": []}, [], []
    with (
        Enrolment(study).open("participant", ID) as session,
        Window(windowed=False, monitor=1, wording=session.manifest.wording) as window,
    ):
        view, window.preview = session.view(sharp=True), session.preview
        x, y, width, height = window.prepare(view)["sliders"][SLIDER]
        window.wait(window.reveal() + 1, stop_at_escape=False)
        flip, handle = window._window.flip, window._window.winHandle
        window._window.flip = lambda: (flip(), flips.append(time.perf_counter()))
        handle.push_handlers(on_mouse_drag=lambda *_: moves.append(time.perf_counter()))

        def drag(position, *more):
            place = (x + round(width * (position - 0.5) / 11), y + height // 2)
            subprocess.run(["xdotool", "mousemove", *map(str, place), *more], check=True)
            flips.clear()
            window.wait(time.perf_counter() + 0.15, stop_at_escape=False)

        drag(6, "mousedown", "1")
        for name, positions in [("a step", STEPS), ("a jump", JUMPS)] * 8:
            drag(6 if name == "a step" else 11)
            window.prepare(view)  # which forgets the faces that were drawn ahead
            window.wait(time.perf_counter() + 0.15, stop_at_escape=False)
            for position in positions:
                drag(position)
                times[name].append(1000 * (flips[0] - moves[-1]))
                alone = milliseconds(lambda at=position: session.preview(SLIDER, at))
                times["the face alone"].append(alone)
    return times


def in_the_browser(study):
    with Server(study) as server, sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab, times = Tab(browser, server.participant, viewport={"width": 1920, "height": 950}), []
        for _ in range(6):  # a page keeps the pictures that it has had
            tab.page.reload()
            tab.wait()
            times += [tab.page.evaluate(FOLLOW, [SLIDER, position]) for position in STEPS]
        return times


def main():
    with TemporaryDirectory() as scratch, virtual_screen(1920, 1080) as display:
        os.environ["DISPLAY"] = display
        study = create_study(Path(scratch, "s"), "composite", sys.argv[1], left_out=print).folder
        actions = scripted(["skip", "skip", "skip", 3, 1, 4, 3, CHANGE, "adjust", "tab.eyes"])
        take_part(study, ID, answer=actions, until=lambda view: SLIDER in view.widgets.sliders)
        times = in_the_window(study) | {"Chromium": in_the_browser(study)}
    record(
        "dragging",
        [
            {
                "redraw": name,
                "median_milliseconds": round(np.median(each), 1),
                "times_the_face": round(np.median(each) / np.median(times["the face alone"]), 2),
            }
            for name, each in times.items()
        ],
    )


main()
