"""The pages of a table: the game itself, and the pages that its menu leads to."""

from __future__ import annotations

from collections.abc import Callable

from starlette.responses import PlainTextResponse, RedirectResponse, Response

from village.game.rules import TURNS
from village.web.actions.roll_list import turns_needing_a_choice
from village.web.actions.set_dice import as_boxes, chosen_dice, turn_of, typed_rolls
from village.web.at_table import AtTable
from village.web.change_texts import described
from village.web.moments import what_now
from village.web.site import Visit
from village.web.store.saved_tables import NotFound

# The history lists only this many of the latest changes, so that its page stays small.
CHANGES_SHOWN = 200


def render_at_table(at: AtTable, template: str, **values: object) -> Response:
    """Return a page of a table or of a sheet, with the values that all such templates expect."""
    visit = at.visit
    return visit.page(
        template,
        at=at,
        table=at.table,
        link=at.scored.link,
        phone=visit.phone,
        cameras=at.paper.cameras,
        unread=visit.has("unread"),
        **values,
    )


def template_page(template: str) -> Callable[..., Response]:
    """Return a route for a template that needs only its table, and any sheet in its address."""

    def show(visit: Visit, table_id: str, sheet_id: str | None = None) -> Response:
        scored = visit.scored(table_id)
        result = scored.result(sheet_id) if sheet_id else None
        return render_at_table(AtTable(visit, scored, sheet_id), template, result=result)

    return show


def game(visit: Visit, table_id: str) -> Response:
    """Show the table's main page, at whatever moment the game has reached for this phone.

    `set_dice.roll` does not save real dice that clash with a roll which another phone entered
    first, or that seem to repeat that roll. It leads here, with that roll's turn in `late`, and the
    unsaved faces in `first` and `second`. The page then asks what to do with those dice.
    """
    late_turn_and_dice = None
    if "late" in visit.form:
        late_turn_and_dice = (turn_of(visit.form["late"]), chosen_dice(visit))
    at = AtTable(visit, visit.scored(table_id))
    return render_at_table(at, "table.html", now=what_now(at), late=late_turn_and_dice)


def version(visit: Visit, table_id: str) -> Response:
    """Return a number that changes whenever the table's pages do. Open pages poll for it."""
    return PlainTextResponse(str(visit.store.version(table_id)))


def one_roll(visit: Visit, table_id: str, turn_text: str) -> Response:
    """Show the page on which the roll of one turn is corrected or removed."""
    if turn_text not in map(str, TURNS):
        raise NotFound
    at = AtTable(visit, visit.scored(table_id))
    return render_at_table(at, "roll.html", turn=int(turn_text))


def correction(visit: Visit, table_id: str) -> Response:
    """Say what the unsaved rolls in the address would mean, and ask the players for a `Choice`."""
    at = AtTable(visit, visit.scored(table_id))
    rolls = typed_rolls(visit)
    turns = turns_needing_a_choice(at.table, rolls)
    if not turns:
        # Another phone has made the choice already.
        return RedirectResponse(at.url, 303)
    return render_at_table(
        at,
        "correction.html",
        new_rolls={turn: rolls[turn] for turn in turns},
        action=f"{at.url}/dice?{as_boxes(at.table, rolls)}",
    )


def all_dice(visit: Visit, table_id: str) -> Response:
    """Show the table's ten rolls, in boxes that can be changed."""
    at = AtTable(visit, visit.scored(table_id))
    return render_at_table(at, "dice.html", rolls=at.table.rolls)


def delete(visit: Visit, table_id: str, sheet_id: str | None = None) -> Response:
    """Ask whether to delete a table or a sheet, and show which game that is about."""
    scored = visit.scored(table_id)
    result = scored.result(sheet_id) if sheet_id else None
    games = visit.site.scorer.past_games([table_id])
    return render_at_table(
        AtTable(visit, scored, sheet_id), "delete.html", result=result, games=games
    )


def history(visit: Visit, table_id: str) -> Response:
    """Show the table's changes, newest first. Undoing a change does not move it in the list."""
    at = AtTable(visit, visit.scored(table_id))
    changes = visit.store.changes(table_id, CHANGES_SHOWN)
    newest_first = sorted(changes, key=lambda change: -change.id)
    players = visit.store.players()
    entries = [described(change, at.scored, players) for change in newest_first]
    return render_at_table(at, "history.html", changes=entries)
