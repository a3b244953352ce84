"""The line that describes a change in the history, such as "Sheet added"."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from village.formats.corrections import parse_correction
from village.game.marks import Field, Mark, Value
from village.game.rules import LAST_TURN, SETUP
from village.scoring.findings import when
from village.table.asking.questions import value_text
from village.web.results.saved_scoring import Scored
from village.web.store.changes import Action, Change
from village.web.store.player_rows import Player
from village.web.store.slots import ROLL_SLOTS, Slot, unpacked
from village.words import Text, listing

# A change of one of these kinds is described by the marks that it set. Every other kind has a
# message of its own.
DESCRIBED_BY_MARKS = (
    Action.ROLLED,
    Action.DICE,
    Action.ANSWERED,
    Action.TAKEN_BACK,
    Action.DREW,
)


@dataclass(frozen=True)
class DescribedChange:
    change: Change
    text: Text
    # This is true if undoing the change would take the last roll away from a finished game. The
    # page then asks the player to confirm.
    reopens: bool = False


def described(change: Change, scored: Scored, players: Mapping[str, Player]) -> DescribedChange:
    """Return a change with its text for the history of a table. `players` are keyed by id."""
    if change.kind is Action.GUESTS:
        return DescribedChange(change, _guests_text(change, players))
    if change.kind in (Action.NAMED, Action.RENAMED):
        text = _naming_text(change, players)
    else:
        text = _action_text(change, scored.table.id)
        if change.sheet in scored.results:
            sheet_label = scored.results[change.sheet].label
            text = Text("page.about", name=sheet_label, text=text)
    reopens = _gave_the_last_roll(change) and not change.undone
    return DescribedChange(change, text, reopens)


def described_for_player(change: Change, players: Mapping[str, Player]) -> DescribedChange:
    """Return a change with its text for a player's page, which lists only changes to names."""
    return DescribedChange(change, _naming_text(change, players))


def _gave_the_last_roll(change: Change) -> bool:
    for place, before, _ in change.edits:
        if place.slot is Slot.ROLL and place.at == LAST_TURN and before is None:
            return True
    return False


def _guests_text(change: Change, players: Mapping[str, Player]) -> Text:
    """Say who joined the game, or who is sitting it out."""
    edits = [edit for edit in change.edits if edit.place.slot is Slot.GUEST]
    if not edits:
        # Nobody joined or left. This happens if a player who was already sitting out had a sheet on
        # the screen, and was taken out of the game again. That change only removed the sheet.
        return Text("page.did_deleted")
    guests = [players[str(edit.place.at)] for edit in edits]
    names = listing(guest.label for guest in guests)
    key = "page.did_joined" if edits[0].after else "page.did_left"
    return Text(key, names=names, count=len(edits))


def _naming_text(change: Change, players: Mapping[str, Player]) -> Text:
    """Say which player was renamed or merged, or which name a sheet or a phone was given."""
    edit_by_slot = {edit.place.slot: edit for edit in change.edits}
    renaming = edit_by_slot.get(Slot.PLAYER_NAME)
    if renaming and len(edit_by_slot) == 1:
        return Text("page.did_renamed", before=renaming.before, after=renaming.after)

    assignment = edit_by_slot.get(Slot.PLAYER) or edit_by_slot.get(Slot.PHONE_PLAYER)
    if change.kind is Action.MERGED:
        # The text names the player who disappeared in the merge.
        merged = None
        if edit_by_slot.keys() == {Slot.GUEST}:
            merged = players[str(edit_by_slot[Slot.GUEST].place.at)]
        elif assignment:
            merged = players.get(str(assignment.before))
        return Text("page.did_merged", name=merged.name if merged else "?")

    new_players = {edit.after for edit in change.edits if edit.place.slot is Slot.PLAYER}
    names = sorted(players[str(player)].label for player in new_players if player)
    if len(names) > 1:
        return Text("page.did_swapped", names=listing(names))

    player = players.get(str(assignment.after)) if assignment else None
    is_only_a_phone = edit_by_slot.keys() == {Slot.PHONE_PLAYER}
    if not player:
        return Text("page.did_phone_unnamed" if is_only_a_phone else "page.did_unnamed")
    key = "page.did_phone_named" if is_only_a_phone else "page.did_named"
    return Text(key, name=player.label)


def _action_text(change: Change, table_id: str) -> Text:
    """Describe a change that is neither about names nor about who is playing.

    The move of a sheet is in the history of both tables, with a different text in each. `table_id`
    says whose history is being shown.
    """
    if change.kind in DESCRIBED_BY_MARKS:
        return _marks_text(change)
    if change.kind in (Action.REPLAYED, Action.KEPT):
        return _choice_text(change)
    if change.kind is Action.MOVED:
        came_here = any(edit.after == table_id for edit in change.edits)
        if not came_here:
            return Text("page.did_moved_away")
    if change.kind is Action.FORGOT:
        turn = int(change.edits[0].place.at or 0)
        return Text("page.did_forgot", when=when(turn))
    if change.kind is Action.ADDED:
        sheet_count = sum(edit.place.slot is Slot.SHEET_HIDDEN for edit in change.edits)
        if sheet_count > 1:
            return Text("page.did_added_many", count=sheet_count)
    return Text(f"page.did_{change.kind}")


def _choice_text(change: Change) -> Text:
    """Name the first turn that the players chose to play again, or to keep as it was."""
    slots = (Slot.THROWN_ROLL,) if change.kind is Action.KEPT else ROLL_SLOTS
    turns = [int(edit.place.at or 0) for edit in change.edits if edit.place.slot in slots]
    return Text(f"page.did_{change.kind}", when=when(min(turns, default=SETUP)))


def _marks_text(change: Change) -> Text:
    """Name the one mark that a change set, or say how many marks it set."""
    values = _new_values(change)
    if any(mark.field is Field.ROLL for mark in values):
        # The change also holds the computer's drawings, and any that were rubbed out.
        values = {mark: value for mark, value in values.items() if not mark.cell}
    if change.kind is Action.DREW:
        # A tap also saves a turn number, and may rub out drawings. We name only the new drawing.
        values = {
            mark: value for mark, value in values.items() if mark.field is Field.DRAWING and value
        }
    if len(values) != 1:
        key = "page.did_scores" if change.kind is Action.ANSWERED else "page.did_dice"
        return Text(key, count=len(values))

    mark, value = values.popitem()
    if change.kind is Action.ROLLED:
        return Text("page.did_rolled", when=when(mark.at), roll=value)
    mark_text = Text(f"page.the_{mark.field}", cell=mark.cell, when=when(mark.at))
    # A roll that is corrected back to what it first was has no correction any more.
    lost_its_correction = any(edit.place.slot is Slot.CORRECTED_ROLL for edit in change.edits)
    keeps_its_roll = all(edit.place.slot is not Slot.ROLL for edit in change.edits)
    if change.kind is Action.TAKEN_BACK or (not value and lost_its_correction and keeps_its_roll):
        return Text("page.did_taken_back", mark=mark_text)
    return Text("page.did_set", mark=mark_text, value=value_text(mark, value))


def _new_values(change: Change) -> dict[Mark, Value]:
    """Return each mark that a change touched, with its new value, or `None` if it was removed.

    One change may set the table's roll for a turn, and also remove the sheets' answers about that
    roll. All those edits are about the same mark, and we then return the new roll, not `None`.
    """
    values: dict[Mark, Value] = {}
    for place, before, after in change.edits:
        if place.slot in ROLL_SLOTS:
            mark = Mark(Field.ROLL, int(place.at or 0))
            values[mark] = values.get(mark) or unpacked(after)
        elif place.slot is Slot.ANSWER and (answer := parse_correction(str(after or before))):
            mark, value = answer
            values[mark] = value if after else values.get(mark)
    return values
