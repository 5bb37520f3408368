"""The time and memory of facerecall report, at the thesis's size and at ten times that."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from common import record

# isort: split
import psutil

from facerecall.authoring.creation import create_study
from facerecall.frontends.simulated.pilot import pilot


def measure(study):
    """Seconds, and the peak bytes of the command and its notebooks' Python together."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "facerecall", "report", study, "--pilot"]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def main():
    rows = []
    with TemporaryDirectory() as scratch:
        study = create_study(Path(scratch, "study"), "experiment1", "orl", left_out=print).folder
        for participants in (15, 150):
            pilot(study, participants, 20 * participants, seed=1)
            seconds, peak = measure(study)
            rows.append(
                {
                    "participants": participants,
                    "judges": 20 * participants,
                    "seconds": round(seconds, 1),
                    "times_the_first": round(
                        seconds / (rows[0]["seconds"] if rows else seconds), 1
                    ),
                    "peak_gigabytes": round(peak / 1e9, 2),
                    "simulated": 1,
                }
            )
    record("reporting", rows)


main()
