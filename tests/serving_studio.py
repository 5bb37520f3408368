"""A real studio on loopback, spoken to as its page does."""

import re
import subprocess
import sys
import time

from serving import request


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
