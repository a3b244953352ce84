"""Rolling, and giving or changing the dice of a table or of a sheet."""

from __future__ import annotations

import time
from collections.abc import Iterator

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
from village.web.store.slots import Place, Slot, answer_place, packed
from village.web.uploads import Refused
from village.words import Text

# The same dice from another phone within this time are likelier to be the same throw than the next.
SAME_THROW_S = 20

NewRolls = dict[int, Roll | None]


def turn_of(text: str | None) -> int:
    if text is None or text not in map(str, TURNS):
        raise bad_form()
    return int(text)


def chosen_dice(visit: Visit) -> Roll | None:
    dice = [visit.form[name] for name in ("first", "second") if name in visit.form]
    if dice and (len(dice) != 2 or not set(dice) <= set("123456")):
        raise bad_form()
    return Roll(*map(int, dice)) if dice else None


def roll(visit: Visit, table: str) -> str:
    """Only if the turn is the next one, so two phones that tap at once roll once. Real dice that lose are shown."""
    turn, real = turn_of(visit.form.get("turn")), chosen_dice(visit)
    just_rolled = time.time() - visit.store.last_rolled(table) < SAME_THROW_S
    with visit.editing() as editor:
        saved = editor.table(table)
        by_another = visit.phone.id and saved.roller and saved.roller != visit.phone.id
        if (
            real
            and just_rolled
            and by_another
            and _is_given(real, saved, turn - 1)
            and not visit.has("sure")
        ):
            return editor.redirect_to(_asking_about(table, turn - 1, real))
        if turn == next_turn(saved.played):
            editor.set(Place(Slot.CORRECTED_ROLL, table, turn), None)
            thrown = seeded_roll(saved.seed, turn) if saved.seed else throw()
            editor.set(Place(Slot.ROLL, table, turn), packed(real or thrown))
            editor.note_roller(table, visit.phone.id, bool(real))
            editor.record(table, Action.ROLLED)
        elif real and not _is_given(real, saved, turn):
            return editor.redirect_to(_asking_about(table, turn, real))
        return editor.redirect_to(f"/tables/{table}")


def _asking_about(table: str, turn: int, dice: Roll) -> str:
    """The table's page, with these unsaved dice beside the turn's."""
    return f"/tables/{table}?late={turn}&first={dice.first}&second={dice.second}"


def _is_given(dice: Roll, table: SavedTable, turn: int) -> bool:
    given = table.rolls[turn] if turn in TURNS else None
    return given is not None and given.ordered() == dice.ordered()


def remove_last(visit: Visit, table: str) -> str:
    """Only if the turn is the last one rolled."""
    turn = turn_of(visit.form.get("turn"))
    with visit.editing() as editor:
        if turn == next_turn(editor.table(table).played) - 1:
            _set_for_table(editor, table, {turn: None}, [])
        return editor.redirect_to(f"/tables/{table}")


def change_one(visit: Visit, table: str, turn: str) -> str:
    number, players = turn_of(turn), visit.scored(table).player_sheets
    with visit.editing() as editor:
        if visit.has("forget"):
            editor.take_back(Place(Slot.CORRECTED_ROLL, table, number))
            editor.record(table, Action.TAKEN_BACK)
        elif dice := chosen_dice(visit):
            _set_for_table(editor, table, {number: dice}, players)
        else:
            raise bad_form()
        return editor.redirect_to(f"/tables/{table}")


def give_for_table(visit: Visit, table: str) -> str:
    return _give_for_table(visit, table, _typed_rolls(visit), f"/tables/{table}")


def read_for_table(visit: Visit, lists: list[RollCosts], table: str) -> str:
    """A table can have no gap in its rolls, so one in doubt is taken as it looks, and all are shown to be checked."""
    settled = visit.site.scorer.settled_rolls(lists, visit.scored(table).results.values())
    rolls = {turn: dice or next(iter(lists[0][turn]), None) for turn, dice in enumerate(settled)}
    return _give_for_table(visit, table, _without_unknown(rolls), f"/tables/{table}/dice?read")


def read_for_sheet(visit: Visit, lists: list[RollCosts], table: str, sheet: str) -> str:
    settled = visit.site.scorer.settled_rolls(lists, [visit.scored(table).result(sheet)])
    rolls = _without_unknown(dict(enumerate(settled)))
    return set_for_sheet(visit, table, sheet, rolls, f"/tables/{table}/sheets/{sheet}")


def _without_unknown(rolls: NewRolls) -> NewRolls:
    return {turn: dice for turn, dice in rolls.items() if dice}


def _give_for_table(visit: Visit, table: str, rolls: NewRolls, location: str) -> str:
    players = visit.scored(table).player_sheets
    with visit.editing() as editor:
        played = editor.table(table).played
        if any(dice and not played[turn] for turn, dice in rolls.items()):
            editor.note_roller(table, visit.phone.id, real_dice=True)
        _set_for_table(editor, table, rolls, players)
        return editor.redirect_to(location)


def give_for_sheet(visit: Visit, table: str, sheet: str) -> str:
    game = visit.scored(table).result(sheet).game
    rolls = {
        turn: dice
        for turn, dice in _typed_rolls(visit).items()
        if not game or dice != game.rolls[turn]
    }
    return set_for_sheet(visit, table, sheet, rolls, f"/tables/{table}/sheets/{sheet}")


def set_for_sheet(visit: Visit, table: str, sheet: str, rolls: NewRolls, location: str) -> str:
    """A die serves the sheet's game, and no other that shares the table."""
    found = visit.scored(table)
    # An emptied box says only that this sheet's roll is unknown.
    places = {
        turn: list(_places_of_a_die(found, sheet, turn)) if dice else [_own_place(sheet, turn)]
        for turn, dice in rolls.items()
    }
    with visit.editing() as editor:
        for turn, dice in rolls.items():
            for place in places[turn]:
                answer = correction(Mark(Field.ROLL, turn), dice)
                editor.set(place, answer if place.slot is Slot.ANSWER else packed(dice))
        editor.record(
            table,
            Action.DICE,
            _if_only(sheet, [place for some in places.values() for place in some]),
        )
        return editor.redirect_to(location)


def take_back_for_sheet(visit: Visit, table: str, sheet: str, turn: int, location: str) -> str:
    found = visit.scored(table)
    result = found.result(sheet)
    if result.roll_sources[turn] is RollSource.TABLE and not result.set_aside:
        places = [Place(Slot.CORRECTED_ROLL, table, turn)]
    else:
        places = list(_places_of_a_die(found, sheet, turn))
    with visit.editing() as editor:
        for place in places:
            editor.take_back(place)
        editor.record(table, Action.TAKEN_BACK, _if_only(sheet, places))
        return editor.redirect_to(location)


def _own_place(sheet: str, turn: int) -> Place:
    return answer_place(sheet, Mark(Field.ROLL, turn))


def _if_only(sheet: str, places: list[Place]) -> str | None:
    return sheet if all(place.owner == sheet for place in places) else None


def _places_of_a_die(found: Scored, sheet: str, turn: int) -> Iterator[Place]:
    """The table's roll, if the sheet takes that; and each sheet of its game that says otherwise for itself."""
    table, result = found.table, found.result(sheet)
    mates = [
        mate
        for mate in found.game_mates(sheet)
        if found.results[mate].set_aside == result.set_aside
    ]
    sources = {other: found.results[other].roll_sources[turn] for other in (sheet, *mates)}
    # A sheet with more turns than the table has rolled may be of another game.
    keeps_pace = result.breakdown and result.breakdown.last_turn < next_turn(table.played)
    if table.played[turn] and keeps_pace and not result.set_aside:
        yield Place(Slot.CORRECTED_ROLL, table.id, turn)
        holders = [other for other, source in sources.items() if source is RollSource.ANSWER]
    else:
        holders = [
            sheet,
            *(mate for mate in mates if sources[mate] in (RollSource.ANSWER, RollSource.SHEET)),
        ]
    yield from (_own_place(holder, turn) for holder in holders)


def _set_for_table(editor: Editor, table: str, rolls: NewRolls, players: list[str]) -> None:
    """A roll that was played stays on record under its correction."""
    before = editor.table(table)
    for turn, dice in rolls.items():
        played = before.played[turn]
        if played and dice == before.rolls[turn]:
            continue
        editor.set(Place(Slot.ROLL, table, turn), packed(dice and (played or dice)))
        editor.set(Place(Slot.CORRECTED_ROLL, table, turn), packed(dice) if played else None)
        for sheet in players:
            editor.set(_own_place(sheet, turn), None)
    played_now = editor.table(table).played
    if missing := [
        turn for turn in range(SETUP + 1, next_turn(played_now)) if not played_now[turn]
    ]:
        raise Refused(422, Text("page.roll_missing", when=when(missing[0])))
    editor.record(table, Action.DICE)


def _typed_rolls(visit: Visit) -> NewRolls:
    """A pasted log, or else the boxes that differ from what they showed: another phone may have changed the rest."""
    if "log" in visit.form:
        logged = parse_log(visit.form["log"], Text("page.pasted").say(visit.lang))
        return _without_unknown(dict(enumerate(logged)))
    rolls: NewRolls = {}
    for turn in (turn for turn in TURNS if visit.has(f"roll{turn}")):
        text = visit.form.get(f"roll{turn}", "")
        dice = parse_roll(text)
        if text and not dice:
            raise Refused(422, Text("page.not_two_dice", when=when(turn), text=text[:20]))
        if dice != parse_roll(visit.form.get(f"was{turn}", "")):
            rolls[turn] = dice
    return rolls
