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
PHOTO_ROUTES = ("/predict", "/photos")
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
        headers, received = Headers(scope=scope), 0
        limit = MAX_PHOTO_MEGABYTES if scope["path"] in PHOTO_ROUTES else MAX_OTHER_MEGABYTES

        async def receive_within_limit() -> Message:
            nonlocal received
            if int(headers.get("content-length", 0)) <= limit * 10**6:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= limit * 10**6:
                    return message
            raise HTTPException(413, f"the upload is over the limit of {limit} MB")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in RESPONSE_HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        reason = self._objection(scope, headers)
        app = JSONResponse({"error": reason}, 403) if reason else self.app
        await app(scope, receive_within_limit, send_with_headers)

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
