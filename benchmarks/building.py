"""The time and memory of facerecall space build, on 100 photographs and on 1,000.

London has 204, so each is saved several times, turned a little and with a different brightness.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import london, record

# isort: split
import numpy as np
from PIL import Image, ImageEnhance

from facerecall import FaceSpace
from facerecall.plumbing.progress import track


def main():
    faces, random, rows = london("neutral") + london("smiling"), np.random.default_rng(1), []
    with TemporaryDirectory() as scratch:
        folder, lines = Path(scratch), ["photograph,person"]
        for count in (100, 1000):
            for number in track(range(len(lines) - 1, count), "Making photographs"):
                face = faces[number % len(faces)]
                image = Image.open(face.path).rotate(
                    random.uniform(-8, 8), Image.BILINEAR, fillcolor="lightgrey"
                )
                ImageEnhance.Brightness(image).enhance(random.uniform(0.8, 1.1)).save(
                    folder / f"{number}.jpg"
                )
                lines.append(f"{number}.jpg,{face.entry.person}")
            (folder / "faces.csv").write_text("\n".join(lines))
            out, start = folder / f".{count}/space.npz", time.perf_counter()
            command = [sys.executable, "-m", "facerecall", "space", "build", folder, "--out", out]
            _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
            seconds = time.perf_counter() - start
            assert status == 0
            rows.append(
                {
                    "photographs": len(FaceSpace.load(out).trained_on),
                    "seconds": round(seconds),
                    "times_the_first": round(
                        seconds / (rows[0]["seconds"] if rows else seconds), 1
                    ),
                    "peak_gigabytes": round(usage.ru_maxrss / 2**20, 2),
                    "file_megabytes": round(out.stat().st_size / 1e6),
                }
            )
    record("building", rows)


main()
