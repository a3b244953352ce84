"""Who may talk to the server.

Every request must be addressed to this computer. Another web site may link to a page, but may
change nothing. When the server is open to a network, every request also needs the secret token
from the QR code.
"""

from __future__ import annotations

import ipaddress
import secrets
from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from village.words import Lang, Text

TOKEN_COOKIE = "village_token"
# A phone that has scanned the QR code keeps the token in a cookie for a week.
TOKEN_KEPT_S = 7 * 24 * 3600
# Every response gets these headers, unless its route has set a header of the same name.
DEFAULT_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def language(headers: Mapping[str, str], forced: Lang | None) -> Lang:
    """Return `forced`, or else the first of the browser's languages that we speak, or English.

    Browsers list their languages in order of preference, so we ignore weights such as `q=0.8`.
    """
    if forced:
        return forced
    for entry in headers.get("accept-language", "").split(","):
        code = entry.strip().lower()[:2]
        if code in list(Lang):
            return Lang(code)
    return Lang.EN


class Guard:
    """The ASGI middleware that refuses unwanted requests, and adds `DEFAULT_HEADERS` to answers.

    `token` is `None` when only this computer can reach the server. `host` is the value of `--host`.
    """

    def __init__(
        self, app: ASGIApp, token: str | None, lang: Lang | None, host: str | None
    ) -> None:
        self.app = app
        self.token = token
        self.lang = lang
        self.host = host and host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "http":
            responder = self._intercept(Request(scope)) or self.app
            await responder(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        """Return the answer to a request that must not reach the routes, or else `None`."""
        host = request.headers.get("host", "")
        if not self._is_our_host(host) or _is_forged_by_another_site(request, host):
            return self._refusal(request, "page.foreign")
        if not self.token:
            return None
        if self._is_token(request.query_params.get("token")) and request.method == "GET":
            return _move_token_to_cookie(request, self.token)
        if self._is_token(request.cookies.get(TOKEN_COOKIE)):
            return None
        return self._refusal(request, "page.no_token")

    def _is_our_host(self, host: str) -> bool:
        """Return whether this value of the Host header surely means our server.

        Another site could point its own name at this computer, and so read the tables (DNS
        rebinding). We therefore accept no name but `localhost` and the name given with `--host`.
        A numeric address must be a loopback address, unless the server is open to a network.
        """
        if "@" in host:
            return False
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in ("localhost", self.host):
                return True
            address = ipaddress.ip_address(name)
        except ValueError:
            return False
        is_open_to_network = bool(self.token)
        return address.is_loopback or is_open_to_network

    def _is_token(self, given: str | None) -> bool:
        if not self.token or not given:
            return False
        return secrets.compare_digest(given.encode(errors="replace"), self.token.encode())

    def _refusal(self, request: Request, message_key: str) -> Response:
        lang = language(request.headers, self.lang)
        return PlainTextResponse(Text(message_key).say(lang), 403)


def _is_forged_by_another_site(request: Request, host: str) -> bool:
    """Return whether another site made this request, other than by a plain link to our page."""
    origin = request.headers.get("origin")
    has_foreign_origin = origin not in (None, f"http://{host}")
    is_marked_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    is_plain_link = not origin and request.method in ("GET", "HEAD")
    return (has_foreign_origin or is_marked_foreign) and not is_plain_link


def _move_token_to_cookie(request: Request, token: str) -> Response:
    """Redirect to the same page without the token, so that the address bar does not show it."""
    # A browser would take a path that begins with two slashes for the name of another host.
    path = "/" + request.url.path.lstrip("/\\")
    response = RedirectResponse(path, 303)
    response.set_cookie(TOKEN_COOKIE, token, max_age=TOKEN_KEPT_S, httponly=True, samesite="lax")
    return response
