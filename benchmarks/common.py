"""What the benchmarks share. Each takes one argument: london, or that set's folder."""

import os
import sys
import time
from pathlib import Path

# Before NumPy loads: timings are for one core.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from facerecall.faces.sets import obtain
from facerecall.faces.survey import survey
from facerecall.plumbing.spreadsheets import write_table

REPOSITORY = Path(__file__).parents[1]


def london(kind):
    face_set = obtain(sys.argv[1], Path())
    return survey(face_set.folder, [e for e in face_set.entries if e.kind == kind])[0]


def milliseconds(action):
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def record(name, rows):
    path = REPOSITORY / "results/benchmarks" / f"{name}.csv"
    write_table(path, list(rows[0]), rows)
    print(path.read_text())
