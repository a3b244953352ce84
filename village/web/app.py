"""The list of all routes, and the Starlette app that serves them.

A route is a plain function that runs in a thread. This module reads the request, calls the
function, and turns its result or its exception into a response.
"""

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
from village.web.pages import (
    downloads,
    home,
    lesson,
    misreading_pages,
    printing,
    sheet_pages,
    standings_pages,
    table_pages,
)
from village.web.site import Site, Visit
from village.web.store.editor import ChangedSince
from village.web.store.requests import KeyReused, Repeated
from village.web.store.saved_tables import NotFound
from village.web.threads import in_thread
from village.web.uploads import Refused, read_body
from village.web.viewfinder import judge_frame
from village.words import Text, VillageError

TABLE = "/tables/{table_id}"
SHEET = TABLE + "/sheets/{sheet_id}"
PLAYER = "/players/{player_id}"
# The media type of each kind of static file, by its suffix. `_StaticFiles` says why we list them.
STATIC_TYPES = {
    "js": "text/javascript; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "svg": "image/svg+xml",
}

# These routes answer GET. Each function takes the `Visit`, and the path's parameters, such as
# `table_id`. Every parameter is text, also a number: Starlette's own `int` converter fails on a
# number with thousands of digits.
PAGES: dict[str, Callable[..., Response]] = {
    "/": home.home,
    "/version": home.version,
    "/games": home.games,
    "/standings": standings_pages.show,
    "/standings.csv": standings_pages.spreadsheet,
    PLAYER: home.one_player,
    PLAYER + "/losses": home.losses,
    "/same-dice": home.same_dice,
    "/learn": lesson.lesson,
    "/rules": home.template_page("rules.html"),
    "/print": printing.choices,
    "/ruling": home.template_page("ruling.html"),
    "/name": home.template_page("you.html"),
    "/static/{name}.ttf": downloads.typeface,
    "/village": home.empty_grid,
    "/sheet.pdf": printing.pdf,
    TABLE: table_pages.game,
    TABLE + "/version": table_pages.version,
    TABLE + "/rolls/{turn_text}": table_pages.one_roll,
    TABLE + "/dice": table_pages.all_dice,
    TABLE + "/correction": table_pages.correction,
    TABLE + "/names": table_pages.template_page("names.html"),
    TABLE + "/pile": table_pages.template_page("pile.html"),
    TABLE + "/players": table_pages.template_page("guests.html"),
    TABLE + "/screen": table_pages.template_page("screen.html"),
    TABLE + "/computer": table_pages.template_page("computer.html"),
    TABLE + "/invite": table_pages.template_page("invite.html"),
    TABLE + "/share": table_pages.template_page("share.html"),
    TABLE + "/delete": table_pages.delete,
    TABLE + "/postcard.png": downloads.postcard,
    TABLE + "/history": table_pages.history,
    TABLE + "/village": home.empty_grid,
    TABLE + "/invitation.svg": downloads.invitation,
    TABLE + "/export.{kind}": downloads.export,
    SHEET: sheet_pages.breakdown,
    SHEET + "/marks/{mark_name}": sheet_pages.one_mark,
    SHEET + "/dice": sheet_pages.all_dice,
    SHEET + "/scores": table_pages.template_page("scores.html"),
    SHEET + "/photo": table_pages.template_page("photo.html"),
    SHEET + "/pencil": sheet_pages.pencil,
    SHEET + "/move": sheet_pages.move,
    SHEET + "/whose": sheet_pages.whose,
    SHEET + "/delete": table_pages.delete,
    SHEET + "/coach": sheet_pages.coaching,
    SHEET + "/hindsight": sheet_pages.hindsight,
    SHEET + "/report": misreading_pages.offer,
    SHEET + "/report.zip": misreading_pages.zip_file,
    SHEET + "/report/{number}.jpg": misreading_pages.picture,
    SHEET + "/crops/name": downloads.handwritten_name,
    SHEET + "/crops/{name}": downloads.crop,
}
# These routes answer a POST of a form. Each function returns the address to show next.
FORMS: dict[str, Callable[..., str]] = {
    "/print": printing.prepare,
    "/standings": standings_pages.tick,
    "/name": name_players.name_phone,
    PLAYER + "/name": name_players.rename,
    PLAYER + "/merge": name_players.merge,
    PLAYER + "/changes/{change_id}/undo": name_players.undo,
    PLAYER + "/changes/{change_id}/redo": name_players.redo,
    "/village": edit_sheets.tap_in,
    "/screen": play_on_screen.begin,
    "/tables": manage_tables.start,
    TABLE + "/screen": play_on_screen.begin,
    TABLE + "/players": name_players.change_guests,
    TABLE + "/computer": play_on_screen.seat_computer,
    TABLE + "/again": manage_tables.play_again,
    TABLE + "/roll": set_dice.roll,
    TABLE + "/undo": set_dice.remove_last,
    TABLE + "/rolls/{turn_text}": set_dice.change_one,
    TABLE + "/dice": set_dice.give_for_table,
    TABLE + "/name": name_players.name_phone,
    TABLE + "/village": edit_sheets.tap_in,
    TABLE + "/changes/{change_id}/undo": manage_tables.undo,
    TABLE + "/changes/{change_id}/redo": manage_tables.redo,
    TABLE + "/delete": manage_tables.delete,
    SHEET + "/draw": play_on_screen.draw,
    SHEET + "/hint": play_on_screen.hint,
    SHEET + "/pencil": play_on_screen.take_a_pencil,
    SHEET + "/answers": edit_sheets.answer,
    SHEET + "/scores": edit_sheets.give_scores,
    SHEET + "/dice": set_dice.give_for_sheet,
    SHEET + "/name": name_players.name_sheet,
    SHEET + "/move": edit_sheets.move,
    SHEET + "/replace": add_photos.replace_older,
    SHEET + "/delete": edit_sheets.delete,
}
# These routes answer a POST of a photo of sheets. After the `Visit`, each function takes the sheets
# that were read, and the number of sheets that could not be read.
UPLOADS: dict[str, Callable[..., str]] = {
    "/sheets": add_photos.add,
    TABLE + "/sheets": add_photos.add,
    SHEET + "/photo": add_photos.add_to_sheet,
}
# These routes answer a POST of a photo of a list of dice. After the `Visit`, each function takes
# the possible ways to read that list, the likeliest first.
DICE_PHOTOS: dict[str, Callable[..., str]] = {
    TABLE + "/dice/photo": set_dice.read_for_table,
    SHEET + "/dice/photo": set_dice.read_for_sheet,
}
# These pages of a table show no scores, so they do not wait until the table is scored.
PAGES_WITHOUT_SCORES = (
    table_pages.version,
    home.empty_grid,
    downloads.invitation,
    downloads.handwritten_name,
)
# `_error_response` answers every exception. We register it for each of these classes by name, so
# that they leave no traceback in the log. Any other exception reaches it as a plain `Exception`,
# and Starlette then raises that exception again for the server to log.
EXPECTED_ERRORS = (
    Repeated,
    KeyReused,
    ChangedSince,
    Refused,
    VillageError,
    NotFound,
    HTTPException,
    ClientDisconnect,
    sqlite3.Error,
    OSError,
)

Endpoint = Callable[[Request], Awaitable[Response]]


def make_app(site: Site) -> Starlette:
    """Return the ASGI app that serves the tables of this site."""
    routes: list[Route | Mount] = []
    for path, show in PAGES.items():
        routes.append(Route(path, _page_endpoint(show)))
    for actions, endpoint_for in (
        (FORMS, _form_endpoint),
        (UPLOADS, _upload_endpoint),
        (DICE_PHOTOS, _dice_photo_endpoint),
    ):
        for path, action in actions.items():
            routes.append(Route(path, endpoint_for(action), methods=["POST"]))
    routes.append(Route("/viewfinder/{key}", judge_frame, methods=["POST"]))
    static_folders: list[str | tuple[str, str]] = [
        ("village.web", "static"),
        ("village.reports", "static"),
    ]
    routes.append(Mount("/static", _StaticFiles(packages=static_folders)))

    app = Starlette(
        routes=routes,
        middleware=[Middleware(Guard, site.token, site.lang, site.host)],
        exception_handlers=dict.fromkeys((*EXPECTED_ERRORS, Exception), _error_response),
    )
    app.state.site = site
    return app


class _StaticFiles(StaticFiles):
    """Static files whose media types do not depend on the computer.

    Starlette asks the operating system for a file's type, and Windows may say that a script is
    plain text. A browser then refuses to run the script.
    """

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        suffix = path.rpartition(".")[2].lower()
        response.headers["Content-Type"] = STATIC_TYPES[suffix]
        return response


def _page_endpoint(show: Callable[..., Response]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request)
        table_id = request.path_params.get("table_id")
        if table_id and show not in PAGES_WITHOUT_SCORES:
            await _wait_for_scores(visit, table_id)
        return await in_thread(show, visit, **request.path_params)

    return endpoint


def _form_endpoint(action: Callable[..., str]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        body = await read_body(request, MAX_LOG_BYTES, Text("page.too_much_text"))
        fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
        visit = Visit(request, dict(fields))
        # If this request repeats an earlier one, we raise `Repeated` before the action runs. The
        # earlier request may have deleted or moved the very sheet that the action would look for.
        await in_thread(visit.store.check_is_new, visit.key)
        location = await in_thread(action, visit, **request.path_params)
        return await _score_and_go_to(visit, location)

    return endpoint


def _upload_endpoint(action: Callable[..., str]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request)
        uploads, unread_count = await visit.site.intake.read(request, visit.lang)
        table_id = request.path_params.get("table_id")
        villages = await in_thread(add_photos.villages_among, uploads, visit, table_id)
        unread_count += len(uploads) - len(villages)
        location = await in_thread(action, visit, villages, unread_count, **request.path_params)
        return await _score_and_go_to(visit, location)

    return endpoint


def _dice_photo_endpoint(action: Callable[..., str]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request)
        readings = await visit.site.intake.read_dice(request, visit.lang)
        location = await in_thread(action, visit, readings, **request.path_params)
        return await _score_and_go_to(visit, location)

    return endpoint


async def _wait_for_scores(visit: Visit, table_id: str) -> None:
    """Score the table if it has changed. The scorer keeps the result for `Visit.scored`."""
    site = visit.site
    await site.scoring_queue.score(site.scorer, table_id, visit.lang)


async def _score_and_go_to(visit: Visit, location: str) -> Response:
    """Score the tables that a change touched, and return the response that leads to `location`.

    These are the table in the request's address and the table in `location`. The two differ after
    "Play again", for example, or when a sheet is moved.
    """
    table_ids = []
    for address in (visit.request.url.path, location):
        match = re.match(r"/tables/(\w+)", address)
        if match and match[1] not in table_ids:
            table_ids.append(match[1])
    for table_id in table_ids:
        # The change is already saved, so a failure here must not look like a failed change.
        # A table that cannot be scored says so on its own page.
        with suppress(Exception):
            await _wait_for_scores(visit, table_id)
    visit.site.scoring_queue.wake()
    return _go_to(visit, location)


def _go_to(visit: Visit, location: str) -> Response:
    """Return the next address as JSON to our script, or as a redirect to a plain HTML form."""
    if visit.from_script:
        return JSONResponse({"location": location})
    return RedirectResponse(location, 303)


def _error_response(request: Request, error: Exception) -> Response:
    """Return the answer to a request that was not carried out."""
    visit = Visit(request)
    if isinstance(error, Repeated):
        return _go_to(visit, error.location)
    status, text = _status_and_text(error)
    if visit.from_script:
        return PlainTextResponse(text.say(visit.lang, on_page=True), status)
    return visit.page("problem.html", status, text=text)


def _status_and_text(error: Exception) -> tuple[int, Text]:
    if isinstance(error, Refused):
        return error.status, error.text
    if isinstance(error, VillageError):
        return 422, error.text
    if isinstance(error, KeyReused):
        return 422, Text("page.key_reused")
    if isinstance(error, ChangedSince):
        return 409, Text("page.changed_since")
    if isinstance(error, NotFound):
        return 404, Text("page.not_found")
    if isinstance(error, HTTPException):
        return error.status_code, Text("page.not_found")
    # The error's own message might name a path on this computer, so the phone does not see it.
    return 500, Text("page.not_saved")
