"""Who may talk to the server: the Host, the Origin and, on a network, the token."""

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

COOKIE = "village_token"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def language(headers: Mapping[str, str], forced: Lang | None) -> Lang:
    """Browsers list their languages in order of preference."""
    wanted = (part.strip().lower()[:2] for part in headers.get("accept-language", "").split(","))
    return forced or next((Lang(code) for code in wanted if code in list(Lang)), Lang.EN)


def _is_ours(host: str, lan: bool, own_name: str | None) -> bool:
    """Any name but localhost, or that of --host, could be another site's, pointed here to read the tables."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return "@" not in host and (
            name in ("localhost", own_name) or ipaddress.ip_address(name).is_loopback or lan
        )
    except ValueError:
        return False


class Guard:
    def __init__(
        self, app: ASGIApp, token: str | None, lang: Lang | None, host: str | None
    ) -> None:
        self.app, self.token, self.lang, self.host = app, token, lang, host and host.lower()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif scope["type"] == "http":
            await (self._instead(Request(scope)) or self.app)(scope, receive, send_with_headers)

    def _instead(self, request: Request) -> Response | None:
        """The answer to a request that may not go further."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        foreign = origin not in (None, f"http://{host}") or request.headers.get(
            "sec-fetch-site"
        ) in (
            "cross-site",
            "same-site",
        )
        if not _is_ours(host, bool(self.token), self.host) or (
            foreign and (origin or request.method not in ("GET", "HEAD"))
        ):
            return self._refusal(request, "page.foreign")
        if not self.token:
            return None
        if self._is_token(request.query_params.get("token")) and request.method == "GET":
            # The token moves to a cookie, out of the address bar and the history.
            response = RedirectResponse("/" + request.url.path.lstrip("/\\"), 303)
            response.set_cookie(
                COOKIE, self.token, max_age=7 * 24 * 3600, httponly=True, samesite="lax"
            )
            return response
        return (
            None
            if self._is_token(request.cookies.get(COOKIE))
            else self._refusal(request, "page.no_token")
        )

    def _is_token(self, given: str | None) -> bool:
        return bool(
            self.token
            and given
            and secrets.compare_digest(given.encode(errors="replace"), self.token.encode())
        )

    def _refusal(self, request: Request, key: str) -> Response:
        return PlainTextResponse(Text(key).say(language(request.headers, self.lang)), 403)
