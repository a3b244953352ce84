"""Names: a phone's player, a sheet's player, and a player's name in all their games."""

from __future__ import annotations

from village.game.board import Village
from village.web.at_table import AtTable
from village.web.player_by_name import rivals, whose
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.slots import Place, Slot
from village.web.uploads import Refused
from village.words import Text


def name_phone(visit: Visit, table: str | None = None) -> str:
    """The phone is that player's from now on. Its own sheet here follows, unless that is named and finished."""
    found = visit.scored(table) if table else None
    with visit.editing() as editor:
        _go_on_typing(visit, editor, f"phone at {table}")
        phone = editor.phone(visit.phone.id)
        own = (
            editor.table(found.table.id).without(found.set_aside).own_sheet(phone)
            if found
            else None
        )
        taken = editor.players_with_phones()
        sheet = None
        if found and own and own.owner == phone.id and own.id in found.results:
            taken |= rivals(found, own.id)
            sheet = own.id if not own.player or found.results[own.id].in_play else None
        if phone.id:
            player = whose(editor, visit.player, phone.player, taken)
            editor.set(Place(Slot.PHONE_PLAYER, phone.id), player)
            if sheet:
                editor.set(Place(Slot.PLAYER, sheet), player)
            editor.record(table, Action.NAMED, sheet, None if table else player)
        return editor.redirect_to(f"/tables/{table}" if table else "/")


def name_sheet(visit: Visit, table: str, sheet: str) -> str:
    """With `mine`, a phone that has no player yet takes this one. With `not_mine` the sheet is still to be named."""
    taken = rivals(visit.scored(table), sheet)
    with visit.editing() as editor:
        if visit.has("not_mine"):
            editor.table(table).sheet(sheet)
            editor.set(Place(Slot.PLAYER, sheet), None)
            editor.set(Place(Slot.OWNER, sheet), None)
        else:
            _go_on_typing(visit, editor, sheet)
            phone, current = editor.phone(visit.phone.id), editor.table(table).sheet(sheet).player
            adopting = phone.id if visit.has("mine") and not phone.player else None
            player = whose(
                editor,
                visit.player,
                current,
                taken | editor.players_with_phones() if adopting else taken,
            )
            editor.set(Place(Slot.PLAYER, sheet), player)
            if adopting:
                editor.set(Place(Slot.PHONE_PLAYER, adopting), player)
                editor.set(Place(Slot.OWNER, sheet), adopting)
        editor.record(table, Action.NAMED, sheet)
        return editor.redirect_to(f"/tables/{table}/sheets/{sheet}")


def change_guests(visit: Visit, table: str) -> str:
    """`player` is a name to add, `on_screen` or on paper, and `leave` a player's id.

    With `enough`, nobody is waited for any longer.
    """
    at = AtTable(visit, visit.scored(table))
    leaving = [player.id for player in at.awaited] if visit.has("enough") else []
    with visit.editing() as editor:
        if "leave" in visit.form:
            leaving = [editor.player(visit.form["leave"]).id]
            sheet = at.table.sheet_of(leaving[0])
            if sheet and sheet.can_leave:
                editor.set(Place(Slot.SHEET_HIDDEN, sheet.id), 1)
        elif not visit.has("enough"):
            if not (
                player := whose(editor, visit.player, taken=[player.id for player in at.players])
            ):
                raise Refused(422, Text("page.needs_a_name"))
            editor.set(Place(Slot.GUEST, table, player), 1)
            if visit.has("on_screen") and at.table.playing:
                editor.new_sheet(table, visit.phone.id, player, False, Village())
        for player in leaving:
            editor.set(Place(Slot.GUEST, table, player), 0)
        editor.record(table, Action.GUESTS)
        return editor.redirect_to(f"/tables/{table}" + "/players" * visit.has("listed"))


def _go_on_typing(visit: Visit, editor: Editor, field: str) -> None:
    """The page sends one `typing` for as long as a field has the focus."""
    if typing := visit.form.get("typing", "")[:80]:
        editor.go_on_typing(f"{visit.phone.id} {field} {typing}.")


def rename(visit: Visit, player: str) -> str:
    if not visit.player:
        raise Refused(422, Text("page.needs_a_name"))
    with visit.editing() as editor:
        editor.player(player)
        editor.set(Place(Slot.PLAYER_NAME, player), visit.player)
        editor.record(None, Action.RENAMED, player=player)
        return editor.redirect_to(f"/players/{player}")


def merge(visit: Visit, player: str) -> str:
    """Their sheets, phones and places at tables go to the player `into`."""
    if visit.form.get("into", player) == player:
        raise bad_form()
    with visit.editing() as editor:
        editor.player(player)
        into = editor.player(visit.form["into"]).id
        for slot in (Slot.PLAYER, Slot.PHONE_PLAYER):
            for holder in editor.holders(slot, player):
                editor.set(Place(slot, holder), into)
        for table in editor.tables_with_guest(player):
            old, new = Place(Slot.GUEST, table, player), Place(Slot.GUEST, table, into)
            editor.set(new, editor.get(old) or editor.get(new))
            editor.set(old, None)
        editor.record(None, Action.MERGED, player=into)
        return editor.redirect_to(f"/players/{into}")


def undo(visit: Visit, player: str, change: int) -> str:
    return _revert(visit, player, change, undone=True)


def redo(visit: Visit, player: str, change: int) -> str:
    return _revert(visit, player, change, undone=False)


def _revert(visit: Visit, player: str, change: int, undone: bool) -> str:
    with visit.editing() as editor:
        editor.revert_for_player(player, change, undone)
        return editor.redirect_to(f"/players/{player}")
