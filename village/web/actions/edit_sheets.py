"""The routes that correct a sheet, copy a village in by tapping, and move or delete a sheet."""

from __future__ import annotations

from village.formats.corrections import correction, parse_correction, target
from village.game.board import CELL_NAMES, PROJECTS, Village
from village.game.marks import Field, Mark, Value
from village.game.rules import TURNS, Roll
from village.web.actions import set_dice
from village.web.people.one_sheet_each import one_sheet_each
from village.web.site import Visit, bad_form, mark_named
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.slots import Place, Slot, answer_place
from village.web.uploads import Refused
from village.words import Text


def answer(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Save what a player says about one mark of a sheet.

    The field `forget` names a mark whose correction is to be taken back. The field `forgotten`
    names a turn that the player does not remember. Any other form gives a mark and its value.
    """
    form = visit.form
    location = visit.sheet_url_in_mode(table_id, sheet_id)
    if "forget" in form:
        mark = mark_named(form["forget"])
        return _take_back(visit, table_id, sheet_id, mark, location)
    if "forgotten" in form:
        turn = set_dice.turn_of(form["forgotten"])
        return _forget_turn(visit, table_id, sheet_id, turn, location)

    mark, value = _given_answer(visit)
    if mark.field is not Field.ROLL:
        return _save_answers(visit, table_id, sheet_id, {mark: value}, location)
    # A roll is shared with the other sheets of the game, so it is not saved like other answers.
    if isinstance(value, Roll):
        return set_dice.set_for_sheet(visit, table_id, sheet_id, {mark.at: value}, location)
    return _take_back(visit, table_id, sheet_id, mark, location)


def _given_answer(visit: Visit) -> tuple[Mark, Value]:
    """Return the mark that the form is about, and the value that the player gave it.

    A button sends a whole correction in `set`, such as `B4=lake`. Other forms name the `mark`, and
    give either a typed `number` or the dice `first` and `second`.
    """
    form = visit.form
    if "set" in form:
        text = form["set"]
    elif "mark" in form:
        text = target(mark_named(form["mark"])) + _typed_value(visit)
    else:
        raise bad_form()
    return _parsed(text)


def _typed_value(visit: Visit) -> str:
    """Return the value in the form as text for a correction, such as `35` for a 3 and a 5."""
    form = visit.form
    if "number" in visit.emptied:
        # By emptying the box, the player says that the mark is blank on the paper.
        return "?"
    if "number" in form:
        return form["number"]
    return form.get("first", "") + form.get("second", "")


def _parsed(correction_text: str) -> tuple[Mark, Value]:
    mark_and_value = parse_correction(correction_text)
    if mark_and_value is None:
        raise bad_form()
    return mark_and_value


def _take_back(visit: Visit, table_id: str, sheet_id: str, mark: Mark, location: str) -> str:
    if mark.field is Field.ROLL:
        return set_dice.take_back_for_sheet(visit, table_id, sheet_id, mark.at, location)
    with visit.editing() as editor:
        _require_paper(editor, table_id, sheet_id)
        editor.take_back(answer_place(sheet_id, mark))
        editor.record(table_id, Action.TAKEN_BACK, sheet_id)
        return editor.redirect_to(location)


def _forget_turn(visit: Visit, table_id: str, sheet_id: str, turn: int, location: str) -> str:
    with visit.editing() as editor:
        _require_paper(editor, table_id, sheet_id)
        editor.set(Place(Slot.FORGOTTEN, sheet_id, turn), 1)
        editor.record(table_id, Action.FORGOT, sheet_id)
        return editor.redirect_to(location)


def _save_answers(
    visit: Visit, table_id: str, sheet_id: str, answers: dict[Mark, Value], location: str
) -> str:
    scored = visit.scored(table_id)
    with visit.editing() as editor:
        _require_paper(editor, table_id, sheet_id)
        # A sheet without dice is sorted into its game by its drawings.
        with one_sheet_each(editor, visit.site.scorer, "page.dice_give_two_sheets", scored):
            for mark, value in answers.items():
                editor.set(answer_place(sheet_id, mark), correction(mark, value))
        editor.record(table_id, Action.ANSWERED, sheet_id)
        return editor.redirect_to(location)


def _require_paper(editor: Editor, table_id: str, sheet_id: str) -> None:
    """Raise an error unless the sheet is at this table, and was played on paper.

    Another phone may have moved the sheet. On the screen nothing can have been misread, so a
    correction could only be a way around the rules.
    """
    sheet = editor.table(table_id).sheet(sheet_id)
    if sheet.is_on_screen:
        raise Refused(422, Text("page.computers_sheet" if sheet.computer else "page.screen_sheet"))


def give_scores(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Save the turn scores that a player typed into the boxes `score1` to `score9`.

    If the player empties a box that had a score, we save that the score is blank on the paper. A
    box that was empty all along is ignored.
    """
    result = visit.scored(table_id).result(sheet_id)
    game = result.game
    answers: dict[Mark, Value] = {}
    for turn in TURNS[1:]:
        box = f"score{turn}"
        had_a_score = game is not None and game.scores[turn] is not None
        if box in visit.form:
            mark, score = _parsed(f"{box}={visit.form[box]}")
            answers[mark] = score
        elif box in visit.emptied and had_a_score:
            answers[Mark(Field.SCORE, turn)] = None
    # A player who types the scores of a poor photo has chosen to go on with that photo.
    query = "?asking" if result.retake else ""
    location = f"/tables/{table_id}/sheets/{sheet_id}{query}"
    return _save_answers(visit, table_id, sheet_id, answers, location)


def tap_in(visit: Visit, table_id: str | None = None) -> str:
    """Save a village that was copied in by tapping, at a new table if none is given.

    The form has a project's letter for each cell that is built, such as `B4=L`. The sheet becomes
    this phone's own if the form has `mine` and the phone has no sheet here yet. Otherwise the sheet
    has no player.
    """
    project_by_letter = {project.value: project for project in PROJECTS}
    letters = [visit.form.get(cell_name, "") for cell_name in CELL_NAMES]
    village = Village(tuple(project_by_letter.get(letter) for letter in letters))
    if not village.drawn():
        raise Refused(422, Text("page.nothing_tapped"))
    with visit.editing() as editor:
        table_id = table_id or editor.new_table(playing=False)
        table = editor.table(table_id)
        phone = visit.phone
        is_own = visit.has("mine") and not table.own_sheet(phone)
        player_id = phone.player.id if is_own and phone.player else None
        sheet_id = editor.new_sheet(table_id, phone.id, player_id, is_own, village)
        editor.record(table_id, Action.ADDED, sheet_id)
        return editor.redirect_to(f"/tables/{table_id}/sheets/{sheet_id}")


def move(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Move a sheet to the table whose id is in the field `to`, or with `to=new` to a new table."""
    destination = visit.form.get("to")
    if not destination or destination == table_id:
        raise bad_form()
    with visit.editing() as editor:
        _require_paper(editor, table_id, sheet_id)
        if destination == "new":
            new_table_id = editor.new_table(playing=False)
        else:
            new_table_id = editor.table(destination).id
        editor.set(Place(Slot.SHEET_NUMBER, sheet_id), editor.next_number(new_table_id))
        with one_sheet_each(editor, visit.site.scorer, "page.move_gives_two_sheets"):
            editor.set(Place(Slot.SHEET_TABLE, sheet_id), new_table_id)
        editor.record(new_table_id, Action.MOVED, sheet_id)
        return editor.redirect_to(f"/tables/{new_table_id}/sheets/{sheet_id}")


def delete(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Delete a sheet and its photos for good. This cannot be undone."""
    return visit.store.delete(
        lambda editor: editor.delete_sheet(table_id, sheet_id),
        f"/tables/{table_id}",
        visit.key,
    )
