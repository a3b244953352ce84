"""The routes that start and delete tables, and that undo and redo the changes at a table."""

from __future__ import annotations

from village.game.board import Village
from village.game.rules import SETUP
from village.web.actions.roll_list import set_rolls
from village.web.actions.set_dice import next_throw
from village.web.people.one_sheet_each import one_sheet_each
from village.web.site import Visit
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.saved_tables import SavedTable
from village.web.store.slots import Place, Slot


def start(visit: Visit) -> str:
    """Start a game. All games that are started with the same `seed` word get the same dice."""
    with visit.editing() as editor:
        table_id = editor.new_table(playing=True, seed=visit.seed)
        return editor.redirect_to(f"/tables/{table_id}")


def play_again(visit: Visit, table_id: str) -> str:
    """Start the next game of the evening. Two phones that both ask for it get the same game."""
    with visit.editing() as editor:
        previous = editor.table(table_id)
        if previous.onward:
            return editor.redirect_to(f"/tables/{previous.onward}")
        next_id = editor.next_table(previous)
        # A withdrawn table does not count as a game. `next_table` makes the table withdrawn, and we
        # clear that here as part of the change. Undoing "Play again" then withdraws the table
        # again.
        editor.set(Place(Slot.WITHDRAWN, next_id), None)
        following = editor.table(next_id)
        if not following.real_dice:
            set_rolls(editor, next_id, {SETUP: next_throw(following)})
        _renew_screen_sheets(editor, previous, next_id)
        editor.record(next_id, Action.STARTED)
        return editor.redirect_to(f"/tables/{next_id}")


def _renew_screen_sheets(editor: Editor, previous: SavedTable, next_id: str) -> None:
    """Give an empty sheet at the next table to everyone who played on a screen, computers too."""
    for sheet in previous.sheets:
        if not sheet.is_on_screen or not previous.is_playing(sheet.player):
            continue
        player_id = sheet.player.id if sheet.player else None
        is_own = bool(sheet.owner)
        editor.new_sheet(next_id, sheet.sender, player_id, is_own, Village(), sheet.computer)


def undo(visit: Visit, table_id: str, change_id: str) -> str:
    return _revert(visit, table_id, change_id, undone=True)


def redo(visit: Visit, table_id: str, change_id: str) -> str:
    return _revert(visit, table_id, change_id, undone=False)


def _revert(visit: Visit, table_id: str, change_id: str, undone: bool) -> str:
    scored = visit.scored(table_id)
    with visit.editing() as editor:
        with one_sheet_each(editor, visit.site.scorer, "page.undo_gives_two_sheets", scored):
            editor.revert(table_id, change_id, undone)
        return editor.redirect_to(_page_after_revert(visit, editor, table_id))


def _page_after_revert(visit: Visit, editor: Editor, table_id: str) -> str:
    """Return the address of the page that asked for an undo or a redo, if that page still exists.

    A sheet's page sends its id in the field `sheet`, and the history sends the flag `history`.
    """
    table = editor.table(table_id)
    if table.withdrawn and table.onward:
        # "Play again" was undone, so this table is no longer a game.
        return f"/tables/{table.onward}"

    if sheet_id := visit.form.get("sheet"):
        # The undo may have moved the sheet to another table, or have hidden it.
        sheets_table_id = editor.get(Place(Slot.SHEET_TABLE, sheet_id))
        if sheets_table_id:
            if editor.get(Place(Slot.SHEET_HIDDEN, sheet_id)):
                return f"/tables/{sheets_table_id}"
            return visit.sheet_url_in_mode(str(sheets_table_id), sheet_id)

    if visit.has("history"):
        return f"/tables/{table_id}/history"
    return f"/tables/{table_id}"


def delete(visit: Visit, table_id: str) -> str:
    """Delete a table with all its sheets and photos for good. This cannot be undone."""
    return visit.store.delete(lambda editor: editor.delete_table(table_id), "/", visit.key)
