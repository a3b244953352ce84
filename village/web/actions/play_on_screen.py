"""Playing with no paper: a sheet on the screen, and each tap on it."""

from __future__ import annotations

from village.formats.corrections import correction, parse_correction
from village.game.board import Project, Village
from village.game.marks import Field, Mark
from village.play.computer_player import Strength
from village.play.screen_turn import game_of, open_turn
from village.web.at_table import AtTable
from village.web.player_by_name import whose
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.slots import Place, Slot, answer_place
from village.web.uploads import Refused
from village.words import Text


def begin(visit: Visit, table: str | None = None) -> str:
    """For `player_id`; or else for this phone, unless it has a sheet here."""
    with visit.editing() as editor:
        saved, phone = editor.table(table or editor.new_table(playing=True)), visit.phone
        if not saved.playing:
            raise bad_form()
        own = "player_id" not in visit.form and not saved.own_sheet(phone)
        player = (
            editor.player(visit.form["player_id"])
            if "player_id" in visit.form
            else phone.player
            if own
            else None
        )
        if not (player and saved.sheet_of(player.id)):
            sheet = editor.new_sheet(
                saved.id, phone.id, player.id if player else None, own, Village()
            )
            editor.record(saved.id, Action.ADDED, sheet)
        return editor.redirect_to(f"/tables/{saved.id}")


def seat_computer(visit: Visit, table: str) -> str:
    """At one `strength`, which has a seat only once. It plays at once any turns that are rolled already."""
    if visit.form.get("strength") not in list(Strength):
        raise bad_form()
    strength = Strength(visit.form["strength"])
    with visit.editing() as editor:
        saved = editor.table(table)
        if not saved.playing:
            raise bad_form()
        if not any(sheet.computer is strength for sheet in saved.sheets):
            taken = [sheet.player.id for sheet in saved.sheets if sheet.player]
            player = whose(editor, Text(f"coach.computer_{strength}").say(visit.lang), taken=taken)
            editor.set(Place(Slot.GUEST, table, player), None)
            editor.record(
                table,
                Action.ADDED,
                editor.new_sheet(table, None, player, False, Village(), strength),
            )
        return editor.redirect_to(f"/tables/{table}")


def hint(visit: Visit, table: str, sheet: str) -> str:
    """It is shown until the next change to the sheet. Asking again meanwhile is no further hint."""
    at = AtTable(visit, visit.scored(table), sheet)
    result = at.found.result(sheet)
    is_new = at.open_turn(result) and not at.has_hint(result)
    with visit.editing() as editor:
        if is_new:
            editor.set(Place(Slot.HINTS, sheet), editor.table(table).sheet(sheet).hints + 1)
            editor.record(table, Action.HINTED, sheet)
        return editor.redirect_to(
            f"/tables/{table}" + ("" if visit.has("at_table") else f"/sheets/{sheet}")
        )


def draw(visit: Visit, table: str, sheet: str) -> str:
    """`set` is like `B4=lake`. A tap on the table's page leads back there, until its turn is whole."""
    mark, project = parse_correction(visit.form.get("set", "")) or (None, None)
    if not (mark and isinstance(project, Project)):
        raise bad_form()
    with visit.editing() as editor:
        saved = editor.table(table)
        drawn_on = saved.sheet(sheet)
        turn = open_turn(game_of(drawn_on.answers, saved.rolls)) if drawn_on.is_on_screen else None
        is_meant = turn and visit.form.get("turn") == str(turn.number)
        if not (turn and is_meant and mark.at in turn.legal_cells.get(project, ())):
            raise Refused(422, Text("page.not_there"))
        for cell in turn.outdated:
            for field in (Field.DRAWING, Field.TURN):
                editor.set(answer_place(sheet, Mark(field, cell)), None)
        number = Mark(Field.TURN, mark.at)
        editor.set(answer_place(sheet, mark), correction(mark, project))
        editor.set(answer_place(sheet, number), correction(number, turn.number))
        editor.record(table, Action.DREW, sheet)
        stays = visit.has("at_table") and turn.drawings_left > 1
        return editor.redirect_to(f"/tables/{table}" + ("" if stays else f"/sheets/{sheet}"))
