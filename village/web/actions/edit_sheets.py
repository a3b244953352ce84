"""Answers about a sheet, one that is tapped in, and a sheet's place."""

from __future__ import annotations

from village.formats.corrections import correction, parse_correction, target
from village.game.board import CELL_NAMES, PROJECTS, Village
from village.game.marks import Field, Mark, Value
from village.game.rules import TURNS, Roll
from village.web.actions import set_dice
from village.web.site import Visit, bad_form, mark_named
from village.web.store.changes import Action
from village.web.store.slots import Place, Slot, answer_place
from village.web.uploads import Refused
from village.words import Text


def answer(visit: Visit, table: str, sheet: str) -> str:
    location = f"/tables/{table}/sheets/{sheet}?{visit.mode}".rstrip("?")
    if "forget" in visit.form:
        return _take_back(visit, table, sheet, mark_named(visit.form["forget"]), location)
    if "forgotten" in visit.form:
        return _forget_turn(
            visit, table, sheet, set_dice.turn_of(visit.form["forgotten"]), location
        )
    mark, value = _given(visit)
    if mark.field is not Field.ROLL:
        return _save_answers(visit, table, sheet, {mark: value}, location)
    if isinstance(value, Roll):
        return set_dice.set_for_sheet(visit, table, sheet, {mark.at: value}, location)
    return _take_back(visit, table, sheet, mark, location)


def _given(visit: Visit) -> tuple[Mark, Value]:
    """A button's correction, or a mark with what was typed or chosen for it. An emptied box says that it is blank."""
    form = visit.form
    typed = (
        "?"
        if "number" in visit.emptied
        else form.get("number", form.get("first", "") + form.get("second", ""))
    )
    given = parse_correction(
        form.get("set") or (target(mark_named(form["mark"])) + typed if "mark" in form else "")
    )
    if given is None:
        raise bad_form()
    return given


def _take_back(visit: Visit, table: str, sheet: str, mark: Mark, location: str) -> str:
    if mark.field is Field.ROLL:
        return set_dice.take_back_for_sheet(visit, table, sheet, mark.at, location)
    with visit.editing() as editor:
        editor.table(table).sheet(sheet)
        editor.take_back(answer_place(sheet, mark))
        editor.record(table, Action.TAKEN_BACK, sheet)
        return editor.redirect_to(location)


def _forget_turn(visit: Visit, table: str, sheet: str, turn: int, location: str) -> str:
    with visit.editing() as editor:
        editor.table(table).sheet(sheet)
        editor.set(Place(Slot.FORGOTTEN, sheet, turn), 1)
        editor.record(table, Action.FORGOT, sheet)
        return editor.redirect_to(location)


def _save_answers(
    visit: Visit, table: str, sheet: str, answers: dict[Mark, Value], location: str
) -> str:
    with visit.editing() as editor:
        editor.table(table).sheet(sheet)
        for mark, value in answers.items():
            editor.set(answer_place(sheet, mark), correction(mark, value))
        editor.record(table, Action.ANSWERED, sheet)
        return editor.redirect_to(location)


def give_scores(visit: Visit, table: str, sheet: str) -> str:
    game = visit.scored(table).result(sheet).game
    answers: dict[Mark, Value] = {}
    for turn in TURNS[1:]:
        name = f"score{turn}"
        if name in visit.form:
            if (given := parse_correction(f"{name}={visit.form[name]}")) is None:
                raise bad_form()
            answers.update([given])
        elif name in visit.emptied and game and game.scores[turn] is not None:
            answers[Mark(Field.SCORE, turn)] = None
    return _save_answers(visit, table, sheet, answers, f"/tables/{table}/sheets/{sheet}")


def tap_in(visit: Visit, table: str | None = None) -> str:
    """It is nobody's yet, unless it comes with `mine`."""
    letters = {project.value: project for project in PROJECTS}
    village = Village(tuple(letters.get(visit.form.get(name, "")) for name in CELL_NAMES))
    if not village.drawn():
        raise Refused(422, Text("page.nothing_tapped"))
    with visit.editing() as editor:
        saved = editor.table(table or editor.new_table(playing=False))
        own = visit.has("mine") and not saved.own_sheet(visit.phone)
        player = visit.phone.player.id if own and visit.phone.player else None
        sheet = editor.new_sheet(saved.id, visit.phone.id, player, own, village)
        editor.record(saved.id, Action.ADDED, sheet)
        return editor.redirect_to(f"/tables/{saved.id}/sheets/{sheet}")


def move(visit: Visit, table: str, sheet: str) -> str:
    """To another table, or to a new one of its own."""
    if visit.form.get("to", table) == table:
        raise bad_form()
    with visit.editing() as editor:
        editor.table(table).sheet(sheet)
        wanted = visit.form["to"]
        home = editor.new_table(playing=False) if wanted == "new" else editor.table(wanted).id
        editor.set(Place(Slot.SHEET_NUMBER, sheet), editor.next_number(home))
        editor.set(Place(Slot.SHEET_TABLE, sheet), home)
        editor.record(home, Action.MOVED, sheet)
        return editor.redirect_to(f"/tables/{home}/sheets/{sheet}")


def delete(visit: Visit, table: str, sheet: str) -> str:
    return visit.store.delete(
        lambda editor: editor.delete_sheet(table, sheet), f"/tables/{table}", visit.key
    )
