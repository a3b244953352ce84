"""A table's pages: the game, and what its menu leads to."""

from __future__ import annotations

from collections.abc import Callable

from starlette.responses import PlainTextResponse, Response

from village.game.rules import TURNS
from village.web.actions.set_dice import chosen_dice, turn_of
from village.web.at_table import AtTable
from village.web.change_texts import described
from village.web.moments import now_at_table
from village.web.site import Visit
from village.web.store.saved_tables import NotFound

CHANGES_SHOWN = 200


def page_of(at: AtTable, template: str, **values: object) -> Response:
    shared = {
        "at": at,
        "table": at.table,
        "link": at.found.link,
        "phone": at.visit.phone,
        "cameras": at.cameras,
    }
    return at.visit.page(template, unread=at.visit.has("unread"), **shared, **values)


def plain(template: str) -> Callable[..., Response]:
    """A page that needs only its table and, if its address names one, its sheet."""

    def show(visit: Visit, table: str, sheet: str | None = None) -> Response:
        found = visit.scored(table)
        return page_of(AtTable(visit, found, sheet), template, result=sheet and found.result(sheet))

    return show


def game(visit: Visit, table: str) -> Response:
    late = (turn_of(visit.form["late"]), chosen_dice(visit)) if "late" in visit.form else None
    at = AtTable(visit, visit.scored(table))
    return page_of(at, "table.html", now=now_at_table(at), late=late)


def version(visit: Visit, table: str) -> Response:
    return PlainTextResponse(str(visit.store.version(table)))


def one_roll(visit: Visit, table: str, turn: str) -> Response:
    if turn not in map(str, TURNS):
        raise NotFound
    return page_of(AtTable(visit, visit.scored(table)), "roll.html", turn=int(turn))


def all_dice(visit: Visit, table: str) -> Response:
    at = AtTable(visit, visit.scored(table))
    return page_of(at, "dice.html", rolls=at.table.rolls)


def history(visit: Visit, table: str) -> Response:
    at = AtTable(visit, visit.scored(table))
    changes = sorted(visit.store.changes(table, CHANGES_SHOWN), key=lambda change: -change.id)
    players = visit.store.players()
    return page_of(
        at, "history.html", changes=[described(change, at.found, players) for change in changes]
    )
