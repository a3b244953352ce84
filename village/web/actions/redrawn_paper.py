"""What happens to a paper's photos when a roll is changed, and the player redraws some turns.

The old photos show drawings that have been rubbed out, so the next photo would seem to be of
another village. We therefore *put away* the old photos, which means that we hide them as part of a
change that can be undone.
"""

from __future__ import annotations

from village.game.marks import Mark
from village.game.rules import TURNS
from village.reading.scan import Scan
from village.reading.series.same_sheet import same_sheet, turn_begun
from village.table.result import Result
from village.web.results.saved_scoring import TableScorer
from village.web.store.editor import Editor
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.web.store.slots import Place, Slot, answer_place


def replay_on_paper(editor: Editor, scorer: TableScorer, table_id: str, first_turn: int) -> None:
    """Put away the photos that show a replayed turn as it was drawn for its old roll.

    Call this once the table has its new rolls. A paper that did not follow the old roll of
    `first_turn` is left alone. If a sheet would have no photo left, we hide the whole sheet, and
    its player stays in the game.
    """
    table = editor.table(table_id)
    if not any(sheet.photos for sheet in table.sheets):
        return
    scored = scorer.trial(table)
    for sheet in table.sheets:
        result = scored.results[sheet.id]
        if not sheet.photos or first_turn not in _outdated_turns(result, table):
            continue
        if _photos_before(first_turn, scorer, sheet):
            _put_away(editor, scorer, sheet, result, first_turn)
        else:
            editor.withdraw_sheet(table_id, sheet)


def put_away_redrawn_turns(
    editor: Editor, scorer: TableScorer, table: SavedTable, sheet: SavedSheet, new: Scan
) -> bool:
    """Put away the photos of any turns that a new photo shows redrawn, and return whether we did.

    A new photo that disagrees with the old photos may simply be of another paper. So we take it for
    a redrawing only if it agrees with the photos from before some turn whose roll has changed, or
    if there are no photos from before that turn.
    """
    if not sheet.photos or not any(table.other_rolls):
        return False
    if same_sheet(scorer.as_one(sheet.photos), new).possibly:
        return False
    result = scorer.trial(table).results[sheet.id]
    for turn in reversed(_outdated_turns(result, table)):
        kept = _photos_before(turn, scorer, sheet)
        if not kept or same_sheet(scorer.as_one(kept), new).possibly:
            _put_away(editor, scorer, sheet, result, turn)
            return True
    return False


def _outdated_turns(result: Result, table: SavedTable) -> list[int]:
    """Return the turns that a sheet drew for a roll that has since been corrected or taken back."""
    followed = result.entry.followed_rolls or table.rolls
    last_turn = result.breakdown.last_turn if result.breakdown else 0
    turns = []
    for turn in TURNS[: last_turn + 1]:
        was_taken_back = table.other_rolls[turn] and not table.rolls[turn]
        if was_taken_back or followed[turn] != table.rolls[turn]:
            turns.append(turn)
    return turns


def _photos_before(turn: int, scorer: TableScorer, sheet: SavedSheet) -> tuple[str, ...]:
    return tuple(photo for photo in sheet.photos if turn_begun(scorer.scan(photo)) < turn)


def _put_away(
    editor: Editor, scorer: TableScorer, sheet: SavedSheet, result: Result, first_turn: int
) -> None:
    """Hide the sheet's photos from `first_turn` on, and drop its answers about those turns."""
    kept = _photos_before(first_turn, scorer, sheet)
    for photo in sheet.photos:
        if photo not in kept:
            editor.set(Place(Slot.PHOTO_HIDDEN, photo), 1)
    for mark in sheet.answers:
        if not _is_surely_before(mark, result, first_turn):
            editor.set(answer_place(sheet.id, mark), None)


def _is_surely_before(mark: Mark, result: Result, turn: int) -> bool:
    """Return whether a mark was written before this turn, and so is not going to be rubbed out."""
    if mark.cell and result.breakdown:
        return max(result.breakdown.turns_by_cell.get(mark.at, (turn,))) < turn
    return mark.turn is not None and mark.turn < turn
