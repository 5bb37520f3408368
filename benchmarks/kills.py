"""Kill a session's process 100 times at random moments, and count what was lost."""

import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from common import REPOSITORY, record

# isort: split
import numpy as np

from facerecall.analysis.verifying.verify import verify
from facerecall.authoring.creation import create_study
from facerecall.plumbing.progress import track
from facerecall.records.archive import Archive

KILLS = 100
# It goes from one participant to the next, and prints each response once it is accepted.
STATION = """
import itertools, sys
from pathlib import Path
from facerecall.sessions.enrolment import Enrolment
from support import usual
enrolment = Enrolment(Path(sys.argv[1]))
finished = sum(each.finished for each in enrolment.archive.read_all()[0])
enrolment.study
print("ready", flush=True)
for number in itertools.count(finished):
    with enrolment.open("participant", f"p{number:03}") as session:
        while not session.finished:
            view = session.view()
            session.shown({})
            session.respond(view.token, answer := usual(view, picks=8))
            print(f"p{number:03} {view.token} {answer.choice} {answer.position}", flush=True)
"""


def main():
    random, accepted = np.random.default_rng(1), Counter()
    with TemporaryDirectory() as scratch:
        study = create_study(Path(scratch, "study"), "experiment2", "orl", left_out=print).folder
        for _ in track(range(KILLS), "Killing sessions"):
            command = [sys.executable, "-c", STATION, study]
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, cwd=REPOSITORY / "tests", text=True
            )
            assert process.stdout.readline() == "ready\n"
            time.sleep(random.uniform(0, 0.6))
            process.kill()
            accepted.update(line for line in process.stdout if line.endswith("\n"))
            assert process.wait() == -signal.SIGKILL
        archive = Archive(study, pilot=False)
        records, damaged = archive.read_all()
        responses = [(r.id, e) for r in records for e in r.events if e.event == "response"]
        logged = Counter(f"{id} {e.screen} {e.response} {e.position}\n" for id, e in responses)
        row = {
            "kills": KILLS,
            "sessions": len(records),
            "accepted": accepted.total(),
            "lost": (accepted - logged).total(),
            "doubled": len(responses) - len({(id, event.screen) for id, event in responses}),
            "problems": len(damaged) + len(verify(archive).problems),
        }
    record("kills", [row])


main()
