"""The routes that roll the dice, and that give or correct the dice of a table or of a sheet.

A turn's roll can be kept in three places. The table has the roll as it was played, and may have a
correction on top of that. A sheet may also have an answer of its own about the roll.
"""

from __future__ import annotations

import time
from collections.abc import Iterable

from village.formats.corrections import correction, parse_roll
from village.formats.dicelog import parse_log
from village.game.marks import Field, Mark
from village.game.rules import SETUP, TURNS, Roll
from village.play.turn_instructions import next_turn, seeded_roll, throw
from village.reading.sheet_reading import RollCosts
from village.scoring.findings import when
from village.table.dice.dice_pool import RollSource
from village.web.results.saved_scoring import Scored
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.saved_tables import SavedTable
from village.web.store.slots import Held, Place, Slot, answer_place, packed
from village.web.uploads import Refused
from village.words import Text

# Two players may both enter one throw of real dice, and the second entry would then become the next
# turn's roll. So if another phone enters the same dice within this time, we ask before we save
# them.
SAME_THROW_S = 20
# An error message quotes at most this much of a box that does not hold two dice.
MAX_QUOTED_CHARACTERS = 20

# This maps each turn that is to be changed to its new roll. `None` removes the turn's roll.
NewRolls = dict[int, Roll | None]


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
    page asks what to do with those dice.
    """
    turn = turn_of(visit.form.get("turn"))
    real_dice = chosen_dice(visit)
    was_just_rolled = time.time() - visit.store.last_rolled(table_id) < SAME_THROW_S
    with visit.editing() as editor:
        table = editor.table(table_id)
        if real_dice and was_just_rolled and _may_be_entered_twice(visit, table, turn, real_dice):
            return editor.redirect_to(_page_asking_about(table_id, turn - 1, real_dice))
        if turn == next_turn(table.played):
            thrown = seeded_roll(table.seed, turn) if table.seed else throw()
            editor.set(Place(Slot.CORRECTED_ROLL, table_id, turn), None)
            editor.set(Place(Slot.ROLL, table_id, turn), packed(real_dice or thrown))
            editor.note_roller(table_id, visit.phone.id, bool(real_dice))
            editor.record(table_id, Action.ROLLED)
        elif real_dice and not _is_roll_of_turn(real_dice, table, turn):
            return editor.redirect_to(_page_asking_about(table_id, turn, real_dice))
        return editor.redirect_to(f"/tables/{table_id}")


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
            _set_for_table(editor, table_id, {turn: None}, sheet_ids=[])
        return editor.redirect_to(f"/tables/{table_id}")


def change_one(visit: Visit, table_id: str, turn_text: str) -> str:
    """Correct one of the table's rolls, or take its correction back if the form has `forget`."""
    turn = turn_of(turn_text)
    sheet_ids = visit.scored(table_id).player_sheets
    with visit.editing() as editor:
        if visit.has("forget"):
            editor.take_back(Place(Slot.CORRECTED_ROLL, table_id, turn))
            editor.record(table_id, Action.TAKEN_BACK)
        elif dice := chosen_dice(visit):
            _set_for_table(editor, table_id, {turn: dice}, sheet_ids)
        else:
            raise bad_form()
        return editor.redirect_to(f"/tables/{table_id}")


def give_for_table(visit: Visit, table_id: str) -> str:
    """Save the rolls that were typed or pasted on the table's page of dice."""
    return _save_for_table(visit, table_id, _typed_rolls(visit), f"/tables/{table_id}")


def read_for_table(visit: Visit, readings: list[RollCosts], table_id: str) -> str:
    """Save the rolls from a photo of a list of dice, and show them all to be checked.

    The table's sheets help to settle unclear figures. A table can have no gap in its rolls, so for
    a roll that stays in doubt we save its likeliest reading.
    """
    results = visit.scored(table_id).results.values()
    rolls = _known_rolls(visit.site.scorer.settled_rolls(readings, results))
    likeliest_reading = readings[0]
    for turn, candidates in enumerate(likeliest_reading):
        if turn not in rolls and candidates:
            # The candidates are listed with the likeliest first.
            rolls[turn] = next(iter(candidates))
    in_turn_order = {turn: rolls[turn] for turn in sorted(rolls)}
    return _save_for_table(visit, table_id, in_turn_order, f"/tables/{table_id}/dice?read")


def _save_for_table(visit: Visit, table_id: str, rolls: NewRolls, location: str) -> str:
    sheet_ids = visit.scored(table_id).player_sheets
    with visit.editing() as editor:
        played = editor.table(table_id).played
        # If a player gives a roll for a turn that had none, the players must be using real dice.
        if any(dice and not played[turn] for turn, dice in rolls.items()):
            editor.note_roller(table_id, visit.phone.id, real_dice=True)
        _set_for_table(editor, table_id, rolls, sheet_ids)
        return editor.redirect_to(location)


def _set_for_table(editor: Editor, table_id: str, rolls: NewRolls, sheet_ids: list[str]) -> None:
    """Record new rolls for a table, and drop the answers that these sheets had for those turns.

    If a turn already has a roll, we keep that roll and save the new roll as its correction. The
    change is refused if it would leave a turn without a roll before a turn that has one. Only the
    setup may be missing.
    """
    table = editor.table(table_id)
    for turn, dice in rolls.items():
        played = table.played[turn]
        if played and dice == table.rolls[turn]:
            continue
        roll_place = Place(Slot.ROLL, table_id, turn)
        correction_place = Place(Slot.CORRECTED_ROLL, table_id, turn)
        if played and dice:
            editor.set(correction_place, packed(dice))
        else:
            editor.set(roll_place, packed(dice))
            editor.set(correction_place, None)
        for sheet_id in sheet_ids:
            editor.set(_answer_about_roll(sheet_id, turn), None)

    played_now = editor.table(table_id).played
    for turn in range(SETUP + 1, next_turn(played_now)):
        if not played_now[turn]:
            raise Refused(422, Text("page.roll_missing", when=when(turn)))
    editor.record(table_id, Action.DICE)


def give_for_sheet(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Save the rolls that were typed or pasted for a sheet, except those that it already has."""
    game = visit.scored(table_id).result(sheet_id).game
    rolls = _typed_rolls(visit)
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
    new_values: dict[Place, Held] = {}
    for turn, dice in rolls.items():
        if dice:
            places = _places_of_roll(scored, sheet_id, turn)
        else:
            # An emptied box says only that the roll on this one sheet is unknown.
            places = [_answer_about_roll(sheet_id, turn)]
        answer = correction(Mark(Field.ROLL, turn), dice)
        for place in places:
            new_values[place] = answer if place.slot is Slot.ANSWER else packed(dice)

    with visit.editing() as editor:
        for place, value in new_values.items():
            editor.set(place, value)
        editor.record(table_id, Action.DICE, _sheet_if_only_owner(sheet_id, new_values))
        return editor.redirect_to(location)


def take_back_for_sheet(
    visit: Visit, table_id: str, sheet_id: str, turn: int, location: str
) -> str:
    """Take back the latest correction of the roll that this sheet uses, and return `location`."""
    scored = visit.scored(table_id)
    result = scored.result(sheet_id)
    if result.roll_sources[turn] is RollSource.TABLE and not result.set_aside:
        places = [Place(Slot.CORRECTED_ROLL, table_id, turn)]
    else:
        places = _places_of_roll(scored, sheet_id, turn)
    with visit.editing() as editor:
        for place in places:
            editor.take_back(place)
        editor.record(table_id, Action.TAKEN_BACK, _sheet_if_only_owner(sheet_id, places))
        return editor.redirect_to(location)


def _places_of_roll(scored: Scored, sheet_id: str, turn: int) -> list[Place]:
    """Return all the places to write to, so that this sheet's whole game gets a new roll.

    If the sheet was played with the table's dice, we correct the table's roll. A sheet's own answer
    about the roll overrides the table's roll, so we also replace such answers in this game.

    Otherwise we leave the table's roll alone, and give this sheet an answer. Each other sheet of
    its game gets the answer too if it has its own roll for the turn, either from an earlier answer
    or written on the paper.
    """
    table = scored.table
    result = scored.result(sheet_id)
    mate_ids = [
        mate_id
        for mate_id in scored.game_mates(sheet_id)
        if scored.results[mate_id].set_aside == result.set_aside
    ]

    def source_of_roll(some_sheet_id: str) -> RollSource:
        return scored.results[some_sheet_id].roll_sources[turn]

    # A sheet that has more turns than the table has rolled may belong to another game.
    keeps_pace = result.breakdown and result.breakdown.last_turn < next_turn(table.played)
    if table.played[turn] and keeps_pace and not result.set_aside:
        places = [Place(Slot.CORRECTED_ROLL, table.id, turn)]
        for holder_id in (sheet_id, *mate_ids):
            if source_of_roll(holder_id) is RollSource.ANSWER:
                places.append(_answer_about_roll(holder_id, turn))
    else:
        places = [_answer_about_roll(sheet_id, turn)]
        for mate_id in mate_ids:
            if source_of_roll(mate_id) in (RollSource.ANSWER, RollSource.SHEET):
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


def _typed_rolls(visit: Visit) -> NewRolls:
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
