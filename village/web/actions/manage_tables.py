"""Starting and deleting tables, and their history."""

from __future__ import annotations

from village.game.board import Village
from village.game.rules import SETUP
from village.play.turn_instructions import throw
from village.web.site import Visit
from village.web.store.changes import Action
from village.web.store.slots import Place, Slot, packed


def start(visit: Visit) -> str:
    """With `seed`, its dice are those of every other game with that word."""
    with visit.editing() as editor:
        return editor.redirect_to(f"/tables/{editor.new_table(playing=True, seed=visit.seed)}")


def play_again(visit: Visit, table: str) -> str:
    """Two phones that ask for the next game get the same one. Whoever played on the screen does so again."""
    with visit.editing() as editor:
        last = editor.table(table)
        if last.onward:
            return editor.redirect_to(f"/tables/{last.onward}")
        following = editor.next_table(last)
        editor.set(Place(Slot.WITHDRAWN, following), None)
        if not editor.table(following).real_dice:
            editor.set(Place(Slot.ROLL, following, SETUP), packed(throw()))
        for sheet in last.sheets:
            if sheet.is_on_screen and last.is_playing(sheet.player):
                player = sheet.player.id if sheet.player else None
                editor.new_sheet(
                    following, sheet.sender, player, bool(sheet.owner), Village(), sheet.computer
                )
        editor.record(following, Action.STARTED)
        return editor.redirect_to(f"/tables/{following}")


def undo(visit: Visit, table: str, change: int) -> str:
    return _revert(visit, table, change, undone=True)


def redo(visit: Visit, table: str, change: int) -> str:
    return _revert(visit, table, change, undone=False)


def _revert(visit: Visit, table: str, change: int, undone: bool) -> str:
    """It leads back to the page that it was asked from, if that is still there."""
    with visit.editing() as editor:
        editor.revert(table, change, undone)
        saved = editor.table(table)
        if saved.withdrawn and saved.onward:
            return editor.redirect_to(f"/tables/{saved.onward}")
        if (sheet := visit.form.get("sheet")) and (
            home := editor.get(Place(Slot.SHEET_TABLE, sheet))
        ):
            if editor.get(Place(Slot.SHEET_HIDDEN, sheet)):
                return editor.redirect_to(f"/tables/{home}")
            return editor.redirect_to(f"/tables/{home}/sheets/{sheet}?{visit.mode}".rstrip("?"))
        return editor.redirect_to(f"/tables/{table}" + "/history" * visit.has("history"))


def delete(visit: Visit, table: str) -> str:
    return visit.store.delete(lambda editor: editor.delete_table(table), "/", visit.key)
