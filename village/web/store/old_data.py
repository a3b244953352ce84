"""The parts of upgrading an old database that SQL alone cannot do. `schema.migrate` calls them."""

from __future__ import annotations

import json
import sqlite3
from typing import NamedTuple

from village.game.rules import BONUS_TURNS
from village.play.screen_turn import bonus_by_the_dice, game_of
from village.table.entry import name_key
from village.web.store import slots
from village.web.store.player_rows import add_player
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.web.store.table_queries import column, load_table


def totals_in_schema_3(db: sqlite3.Connection) -> dict[str, int]:
    """Return the exact totals in the summaries that are still up to date, by sheet id.

    In this schema, a summary knows each sheet by its number, and carries its table's version.
    """
    query = """SELECT id, tables.version - summaries.version, summary
               FROM summaries JOIN tables ON table_id = id"""
    totals = {}
    for table, versions_behind, summary in db.execute(query).fetchall():
        # Each new game of the evening raised the table's version by one, without changing its
        # scores. So a summary is out of date only if it is further behind than those games explain.
        if versions_behind > _games_started_since_last_change(db, table):
            continue
        rows = db.execute("SELECT number, id FROM sheets WHERE table_id = ?", (table,))
        sheets_by_number = dict(rows)
        for line in json.loads(summary)["lines"]:
            if line["exact"] and line["number"] in sheets_by_number:
                sheet = sheets_by_number[line["number"]]
                totals[sheet] = line["points"]
    return totals


def _games_started_since_last_change(db: sqlite3.Connection, table: str) -> int:
    """Return how many games were started in the table's evening after the table last changed."""
    query = """SELECT count(*) FROM changes JOIN tables ON table_id = tables.id
               WHERE kind = 'started' AND evening = (SELECT evening FROM tables WHERE id = :table)
               AND sequence > (SELECT coalesce(max(sequence), 0) FROM changes
                               WHERE table_id = :table)"""
    (games,) = db.execute(query, {"table": table}).fetchone()
    return int(games)


def totals_in_schemas_4_to_6(db: sqlite3.Connection) -> dict[str, int]:
    """Return the exact totals in the summaries that are still up to date, by sheet id."""
    query = """SELECT summary FROM summaries JOIN tables ON table_id = id
               WHERE summaries.revision = tables.revision"""
    totals = {}
    for (summary,) in db.execute(query).fetchall():
        for sheet, score in json.loads(summary)["sheets"].items():
            if score["exact"]:
                totals[sheet] = score["points"]
    return totals


class _OldSheet(NamedTuple):
    id: str
    table: str
    name: str | None
    # This phone sent the sheet as its own.
    phone: str | None
    hidden: int | None


class _Person(NamedTuple):
    """Somebody who is known by a name, and by a phone if the name alone is not enough."""

    name_key: str
    phone: str | None


def turn_names_into_players(db: sqlite3.Connection) -> None:
    """Replace the names in sheets, phones and the history with the ids of new players.

    Before schema 4 a player was only a name, so one name becomes one player. The exception is a
    name under which two phones each had a sheet at the same table. That must have been two people.
    """
    query = "SELECT id, table_id, player, owner, hidden FROM sheets ORDER BY rowid"
    sheets = [_OldSheet(*row) for row in db.execute(query)]
    namesakes = _namesakes(sheets)
    player_ids: dict[_Person, str] = {}

    def player_id(name: str | None, phone: str | None) -> str | None:
        if not name:
            return None
        person = _Person(name_key(name), phone)
        if person not in namesakes:
            person = person._replace(phone=None)
        if person not in player_ids:
            player_ids[person] = add_player(db, name)
        return player_ids[person]

    for sheet in sheets:
        player = player_id(sheet.name, sheet.phone)
        db.execute("UPDATE sheets SET player = ? WHERE id = ?", (player, sheet.id))
    for phone, name in db.execute("SELECT id, player FROM phones").fetchall():
        player = player_id(name, phone)
        db.execute("UPDATE phones SET player = ? WHERE id = ?", (player, phone))

    phones_by_sheet = {sheet.id: sheet.phone for sheet in sheets}
    query = "SELECT rowid, owner, before, after FROM edits WHERE slot IN ('player', 'phone_player')"
    for edit, owner, name_before, name_after in db.execute(query).fetchall():
        # The owner of such an edit is either a sheet, or the phone itself.
        phone = phones_by_sheet.get(owner, owner)
        before = player_id(name_before, phone)
        after = player_id(name_after, phone)
        db.execute("UPDATE edits SET before = ?, after = ? WHERE rowid = ?", (before, after, edit))


def _namesakes(sheets: list[_OldSheet]) -> set[_Person]:
    """Return the people who used a name that another phone had already used at the same table."""
    first_phones: dict[tuple[str, str], str] = {}
    namesakes = set()
    for sheet in sheets:
        if not sheet.name or not sheet.phone or sheet.hidden:
            continue
        key = name_key(sheet.name)
        first_phone = first_phones.setdefault((sheet.table, key), sheet.phone)
        # Two Annas may have sent their sheets in the other order at an earlier table. This table's
        # first Anna is then a namesake already. The second Anna must not become a namesake too,
        # because she is the Anna who is known by the name without a phone.
        if first_phone != sheet.phone and _Person(key, first_phone) not in namesakes:
            namesakes.add(_Person(key, sheet.phone))
    return namesakes


def work_out_bonuses(db: sqlite3.Connection) -> None:
    """Store the bonuses of every sheet that a person has drawn on the screen."""
    for table_id in column(db, "SELECT DISTINCT table_id FROM sheets WHERE village NOT NULL"):
        table = load_table(db, table_id)
        for sheet in table.peoples_sheets:
            if sheet.is_on_screen:
                place = slots.Place(slots.Slot.BONUSES, sheet.id)
                slots.write(db, place, _bonuses_by_the_dice(sheet, table))


def _bonuses_by_the_dice(sheet: SavedSheet, table: SavedTable) -> str | None:
    """Return a sheet's packed bonuses. A turn may have been drawn before its roll was corrected."""
    bonuses = {}
    for turn in BONUS_TURNS:
        for roll in filter(None, (table.rolls[turn], *table.other_rolls[turn])):
            rolls = (*table.rolls[:turn], roll, *table.rolls[turn + 1 :])
            if bonus := bonus_by_the_dice(game_of(sheet.answers, rolls), turn):
                bonuses[turn] = bonus
                break
    return slots.packed_bonuses(bonuses)
