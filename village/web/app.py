"""The routes, put together."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from village.limits import MAX_LOG_BYTES
from village.web.actions import (
    add_photos,
    edit_sheets,
    manage_tables,
    name_players,
    play_on_screen,
    set_dice,
)
from village.web.guard import Guard
from village.web.pages import downloads, home, lesson, sheet_pages, table_pages
from village.web.site import Site, Visit
from village.web.store.editor import ChangedSince
from village.web.store.requests import KeyReused, Repeated
from village.web.store.saved_tables import NotFound
from village.web.threads import in_thread
from village.web.uploads import Refused, limited
from village.web.viewfinder import judge_frame
from village.words import Text, VillageError

TABLE = "/tables/{table}"
SHEET = TABLE + "/sheets/{sheet}"
PLAYER = "/players/{player}"
STATIC_TYPES = {
    "js": "text/javascript; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "svg": "image/svg+xml",
}

PAGES: dict[str, Callable[..., Response]] = {
    "/": home.home,
    "/version": home.version,
    "/games": home.games,
    PLAYER: home.one_player,
    PLAYER + "/losses": home.losses,
    "/same-dice": home.same_dice,
    "/learn": lesson.lesson,
    "/rules": home.plain("rules.html"),
    "/print": home.plain("print.html"),
    "/ruling": home.plain("ruling.html"),
    "/name": home.plain("you.html"),
    "/static/{name}.ttf": downloads.typeface,
    "/village": home.empty_grid,
    "/sheet.pdf": downloads.blank_sheet,
    TABLE: table_pages.game,
    TABLE + "/version": table_pages.version,
    TABLE + "/rolls/{turn}": table_pages.one_roll,
    TABLE + "/dice": table_pages.all_dice,
    TABLE + "/names": table_pages.plain("names.html"),
    TABLE + "/pile": table_pages.plain("pile.html"),
    TABLE + "/players": table_pages.plain("guests.html"),
    TABLE + "/screen": table_pages.plain("screen.html"),
    TABLE + "/computer": table_pages.plain("computer.html"),
    TABLE + "/invite": table_pages.plain("invite.html"),
    TABLE + "/share": table_pages.plain("share.html"),
    TABLE + "/delete": table_pages.plain("delete.html"),
    TABLE + "/postcard.png": downloads.postcard,
    TABLE + "/history": table_pages.history,
    TABLE + "/village": home.empty_grid,
    TABLE + "/invitation.svg": downloads.invitation,
    TABLE + "/export.{kind}": downloads.export,
    SHEET: sheet_pages.breakdown,
    SHEET + "/marks/{mark}": sheet_pages.one_mark,
    SHEET + "/dice": sheet_pages.all_dice,
    SHEET + "/scores": table_pages.plain("scores.html"),
    SHEET + "/photo": table_pages.plain("photo.html"),
    SHEET + "/move": sheet_pages.move,
    SHEET + "/delete": table_pages.plain("delete.html"),
    SHEET + "/coach": sheet_pages.coaching,
    SHEET + "/hindsight": sheet_pages.hindsight,
    SHEET + "/crops/{name}": downloads.crop,
}
FORMS: dict[str, Callable[..., str]] = {
    "/name": name_players.name_phone,
    PLAYER + "/name": name_players.rename,
    PLAYER + "/merge": name_players.merge,
    PLAYER + "/changes/{change:int}/undo": name_players.undo,
    PLAYER + "/changes/{change:int}/redo": name_players.redo,
    "/village": edit_sheets.tap_in,
    "/screen": play_on_screen.begin,
    "/tables": manage_tables.start,
    TABLE + "/screen": play_on_screen.begin,
    TABLE + "/players": name_players.change_guests,
    TABLE + "/computer": play_on_screen.seat_computer,
    TABLE + "/again": manage_tables.play_again,
    TABLE + "/roll": set_dice.roll,
    TABLE + "/undo": set_dice.remove_last,
    TABLE + "/rolls/{turn}": set_dice.change_one,
    TABLE + "/dice": set_dice.give_for_table,
    TABLE + "/name": name_players.name_phone,
    TABLE + "/village": edit_sheets.tap_in,
    TABLE + "/changes/{change:int}/undo": manage_tables.undo,
    TABLE + "/changes/{change:int}/redo": manage_tables.redo,
    TABLE + "/delete": manage_tables.delete,
    SHEET + "/draw": play_on_screen.draw,
    SHEET + "/hint": play_on_screen.hint,
    SHEET + "/answers": edit_sheets.answer,
    SHEET + "/scores": edit_sheets.give_scores,
    SHEET + "/dice": set_dice.give_for_sheet,
    SHEET + "/name": name_players.name_sheet,
    SHEET + "/move": edit_sheets.move,
    SHEET + "/replace": add_photos.replace_older,
    SHEET + "/delete": edit_sheets.delete,
}
UPLOADS: dict[str, Callable[..., str]] = {
    "/sheets": add_photos.add,
    TABLE + "/sheets": add_photos.add,
    SHEET + "/photo": add_photos.add_to_sheet,
}
DICE_PHOTOS: dict[str, Callable[..., str]] = {
    TABLE + "/dice/photo": set_dice.read_for_table,
    SHEET + "/dice/photo": set_dice.read_for_sheet,
}
# The pages of a table that do not wait for its scores.
UNSCORED = (table_pages.version, home.empty_grid, downloads.invitation)

Endpoint = Callable[[Request], Awaitable[Response]]


class _Static(StaticFiles):
    """Starlette asks the system for a file's type, and Windows may say that a script is plain text."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Content-Type"] = STATIC_TYPES[path.rpartition(".")[2].lower()]
        return response


def _page(show: Callable[..., Response]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request)
        if "table" in request.path_params and show not in UNSCORED:
            await visit.site.counting.score(
                visit.site.scorer, request.path_params["table"], visit.lang
            )
        return await in_thread(show, visit, **request.path_params)

    return endpoint


def _form(change: Callable[..., str]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        body = b"".join(
            [chunk async for chunk in limited(request, MAX_LOG_BYTES, Text("page.too_much_text"))]
        )
        visit = Visit(
            request, dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        )
        await in_thread(visit.store.check_is_new, visit.key)
        return await _changed(visit, await in_thread(change, visit, **request.path_params))

    return endpoint


def _upload(save: Callable[..., str]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request)
        uploads, unread = await visit.site.intake.read(request, visit.lang)
        villages = await in_thread(
            add_photos.villages_among, uploads, visit, request.path_params.get("table")
        )
        unread += len(uploads) - len(villages)
        return await _changed(
            visit, await in_thread(save, visit, villages, unread, **request.path_params)
        )

    return endpoint


def _dice_photo(save: Callable[..., str]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request)
        lists = await visit.site.intake.read_dice(request, visit.lang)
        return await _changed(visit, await in_thread(save, visit, lists, **request.path_params))

    return endpoint


async def _changed(visit: Visit, location: str) -> Response:
    """Score the table that the request was about, and the one that it leads to."""
    for changed in dict.fromkeys(
        re.findall(r"^/tables/(\w+)", f"{visit.request.url.path}\n{location}", re.MULTILINE)
    ):
        # The change is saved, whatever happens here. A table that cannot be scored says so on its own page.
        with suppress(Exception):
            await visit.site.counting.score(visit.site.scorer, changed, visit.lang)
    visit.site.counting.wake()
    return _go_to(visit, location)


def _go_to(visit: Visit, location: str) -> Response:
    return (
        JSONResponse({"location": location})
        if visit.from_script
        else RedirectResponse(location, 303)
    )


def _instead(request: Request, error: Exception) -> Response:
    """The answer to a request that was not carried out."""
    visit = Visit(request)
    if isinstance(error, Repeated):
        return _go_to(visit, error.location)
    if isinstance(error, Refused | VillageError):
        status, text = getattr(error, "status", 422), error.text
    elif isinstance(error, KeyReused):
        status, text = 422, Text("page.key_reused")
    elif isinstance(error, ChangedSince):
        status, text = 409, Text("page.changed_since")
    elif isinstance(error, NotFound | HTTPException):
        status, text = getattr(error, "status_code", 404), Text("page.not_found")
    else:
        status, text = 500, Text("page.not_saved")
    if visit.from_script:
        return PlainTextResponse(text.say(visit.lang, on_page=True), status)
    return visit.page("problem.html", status, text=text)


def make_app(site: Site) -> Starlette:
    expected = (
        Repeated,
        KeyReused,
        ChangedSince,
        Refused,
        VillageError,
        NotFound,
        HTTPException,
        ClientDisconnect,
    )
    app = Starlette(
        routes=[
            *(Route(path, _page(show)) for path, show in PAGES.items()),
            *(Route(path, _form(change), methods=["POST"]) for path, change in FORMS.items()),
            *(Route(path, _upload(save), methods=["POST"]) for path, save in UPLOADS.items()),
            *(
                Route(path, _dice_photo(save), methods=["POST"])
                for path, save in DICE_PHOTOS.items()
            ),
            Route("/viewfinder/{key}", judge_frame, methods=["POST"]),
            Mount(
                "/static",
                _Static(packages=[("village.web", "static"), ("village.reports", "static")]),
            ),
        ],
        middleware=[Middleware(Guard, site.token, site.lang, site.host)],
        exception_handlers=dict.fromkeys((*expected, sqlite3.Error, OSError, Exception), _instead),
    )
    app.state.site = site
    return app
