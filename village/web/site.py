"""What every route needs: the store, who is asking, and how to answer."""

from __future__ import annotations

import hashlib
import re
import secrets
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from village.game.board import Village
from village.game.marks import Field, Game, Mark
from village.limits import MAX_UPLOAD_BYTES
from village.reports import photo_crops
from village.reports.template_environment import environment
from village.table.entry import short
from village.web.guard import language
from village.web.results.saved_scoring import Scored, TableScorer
from village.web.results.scoring_queue import ScoringQueue
from village.web.store import Store
from village.web.store.editor import Editor
from village.web.store.requests import Keyed
from village.web.store.saved_tables import NotFound, Phone
from village.web.uploads import Intake, Refused
from village.words import Lang, Text

TEMPLATES = Path(__file__).with_name("templates")
# Each mark by its name in an address, like `drawing-9`.
MARKS = {
    f"{mark.field}-{mark.at}": mark
    for mark in Game(Village()).marks()
    if mark != Mark(Field.SCORE, 0)
}
PHONE_COOKIE = "village_phone"
# The longest that browsers keep a cookie. Each visit renews it.
PHONE_KEPT_S = 400 * 24 * 3600
_RANDOM_NAME = re.compile(r"[\w-]{8,80}", re.ASCII)
# A shorter key is too likely to be another request's, and is ignored.
KEY_LENGTHS = range(8, 256)


@dataclass
class Site:
    store: Store
    scorer: TableScorer
    lang: Lang | None = None
    token: str | None = None
    # Where phones reach the server, like http://192.168.1.20:8765.
    lan_address: str | None = None
    # What --host gave.
    host: str | None = None
    intake: Intake = field(default_factory=Intake)
    counting: ScoringQueue = field(default_factory=ScoringQueue)
    # Folders of templates, each of which overrides those after it.
    templates: tuple[Path, ...] = (TEMPLATES,)


class Visit:
    """One request. `form` has the query's fields and the body's, and `emptied` the names of those left blank."""

    def __init__(self, request: Request, fields: Mapping[str, str] | None = None) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.store: Store = self.site.store
        self.lang = language(request.headers, self.site.lang)
        given = {**request.query_params, **(fields or {})}
        self.form = {name: value for name, value in given.items() if value.strip()}
        self.emptied = given.keys() - self.form.keys()
        self.key = _keyed(request, fields)

    @property
    def from_script(self) -> bool:
        return "x-village" in self.request.headers

    @cached_property
    def phone(self) -> Phone:
        return self.store.phone(self._phone_id)

    @property
    def _phone_id(self) -> str | None:
        return _if_random_name(self.request.cookies.get(PHONE_COOKIE))

    @property
    def player(self) -> str | None:
        """The name that was typed."""
        return short(" ".join(self.form.get("player", "").split())) or None

    @property
    def seed(self) -> str | None:
        return short(" ".join(self.form.get("seed", "").split())) or None

    def has(self, name: str) -> bool:
        return name in self.form or name in self.emptied

    @property
    def mode(self) -> str:
        """The way of showing a sheet that this request came from, and that lasts from one change to the next."""
        return next((name for name in ("correcting", "recalling") if self.has(name)), "")

    def scored(self, table: str) -> Scored:
        return self.site.scorer.score(table, self.lang)

    def editing(self) -> AbstractContextManager[Editor]:
        return self.store.editing(self.key)

    def page(self, template: str, status: int = 200, /, **values: object) -> Response:
        rendered = environment(self.lang, *self.site.templates).get_template(template)
        html = rendered.render(
            values,
            form=self.form,
            upload_limit=MAX_UPLOAD_BYTES,
            snippets=photo_crops,
            site=self.site,
        )
        response = HTMLResponse(html, status)
        phone = self._phone_id or secrets.token_urlsafe(12)
        if self._phone_id and (table := self.request.path_params.get("table")) and status == 200:
            self.store.seat(phone, table)
        response.set_cookie(
            PHONE_COOKIE, phone, max_age=PHONE_KEPT_S, httponly=True, samesite="lax"
        )
        return response


def _keyed(request: Request, fields: Mapping[str, str] | None) -> Keyed | None:
    """A form is known by its fields, and a file by its length."""
    key = request.headers.get("idempotency-key", "")
    if len(key) not in KEY_LENGTHS:
        return None
    content = request.headers.get("content-length") if fields is None else sorted(fields.items())
    asked = request.url.path, sorted(request.query_params.items()), content
    return Keyed(key, hashlib.sha256(ascii(asked).encode()).hexdigest())


def _if_random_name(text: str | None) -> str | None:
    return text if text and _RANDOM_NAME.fullmatch(text) else None


def bad_form() -> Refused:
    return Refused(400, Text("page.bad_form"))


def mark_named(name: str) -> Mark:
    if name not in MARKS:
        raise NotFound
    return MARKS[name]
