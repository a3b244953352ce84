"""The routes for playing with no paper.

A sheet on the screen starts as an empty village. Each tap is saved as two answers about a cell:
its drawing and its turn number. Undo and scoring can then treat the sheet like any other.
"""

from __future__ import annotations

from village.formats.corrections import correction, parse_correction
from village.game.board import Project, Village
from village.game.marks import Field, Mark
from village.play.computer_player import Strength
from village.play.screen_turn import OpenTurn, game_of, open_turn
from village.web.at_table import AtTable
from village.web.people.player_by_name import computer_called
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.web.store.slots import Place, Slot, answer_place, packed_bonuses
from village.web.uploads import Refused
from village.words import Text


def begin(visit: Visit, table_id: str | None = None) -> str:
    """Add an empty sheet that is drawn on this phone, at a new table if none is given.

    The sheet is for the player in the field `player_id`. Without that field, the sheet is the
    phone's own. If the phone already has its own sheet here, the new sheet has no player. No player
    gets two sheets.

    Players without a phone may get sheets on this phone too, as `ScreenSheets.companions` decides.
    They get none if the form has the field `player_id` or the flag `only_me`.
    """
    companions = []
    if table_id and "player_id" not in visit.form and not visit.has("only_me"):
        companions = AtTable(visit, visit.scored(table_id)).screen.companions
    with visit.editing() as editor:
        table = editor.table(table_id or editor.new_table(playing=True))
        if not table.playing:
            raise bad_form()
        phone = visit.phone
        is_own = False
        player_id = None
        if "player_id" in visit.form:
            player_id = editor.player(visit.form["player_id"]).id
        elif not table.own_sheet(phone):
            is_own = True
            player_id = phone.player.id if phone.player else None

        sheet_ids = []
        if not table.sheet_of(player_id):
            sheet_ids.append(editor.new_sheet(table.id, phone.id, player_id, is_own, Village()))
        for player in companions:
            if not table.sheet_of(player.id):
                sheet_ids.append(editor.new_sheet(table.id, phone.id, player.id, False, Village()))
        editor.record(table.id, Action.ADDED, sheet_ids[0] if len(sheet_ids) == 1 else None)
        return editor.redirect_to(f"/tables/{table.id}")


def take_a_pencil(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Take a sheet off the screen, so that its player goes on with paper. This can be undone."""
    with visit.editing() as editor:
        sheet = editor.table(table_id).sheet(sheet_id)
        if sheet.computer or not sheet.is_on_screen:
            raise bad_form()
        editor.withdraw_sheet(table_id, sheet)
        editor.record(table_id, Action.PENCIL, sheet_id)
        return editor.redirect_to(f"/tables/{table_id}")


def seat_computer(visit: Visit, table_id: str) -> str:
    """Add a computer player of the given `strength`, unless the table already has such a player.

    `Editor.record` makes the computer play the turns that have already been rolled.
    """
    if visit.form.get("strength") not in list(Strength):
        raise bad_form()
    strength = Strength(visit.form["strength"])
    with visit.editing() as editor:
        table = editor.table(table_id)
        if not table.playing:
            raise bad_form()
        is_seated = any(sheet.computer is strength for sheet in table.sheets)
        if not is_seated:
            name = Text(f"coach.computer_{strength}").say(visit.lang)
            taken = [sheet.player.id for sheet in table.sheets if sheet.player]
            player_id = computer_called(editor, name, taken)
            # If this computer player was taken out of the game earlier, it no longer sits out.
            editor.set(Place(Slot.GUEST, table_id, player_id), None)
            sheet_id = editor.new_sheet(
                table_id, None, player_id, own=False, village=Village(), computer=strength
            )
            editor.record(table_id, Action.ADDED, sheet_id)
        return editor.redirect_to(f"/tables/{table_id}")


def hint(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Record that a player asked for a hint. The page shows the hint until the next change.

    Changes to other sheets do not end the hint. We count each sheet's hints, but asking again while
    the hint is shown does not count. The flag `at_table` leads back to the table's page.
    """
    at = AtTable(visit, visit.scored(table_id), sheet_id)
    result = at.scored.result(sheet_id)
    is_new_hint = at.screen.open_turn(result) and not at.screen.has_hint(result)
    with visit.editing() as editor:
        if is_new_hint:
            sheet = editor.table(table_id).sheet(sheet_id)
            editor.set(Place(Slot.HINTS, sheet_id), sheet.hints + 1)
            editor.record(table_id, Action.HINTED, sheet_id)
        return editor.redirect_to(at.url if visit.has("at_table") else at.here)


def draw(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Save one tap, which the field `set` gives as a correction such as `B4=lake`.

    A tap on the table's page has the flag `at_table`, and leads back to that page. The tap that
    completes a turn always leads to the sheet's page, which shows what the turn scored. If the
    next turn already has its roll, the field `drew` keeps that page from jumping on to it.
    """
    drawing, project = parse_correction(visit.form.get("set", "")) or (None, None)
    if not drawing or not isinstance(project, Project):
        raise bad_form()
    cell = drawing.at
    with visit.editing() as editor:
        table = editor.table(table_id)
        sheet = table.sheet(sheet_id)
        turn = _turn_meant(visit, table, sheet)
        if not turn or cell not in turn.legal_cells.get(project, ()):
            raise Refused(422, Text("page.not_there"))
        # Any drawings of this turn that do not fit its roll are rubbed out.
        for outdated_cell in turn.outdated:
            for field in (Field.DRAWING, Field.TURN):
                editor.set(answer_place(sheet_id, Mark(field, outdated_cell)), None)
        turn_number = Mark(Field.TURN, cell)
        editor.set(answer_place(sheet_id, drawing), correction(drawing, project))
        editor.set(answer_place(sheet_id, turn_number), correction(turn_number, turn.number))
        if turn.is_at_bonus:
            bonuses = {**sheet.bonuses, turn.number: project}
            editor.set(Place(Slot.BONUSES, sheet_id), packed_bonuses(bonuses))
        editor.record(table_id, Action.DREW, sheet_id)

        completes_the_turn = turn.drawings_left <= 1
        if visit.has("at_table") and not completes_the_turn:
            return editor.redirect_to(f"/tables/{table_id}")
        is_next_turn_rolled = any(table.rolls[turn.number + 1 :])
        query = f"?drew={turn.number}" if completes_the_turn and is_next_turn_rolled else ""
        return editor.redirect_to(f"/tables/{table_id}/sheets/{sheet_id}{query}")


def _turn_meant(visit: Visit, table: SavedTable, sheet: SavedSheet) -> OpenTurn | None:
    """Return the turn that is waiting to be drawn, if the form's field `turn` names that turn.

    A late tap that was meant for the previous turn must not become a drawing of the next turn.
    """
    if sheet.computer or not sheet.is_on_screen:
        return None
    turn = open_turn(game_of(sheet.answers, table.rolls), sheet.bonuses)
    if turn and visit.form.get("turn") == str(turn.number):
        return turn
    return None
