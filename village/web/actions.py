"""The routes that change things. Each answers only once its change is on disk."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from village.formats.corrections import parse_correction, target
from village.scoring.game import Field
from village.scoring.rules import TURNS, Roll
from village.table.entry import short
from village.table.retakes import RETAKE_SHARE, disagreement, outdated
from village.table.turns import throw
from village.web.site import form_of, go_to, lang_of, marks_named, site_of
from village.web.store import Store, Upload
from village.web.uploads import Refused
from village.words import Text

Form = dict[str, str]


def action(change: Callable[..., str]) -> Callable[[Request], Awaitable[Response]]:
    """A route from `change(store, form, **path)`, which returns where to go next."""

    async def endpoint(request: Request) -> Response:
        form = {**request.query_params, **await form_of(request)}
        return go_to(request, await run_in_threadpool(change, site_of(request).store, form, **request.path_params))

    return endpoint


def _bad_form() -> Refused:
    return Refused(400, Text("page.bad_form"))


def _turn(form: Form) -> int:
    if form.get("turn") not in list("0123456789"):
        raise _bad_form()
    return int(form["turn"])


def start_table(store: Store, form: Form) -> str:
    return f"/tables/{store.start_table()}"


def roll(store: Store, form: Form, table: str) -> str:
    dice = [form[name] for name in ("first", "second") if name in form]
    if dice and (len(dice) != 2 or not set(dice) <= set("123456")):
        raise _bad_form()
    store.roll(table, _turn(form), Roll(*map(int, dice)) if dice else throw())
    return f"/tables/{table}"


def undo(store: Store, form: Form, table: str) -> str:
    store.undo(table, _turn(form))
    return f"/tables/{table}"


def answer(store: Store, form: Form, table: str, sheet: str) -> str:
    """Dice belong to the table, so a corrected roll serves every sheet."""
    if "forget" in form:
        marks = marks_named(form["forget"])
        if marks[0].field is Field.ROLL:
            store.correct_roll(table, marks[0].at, None)
        else:
            store.forget(table, sheet, marks)
    else:
        typed = form.get("number", form.get("first", "") + form.get("second", ""))
        given = parse_correction(
            form.get("set") or (target(marks_named(form["mark"])[0]) + typed if "mark" in form else "")
        )
        if given is None:
            raise _bad_form()
        mark, value = given
        if mark.field is Field.ROLL:
            store.correct_roll(table, mark.at, value if isinstance(value, Roll) else None)
        else:
            store.answer(table, sheet, {mark: value})
    return f"/tables/{table}/sheets/{sheet}" + "?correcting#correct" * ("correcting" in form)


def give_scores(store: Store, form: Form, table: str, sheet: str) -> str:
    given = [parse_correction(f"score{turn}={form[f'score{turn}']}") for turn in TURNS[1:] if f"score{turn}" in form]
    if None in given:
        raise _bad_form()
    store.answer(table, sheet, dict(filter(None, given)))
    return f"/tables/{table}/sheets/{sheet}"


def rename(store: Store, form: Form, table: str, sheet: str) -> str:
    store.rename(table, sheet, short(" ".join(form.get("player", "").split())) or None)
    return f"/tables/{table}/sheets/{sheet}"


def replace_older(store: Store, form: Form, table: str, sheet: str) -> str:
    if form.get("sheet", sheet) == sheet:
        raise _bad_form()
    saved = store.table(table)
    newer, older = saved.sheet(sheet), saved.sheet(form["sheet"])
    store.merge(table, newer.id, older.id, outdated(older.answers, store.scan(newer.photo), store.scan(older.photo)))
    return f"/tables/{table}/sheets/{form['sheet']}"


def delete_sheet(store: Store, form: Form, table: str, sheet: str) -> str:
    store.delete_sheet(table, sheet)
    return f"/tables/{table}"


def delete_table(store: Store, form: Form, table: str) -> str:
    store.delete_table(table)
    return "/"


async def upload(request: Request) -> Response:
    """A photo for a new table, for a table, or in place of a sheet's."""
    site = site_of(request)
    uploads, unread = await site.intake.read(request, lang_of(request))
    return go_to(request, await run_in_threadpool(_save, site.store, uploads, unread, **request.path_params))


def _save(store: Store, uploads: list[Upload], unread: int, table: str | None = None, sheet: str | None = None) -> str:
    if table and sheet:
        saved = store.table(table).sheet(sheet)
        old = store.scan(saved.photo)
        nearest = min(uploads, key=lambda upload: disagreement(upload.scan, old))
        # The name and the answers were the old sheet's, and would falsify another.
        if disagreement(nearest.scan, old) > RETAKE_SHARE:
            raise Refused(422, Text("page.another_sheet"))
        store.retake(table, sheet, nearest, outdated(saved.answers, nearest.scan, old))
        return f"/tables/{table}/sheets/{sheet}"
    table, sheets = store.add_sheets(table, uploads)
    return f"/tables/{table}" + ("?unread" if unread else f"/sheets/{sheets[0]}" if len(sheets) == 1 else "")
