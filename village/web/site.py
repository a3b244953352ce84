"""What every route needs: the server's one `Site`, and a `Visit` for each request."""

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
from village.web.name_lists import NameLists
from village.web.results.saved_scoring import Scored, TableScorer
from village.web.results.scoring_queue import ScoringQueue
from village.web.store import Store
from village.web.store.editor import Editor
from village.web.store.requests import Keyed
from village.web.store.saved_tables import NotFound, Phone
from village.web.uploads import Intake, Refused
from village.words import Lang, Text

TEMPLATES = Path(__file__).with_name("templates")
# In an address, `roll-3` names the roll of turn 3, and `drawing-9` names the drawing in cell 9,
# which is B4. The setup has no score, so there is no `score-0`.
MARKS_BY_NAME = {
    f"{mark.field}-{mark.at}": mark
    for mark in Game(Village()).marks()
    if mark != Mark(Field.SCORE, 0)
}
# This cookie holds a random id, by which we know a phone again.
PHONE_COOKIE = "village_phone"
# Browsers keep no cookie for longer than 400 days. Every page that we send renews the cookie.
PHONE_KEPT_S = 400 * 24 * 3600
# A cookie that does not look like this is not one of our ids, and is replaced.
PHONE_ID_PATTERN = re.compile(r"[\w-]{8,80}", re.ASCII)
# Our script sends a key in the header `Idempotency-Key`, so that a request which is sent twice is
# carried out only once. We ignore a key whose length is outside this range. With shorter keys, two
# different requests could too easily have the same key.
KEY_LENGTHS = range(8, 256)
# Each of these flags puts a sheet's page in a special mode. With `correcting`, the page lists the
# marks to be corrected. With `recalling`, it asks the player which cells were drawn in which turn.
SHEET_MODES = ("correcting", "recalling")


@dataclass
class Site:
    """The saved tables and the settings that all requests share."""

    store: Store
    scorer: TableScorer
    # If this is set, every phone gets this language, whatever its browser asks for.
    lang: Lang | None = None
    # A phone must send this secret, which it gets from the QR code. It is `None` if only this
    # computer can reach the server.
    token: str | None = None
    # Phones reach the server at this address, such as http://192.168.1.20:8765.
    lan_address: str | None = None
    # This is the value of `--host`.
    host: str | None = None
    intake: Intake = field(default_factory=Intake)
    scoring_queue: ScoringQueue = field(default_factory=ScoringQueue)
    name_lists: NameLists = field(default_factory=NameLists)
    # A template is taken from the first of these folders that has it.
    templates: tuple[Path, ...] = (TEMPLATES,)


class Visit:
    """One request: which phone made it, what it says, and how to answer it.

    `form` holds the fields of the query and of the body together, without the blank ones.
    `emptied` holds the names of the blank fields. A flag such as `?mine` is a blank field, so
    test for a flag with `has`.
    """

    def __init__(self, request: Request, body_fields: Mapping[str, str] | None = None) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.store: Store = self.site.store
        self.lang = language(request.headers, self.site.lang)
        fields = dict(request.query_params)
        fields.update(body_fields or {})
        self.form = {name: value for name, value in fields.items() if value.strip()}
        self.emptied = fields.keys() - self.form.keys()
        self.key = _idempotency_key(request, body_fields)

    @property
    def from_script(self) -> bool:
        """Whether our JavaScript sent the request, and so wants a short answer and not a page."""
        return "x-village" in self.request.headers

    @cached_property
    def phone(self) -> Phone:
        """The phone that is asking. Its id is `None` until a page has given it our cookie."""
        return self.store.phone(self._phone_id)

    @property
    def _phone_id(self) -> str | None:
        cookie = self.request.cookies.get(PHONE_COOKIE, "")
        return cookie if PHONE_ID_PATTERN.fullmatch(cookie) else None

    @property
    def typed_name(self) -> str | None:
        """The player's name that was typed into the form."""
        return short(self._one_line("player")) or None

    @property
    def seed(self) -> str | None:
        """The seed word in the form. Games that start with the same word get the same dice.

        Unlike a name, a seed is neither cut nor made printable, since that would change its dice.
        """
        return self._one_line("seed") or None

    def _one_line(self, name: str) -> str:
        return " ".join(self.form.get(name, "").split())

    def has(self, name: str) -> bool:
        """Return whether the request has this field, even if the field is blank."""
        return name in self.form or name in self.emptied

    @property
    def mode(self) -> str:
        """The mode of the sheet's page that this request came from, or "" for the ordinary page.

        An action leads back to the page in the same mode, so that a player can make several
        corrections in a row.
        """
        for mode in SHEET_MODES:
            if self.has(mode):
                return mode
        return ""

    def sheet_url_in_mode(self, table_id: str, sheet_id: str) -> str:
        """Return the address of a sheet's page, in the mode that this request came from."""
        url = f"/tables/{table_id}/sheets/{sheet_id}"
        return f"{url}?{self.mode}" if self.mode else url

    def scored(self, table_id: str) -> Scored:
        """Return a table with the results of its sheets, or raise `NotFound`."""
        return self.site.scorer.score(table_id, self.lang)

    def editing(self) -> AbstractContextManager[Editor]:
        """Return a transaction. Entering it raises `Repeated` if this request was done before."""
        return self.store.editing(self.key)

    def page(self, template: str, status: int = 200, /, **values: object) -> Response:
        """Return a rendered template, with the phone's cookie set or renewed.

        If the page belongs to a table, we also note that the phone is now at that table.
        """
        templates = environment(self.lang, *self.site.templates)
        html = templates.get_template(template).render(
            values,
            form=self.form,
            upload_limit=MAX_UPLOAD_BYTES,
            snippets=photo_crops,
            site=self.site,
        )
        phone_id = self._phone_id
        table_id = self.request.path_params.get("table_id")
        if phone_id and table_id and status == 200:
            self.store.seat(phone_id, table_id)
        response = HTMLResponse(html, status)
        response.set_cookie(
            PHONE_COOKIE,
            phone_id or secrets.token_urlsafe(12),
            max_age=PHONE_KEPT_S,
            httponly=True,
            samesite="lax",
        )
        return response


def _idempotency_key(request: Request, body_fields: Mapping[str, str] | None) -> Keyed | None:
    """Return the request's key with a fingerprint of what it asks for, or `None` if it has no key.

    Our script sends the same key when it tries a request again. The fingerprint tells such a
    repeat from a different request with the same key. It covers the address, and either the
    fields of a form or the length of an uploaded file.
    """
    key = request.headers.get("idempotency-key", "")
    if len(key) not in KEY_LENGTHS:
        return None
    content: object
    if body_fields is None:
        content = request.headers.get("content-length")
    else:
        content = sorted(body_fields.items())
    query = sorted(request.query_params.items())
    description = ascii((request.url.path, query, content))
    return Keyed(key, hashlib.sha256(description.encode()).hexdigest())


def bad_form() -> Refused:
    """Return the error to raise for a form whose fields make no sense."""
    return Refused(400, Text("page.bad_form"))


def mark_named(name: str) -> Mark:
    """Return the mark that an address calls by a name like `drawing-9`, or raise `NotFound`."""
    if name not in MARKS_BY_NAME:
        raise NotFound
    return MARKS_BY_NAME[name]
