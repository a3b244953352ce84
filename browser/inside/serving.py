"""The page's own ASGI app, answering the worker. A change is in the browser's storage before its answer leaves."""

from __future__ import annotations

import json
import tomllib
import traceback
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

import js
from host import release
from pyodide.ffi import to_js
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message

from browser.inside import backup
from browser.inside.intake import BrowserIntake
from browser.inside.precompile import TEMPLATES, templates
from browser.inside.shelf import NotSaved, Shelf
from village.web.app import make_app
from village.web.guard import language
from village.web.results.saved_scoring import TableScorer
from village.web.site import PHONE_COOKIE, Site, Visit
from village.web.store import Store
from village.words import Cause, Lang, Text, VillageError, catalogue

# One browser is one phone.
OWN_HEADERS = {"Host": "localhost", "Cookie": f"{PHONE_COOKIE}=this-browser"}
INSUFFICIENT_STORAGE = 507


@dataclass
class Reply:
    status: int = 500
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""


class Program:
    def __init__(self, folder: Path) -> None:
        self._shelf = Shelf(folder)
        self._app: Starlette | None = None

    async def answer(self, method: str, address: str, headers: dict[str, str], body: bytes) -> Reply:
        lang = language({name.lower(): value for name, value in headers.items()}, None)
        try:
            if await self._shelf.load() or not self._app:
                self._app = None
                self._app = _new_app(self._shelf.folder)
        except VillageError as error:
            return Reply(
                body=(Text("page.newer_site") if error.cause is Cause.NEWER else error.text).say(lang).encode()
            )
        reply = await _call(self._app, method, address, headers | OWN_HEADERS, body)
        # There is no background here. While a list of games is open, each look for news scores one stale table.
        has_caught_up = address == "/version" and _catch_up(self._app.state.site)
        # A page stores only what saves work, and a look at the version nothing at all.
        if method == "POST" or has_caught_up or not address.endswith("/version"):
            try:
                await self._shelf.save()
            except NotSaved as error:
                if method == "POST":
                    self._shelf.forget()
                    self._app = None
                    text = Text("page.storage_full" if error.is_full else "page.storage_failed", cause=error.args[0])
                    return Reply(INSUFFICIENT_STORAGE, body=text.say(lang).encode())
        return reply


def _catch_up(site: Site) -> bool:
    try:
        return site.scorer.catch_up()
    except Exception:
        traceback.print_exc()
        return False


def _new_app(folder: Path) -> Starlette:
    store = Store(folder)
    app = make_app(Site(store, TableScorer(store), intake=BrowserIntake(), templates=TEMPLATES))
    app.add_route("/backup.zip", _backup)
    app.add_route("/restore", _restore, methods=["POST"])
    return app


async def _backup(request: Request) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="village-backup-{date.today()}.zip"'}
    return Response(backup.zipped(Visit(request).store), headers=headers, media_type="application/zip")


async def _restore(request: Request) -> Response:
    site = Visit(request).site
    merged = backup.restore(await request.body(), site.store)
    # A table that was deleted comes back with revisions that the scorer has seen before.
    site.scorer = TableScorer(site.store)
    return JSONResponse({"location": f"/?{urlencode(merged._asdict())}"})


async def _call(app: Starlette, method: str, address: str, headers: dict[str, str], body: bytes) -> Reply:
    path, _, query = address.partition("?")
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    scope = {
        "type": "http",
        "method": method,
        "path": unquote(path),
        "query_string": query.encode(),
        "headers": encoded,
    }
    reply = Reply()

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            reply.status = message["status"]
            reply.headers = {name.decode(): value.decode() for name, value in message["headers"]}
        reply.body += message.get("body", b"")

    try:
        await app(scope, receive, send)
    except Exception:
        # The app has answered with its page for that, and raises only so that a server can log it.
        traceback.print_exc()
    return reply


catalogue("page").update(tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8")))
for each in Lang:
    templates(each).globals["backup_limit"] = backup.MAX_BACKUP_BYTES
_program = Program(Path("/tables"))


async def answer(method: str, address: str, headers: str, body: Any) -> Any:
    data = body.to_bytes()
    release(body)
    reply = await _program.answer(method, address, json.loads(headers), data)
    return to_js(vars(reply), dict_converter=js.Object.fromEntries)
