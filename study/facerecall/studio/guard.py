"""What every request goes through. Only this computer's own page, with the key, gets an answer."""

import hmac

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_MESSAGE_BYTES = 2_000_000
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; frame-src 'self' http://127.0.0.1:*; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, key: str, port: int) -> None:
        self._app, self._key = app, key
        self._hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal[1], refusal[0]) if refusal else self._app
        await app({**scope, "root_path": f"/{self._key}"}, receive, with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers, key = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0]
        host = headers.get("host", "")
        # Another site's name can be made to lead here, so the name that was asked for is checked.
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "The studio answers only its own page."
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return 403, "The studio answers only its own page. Paste its address into a new tab."
        if not hmac.compare_digest(key.encode(), self._key.encode()):
            return 404, "This is not the studio's address. Use the one that the command printed."
        length = headers.get("content-length", "")
        if scope["method"] == "POST" and not (
            length.isdecimal() and int(length) <= MOST_MESSAGE_BYTES
        ):
            return 413, f"Give a length, of at most {MOST_MESSAGE_BYTES} bytes."
        return None
