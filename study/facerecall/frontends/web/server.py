"""Starting and stopping the server."""

import gc
import ipaddress
import re
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from facerecall.authoring.examples import example_notes
from facerecall.frontends.web.app import create_app
from facerecall.frontends.web.experimenter import personal_path, qr_png, shared_path
from facerecall.frontends.web.visitors import Visitors
from facerecall.frontends.web.warming import warm_up
from facerecall.plumbing.errors import UserError
from facerecall.plumbing.files import write_whole
from facerecall.records.locks import claiming

_SWEEP_SECONDS = 1
_OPEN_FILES = 10_000


def serve(
    folder: Path,
    host: str,
    port: int,
    url: str | None,
    say: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    """Returns after Ctrl-C."""
    if url and not re.fullmatch(r"https?://[^\s?#]+", url):
        raise UserError(
            f"--url {url}: give the address that visitors use, such as https://a.org/b."
        )
    public = f"{url.rstrip('/')}/" if url else None
    visitors = Visitors(folder)
    if problems := visitors.enrolment.archive.storage_problems():
        raise UserError(*problems)
    busy = "this study is being served already. Use that server, or stop it first."
    with claiming(visitors.keys.folder, busy) as lock, _listen(host, port) as listener:
        _make_room()
        warm_up(visitors.enrolment)
        visitors.start()
        gc.freeze()  # so that no collection stops to look through all that has been loaded
        _announce(visitors, listener, public, say, warn)
        stopped = threading.Event()
        threading.Thread(target=_sweep, args=(visitors, stopped), daemon=True).start()
        # With no access log, no visitor's address or link is written anywhere.
        config = uvicorn.Config(
            create_app(visitors, public, warn),
            access_log=False,
            log_level="error",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        stopped.set()
        visitors.stop()
        lock.release()
    say("Stopped. Every answer is saved, and the same command carries on with the same links.")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UserError(
            f"--host {host} --port {port}: it cannot be used ({error.strerror}). Give another "
            "port, or an address of this computer."
        ) from None


def _make_room() -> None:
    # A judge's request takes turns with any drawing several times, so keep the turns short.
    sys.setswitchinterval(0.0005)
    if sys.platform != "win32":  # each visitor holds three files open, and some systems allow 256
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _announce(
    visitors: Visitors,
    listener: socket.socket,
    public: str | None,
    say: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    keys, (host, port, *_) = visitors.keys, listener.getsockname()
    address = ipaddress.ip_address(host)
    name = socket.getfqdn() if address.is_unspecified else f"[{host}]" if ":" in host else host
    base = public or f"http://{name}:{port}/"
    if visitors.settings.has_judges:
        write_whole(qr := keys.folder / "judges.png", qr_png(base + shared_path(keys, "judge")))
        say(f"Judges: {base}{shared_path(keys, 'judge')}")
        say(f"Its QR code, for a slide: {qr}")
    if visitors.settings.protocol:
        say(f"First participant: {base}{personal_path(keys, 'online-001')}")
    say(f"Experimenter (keep it secret): {base}{shared_path(keys, 'experimenter')}")
    if address.is_loopback and not public:
        say("Only this computer can reach these. For other devices, add --host 0.0.0.0.")
    elif not base.startswith("https"):
        warn("Note: others on this network can read plain http. docs/online.md covers https.")
    if keys.door != "open":
        warn(f"Note: the study is {keys.door}. Open it on the experimenter's page.")
    for note in example_notes(visitors.enrolment.study):
        warn(f"Note: {note}")
    for problem in visitors.enrolment.obstacles():  # those who have begun can carry on
        warn(problem)
    say("Press Ctrl-C to stop.")


def _sweep(visitors: Visitors, stopped: threading.Event) -> None:
    while not stopped.wait(_SWEEP_SECONDS):
        visitors.release_dropouts()
