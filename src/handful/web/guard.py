"""Keep other web sites, and bodies without end, away from a server on the user's machine."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_PHOTO_MEGABYTES = 100
MAX_OTHER_MEGABYTES = 8
MAX_DISCARDED_MEGABYTES = 1000
PHOTO_ROUTES = ("/predict", "/photos", "/thumbnail")
RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self.app, self.hosts = app, {"localhost", *map(str.lower, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        limit = MAX_PHOTO_MEGABYTES if scope["path"] in PHOTO_ROUTES else MAX_OTHER_MEGABYTES
        body = _Body(receive, headers, limit)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                await body.discard()
                for name, value in RESPONSE_HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        reason = self._objection(scope, headers)
        app = JSONResponse({"error": reason}, 403) if reason else self.app
        await app(scope, body.receive, send_with_headers)

    def _objection(self, scope: Scope, headers: Headers) -> str | None:
        host = headers.get("host", "")
        if not self._is_ours(host):
            return f"this server does not answer to '{host}'; see --allow-host"
        origin = headers.get("origin")
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        opens_page = (scope["method"], scope["path"]) == ("GET", "/")  # as by a link
        if (origin and origin.partition("://")[2] != host) or (foreign and not opens_page):
            return "requests from other web sites are refused"
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but not an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in self.hosts:
                return True
            reachable = any(each in self.hosts for each in ("0.0.0.0", "::"))
            return ipaddress.ip_address(name).is_loopback or reachable
        except ValueError:
            return False


class _Body:
    def __init__(self, receive: Receive, headers: Headers, megabytes: int) -> None:
        self._receive, self._megabytes = receive, megabytes
        self._declared = int(headers.get("content-length", 0))
        self._waits_to_be_asked = headers.get("expect", "").lower() == "100-continue"
        self._received, self._ended = 0, False

    async def receive(self) -> Message:
        if self._is_within(self._megabytes):
            message = await self._next()
            if self._is_within(self._megabytes):
                return message
        raise HTTPException(413, f"the upload is over the limit of {self._megabytes} MB")

    async def discard(self) -> None:
        """A client that sends everything before it reads would get a reset, and not the reply."""
        if self._received or not self._waits_to_be_asked:
            while not self._ended and self._is_within(MAX_DISCARDED_MEGABYTES):
                await self._next()

    async def _next(self) -> Message:
        message = await self._receive()
        self._received += len(message.get("body", b""))
        self._ended = not message.get("more_body")
        return message

    def _is_within(self, megabytes: int) -> bool:
        return max(self._declared, self._received) <= megabytes * 10**6
