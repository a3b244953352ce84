"""The routes that roll the dice, and that give or correct the dice of a table or of a sheet.

A game that is played at a table has one list of rolls, which `roll_list.py` changes. Dice that are
given on a sheet's page go into that list too. Only a sheet from some other game, such as a sheet in
a pile of photos, keeps dice of its own. Those dice are saved as the sheet's *answers*, which are
values that a person has given and that override the photo.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from urllib.parse import urlencode

from village.formats.corrections import correction, parse_roll
from village.formats.dicelog import parse_log
from village.game.marks import Field, Mark
from village.game.rules import TURNS, Roll
from village.play.turn_instructions import next_turn, throw
from village.play.word_dice import seeded_roll
from village.reading.sheet_reading import RollCosts
from village.scoring.findings import when
from village.table.dice.dice_pool import RollSource
from village.web.actions import roll_list
from village.web.actions.redrawn_paper import replay_on_paper
from village.web.actions.roll_list import Choice, NewRolls
from village.web.people.one_sheet_each import one_sheet_each
from village.web.results.saved_scoring import Scored
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.saved_tables import SavedTable
from village.web.store.slots import Held, Place, Slot, answer_place, packed, unpacked
from village.web.uploads import Refused
from village.words import Text

# Two players may both enter one throw of real dice, and the second entry would then become the next
# turn's roll. So if another phone enters the same dice within this time, we ask before we save
# them.
SAME_THROW_S = 20
# If a text box holds something other than two dice, the error message quotes this much of it.
MAX_QUOTED_CHARACTERS = 20


def turn_of(text: str | None) -> int:
    """Return the turn from 0 to 9 that a field names, or refuse the form."""
    if text is None or text not in map(str, TURNS):
        raise bad_form()
    return int(text)


def chosen_dice(visit: Visit) -> Roll | None:
    """Return the dice in the fields `first` and `second`, or `None` if the form has neither."""
    first = visit.form.get("first", "")
    second = visit.form.get("second", "")
    if not first and not second:
        return None
    if not {first, second} <= set("123456"):
        raise bad_form()
    return Roll(int(first), int(second))


def roll(visit: Visit, table_id: str) -> str:
    """Roll the turn in the field `turn`, or save the real dice that a player picked for it.

    Only the next turn can be rolled, so two phones that tap at once roll only once. If a player
    enters real dice for a turn that already has a different roll, we save nothing, and the table's
    page asks what to do with those dice. The field `sheet` leads back to that sheet's page.
    """
    turn = turn_of(visit.form.get("turn"))
    real_dice = chosen_dice(visit)
    was_just_rolled = time.time() - visit.store.last_rolled(table_id) < SAME_THROW_S
    with visit.editing() as editor:
        table = editor.table(table_id)
        if real_dice and was_just_rolled and _may_be_entered_twice(visit, table, turn, real_dice):
            return editor.redirect_to(_page_asking_about(table_id, turn - 1, real_dice))
        if turn == next_turn(table.played):
            roll_list.set_rolls(editor, table_id, {turn: real_dice or next_throw(table)})
            editor.note_roller(table_id, visit.phone.id, bool(real_dice))
            editor.record(table_id, Action.ROLLED)
        elif real_dice and not _is_roll_of_turn(real_dice, table, turn):
            return editor.redirect_to(_page_asking_about(table_id, turn, real_dice))
        for sheet in table.sheets:
            if sheet.id == visit.form.get("sheet"):
                return editor.redirect_to(f"/tables/{table_id}/sheets/{sheet.id}")
        return editor.redirect_to(f"/tables/{table_id}")


def next_throw(table: SavedTable) -> Roll:
    """Return the roll that the page makes for the table's next turn."""
    return seeded_roll(table.seed, next_turn(table.rolls)) if table.seed else throw()


def _may_be_entered_twice(visit: Visit, table: SavedTable, turn: int, dice: Roll) -> bool:
    """Return whether another phone entered these same dice for the previous turn.

    The flag `sure` means that we have already asked, and that this really is a new throw.
    """
    if visit.has("sure"):
        return False
    phone_id = visit.phone.id
    if not phone_id or not table.roller or table.roller == phone_id:
        return False
    return _is_roll_of_turn(dice, table, turn - 1)


def _is_roll_of_turn(dice: Roll, table: SavedTable, turn: int) -> bool:
    """Return whether the table has these two dice, in either order, for this turn."""
    saved_roll = table.rolls[turn] if turn in TURNS else None
    return saved_roll is not None and saved_roll.ordered() == dice.ordered()


def _page_asking_about(table_id: str, turn: int, dice: Roll) -> str:
    """Return the address at which the table's page asks what to do with these unsaved dice."""
    return f"/tables/{table_id}?late={turn}&first={dice.first}&second={dice.second}"


def remove_last(visit: Visit, table_id: str) -> str:
    """Remove the roll of `turn` if it is the latest roll. Two taps thus remove only one roll."""
    turn = turn_of(visit.form.get("turn"))
    with visit.editing() as editor:
        latest_turn = next_turn(editor.table(table_id).played) - 1
        if turn == latest_turn:
            roll_list.set_rolls(editor, table_id, {turn: None})
            editor.record(table_id, Action.DICE)
        return editor.redirect_to(f"/tables/{table_id}")


def change_one(visit: Visit, table_id: str, turn_text: str) -> str:
    """Correct or confirm one of the table's rolls. The flag `forget` takes its correction back."""
    turn = turn_of(turn_text)
    scored = visit.scored(table_id)
    location = f"/tables/{table_id}"
    if visit.has("forget"):
        return _take_back_at_table(visit, scored, turn, location)
    dice = chosen_dice(visit)
    if not dice:
        raise bad_form()
    if dice != scored.table.rolls[turn]:
        return _save_for_table(visit, scored, {turn: dice}, location)
    with visit.editing() as editor:
        # The player has looked at the roll and found it right, so the page stops asking about it.
        roll_list.note_thrown(editor, table_id, {turn: dice})
        editor.record(table_id, Action.KEPT)
        return editor.redirect_to(location)


def _take_back_at_table(visit: Visit, scored: Scored, turn: int, location: str) -> str:
    table = scored.table
    earlier = visit.store.before_latest_correction(Place(Slot.CORRECTED_ROLL, table.id, turn))
    rolls = {turn: unpacked(earlier) or table.played[turn]}
    return _save_for_table(visit, scored, rolls, location, kind=Action.TAKEN_BACK)


def give_for_table(visit: Visit, table_id: str) -> str:
    """Save the rolls that were typed or pasted on the table's page of dice.

    The page that asks the players for a `Choice` also posts here, with the field `choice`.
    """
    location = f"/tables/{table_id}"
    return _save_for_table(visit, visit.scored(table_id), typed_rolls(visit), location)


def read_for_table(visit: Visit, readings: list[RollCosts], table_id: str) -> str:
    """Save the rolls from a photo of a list of dice, and show them all to be checked.

    The table's sheets help to settle unclear figures. A table can have no gap in its rolls, so for
    a roll that stays in doubt we save its likeliest reading.
    """
    scored = visit.scored(table_id)
    results = scored.results.values()
    rolls = _known_rolls(visit.site.scorer.settled_rolls(readings, results))
    likeliest_reading = readings[0]
    for turn, candidates in enumerate(likeliest_reading):
        if turn not in rolls and candidates:
            # The candidates are listed with the likeliest first.
            rolls[turn] = next(iter(candidates))
    in_turn_order = {turn: rolls[turn] for turn in sorted(rolls)}
    return _save_for_table(visit, scored, in_turn_order, f"/tables/{table_id}/dice?read")


def _save_for_table(
    visit: Visit,
    scored: Scored,
    rolls: NewRolls,
    location: str,
    kind: Action = Action.DICE,
    answers: Mapping[Place, Held] | None = None,
) -> str:
    """Save new rolls for a table, with any `answers` for its sheets, and return `location`.

    If the players must first make a `Choice` and the form has none, we save nothing, and return
    the address of the page that asks them.
    """
    scorer = visit.site.scorer
    with visit.editing() as editor:
        table = editor.table(scored.table.id)
        drawn_turns = roll_list.turns_needing_a_choice(table, rolls)
        choice = _chosen(visit) if drawn_turns else None
        if drawn_turns and not choice:
            return editor.redirect_to(_page_asking_for_a_choice(table, rolls))

        # If a player gives a roll for a turn that had none, the players must be using real dice.
        if any(dice and not table.rolls[turn] for turn, dice in rolls.items()):
            editor.note_roller(table.id, visit.phone.id, real_dice=True)
        with one_sheet_each(editor, scorer, "page.dice_give_two_sheets", scored):
            if choice is Choice.KEEP:
                roll_list.note_thrown(editor, table.id, {turn: rolls[turn] for turn in drawn_turns})
                rolls = {turn: dice for turn, dice in rolls.items() if turn not in drawn_turns}
                kind = Action.KEPT
                # The game looks just as before, so the flag makes its page confirm the choice.
                location = f"/tables/{table.id}?kept"
            roll_list.set_rolls(editor, table.id, rolls)
            _drop_answers_about(editor, scored, rolls)
            for place, answer in (answers or {}).items():
                editor.set(place, answer)
            if choice is Choice.REPLAY:
                replay_on_paper(editor, scorer, table.id, drawn_turns[0])
                kind = Action.REPLAYED
        editor.record(table.id, kind)
        return editor.redirect_to(location)


def _chosen(visit: Visit) -> Choice | None:
    if "choice" not in visit.form:
        return None
    if visit.form["choice"] not in list(Choice):
        raise bad_form()
    return Choice(visit.form["choice"])


def _page_asking_for_a_choice(table: SavedTable, rolls: NewRolls) -> str:
    return f"/tables/{table.id}/correction?{as_boxes(table, rolls)}"


def as_boxes(table: SavedTable, rolls: NewRolls) -> str:
    """Return a query string from which `typed_rolls` reads these rolls back.

    The query has the same fields as the text boxes on the page of dice, such as `roll3` and `was3`.
    """
    fields = {}
    for turn, dice in rolls.items():
        fields[f"roll{turn}"] = packed(dice) or ""
        fields[f"was{turn}"] = packed(table.rolls[turn]) or ""
    return urlencode(fields)


def _drop_answers_about(editor: Editor, scored: Scored, turns: Iterable[int]) -> None:
    """Drop the sheets' answers about the rolls of these turns.

    Such an answer would override the table's new roll on its sheet.
    """
    for sheet_id in scored.player_sheets:
        for turn in turns:
            editor.set(_answer_about_roll(sheet_id, turn), None)


def give_for_sheet(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Save the rolls that were typed or pasted for a sheet, except those that it already has."""
    game = visit.scored(table_id).result(sheet_id).game
    rolls = typed_rolls(visit)
    if game:
        rolls = {turn: dice for turn, dice in rolls.items() if dice != game.rolls[turn]}
    location = f"/tables/{table_id}/sheets/{sheet_id}"
    return set_for_sheet(visit, table_id, sheet_id, rolls, location)


def read_for_sheet(visit: Visit, readings: list[RollCosts], table_id: str, sheet_id: str) -> str:
    """Save a sheet's rolls from a photo of a list of dice, but not the rolls that stay in doubt."""
    result = visit.scored(table_id).result(sheet_id)
    rolls = _known_rolls(visit.site.scorer.settled_rolls(readings, [result]))
    location = f"/tables/{table_id}/sheets/{sheet_id}"
    return set_for_sheet(visit, table_id, sheet_id, rolls, location)


def set_for_sheet(
    visit: Visit, table_id: str, sheet_id: str, rolls: NewRolls, location: str
) -> str:
    """Save rolls that were given on a sheet's page, and return `location`.

    One roll serves every player, so the new rolls apply to all the sheets of this sheet's game.
    They do not apply to the sheets of any other game that shares the table.
    """
    scored = visit.scored(table_id)
    given = {turn: dice for turn, dice in rolls.items() if dice}
    answers: dict[Place, Held] = {}
    if not scored.table.sheet(sheet_id).is_on_screen:
        # If a player empties a roll's box, we note only that the roll on this one paper is unknown.
        # The table and the other sheets keep their roll.
        for turn in rolls.keys() - given.keys():
            answers[_answer_about_roll(sheet_id, turn)] = correction(Mark(Field.ROLL, turn), None)
    if given and scored.follows_the_rolls(sheet_id):
        with_earlier_rolls = _written_before(max(given), scored, sheet_id) | given
        return _save_for_table(visit, scored, with_earlier_rolls, location, answers=answers)

    for turn, dice in given.items():
        for place in _places_of_roll(scored, sheet_id, turn):
            answers[place] = correction(Mark(Field.ROLL, turn), dice)
    with visit.editing() as editor:
        with one_sheet_each(editor, visit.site.scorer, "page.dice_give_two_sheets", scored):
            for place, answer in answers.items():
                editor.set(place, answer)
        editor.record(table_id, Action.DICE, _sheet_if_only_owner(sheet_id, answers))
        return editor.redirect_to(location)


def _written_before(turn: int, scored: Scored, sheet_id: str) -> NewRolls:
    """Return the rolls before `turn` that a sheet has and the table lacks.

    We save them together with the roll of `turn`, because the table's list may have no gap.
    """
    game = scored.result(sheet_id).game
    unrolled_turns = range(next_turn(scored.table.rolls), turn)
    return {turn: game.rolls[turn] for turn in unrolled_turns if game and game.rolls[turn]}


def take_back_for_sheet(
    visit: Visit, table_id: str, sheet_id: str, turn: int, location: str
) -> str:
    """Take back the latest correction of the roll that this sheet uses, and return `location`."""
    scored = visit.scored(table_id)
    result = scored.result(sheet_id)
    if result.roll_sources[turn] is RollSource.TABLE and not result.set_aside:
        return _take_back_at_table(visit, scored, turn, location)
    places = _places_of_roll(scored, sheet_id, turn)
    with visit.editing() as editor:
        with one_sheet_each(editor, visit.site.scorer, "page.dice_give_two_sheets", scored):
            for place in places:
                editor.take_back(place)
        editor.record(table_id, Action.TAKEN_BACK, _sheet_if_only_owner(sheet_id, places))
        return editor.redirect_to(location)


def _places_of_roll(scored: Scored, sheet_id: str, turn: int) -> list[Place]:
    """Return where to save a turn's roll, for a sheet that does not use the table's list of rolls.

    The roll is saved as an answer on this sheet. It is also saved as an answer on each other sheet
    of the same game that has its own roll for the turn, either from an earlier answer or written on
    the paper.
    """
    is_set_aside = scored.result(sheet_id).set_aside
    places = [_answer_about_roll(sheet_id, turn)]
    for mate_id in scored.game_mates(sheet_id):
        mate = scored.results[mate_id]
        has_its_own_roll = mate.roll_sources[turn] in (RollSource.ANSWER, RollSource.SHEET)
        if has_its_own_roll and mate.set_aside == is_set_aside:
            places.append(_answer_about_roll(mate_id, turn))
    return places


def _answer_about_roll(sheet_id: str, turn: int) -> Place:
    return answer_place(sheet_id, Mark(Field.ROLL, turn))


def _sheet_if_only_owner(sheet_id: str, places: Iterable[Place]) -> str | None:
    """Return the sheet's id if a change touches only this sheet, or `None` if it touches more."""
    if all(place.owner == sheet_id for place in places):
        return sheet_id
    return None


def _known_rolls(rolls: Iterable[Roll | None]) -> NewRolls:
    """Return the rolls of a game by their turns, without the turns that have no roll."""
    return {turn: dice for turn, dice in enumerate(rolls) if dice}


def typed_rolls(visit: Visit) -> NewRolls:
    """Return the rolls of a pasted `log`, or else the rolls in the boxes that the player changed.

    Each box, such as `roll3`, comes with a hidden field `was3` that holds what the box first
    showed. We leave out the boxes that did not change, because another phone may have corrected
    those turns in the meantime.
    """
    if "log" in visit.form:
        log_name = Text("page.pasted").say(visit.lang)
        return _known_rolls(parse_log(visit.form["log"], log_name))
    rolls: NewRolls = {}
    for turn in TURNS:
        box = f"roll{turn}"
        if not visit.has(box):
            continue
        text = visit.form.get(box, "")
        dice = parse_roll(text)
        if text and not dice:
            quoted = text[:MAX_QUOTED_CHARACTERS]
            raise Refused(422, Text("page.not_two_dice", when=when(turn), text=quoted))
        shown_dice = parse_roll(visit.form.get(f"was{turn}", ""))
        if dice != shown_dice:
            rolls[turn] = dice
    return rolls
