"""The routes, put together."""

from __future__ import annotations

import sqlite3

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from village.web import actions, pages
from village.web.guard import Guard
from village.web.site import Site, from_script, lang_of, page
from village.web.store import NotFound
from village.web.uploads import Refused
from village.words import Text, VillageError

TABLE = "/tables/{table}"
SHEET = TABLE + "/sheets/{sheet}"
STATIC_TYPES = {"js": "text/javascript; charset=utf-8", "css": "text/css; charset=utf-8", "svg": "image/svg+xml"}


class _Static(StaticFiles):
    """Starlette asks the system for a file's type, and Windows may say that a script is plain text."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Content-Type"] = STATIC_TYPES[path.rpartition(".")[2].lower()]
        return response


def _problem(request: Request, error: Exception) -> Response:
    if isinstance(error, Refused | VillageError):
        status, text = getattr(error, "status", 422), error.text
    elif isinstance(error, NotFound | HTTPException):
        status, text = getattr(error, "status_code", 404), Text("page.not_found")
    else:
        status, text = 500, Text("page.not_saved")
    if from_script(request):
        return PlainTextResponse(text.say(lang_of(request)), status)
    return page(request, "problem.html", status, text=text)


def make_app(site: Site) -> Starlette:
    shown = {
        "/": pages.home,
        "/sheet.pdf": pages.blank_sheet,
        TABLE: pages.table,
        TABLE + "/version": pages.version,
        TABLE + "/invitation.svg": pages.invitation,
        TABLE + "/export.{kind}": pages.export,
        SHEET: pages.sheet,
        SHEET + "/marks/{mark}": pages.mark,
        SHEET + "/crops/{name}": pages.crop,
    }
    changes = {
        "/tables": actions.action(actions.start_table),
        TABLE + "/roll": actions.action(actions.roll),
        TABLE + "/undo": actions.action(actions.undo),
        TABLE + "/delete": actions.action(actions.delete_table),
        SHEET + "/answers": actions.action(actions.answer),
        SHEET + "/scores": actions.action(actions.give_scores),
        SHEET + "/name": actions.action(actions.rename),
        SHEET + "/replace": actions.action(actions.replace_older),
        SHEET + "/delete": actions.action(actions.delete_sheet),
        **dict.fromkeys(("/sheets", TABLE + "/sheets", SHEET + "/photo"), actions.upload),
    }
    problems = (Refused, VillageError, NotFound, HTTPException, ClientDisconnect, sqlite3.Error, OSError, Exception)
    app = Starlette(
        routes=[
            *(Route(path, endpoint) for path, endpoint in shown.items()),
            *(Route(path, endpoint, methods=["POST"]) for path, endpoint in changes.items()),
            Mount("/static", _Static(packages=[("village.web", "static"), ("village.reports", "static")])),
        ],
        middleware=[Middleware(Guard, site.token, site.lang, site.host)],
        exception_handlers=dict.fromkeys(problems, _problem),
    )
    app.state.site = site
    return app
