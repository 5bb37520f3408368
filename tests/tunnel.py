"""A stand-in for a tunnel and a poor connection, on loopback, in front of a test's own server."""

import http.client
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

FOREIGN = {
    "404": (404, "text/html", b"<h1>The tunnel is offline</h1>"),
    "413": (413, "text/plain", b"Too large"),
    "502": (502, "text/html", b"<h1>Bad gateway</h1>"),
    "sign-in": (200, "text/html", b"<h1>Sign in to this Wi-Fi</h1>"),
    "json": (200, "application/json", b'{"status": "maintenance"}'),
    "json 404": (404, "application/json", b'{"notice": "No such tunnel"}'),
}
FAULTS = [*FOREIGN, "lose request", "lose reply", "half a reply"]


class Tunnel(ThreadingHTTPServer):
    """`fault(action)` gives one of FAULTS, or None. It may also take its time."""

    daemon_threads = True

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.server, self.bytes_per_second = server, None
        self.fault = lambda action: None
        threading.Thread(target=self.serve_forever).start()

    def to(self, link):
        return link.replace(f":{self.server.port}/", f":{self.server_port}/")

    def handle_error(self, *_):
        pass

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._forward(None, None)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        fault = self.server.fault(urlsplit(self.path).path.rpartition("/")[2])
        if fault in FOREIGN:
            self._reply(*FOREIGN[fault])
        elif fault != "lose request":
            self._forward(body, fault)

    def _forward(self, body, fault):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.server.port, timeout=60)
        try:
            connection.request(self.command, self.path, body, {"content-type": "application/json"})
            reply = connection.getresponse()
            content = reply.read()
        except (OSError, http.client.HTTPException):
            return self._reply(*FOREIGN["404"])
        finally:
            connection.close()
        if fault == "lose reply":
            return None
        policy = reply.getheader("content-security-policy")
        most = len(content) // 2 if fault == "half a reply" else len(content)
        return self._reply(reply.status, reply.getheader("content-type"), content, policy, most)

    def _reply(self, status, kind, content, policy="", most=None):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(content)))
        self.send_header("content-security-policy", policy)
        self.end_headers()
        content, rate = content[:most], self.server.bytes_per_second
        with suppress(OSError):
            for start in range(0, len(content), 20_000):
                self.wfile.write(piece := content[start : start + 20_000])
                time.sleep(len(piece) / rate if rate else 0)

    def log_message(self, *_):
        pass
