"""Runs the ASGI app of `village serve` inside the browser, with the games kept in the browser's storage.

We save a player's change to that storage before we answer the request that made the change. shelf.py does the saving.
"""

from __future__ import annotations

import gc
import io
import json
import re
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

from starlette.applications import Starlette
from starlette.types import Message

from browser.inside import backup
from browser.inside.not_loaded import ScannerNotLoaded
from browser.inside.pieces import NotSaved, Storage
from browser.inside.shelf import Shelf
from browser.inside.stored_photos import NotFetched
from village.reports import photo_crops
from village.scoring.weighing.count_check import check_count
from village.web.app import make_app
from village.web.guard import language
from village.web.results.saved_scoring import TableScorer
from village.web.site import PHONE_COOKIE, Site
from village.web.store import Store
from village.words import Cause, Text, VillageError

# The app tells phones apart by a cookie. Here every request comes from the same phone, so the cookie is fixed.
OWN_HEADERS = {"Host": "localhost", "Cookie": f"{PHONE_COOKIE}=this-browser"}
UNPROCESSABLE = 422
# This status, "Failed Dependency", tells `static/program.js` to ask again once the scanner has arrived.
NEEDS_SCANNER = 424
SERVER_ERROR = 500
INSUFFICIENT_STORAGE = 507
# The caches of scans and pictures take about half a megabyte for each photo. Once they hold this many games, we empty
# them at the next request that is not about one of those games. We count games and not photos, so that the caches are
# not emptied while the player is looking at one very large game, such as that of a school class.
GAMES_CACHED = 4

Headers = dict[str, str]


@dataclass
class Reply:
    status: int = SERVER_ERROR
    headers: Headers = field(default_factory=dict)
    # This is bytes, except that a backup is a Blob.
    body: Any = b""


class _RepeatableScorer(TableScorer):
    def catch_up(self) -> bool:
        """Score one table whose saved summary is out of date.

        `TableScorer` tries each revision of a table only once. If the attempt stops because the table's photos are not
        in memory, we forget the attempt, so that it can be repeated once the photos have been fetched.
        """
        tried_before = set(self._tried_revisions)
        try:
            return super().catch_up()
        except NotFetched:
            self._tried_revisions = tried_before
            raise


class Program:
    """Answers one request at a time. `new_site` makes the app's `Site` from a store and its scorer."""

    def __init__(self, folder: Path, storage: Storage, new_site: Callable[[Store, TableScorer], Site]) -> None:
        self._shelf = Shelf(folder, storage)
        self._new_site = new_site
        self._app: Starlette | None = None
        self._cached_tables: set[str | None] = set()

    async def answer(self, method: str, address: str, headers: Headers, body: bytes) -> Reply:
        """Answer any request, except the requests to save a backup and to restore one."""
        return await self._on_the_shelf(headers, partial(self._answer, method, address, headers, body))

    async def back_up(self, headers: Headers, as_file: Callable[[AsyncIterator[bytes]], Awaitable[Any]]) -> Reply:
        """Answer with a backup. `as_file` joins the zip's chunks into the reply's body, and may raise NotSaved."""

        async def work() -> Reply:
            disposition = f'attachment; filename="village-backup-{date.today()}.zip"'
            file_headers = {"content-type": "application/zip", "content-disposition": disposition}
            return Reply(200, file_headers, await as_file(backup.zipped(self._shelf)))

        return await self._on_the_shelf(headers, work)

    async def restore(self, headers: Headers, file: io.RawIOBase) -> Reply:
        async def work() -> Reply:
            merged = await backup.restore(file, self._shelf, (await self._site()).store)
            # We start a new app to get a new scorer. A restore can bring back a deleted table, and the old scorer
            # would skip that table if it had tried the same revision before.
            self._app = None
            location = f"/?{urlencode(merged._asdict())}"
            return Reply(200, {"content-type": "application/json"}, json.dumps({"location": location}).encode())

        return await self._on_the_shelf(headers, work)

    async def _on_the_shelf(self, headers: Headers, work: Callable[[], Awaitable[Reply]]) -> Reply:
        """Load what other tabs have saved, and then run `work`.

        If `work` fails, we drop all its unsaved changes, and reply with an error message for the player.
        """
        try:
            if await self._shelf.load():
                self._app = None
            return await work()
        except ScannerNotLoaded:
            self._roll_back()
            await self._shelf.delete_staged()
            return Reply(NEEDS_SCANNER)
        except Exception as error:
            self._roll_back()
            await self._shelf.delete_staged()
            status, text = _status_and_text(error)
            lang = language({name.lower(): value for name, value in headers.items()}, None)
            return Reply(status, body=text.say(lang).encode())
        finally:
            self._shelf.photos.forget_fetched()

    async def _answer(self, method: str, address: str, headers: Headers, body: bytes) -> Reply:
        await self._limit_caches(address)
        reply = await self._call_with_photos(method, address, headers | OWN_HEADERS, body)
        if method == "POST":
            await self._shelf.save()
            return reply
        # The site has no background thread to score the tables whose summaries are out of date. But a page that lists
        # games keeps polling "/version", so we score one such table at each poll.
        has_caught_up = address == "/version" and await self._catch_up()
        # A GET writes only what can be worked out again, such as a table's summary, so a failure to save is harmless.
        # A poll for a version writes nothing, unless it has just scored a table.
        if has_caught_up or not address.endswith("/version"):
            with suppress(NotSaved):
                await self._shelf.save()
        return reply

    async def _call_with_photos(self, method: str, address: str, headers: Headers, body: bytes) -> Reply:
        """Call the app, and begin again each time that the app turns out to need another game's photos."""
        # All the attempts share this, so that intake.py scans an uploaded photo only once.
        state: dict[str, object] = {}
        while True:
            try:
                return await _call(await self._opened_app(), method, address, headers, body, state)
            except NotFetched as missing:
                await self._fetch(missing.photo)
                if method == "POST" and self._shelf.has_changes:
                    # Drop what this attempt has changed, or the next attempt would make the change a second time.
                    self._roll_back()

    async def _catch_up(self) -> bool:
        while True:
            try:
                return (await self._site()).scorer.catch_up()
            except NotFetched as missing:
                await self._fetch(missing.photo)
            except Exception:
                traceback.print_exc()
                return False

    async def _fetch(self, photo: str) -> None:
        self._cached_tables.add(await self._shelf.fetch_game_of(photo))

    async def _limit_caches(self, address: str) -> None:
        """Empty the caches if they are full, unless the request is from the viewfinder or about a cached game."""
        if address.startswith("/viewfinder/"):
            return
        table = match[1] if (match := re.match(r"/tables/(\w+)", address)) else None
        is_cached = table is not None and table in self._cached_tables
        if len(self._cached_tables) >= GAMES_CACHED and not is_cached:
            site = await self._site()
            site.scorer = _RepeatableScorer(site.store)
            photo_crops.forget_pictures()
            check_count.cache_clear()
            self._cached_tables.clear()
            # The old scorer refers to itself, so only Python's garbage collector can free it.
            gc.collect()
        if table:
            self._cached_tables.add(table)

    def _roll_back(self) -> None:
        self._shelf.roll_back()
        self._app = None

    async def _opened_app(self) -> Starlette:
        if not self._app:
            store = await self._shelf.open_store()
            self._app = make_app(self._new_site(store, _RepeatableScorer(store)))
        return self._app

    async def _site(self) -> Site:
        site: Site = (await self._opened_app()).state.site
        return site


def _status_and_text(error: Exception) -> tuple[int, Text]:
    if isinstance(error, NotSaved):
        key = "page.storage_full" if error.is_full else "page.storage_failed"
        return INSUFFICIENT_STORAGE, Text(key, cause=error.args[0])
    if isinstance(error, VillageError):
        return UNPROCESSABLE, Text("page.newer_site") if error.cause is Cause.NEWER else error.text
    traceback.print_exception(error)
    return SERVER_ERROR, Text("page.not_saved")


async def _call(
    app: Starlette, method: str, address: str, headers: Headers, body: bytes, state: dict[str, object]
) -> Reply:
    path, _, query = address.partition("?")
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    scope = {
        "type": "http",
        "method": method,
        "path": unquote(path),
        "query_string": query.encode(),
        "headers": encoded,
        "state": state,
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
        # The app has already sent its error page. Starlette raises the error again only so that a server can log it.
        traceback.print_exc()
    return reply
