"""Changing saved tables in one transaction, and recording each change so that it can be undone."""

from __future__ import annotations

import secrets
import sqlite3
import time

from village.formats.corrections import correction
from village.game.board import Village
from village.game.marks import Rolls
from village.game.rules import SETUP
from village.play.computer_player import Strength, played_on
from village.play.screen_turn import game_of, turns_out_of_step
from village.play.word_dice import next_seed
from village.web.store import changes, player_rows, requests, slots
from village.web.store.changes import AT_TABLE, Action, Change, Edit, load_changes
from village.web.store.photo_files import Kept, mark_as_loose
from village.web.store.player_rows import Player, SheetPair, forget_unused_players
from village.web.store.requests import Keyed
from village.web.store.saved_tables import NotFound, Phone, SavedSheet, SavedTable, timestamp
from village.web.store.slots import Held, Place, Slot, answer_place
from village.web.store.table_queries import column, load_phone, load_table, required_row
from village.web.store.table_versions import mark_as_changed
from village.words import Text, VillageError

# Two saves of a name count as one change only if they are less than this far apart.
MAX_TYPING_PAUSE_S = 60
# A change to one of these slots may give the computer a turn to play: there are new dice, or a
# sheet has just come to the table.
_SLOTS_THAT_PROMPT_THE_COMPUTER = (
    Slot.ROLL,
    Slot.CORRECTED_ROLL,
    Slot.SHEET_HIDDEN,
    Slot.SHEET_TABLE,
)


class ChangedSince(Exception):
    """A change cannot be undone or redone, because a later change rests on it."""


class Editor:
    """The means by which one request changes the store.

    A caller uses `set` on any number of slots, and then calls `record` to make those edits one
    change in the history. The caller ends the request with `redirect_to`.
    """

    def __init__(self, db: sqlite3.Connection, request: Keyed | None) -> None:
        requests.check_is_new(db, request)
        self._db = db
        self._request = request
        self._unrecorded_edits: dict[Place, Edit] = {}
        self._typing: str | None = None

    def table(self, table: str) -> SavedTable:
        return load_table(self._db, table)

    def phone(self, phone: str | None) -> Phone:
        return load_phone(self._db, phone)

    def players(self) -> dict[str, Player]:
        return player_rows.load_players(self._db)

    def player(self, player: str) -> Player:
        players = self.players()
        if player not in players:
            raise NotFound
        return players[player]

    def holders(self, slot: Slot, player: str) -> list[str]:
        """Return the sheets (for `PLAYER`) or the phones (for `PHONE_PLAYER`) of a player."""
        return player_rows.holders_of(self._db, slot, player)

    def tables_with_guest(self, player: str) -> list[str]:
        return player_rows.tables_with_guest(self._db, player)

    def players_with_phones(self) -> set[str]:
        return set(column(self._db, "SELECT player FROM phones"))

    def pairs_of_one_player(self) -> set[SheetPair]:
        return player_rows.pairs_of_one_player(self._db)

    def former_names(self) -> list[tuple[str, str]]:
        return player_rows.former_names(self._db)

    def get(self, place: Place) -> Held:
        return slots.read(self._db, place)

    def set(self, place: Place, value: Held) -> None:
        """Write a value. Setting a place twice makes one edit, from its first value to its last."""
        earlier_edit = self._unrecorded_edits.get(place)
        before = earlier_edit.before if earlier_edit else self.get(place)
        slots.write(self._db, place, value)
        self._unrecorded_edits[place] = Edit(place, before, value)

    def record(
        self, table: str | None, kind: Action, sheet: str | None = None, player: str | None = None
    ) -> None:
        """Record the edits so far as one change, in the history of a table or else of a player.

        Nothing is recorded if no value has changed. A deletion has no edits, but is recorded.
        """
        edited_slots = {place.slot for place in self._unrecorded_edits}
        if table and edited_slots.intersection(_SLOTS_THAT_PROMPT_THE_COMPUTER):
            self._play_computers(table)
        edits = [edit for edit in self._unrecorded_edits.values() if edit.before != edit.after]
        self._unrecorded_edits = {}
        if not edits and kind is not Action.DELETED:
            return
        mark_as_changed(self._db, table, kind, edits)
        changes.add_change(
            self._db,
            kind,
            edits,
            table=table,
            sheet=sheet,
            player=player,
            typing=self._typing,
        )

    def redirect_to(self, location: str) -> str:
        """Remember where this request leads, and return that location.

        A repeat of the request then changes nothing, and is sent to the same location.
        """
        if self._request:
            requests.remember(self._db, self._request, location)
        return location

    def _play_computers(self, table: str) -> None:
        """Bring each of the computer's sheets up to date with the table's rolls.

        `record` calls this method before it collects the edits. The computer's drawings thus become
        part of the same change as the roll, and undoing the roll undoes the drawings too.
        """
        saved = self.table(table)
        for sheet in saved.sheets:
            if sheet.computer:
                self._play_sheet(sheet, sheet.computer, saved.rolls)

    def _play_sheet(self, sheet: SavedSheet, strength: Strength, rolls: Rolls) -> None:
        game = game_of(sheet.answers, rolls)
        old_marks = game.marks()
        new_marks = played_on(game, strength, sheet.id).marks()
        for mark, value in new_marks.items():
            if mark.cell and value != old_marks[mark]:
                answer = None if value is None else correction(mark, value)
                self.set(answer_place(sheet.id, mark), answer)

    def go_on_typing(self, typing: str) -> None:
        """Make this request's change replace the previous save of the same name, if there is one.

        The page saves a name while it is being typed: "A", "Ann", "Anna". The history should hold
        one change for all that. `typing` is not the name, but a token that stays the same while one
        field on one phone has the focus. The token is stored with the change. A recent change
        counts as the previous save if it has the same token.
        """
        self._typing = typing
        condition = "typing = ? AND time > ? AND NOT undone"
        earliest_time = time.time() - MAX_TYPING_PAUSE_S
        for previous_save in load_changes(self._db, condition, typing, earliest_time):
            if all(self.get(edit.place) == edit.after for edit in previous_save.edits):
                self._erase_change(previous_save)

    def _erase_change(self, change: Change) -> None:
        """Put back the values from before a change, and remove the change from the history."""
        for edit in change.edits:
            slots.write(self._db, edit.place, edit.before)
        (table,) = required_row(self._db, "SELECT table_id FROM changes WHERE id = ?", change.id)
        mark_as_changed(self._db, table, change.kind, change.edits)
        self._db.execute("DELETE FROM changes WHERE id = ?", (change.id,))
        forget_unused_players(self._db)

    def revert(self, table: str, change_id: str, undone: bool) -> None:
        """Undo a change at a table if `undone` is true, and otherwise redo the change.

        Nothing happens if the change is already undone or redone as asked. Raises `ChangedSince` if
        the change cannot be undone at all, or if a later change conflicts with it. `change_id` is
        the text from the address. SQLite compares that text as a number, however long it is.
        """
        change = self._undoable_change(f"{AT_TABLE} AND id = ?", table, table, change_id)
        if change.undone == undone:
            return
        before = self.table(table)
        if change.kind is not Action.MOVED and self._has_a_sheet_elsewhere(change, table):
            raise ChangedSince
        self._toggle(table, change)
        after = self.table(table)
        # A game may lack a roll for its setup, but not by losing the roll that it was begun with.
        lost_its_setup = before.played[SETUP] and not after.played[SETUP] and any(after.played)
        if not _holds_together(after, before) or (change.kind is Action.ROLLED and lost_its_setup):
            raise ChangedSince
        self._play_computers(table)

    def revert_for_player(self, player: str, change_id: str, undone: bool) -> None:
        """Undo or redo a change in a player's history, as `revert` does for a table."""
        change = self._undoable_change("player_id = ? AND id = ?", player, change_id)
        if change.undone != undone:
            self._toggle(None, change)

    def _undoable_change(self, condition: str, *values: Held) -> Change:
        matches = load_changes(self._db, condition, *values)
        if not matches or not matches[0].can_be_undone:
            raise ChangedSince
        return matches[0]

    def _has_a_sheet_elsewhere(self, change: Change, table: str) -> bool:
        """Return whether the change is about a sheet that is now at another table."""
        owners = {edit.place.owner for edit in change.edits}
        if change.sheet:
            owners.add(change.sheet)
        # An owner that is not a sheet, such as a photo, gives `None` here.
        tables = {self.get(Place(Slot.SHEET_TABLE, owner)) for owner in owners}
        return not tables <= {table, None}

    def _toggle(self, table: str | None, change: Change) -> None:
        """Undo a change that stands, or redo a change that was undone."""
        for place, before, after in change.edits:
            wanted = after if change.undone else before
            # Another change may have set the wanted value already, which is mostly harmless. But a
            # tap that a corrected roll has rubbed out must not take a later tap's bonus with it.
            expected = before if change.undone else after
            allowed = (expected,) if change.kind is Action.DREW else (expected, wanted)
            has_changed_since = self.get(place) not in allowed
            # A later change to one of the computer's drawings does not block an undo or a redo.
            # Afterwards, `revert` lets the computer play again any turns that no longer fit.
            if has_changed_since and not self._is_computers_answer(place):
                raise ChangedSince
            try:
                slots.write(self._db, place, wanted)
            except sqlite3.IntegrityError:
                # The value refers to something that has since been deleted, such as a table.
                raise ChangedSince from None
        mark_as_changed(self._db, table, change.kind, change.edits)
        changes.set_undone(self._db, change.id, not change.undone)

    def _is_computers_answer(self, place: Place) -> bool:
        return place.slot is Slot.ANSWER and self._is_computers(place.owner)

    def _is_computers(self, sheet: str) -> bool:
        query = "SELECT 1 FROM sheets WHERE id = ? AND computer NOTNULL"
        return bool(column(self._db, query, sheet))

    def take_back(self, place: Place) -> None:
        """Set a place to what it held before its latest correction: an older answer, or nothing."""
        self.set(place, changes.value_before_latest_correction(self._db, place))

    def new_table(self, playing: bool, seed: str | None = None) -> str:
        """Create a table that begins its own evening, and return its id.

        `playing` is false for a table that only holds finished sheets. We take the game of such a
        table to have been played with real dice.
        """
        table = secrets.token_hex(6)
        query = """INSERT INTO tables (id, created, playing, evening, real_dice, seed)
                   VALUES (?, ?, ?, ?, ?, ?)"""
        self._db.execute(query, (table, timestamp(), playing, table, not playing, seed))
        return table

    def next_table(self, last: SavedTable) -> str:
        """Create the table that follows `last`, and return its id.

        The new table joins the evening of `last`, unless that evening is over. The table starts
        out withdrawn, and the caller then empties `Slot.WITHDRAWN` and records that edit. This is
        how "Play again" can be undone: undoing the edit withdraws the table again.

        If the dice of `last` came from a word, the new table has the next game of that word.
        """
        table = self.new_table(playing=True, seed=next_seed(last.seed) if last.seed else None)
        real_dice = last.real_dice or not last.playing
        query = "UPDATE tables SET follows = ?, real_dice = ?, withdrawn = 1 WHERE id = ?"
        self._db.execute(query, (last.id, real_dice, table))
        if last.is_recent:
            query = """UPDATE tables SET evening = (SELECT evening FROM tables WHERE id = ?)
                       WHERE id = ?"""
            self._db.execute(query, (last.id, table))
        return table

    def note_roller(self, table: str, phone: str | None, real_dice: bool) -> None:
        """Note which phone made the latest roll, and whether that roll came from real dice."""
        query = "UPDATE tables SET roller = ?, real_dice = ? WHERE id = ?"
        self._db.execute(query, (phone, real_dice, table))

    def new_player(self, name: str) -> str:
        return player_rows.add_player(self._db, name)

    def bring_back(self, table: str, player: str) -> None:
        """Let a player who was sitting this game out play after all, since their sheet has come."""
        place = Place(Slot.GUEST, table, player)
        if self.get(place) == 0:
            self.set(place, 1)

    def withdraw_sheet(self, table: str, sheet: SavedSheet) -> None:
        """Hide a sheet whose player stays in the game, and is going to send another sheet."""
        self.set(Place(Slot.SHEET_HIDDEN, sheet.id), 1)
        if sheet.player:
            self.set(Place(Slot.GUEST, table, sheet.player.id), 1)

    def next_number(self, table: str) -> int:
        """Return the number that the table's next sheet gets."""
        query = "SELECT coalesce(max(number), 0) + 1 FROM sheets WHERE table_id = ?"
        (number,) = required_row(self._db, query, table)
        return int(number)

    def new_sheet(
        self,
        table: str,
        sender: str | None,
        player: str | None,
        own: bool,
        village: Village | None = None,
        computer: Strength | None = None,
    ) -> str:
        """Create a sheet and return its id. `own` says that it is the sending phone's own sheet."""
        sheet = secrets.token_hex(6)
        row = (
            sheet,
            table,
            self.next_number(table),
            player,
            str(village) if village else None,
            sender,
            sender if own else None,
            computer,
        )
        # The sheet is inserted as hidden, and then shown by an edit. Undoing that edit hides it.
        query = "INSERT INTO sheets VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?, NULL, NULL)"
        self._db.execute(query, row)
        self.set(Place(Slot.SHEET_HIDDEN, sheet), None)
        return sheet

    def add_photo(self, sheet: str, photo: Kept, hidden: bool = False) -> None:
        """Give a photo to a sheet. The photo is then no longer loose, so its files are kept."""
        if self._is_computers(sheet):
            raise VillageError(Text("page.computers_sheet"))
        row = (photo.id, sheet, hidden or None, photo.reading)
        self._db.execute("INSERT INTO photos VALUES (?, ?, ?, ?)", row)
        self._db.execute("DELETE FROM loose_photos WHERE photo = ?", (photo.id,))

    def delete_sheet(self, table: str, sheet: str) -> None:
        """Delete a sheet for good, with its photos and all that the history says about it."""
        if self.get(Place(Slot.SHEET_TABLE, sheet)) != table:
            raise NotFound
        self._erase_sheet(sheet)
        self.record(table, Action.DELETED)
        forget_unused_players(self._db)

    def delete_table(self, table: str) -> None:
        """Delete a table for good, with all its sheets."""
        # Loading the table raises `NotFound` if the table does not exist.
        self.table(table)
        mark_as_changed(self._db, table, Action.DELETED, edits=[])
        for sheet in column(self._db, "SELECT id FROM sheets WHERE table_id = ?", table):
            self._erase_sheet(sheet)
        self._db.execute("DELETE FROM tables WHERE id = ?", (table,))
        self._db.execute("UPDATE tables SET follows = NULL WHERE follows = ?", (table,))
        forget_unused_players(self._db)

    def _erase_sheet(self, sheet: str) -> None:
        photos = column(self._db, "SELECT id FROM photos WHERE sheet_id = ?", sheet)
        # The store deletes the files of loose photos once this transaction has been committed.
        mark_as_loose(self._db, photos)
        for owner in (sheet, *photos):
            self._db.execute("DELETE FROM edits WHERE owner = ?", (owner,))
        self._db.execute("DELETE FROM sheets WHERE id = ?", (sheet,))


def _gaps_in_rolls(table: SavedTable) -> set[int]:
    """Return the turns whose played roll is missing although it should be there.

    A turn should have a roll if that roll has been corrected or checked, or if a later turn has a
    roll. The setup is an exception: its roll may be missing even when later turns have rolls.
    """
    gaps = set()
    for turn, roll in enumerate(table.played):
        if roll:
            continue
        precedes_a_roll = turn != SETUP and any(table.played[turn:])
        was_checked = turn != SETUP and table.thrown[turn]
        if table.corrected[turn] or was_checked or precedes_a_roll:
            gaps.add(turn)
    return gaps


def _screen_turns_out_of_step(table: SavedTable) -> set[tuple[str, int]]:
    """Return the sheet and the turn wherever a person's taps do not fit the table's rolls."""
    return {
        (sheet.id, turn)
        for sheet in table.peoples_sheets
        if sheet.is_on_screen
        for turn in turns_out_of_step(game_of(sheet.answers, table.rolls))
    }


def _holds_together(table: SavedTable, before: SavedTable) -> bool:
    """Return whether a table still makes sense after an undo or a redo.

    The rolls must have no new gap, and must still fit what was tapped on the screen. Every sheet
    must have a photo or a village to read, and a table at which play has begun must not be
    withdrawn.
    """
    if not _gaps_in_rolls(table) <= _gaps_in_rolls(before):
        return False
    if not _screen_turns_out_of_step(table) <= _screen_turns_out_of_step(before):
        return False
    if not all(sheet.photos or sheet.village for sheet in table.sheets):
        return False
    play_has_begun = bool(table.sheets) or any(table.played)
    return not (table.withdrawn and play_has_begun)
