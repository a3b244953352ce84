"""The routes that say who is who: at a phone, on a sheet, at a table and across all games.

A typed name always arrives in the field `player`.
"""

from __future__ import annotations

from village.game.board import Village
from village.web.at_table import AtTable
from village.web.player_by_name import players_with_another_village, whose
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.slots import Place, Slot
from village.web.uploads import Refused
from village.words import Text

# The form's `typing` key, which `_go_on_typing` explains, is stored in the database, so we cut it
# to this length. The keys that our script makes are shorter.
MAX_TYPING_KEY_LENGTH = 80


def name_phone(visit: Visit, table_id: str | None = None) -> str:
    """Give this phone the typed name, so that it is that player's phone from now on.

    At a table, the phone's own sheet gets the name too. A finished sheet that already has a name
    keeps that name, since the phone may just have been handed to somebody else.
    """
    scored = visit.scored(table_id) if table_id else None
    with visit.editing() as editor:
        _go_on_typing(visit, editor, f"phone at {table_id}")
        # `_go_on_typing` may just have undone the save of a half-typed name, so we load the phone
        # again.
        phone = editor.phone(visit.phone.id)
        taken = editor.players_with_phones()
        renamed_sheet_id = None
        if scored:
            table = editor.table(scored.table.id).without(scored.set_aside)
            sheet = table.own_sheet(phone)
            if sheet and sheet.owner == phone.id and sheet.id in scored.results:
                taken |= players_with_another_village(scored, sheet.id)
                if not sheet.player or scored.results[sheet.id].in_play:
                    renamed_sheet_id = sheet.id

        if phone.id:
            player_id = whose(editor, visit.typed_name, phone.player, taken)
            editor.set(Place(Slot.PHONE_PLAYER, phone.id), player_id)
            if renamed_sheet_id:
                editor.set(Place(Slot.PLAYER, renamed_sheet_id), player_id)
            if table_id:
                editor.record(table_id, Action.NAMED, renamed_sheet_id)
            else:
                editor.record(None, Action.NAMED, player=player_id)
        return editor.redirect_to(f"/tables/{table_id}" if table_id else "/")


def name_sheet(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Say whose sheet this is.

    With the flag `mine`, a phone that has no player yet becomes that player's phone. With the flag
    `not_mine`, the sheet loses its name and is no longer any phone's own.
    """
    taken = players_with_another_village(visit.scored(table_id), sheet_id)
    with visit.editing() as editor:
        if visit.has("not_mine"):
            # This raises `NotFound` if another phone has just moved the sheet away.
            editor.table(table_id).sheet(sheet_id)
            editor.set(Place(Slot.PLAYER, sheet_id), None)
            editor.set(Place(Slot.OWNER, sheet_id), None)
        else:
            _give_typed_name(visit, editor, table_id, sheet_id, taken)
        editor.record(table_id, Action.NAMED, sheet_id)
        return editor.redirect_to(f"/tables/{table_id}/sheets/{sheet_id}")


def _give_typed_name(
    visit: Visit, editor: Editor, table_id: str, sheet_id: str, taken: set[str]
) -> None:
    _go_on_typing(visit, editor, sheet_id)
    phone = editor.phone(visit.phone.id)
    sheet = editor.table(table_id).sheet(sheet_id)
    unnamed_phone_id = phone.id if visit.has("mine") and not phone.player else None
    if unnamed_phone_id:
        # If a player of this name already has a phone, then the person at this phone is somebody
        # else with the same name.
        taken = taken | editor.players_with_phones()
    player_id = whose(editor, visit.typed_name, sheet.player, taken)
    editor.set(Place(Slot.PLAYER, sheet_id), player_id)
    if unnamed_phone_id:
        editor.set(Place(Slot.PHONE_PLAYER, unnamed_phone_id), player_id)
        editor.set(Place(Slot.OWNER, sheet_id), unnamed_phone_id)


def _go_on_typing(visit: Visit, editor: Editor, field: str) -> None:
    """Take back the earlier saves of a name that is still being typed into this field.

    Our script saves a name as it is typed: "A", "An", "Anna". It sends the same random `typing`
    key for as long as the field has the focus, so that the history shows only one change. A form
    that is sent without JavaScript has no such key, and is a change of its own.
    """
    typing_key = visit.form.get("typing", "")[:MAX_TYPING_KEY_LENGTH]
    if typing_key:
        editor.go_on_typing(f"{visit.phone.id} {field} {typing_key}")


def change_guests(visit: Visit, table_id: str) -> str:
    """Change who is playing at a table.

    The field `leave` has the id of a player who sits this game out. With the flag `enough`,
    everybody whose sheet is still awaited sits out. Otherwise the typed name joins the game. With
    the flag `listed`, the next page is the list of players instead of the table's page.
    """
    at = AtTable(visit, visit.scored(table_id))
    no_longer_awaited = at.awaited if visit.has("enough") else []
    with visit.editing() as editor:
        if "leave" in visit.form:
            _remove_guest(editor, at, visit.form["leave"])
        elif visit.has("enough"):
            for player in no_longer_awaited:
                editor.set(Place(Slot.GUEST, table_id, player.id), 0)
        else:
            _add_guest(visit, editor, at)
        editor.record(table_id, Action.GUESTS)
        return editor.redirect_to(f"{at.url}/players" if visit.has("listed") else at.url)


def _remove_guest(editor: Editor, at: AtTable, player_id: str) -> None:
    player = editor.player(player_id)
    sheet = at.table.sheet_of(player.id)
    if sheet and sheet.can_leave:
        editor.set(Place(Slot.SHEET_HIDDEN, sheet.id), 1)
    editor.set(Place(Slot.GUEST, at.table.id, player.id), 0)


def _add_guest(visit: Visit, editor: Editor, at: AtTable) -> None:
    """Add the typed name to the game. With `on_screen`, the player gets a sheet on this phone."""
    table = at.table
    already_here = [player.id for player in at.players]
    player_id = whose(editor, visit.typed_name, taken=already_here)
    if not player_id:
        raise Refused(422, Text("page.needs_a_name"))
    editor.set(Place(Slot.GUEST, table.id, player_id), 1)
    if visit.has("on_screen") and table.playing:
        editor.new_sheet(table.id, visit.phone.id, player_id, own=False, village=Village())


def rename(visit: Visit, player_id: str) -> str:
    """Change a player's name in all their games."""
    name = visit.typed_name
    if not name:
        raise Refused(422, Text("page.needs_a_name"))
    with visit.editing() as editor:
        player = editor.player(player_id)
        editor.set(Place(Slot.PLAYER_NAME, player.id), name)
        editor.record(None, Action.RENAMED, player=player.id)
        return editor.redirect_to(f"/players/{player.id}")


def merge(visit: Visit, player_id: str) -> str:
    """Give a player's sheets, phones and places at tables to the player in the field `into`."""
    into_id = visit.form.get("into")
    if not into_id or into_id == player_id:
        raise bad_form()
    with visit.editing() as editor:
        merged = editor.player(player_id)
        kept = editor.player(into_id)
        for slot in (Slot.PLAYER, Slot.PHONE_PLAYER):
            for holder in editor.holders(slot, merged.id):
                editor.set(Place(slot, holder), kept.id)
        for table_id in editor.tables_with_guest(merged.id):
            old_place = Place(Slot.GUEST, table_id, merged.id)
            new_place = Place(Slot.GUEST, table_id, kept.id)
            # If either of the two was playing at this table, the player who is kept was playing.
            editor.set(new_place, editor.get(old_place) or editor.get(new_place))
            editor.set(old_place, None)
        editor.record(None, Action.MERGED, player=kept.id)
        return editor.redirect_to(f"/players/{kept.id}")


def undo(visit: Visit, player_id: str, change_id: int) -> str:
    return _revert(visit, player_id, change_id, undone=True)


def redo(visit: Visit, player_id: str, change_id: int) -> str:
    return _revert(visit, player_id, change_id, undone=False)


def _revert(visit: Visit, player_id: str, change_id: int, undone: bool) -> str:
    with visit.editing() as editor:
        editor.revert_for_player(player_id, change_id, undone)
        return editor.redirect_to(f"/players/{player_id}")
