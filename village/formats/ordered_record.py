"""Reading a game record whose building order is known, so that the game can be played again."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from village.formats.json_record_reader import parse_record, parse_rolls
from village.formats.python_values import as_json
from village.game.board import CELLS, COLUMNS, Village
from village.game.marks import Field, Game, Mark
from village.game.rules import SETUP, Roll
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table
from village.words import Text, VillageError

# Error messages about a record name its file. This record has no file, so they use this name.
_RECORD_NAME = "record"


def ordered_game(record: Mapping[str, Any]) -> Game:
    """Return the game of a record's only sheet, with a turn number on every drawing.

    Turn numbers and rolls that the sheet lacks are filled in where the sheet leaves no choice. This
    raises VillageError for a malformed record, for a mark that is in doubt, and for a village that
    could have been built in more than one order. The caller must still check that the game follows
    the rules.
    """
    text = as_json(_RECORD_NAME, dict(record))
    entries = parse_record(text, _RECORD_NAME)
    if len(entries) > 1:
        raise VillageError(Text("play.record_has_many_sheets", count=len(entries)))
    (entry,) = entries
    if entry.failure:
        if _is_about_an_empty_village(entry.failure):
            return _game_before_first_drawing(text)
        raise VillageError(entry.failure)

    assert isinstance(entry.content, Typed)
    game = _with_setup_roll(entry.content.game)
    if entry.content.unsure or not _has_turn_and_roll_of_every_drawing(game):
        return _with_setup_roll(_as_scored(entry))
    return game


def _is_about_an_empty_village(failure: Text) -> bool:
    """Whether the parser refused the sheet because its village is empty.

    An empty village has nothing to score. It is valid here, because every game starts with one.
    """
    cause = failure.values.get("cause")
    return isinstance(cause, Text) and cause.key == "error.empty_village"


def _game_before_first_drawing(text: str) -> Game:
    """Return the game of a record whose village is empty. Only its rolls matter."""
    record = json.loads(text, object_hook=_with_lower_case_keys)
    (sheet,) = record.get("sheets", [record])
    rolls = parse_rolls(sheet.get("rolls") or record.get("rolls"))
    return Game(Village(), rolls)


def _with_lower_case_keys(values: dict[str, Any]) -> dict[str, Any]:
    """The parser ignores the case of a key and the spaces around it, so we do the same."""
    return {key.strip().lower(): value for key, value in values.items()}


def _has_turn_and_roll_of_every_drawing(game: Game) -> bool:
    for cell in game.village.drawn():
        turn = game.turns[cell]
        if turn is None or game.rolls[turn] is None:
            return False
    return True


def _with_setup_roll(game: Game) -> Game:
    """Return the game with the roll of the setup (turn 0), which a record may leave out.

    The columns of the setup's two drawings give the two dice. For example, drawings on A2 and C5
    mean the roll 2 5.
    """
    dice = [cell % COLUMNS + 1 for cell in game.cells_numbered(SETUP)]
    if game.rolls[SETUP] or len(dice) != 2:
        return game
    return game.with_mark(Mark(Field.ROLL, SETUP), Roll(*dice))


def _as_scored(entry: Entry) -> Game:
    """Score the sheet as `village.score` does, and return its game with what the scoring proved.

    For example, the written scores may allow only one building order.
    """
    (result,) = score_table([entry])
    assert result.game and result.breakdown
    breakdown = result.breakdown
    if any(not question.on_order for question in result.questions):
        raise VillageError(Text("play.record_in_doubt"))
    if breakdown.missing_rolls:
        raise VillageError(Text("play.record_lacks_roll", turn=breakdown.missing_rolls[0]))
    if breakdown.breaks_a_rule:
        raise VillageError(Text("play.record_breaks_a_rule"))
    if not (breakdown.exhaustive and breakdown.order_is_known):
        raise VillageError(Text("play.record_order_is_open"))

    turn_of_cell = {cell: turn.number for turn in breakdown.turns for cell in turn.built}
    game = replace(result.game, turns=tuple(map(turn_of_cell.get, CELLS)))
    for turn, possible_rolls in breakdown.inferred_rolls.items():
        if len(possible_rolls) == 1:
            game = game.with_mark(Mark(Field.ROLL, turn), possible_rolls[0])
    return game
