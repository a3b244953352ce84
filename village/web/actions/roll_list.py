"""Every change to a game's one list of rolls, and what that change means for the sheets.

The routes in `set_dice.py` work out which rolls a player means, and all of them end up here. We
keep two promises:

- What is drawn on the screen always fits the list. A change rubs out the drawings that were made
  for the old roll, on the computer's sheet as on a person's.
- Correcting a roll rubs out no more than the latest turn, unless the players agree. If later turns
  have been drawn on a screen, the players first make a `Choice`. Removing rolls needs no `Choice`.

A paper cannot be rubbed out for its player, so it may follow any roll that a turn has had.
`play/followed_rolls.py` explains that, and `redrawn_paper.py` handles a paper that is redrawn.
"""

from __future__ import annotations

from enum import StrEnum, auto

from village.game.rules import LAST_TURN, SETUP, Roll
from village.play.screen_turn import begun_turns, game_of, marks_from_turn
from village.play.turn_instructions import next_turn
from village.scoring.findings import when
from village.web.store.editor import Editor
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.web.store.slots import Place, Slot, answer_place, packed, packed_bonuses
from village.web.uploads import Refused
from village.words import Text

# This maps each turn that is to be changed to its new roll. `None` removes the turn's roll.
NewRolls = dict[int, Roll | None]


class Choice(StrEnum):
    """What to do about turns that were drawn with a wrong roll. Forms send these values."""

    # The new roll counts, and everybody draws that turn and the later turns again.
    REPLAY = auto()
    # The old roll still counts, and every drawing stays. We only note what the dice really showed.
    KEEP = auto()


def turns_needing_a_choice(table: SavedTable, rolls: NewRolls) -> list[int]:
    """Return the corrected turns that were drawn on a screen, if the players must make a `Choice`.

    The list is empty if the correction affects only the latest turn that has been drawn. That turn
    is simply drawn again. But turn 9 always needs a `Choice`, because it ends the game.
    """
    drawn_turns = _turns_drawn_on_screens(table)
    turns = [
        turn
        for turn, dice in sorted(rolls.items())
        if dice and turn in drawn_turns and not _is_same_roll(dice, table.rolls[turn])
    ]
    if not turns:
        return []
    is_built_on = max(drawn_turns) > turns[0]
    return turns if is_built_on or turns[0] == LAST_TURN else []


def set_rolls(editor: Editor, table_id: str, rolls: NewRolls) -> None:
    """Put new rolls in the list, and rub out what was drawn on the screens for the old rolls.

    If a turn already has a roll, we keep that roll and save the new roll as its correction. The
    change is refused if it would leave a turn without a roll before a turn that has one. Only the
    setup may be missing.
    """
    table = editor.table(table_id)
    for turn, dice in rolls.items():
        if dice == table.rolls[turn]:
            continue
        played = table.played[turn]
        is_correction = played and dice
        if not is_correction:
            editor.set(Place(Slot.ROLL, table_id, turn), packed(dice))
        correction = dice if is_correction and dice != played else None
        editor.set(Place(Slot.CORRECTED_ROLL, table_id, turn), packed(correction))
        editor.set(Place(Slot.THROWN_ROLL, table_id, turn), None)

    rolls_now = editor.table(table_id).rolls
    for turn in range(SETUP + 1, next_turn(rolls_now)):
        if not rolls_now[turn]:
            raise Refused(422, Text("page.roll_missing", when=when(turn)))

    changed_turns = [turn for turn in rolls if not _is_same_roll(rolls[turn], table.rolls[turn])]
    if any(rolls_now) and not rolls_now[SETUP] and SETUP in changed_turns:
        # A game that goes on without a roll for its setup allows any setup.
        changed_turns.remove(SETUP)
    if changed_turns:
        for sheet in table.sheets:
            if sheet.is_on_screen:
                _rub_out(editor, table, sheet, min(changed_turns))


def note_thrown(editor: Editor, table_id: str, rolls: NewRolls) -> None:
    """Note what the real dice showed in these turns, and leave the game's rolls as they are."""
    for turn, dice in rolls.items():
        editor.set(Place(Slot.THROWN_ROLL, table_id, turn), packed(dice))


def _rub_out(editor: Editor, table: SavedTable, sheet: SavedSheet, first_turn: int) -> None:
    """Take a sheet on the screen back to the start of a turn.

    If the sheet is the computer's, `Editor.record` later makes the computer draw those turns again.
    """
    for mark in marks_from_turn(game_of(sheet.answers, table.rolls), first_turn):
        editor.set(answer_place(sheet.id, mark), None)
    earlier_bonuses = {turn: bonus for turn, bonus in sheet.bonuses.items() if turn < first_turn}
    editor.set(Place(Slot.BONUSES, sheet.id), packed_bonuses(earlier_bonuses))


def _turns_drawn_on_screens(table: SavedTable) -> set[int]:
    turns: set[int] = set()
    for sheet in table.sheets:
        if sheet.is_on_screen:
            turns |= begun_turns(game_of(sheet.answers, table.rolls))
    return turns


def _is_same_roll(first: Roll | None, second: Roll | None) -> bool:
    """Return whether two rolls ask for the same drawings. The order of the dice does not matter."""
    if first and second:
        return first.ordered() == second.ordered()
    return first == second
