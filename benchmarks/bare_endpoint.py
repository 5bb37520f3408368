"""The least that a server could do for a response: sync one line, and return a ready body."""

import os
import sys
from functools import cache
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response

from facerecall.plumbing.sockets import listen

app, log = FastAPI(), Path(sys.argv[1]).open("ab", buffering=0)  # noqa: SIM115


@cache
def body(size):
    return b'"%s"' % (b"a" * (size - 2))


@app.post("/{size}")
def answer(size: int, request: Request):
    """In a thread, as a server must sync, or each visitor would wait for all the others' disks."""
    log.write(b"%s\n" % str(request.url).encode())
    os.fsync(log.fileno())
    return Response(body(size), media_type="application/json")


listener = listen("127.0.0.1", 0)
print(listener.getsockname()[1], flush=True)
uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="error")).run([listener])
