"""What every route needs: the store, the language, and how to answer."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from village.limits import MAX_UPLOAD_BYTES
from village.reports.snippets import on_own_sheet
from village.reports.views import environment
from village.scoring.board import Village
from village.scoring.game import Field, Game, Mark
from village.web.guard import language
from village.web.scores import Scored, Scorer
from village.web.store import NotFound, Store
from village.web.uploads import Intake, limited
from village.words import Lang, Text

TEMPLATES = Path(__file__).with_name("templates")
MAX_FORM_BYTES = 4096
# Each mark by its name in an address, like `drawing-9`.
MARKS = {f"{mark.field}-{mark.at}": mark for mark in Game(Village()).marks() if mark != Mark(Field.SCORE, 0)}


@dataclass
class Site:
    store: Store
    scorer: Scorer
    lang: Lang | None = None
    token: str | None = None
    # Where phones reach the server, like http://192.168.1.20:8765.
    lan_address: str | None = None
    # What --host gave.
    host: str | None = None
    intake: Intake = field(default_factory=Intake)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def lang_of(request: Request) -> Lang:
    return language(request.headers, site_of(request).lang)


def scored(request: Request) -> Scored:
    return site_of(request).scorer.score(request.path_params["table"], lang_of(request))


def marks_named(name: str) -> list[Mark]:
    """The mark, or for a cell both its drawing and its turn number."""
    if name not in MARKS:
        raise NotFound
    mark = MARKS[name]
    return [mark, Mark(Field.TURN if mark.field is Field.DRAWING else Field.DRAWING, mark.at)] if mark.cell else [mark]


def page(request: Request, template: str, status: int = 200, **values: object) -> Response:
    templates = environment(lang_of(request), TEMPLATES)
    html = templates.get_template(template).render(values, upload_limit=MAX_UPLOAD_BYTES, on_own_sheet=on_own_sheet)
    return HTMLResponse(html, status)


def from_script(request: Request) -> bool:
    return "x-village" in request.headers


def go_to(request: Request, location: str) -> Response:
    return JSONResponse({"location": location}) if from_script(request) else RedirectResponse(location, 303)


async def form_of(request: Request) -> dict[str, str]:
    body = b"".join([chunk async for chunk in limited(request, MAX_FORM_BYTES, Text("page.bad_form"))])
    return dict(parse_qsl(body.decode(errors="replace")))
