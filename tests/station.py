"""A virtual screen, the real command running on it, and a hand on the mouse."""

import os
import subprocess
import sys
import time
from collections import deque
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from PIL import ImageGrab

from facerecall.records.log import read_log

PATIENCE = 90


@contextmanager
def virtual_screen(width, height):
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", f"{width}x{height}x24"]
    server = subprocess.Popen(
        [*command, "-nolisten", "tcp", "-noreset"], pass_fds=[write], stderr=subprocess.DEVNULL
    )
    os.close(write)
    try:
        with os.fdopen(read) as pipe:
            yield f":{pipe.readline().strip()}"
    finally:
        server.terminate()
        server.wait()


class Station:
    """It knows what is on the screen from the session's log, as soon as that is written."""

    def __init__(self, display, study, id, command="run", *, try_out=False):
        """For construct, `study` is the face space and `id` the folder."""
        self.display = display
        self.environment = os.environ | {"DISPLAY": display, "LC_ALL": "C.UTF-8"}
        sessions = study / ("results/tryouts/sessions" if try_out else "results/sessions")
        self.log = (id if command == "construct" else sessions / id) / "events.csv"
        self.seen = len(self.events())
        option = {"run": "--participant", "judge": "--judge", "construct": "--out"}[command]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "facerecall", command, study, option, id, *["--try"] * try_out],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def events(self):
        return read_log(self.log)[0] if self.log.exists() else []

    def next(self, *kinds):
        """Wait for the next event of one of these kinds."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            running = self.process.poll() is None
            for event in self.events()[self.seen :]:
                self.seen += 1
                if event.event in kinds:
                    return event
            assert running, self.process.stdout.read()
            time.sleep(0.02)
        raise AssertionError(f"no {kinds} event came")

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def point(self, screen, on):
        display = screen.details["display"]
        if isinstance(on, tuple) and on[0] == "place":
            x, y, width, height = display["places"]
            row, column = divmod(on[1] - 1, 150)
            x, y = x + int(width * (column + 0.5) / 150), y + int(height * (row + 0.5) / 200)
            width = height = 0
        elif isinstance(on, tuple):
            x, y, width, height = display["sliders"][on[0]]
            x, width = x + width * (on[1] - 1) // 11, width // 11
        else:
            x, y, width, height = (
                display["faces"][on - 1] if isinstance(on, int) else display["buttons"][on]
            )
        place = (x + width // 2, y + height // 2)
        self.xdotool("mousemove", *place)
        return place

    def settle(self, screen):
        """Wait until a person could have seen it."""
        age = datetime.now(UTC) - datetime.fromisoformat(screen.time)
        time.sleep(max(0, 0.52 - age.total_seconds()))

    def click(self, screen, on):
        """Click a face's position or a button's name."""
        self.point(screen, on)
        self.settle(screen)
        self.xdotool("click", 1)
        return self.next("response")

    def screenshot(self, name=None):
        """Set FACERECALL_SCREENSHOTS to a folder to keep the named ones."""
        image = ImageGrab.grab(xdisplay=self.display)
        if name and (folder := os.environ.get("FACERECALL_SCREENSHOTS")):
            Path(folder).mkdir(parents=True, exist_ok=True)
            image.save(Path(folder, f"{name}.png"))
        return image

    def keep_picture(self, name):
        """If pictures are being kept, of the screen once it has stopped changing."""
        if os.environ.get("FACERECALL_SCREENSHOTS"):
            seen = deque([None], 3)
            self.until(lambda: seen.append(self.screenshot(name)) or seen[0] == seen[-1])

    def answer_to_the_click(self):
        """Escape is handled after it, so the log then shows any that it gave."""
        self.xdotool("key", "Escape")
        return self.next("paused", "response").response

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return result

    def close(self):
        """Dismiss the last screen, and return what the command printed."""
        self.until(lambda: self.xdotool("key", "Escape") or self.process.poll() is not None)
        printed = self.process.stdout.read()
        assert self.process.returncode == 0, printed
        return printed
