"""One transaction that changes saved tables, and writes down what it changed so that it can be taken back."""

from __future__ import annotations

import secrets
import sqlite3
import time
from collections.abc import Iterable

from village.formats.corrections import correction
from village.game.board import Village
from village.play.computer_player import Strength, played_on
from village.play.screen_turn import game_of
from village.web.store import requests, slots
from village.web.store.changes import AT_TABLE, Action, Change, Edit, load_changes
from village.web.store.photo_files import Kept, loosen
from village.web.store.player_rows import Player, add_player, forget_unused_players, load_players
from village.web.store.requests import Keyed
from village.web.store.saved_tables import (
    NotFound,
    Phone,
    SavedTable,
    load_phone,
    load_table,
    one,
    timestamp,
)
from village.web.store.slots import Held, Place, Slot, answer_place

# A name that is still being typed is saved again within this time.
TYPING_S = 60
# New dice, or a sheet that has just come to the table.
_MOVE_THE_COMPUTER = (Slot.ROLL, Slot.CORRECTED_ROLL, Slot.SHEET_HIDDEN, Slot.SHEET_TABLE)


class ChangedSince(Exception):
    """A change cannot be undone or redone, because a later one rests on it."""


class Editor:
    """`set` any number of slots, then `record` them as one change. `redirect_to` ends the request."""

    def __init__(self, db: sqlite3.Connection, request: Keyed | None) -> None:
        requests.check_is_new(db, request)
        self._db, self._request = db, request
        self._edits: dict[Place, Edit] = {}
        self._typing: str | None = None

    def table(self, table: str) -> SavedTable:
        return load_table(self._db, table)

    def phone(self, phone: str | None) -> Phone:
        return load_phone(self._db, phone)

    def players(self) -> dict[str, Player]:
        return load_players(self._db)

    def player(self, player: str) -> Player:
        if found := self.players().get(player):
            return found
        raise NotFound

    def holders(self, slot: Slot, player: str) -> list[str]:
        """The sheets, or the phones, that have this player."""
        kind = {Slot.PLAYER: "sheets", Slot.PHONE_PLAYER: "phones"}[slot]
        return [
            holder
            for (holder,) in self._db.execute(f"SELECT id FROM {kind} WHERE player = ?", (player,))
        ]

    def tables_with_guest(self, player: str) -> list[str]:
        return [
            table
            for (table,) in self._db.execute(
                "SELECT table_id FROM guests WHERE player = ?", (player,)
            )
        ]

    def players_with_phones(self) -> set[str]:
        return {player for (player,) in self._db.execute("SELECT player FROM phones")}

    def get(self, place: Place) -> Held:
        return slots.read(self._db, place)

    def set(self, place: Place, value: Held) -> None:
        before = self._edits[place].before if place in self._edits else self.get(place)
        slots.write(self._db, place, value)
        self._edits[place] = Edit(place, before, value)

    def record(
        self, table: str | None, kind: Action, sheet: str | None = None, player: str | None = None
    ) -> None:
        """In the history of a table, or else of a player. Nothing is recorded if nothing has changed."""
        if table and any(place.slot in _MOVE_THE_COMPUTER for place in self._edits):
            self._play_computers(table)
        made, self._edits = [edit for edit in self._edits.values() if edit.before != edit.after], {}
        if not made and kind is not Action.DELETED:
            return
        self._touch(table, kind, made)
        query = """INSERT INTO changes (uid, table_id, sheet_id, player_id, kind, time, undone, sequence, typing)
                   VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?)"""
        row = (
            secrets.token_hex(8),
            table,
            sheet,
            player,
            kind,
            time.time(),
            self._next_in_sequence(),
            self._typing,
        )
        change = self._db.execute(query, row).lastrowid
        rows = [(change, *edit.place, edit.before, edit.after) for edit in made]
        self._db.executemany("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)", rows)

    def _play_computers(self, table: str) -> None:
        """Its drawings are part of the change that gave it the dice, and so are undone with that."""
        saved = self.table(table)
        for sheet in saved.sheets:
            if sheet.computer:
                before = game_of(sheet.answers, saved.rolls)
                old = before.marks()
                for mark, value in played_on(before, sheet.computer, sheet.id).marks().items():
                    if mark.cell and value != old[mark]:
                        self.set(
                            answer_place(sheet.id, mark),
                            None if value is None else correction(mark, value),
                        )

    def go_on_typing(self, typing: str) -> None:
        """A name is saved as it is typed, and is one change: what was saved on the way is taken out again first.

        `typing` begins with that of the earlier saves.
        """
        self._typing = typing
        condition = "substr(?, 1, length(typing)) = typing AND time > ? AND NOT undone"
        for begun in load_changes(self._db, condition, typing, time.time() - TYPING_S):
            if all(self.get(edit.place) == edit.after for edit in begun.edits):
                for edit in begun.edits:
                    slots.write(self._db, edit.place, edit.before)
                (table,) = one(
                    self._db.execute("SELECT table_id FROM changes WHERE id = ?", (begun.id,))
                )
                self._touch(table, begun.kind, begun.edits)
                self._db.execute("DELETE FROM changes WHERE id = ?", (begun.id,))
                forget_unused_players(self._db)

    def redirect_to(self, location: str) -> str:
        """A repeat of this request is sent to the same place, and does nothing."""
        if self._request:
            requests.remember(self._db, self._request, location)
        return location

    def _touch(self, table: str | None, kind: Action, edits: Iterable[Edit]) -> None:
        """Tell the phones of every evening concerned, and mark the tables whose scores may have changed."""
        tables: set[Held] = {table}
        for place, before, after in edits:
            sheets = (
                self.holders(Slot.PLAYER, place.owner)
                if place.slot is Slot.PLAYER_NAME
                else [place.owner]
            )
            tables.update(self.get(Place(Slot.SHEET_TABLE, sheet)) for sheet in sheets)
            tables.update(
                self.tables_with_guest(place.owner) if place.slot is Slot.PLAYER_NAME else ()
            )
            tables.update([place.owner] if place.slot is Slot.GUEST else ())
            tables.update((before, after) if place.slot is Slot.SHEET_TABLE else ())
        for touched in tables - {None}:
            query = """UPDATE tables SET version = version + 1
                       WHERE evening = (SELECT evening FROM tables WHERE id = :table)
                       OR id = (SELECT follows FROM tables WHERE id = :table)"""
            self._db.execute(query, {"table": touched})
            if kind not in (Action.RENAMED, Action.MERGED):
                self._db.execute(
                    "UPDATE tables SET revision = ? WHERE id = ?", (secrets.token_hex(6), touched)
                )

    def _next_in_sequence(self) -> int:
        return int(one(self._db.execute("SELECT coalesce(max(sequence), 0) + 1 FROM changes"))[0])

    def revert(self, table: str, change_id: int, undone: bool) -> None:
        """Undo a change at a table, or redo it. Asking twice is the same as asking once."""
        change = self._change(f"{AT_TABLE} AND id = ?", table, table, str(change_id))
        if change.undone == undone:
            return
        gaps = _gaps(self.table(table))
        sheets = {change.sheet, *(edit.place.owner for edit in change.edits)}
        homes = {self.get(Place(Slot.SHEET_TABLE, sheet)) for sheet in sheets if sheet}
        if change.kind is not Action.MOVED and homes - {table, None}:
            raise ChangedSince
        self._write_back(table, change)
        if not _holds_together(self.table(table), gaps):
            raise ChangedSince
        self._play_computers(table)

    def revert_for_player(self, player: str, change_id: int, undone: bool) -> None:
        change = self._change("player_id = ? AND id = ?", player, str(change_id))
        if change.undone != undone:
            self._write_back(None, change)

    def _change(self, condition: str, *values: Held) -> Change:
        found = load_changes(self._db, condition, *values)
        if not found or not found[0].can_be_undone:
            raise ChangedSince
        return found[0]

    def _write_back(self, table: str | None, change: Change) -> None:
        """Undo a change that stands, or redo one that was undone."""
        for place, before, after in change.edits:
            expected, wanted = (before, after) if change.undone else (after, before)
            # The computer's sheet is mended afterwards, from whatever is left on it.
            is_computers = place.slot is Slot.ANSWER and self._is_computers(place.owner)
            if self.get(place) not in (expected, wanted) and not is_computers:
                raise ChangedSince
            try:
                slots.write(self._db, place, wanted)
            except sqlite3.IntegrityError:
                raise ChangedSince from None
        self._touch(table, change.kind, change.edits)
        query = "UPDATE changes SET undone = ?, time = ?, sequence = ?, typing = NULL WHERE id = ?"
        self._db.execute(
            query, (not change.undone, time.time(), self._next_in_sequence(), change.id)
        )

    def _is_computers(self, sheet: str) -> bool:
        return bool(
            self._db.execute(
                "SELECT 1 FROM sheets WHERE id = ? AND computer NOTNULL", (sheet,)
            ).fetchone()
        )

    def take_back(self, place: Place) -> None:
        """Back to what the slot held before its latest correction: an earlier answer, or nothing."""
        query = """SELECT kind, before, after FROM edits JOIN changes ON change_id = changes.id
                   WHERE slot = ? AND owner = ? AND at IS ? AND NOT undone ORDER BY changes.id"""
        earlier: list[Held] = []
        for kind, before, after in self._db.execute(query, place):
            if after is None:
                earlier = []
            elif kind == Action.TAKEN_BACK:
                earlier = earlier[:-1]
            else:
                earlier.append(before)
        self.set(place, earlier[-1] if earlier else None)

    def new_table(self, playing: bool, seed: str | None = None) -> str:
        """One that only holds finished sheets was played with real dice."""
        table = secrets.token_hex(6)
        query = "INSERT INTO tables (id, created, playing, evening, real_dice, seed) VALUES (?, ?, ?, ?, ?, ?)"
        self._db.execute(query, (table, timestamp(), playing, table, not playing, seed))
        return table

    def next_table(self, last: SavedTable) -> str:
        """In the same evening, unless that is over. It is withdrawn until a change says otherwise."""
        table = self.new_table(playing=True)
        query = "UPDATE tables SET follows = ?, real_dice = ?, withdrawn = 1 WHERE id = ?"
        self._db.execute(query, (last.id, last.real_dice or not last.playing, table))
        if last.is_recent:
            query = (
                "UPDATE tables SET evening = (SELECT evening FROM tables WHERE id = ?) WHERE id = ?"
            )
            self._db.execute(query, (last.id, table))
        return table

    def note_roller(self, table: str, phone: str | None, real_dice: bool) -> None:
        self._db.execute(
            "UPDATE tables SET roller = ?, real_dice = ? WHERE id = ?", (phone, real_dice, table)
        )

    def new_player(self, name: str) -> str:
        return add_player(self._db, name)

    def next_number(self, table: str) -> int:
        query = "SELECT coalesce(max(number), 0) + 1 FROM sheets WHERE table_id = ?"
        return int(one(self._db.execute(query, (table,)))[0])

    def new_sheet(
        self,
        table: str,
        sender: str | None,
        player: str | None,
        own: bool,
        village: Village | None = None,
        computer: Strength | None = None,
    ) -> str:
        sheet, number = secrets.token_hex(6), self.next_number(table)
        row = (
            sheet,
            table,
            number,
            player,
            village and str(village),
            sender,
            sender if own else None,
            computer,
        )
        self._db.execute("INSERT INTO sheets VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?, NULL)", row)
        self.set(Place(Slot.SHEET_HIDDEN, sheet), None)
        return sheet

    def add_photo(self, sheet: str, photo: Kept, hidden: bool = False) -> None:
        self._db.execute(
            "INSERT INTO photos VALUES (?, ?, ?, ?)",
            (photo.id, sheet, hidden or None, photo.reading),
        )
        self._db.execute("DELETE FROM loose_photos WHERE photo = ?", (photo.id,))

    def delete_sheet(self, table: str, sheet: str) -> None:
        """For good, with its photos and all that the history says of it."""
        if self.get(Place(Slot.SHEET_TABLE, sheet)) != table:
            raise NotFound
        self._erase(sheet)
        self.record(table, Action.DELETED)
        forget_unused_players(self._db)

    def delete_table(self, table: str) -> None:
        self.table(table)
        self._touch(table, Action.DELETED, [])
        for (sheet,) in self._db.execute(
            "SELECT id FROM sheets WHERE table_id = ?", (table,)
        ).fetchall():
            self._erase(sheet)
        self._db.execute("DELETE FROM tables WHERE id = ?", (table,))
        self._db.execute("UPDATE tables SET follows = NULL WHERE follows = ?", (table,))
        forget_unused_players(self._db)

    def _erase(self, sheet: str) -> None:
        photos = [
            photo
            for (photo,) in self._db.execute("SELECT id FROM photos WHERE sheet_id = ?", (sheet,))
        ]
        loosen(self._db, photos)
        self._db.executemany(
            "DELETE FROM edits WHERE owner = ?", [(owner,) for owner in (sheet, *photos)]
        )
        self._db.execute("DELETE FROM sheets WHERE id = ?", (sheet,))


def _gaps(table: SavedTable) -> set[int]:
    """The turns without a roll that have a correction, or come before one with a roll. The setup may."""
    missing = (turn for turn, roll in enumerate(table.played) if not roll)
    return {
        turn for turn in missing if table.corrected[turn] or (turn and any(table.played[turn:]))
    }


def _holds_together(table: SavedTable, gaps_before: set[int]) -> bool:
    """No roll is taken from under a later one, no sheet left with nothing to read, and no game in play withdrawn."""
    in_play = bool(table.sheets) or any(table.played)
    readable = all(sheet.photos or sheet.village for sheet in table.sheets)
    return _gaps(table) <= gaps_before and readable and not (table.withdrawn and in_play)
