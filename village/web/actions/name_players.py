"""The routes that say who is who: at a phone, on a sheet, at a table and across all games.

A typed name always arrives in the field `player`.
"""

from __future__ import annotations

from village.game.board import Village
from village.web.at_table import AtTable
from village.web.people.one_sheet_each import give_or_swap, one_sheet_each, other_villages_of
from village.web.people.player_by_name import called, is_called, respell, whose
from village.web.results.saved_scoring import Scored
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.saved_tables import Phone, SavedSheet, SavedTable
from village.web.store.slots import Place, Slot
from village.web.uploads import Refused
from village.words import Text

# The form's `typing` key, which `_go_on_typing` explains, is stored in the database, so we cut it
# to this length. The keys that our script makes are shorter.
MAX_TYPING_KEY_LENGTH = 80


def name_phone(visit: Visit, table_id: str | None = None) -> str:
    """Say who holds this phone, or correct that person's name.

    With the flag `not_me`, the phone no longer has a player. When the phone gets another player at
    a table, the phone's own sheet there goes to that player too. But a finished sheet that already
    has a name keeps that name, since the phone may just have been handed to somebody else.
    """
    scored = visit.scored(table_id) if table_id else None
    location = f"/tables/{table_id}" if table_id else "/"
    if visit.has("not_me"):
        location = f"{location}/players" if table_id else "/name"
    with visit.editing() as editor:
        _go_on_typing(visit, editor, f"phone at {table_id}")
        # `_go_on_typing` may just have undone the save of a half-typed name, so we load the phone
        # again.
        phone = editor.phone(visit.phone.id)
        if phone.id and visit.has("not_me"):
            editor.set(Place(Slot.PHONE_PLAYER, phone.id), None)
            editor.record(table_id, Action.NAMED)
        elif phone.id and visit.typed_name:
            _give_name_to_phone(editor, scored, phone, visit.typed_name)
        return editor.redirect_to(location)


def _give_name_to_phone(editor: Editor, scored: Scored | None, phone: Phone, name: str) -> None:
    """Give the phone to the player whom a typed name means, or rename the phone's current player.

    A player is *taken* if they have a phone, or have another village in the game of this phone's
    own sheet. A phone without a player goes to a player of this name who is not taken, or else to a
    new player. A phone that has a player changes hands only if the name means another active player
    who is not taken. Any other name is a correction, and renames the current player.
    """
    assert phone.id
    taken = editor.players_with_phones()
    following_sheet_id = None
    if scored:
        table = editor.table(scored.table.id)
        sheet = table.without(scored.set_aside).own_sheet(phone)
        if sheet and sheet.owner == phone.id and sheet.id in scored.results:
            taken |= _players_with_other_villages(table, scored, sheet.id)
            if not sheet.player or scored.results[sheet.id].in_play:
                following_sheet_id = sheet.id

    table_id = scored.table.id if scored else None
    current = phone.player
    namesakes = called(name, editor.players().values())
    means_another = any(player.is_active and player.id not in taken for player in namesakes)
    if current and (is_called(current, name) or not means_another):
        if is_called(current, name):
            respell(editor, current, name)
        else:
            editor.set(Place(Slot.PLAYER_NAME, current.id), name)
        editor.record(table_id, Action.RENAMED, player=current.id)
        return

    player_id = whose(editor, name, taken)
    editor.set(Place(Slot.PHONE_PLAYER, phone.id), player_id)
    if following_sheet_id:
        editor.set(Place(Slot.PLAYER, following_sheet_id), player_id)
    editor.record(table_id, Action.NAMED, following_sheet_id, None if table_id else player_id)


def _players_with_other_villages(table: SavedTable, scored: Scored, sheet_id: str) -> set[str]:
    """Return the ids of the players who already have another village in this sheet's game."""
    player_ids = {sheet.player.id for sheet in table.sheets if sheet.player}
    return {
        player_id
        for player_id in player_ids
        if other_villages_of(player_id, table, scored, sheet_id)
    }


def name_sheet(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Say whose sheet this is, by picking the player in the field `player_id` or by typing a name.

    With the flag `mine`, a phone that has no player yet becomes that player's phone. With the flag
    `not_mine`, the sheet loses its name and is no longer any phone's own. With the flag `listed`,
    the next page is the list of the table's sheets.
    """
    scored = visit.scored(table_id)
    location = f"/tables/{table_id}/sheets/{sheet_id}"
    if visit.has("listed"):
        location = f"/tables/{table_id}/names#sheet-{sheet_id}"
    with visit.editing() as editor:
        _go_on_typing(visit, editor, sheet_id)
        # This raises `NotFound` if another phone has just moved the sheet away.
        sheet = editor.table(table_id).sheet(sheet_id)
        if sheet.computer:
            raise Refused(422, Text("page.computers_sheet"))
        ambiguity = None
        with one_sheet_each(editor, visit.site.scorer, "page.has_a_sheet"):
            if "player_id" in visit.form:
                _give_to_picked_player(editor, scored, sheet, visit.form["player_id"])
            elif visit.typed_name:
                ambiguity = _give_typed_name(visit, editor, scored, sheet, visit.typed_name)
            else:
                editor.set(Place(Slot.PLAYER, sheet_id), None)
        if visit.has("not_mine"):
            editor.set(Place(Slot.OWNER, sheet_id), None)
        editor.record(table_id, Action.NAMED, sheet_id)
        if not ambiguity:
            return editor.redirect_to(location)
    # We refuse only after the transaction is saved. It has taken back the half-typed name, such as
    # "Ann" on the way to "Anna", and a refusal inside it would leave that name on the sheet.
    raise Refused(409, ambiguity)


def _give_to_picked_player(
    editor: Editor, scored: Scored, sheet: SavedSheet, player_id: str
) -> None:
    if editor.player(player_id).is_computer:
        raise bad_form()
    give_or_swap(editor, scored, sheet.id, player_id)


def _give_typed_name(
    visit: Visit, editor: Editor, scored: Scored, sheet: SavedSheet, name: str
) -> Text | None:
    """Give a sheet to the player whom a typed name means, or return why we cannot tell who that is.

    Suppose that "Anna" is typed, and Anna already has another sheet in this game. If this sheet is
    Ben's, we assume that the two sheets were mixed up, and swap their names. If this sheet has no
    name, Anna's other sheet may be misnamed, or there may be two Annas. We cannot tell which, so we
    return a message that says that Anna has a sheet. In every other case we return `None`.
    """
    table = editor.table(scored.table.id)
    taken = _players_with_other_villages(table, scored, sheet.id)
    phone = editor.phone(visit.phone.id)
    unnamed_phone_id = phone.id if visit.has("mine") and not phone.player else None

    at_table = {player.id for player in (*table.guests, *table.seated)}
    namesakes = called(name, editor.players().values(), preferred=at_table)
    active_namesakes = [player for player in namesakes if player.is_active]
    if sheet.player and is_called(sheet.player, name):
        respell(editor, sheet.player, name)
        player_id = sheet.player.id
    elif unnamed_phone_id and not sheet.player:
        # People know their own names. So if a player of this name already has a phone or a sheet,
        # then the person at this phone is somebody else with the same name.
        player_id = whose(editor, name, taken | editor.players_with_phones())
    elif free_namesakes := [player for player in active_namesakes if player.id not in taken]:
        player_id = free_namesakes[0].id
    elif not active_namesakes:
        player_id = whose(editor, name)
    elif sheet.player:
        player_id = active_namesakes[0].id
    else:
        return Text("page.has_a_sheet", name=active_namesakes[0].label)

    give_or_swap(editor, scored, sheet.id, player_id)
    if unnamed_phone_id and player_id not in editor.players_with_phones():
        editor.set(Place(Slot.PHONE_PLAYER, unnamed_phone_id), player_id)
        editor.set(Place(Slot.OWNER, sheet.id), unnamed_phone_id)
    return None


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
    no_longer_awaited = at.people.awaited if visit.has("enough") else []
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
    if not visit.typed_name:
        raise Refused(422, Text("page.needs_a_name"))
    already_here = [player.id for player in at.people.players]
    player_id = whose(editor, visit.typed_name, taken=already_here)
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
        if merged.is_computer != kept.is_computer:
            raise Refused(409, Text("page.merge_with_computer"))
        with one_sheet_each(editor, visit.site.scorer, "page.merge_of_opponents"):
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


def undo(visit: Visit, player_id: str, change_id: str) -> str:
    return _revert(visit, player_id, change_id, undone=True)


def redo(visit: Visit, player_id: str, change_id: str) -> str:
    return _revert(visit, player_id, change_id, undone=False)


def _revert(visit: Visit, player_id: str, change_id: str, undone: bool) -> str:
    with visit.editing() as editor:
        with one_sheet_each(editor, visit.site.scorer, "page.undo_gives_two_sheets"):
            editor.revert_for_player(player_id, change_id, undone)
        return editor.redirect_to(f"/players/{player_id}")
