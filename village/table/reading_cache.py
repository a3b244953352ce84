"""Turns an entry into a `Reading`, and caches that work, which is the slow part of scoring."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from village.game.board import SQUARE_POINTS, score_squares
from village.game.marks import Field, Game, Mark, Window
from village.game.rules import Roll
from village.reading.costs import COSTS, Costs
from village.reading.habits import as_turn_scores, impossible_scores
from village.reading.scan import Scan
from village.reading.sheet_reading import Answers, Doubt, Habit, Reading, RollCosts
from village.scoring.breakdown import score_game
from village.table.dice.dice_pool import MAX_MISCOPIED_ROLLS, tied_rolls
from village.table.entry import Entry, SettledMarks, Typed

# The sheets of a game may disagree about a turn's roll, so that several rolls are tied as the
# likeliest. We then try this many of the tied rolls.
TIED_ROLLS_TRIED = 2
# We score a typed game with at most this many sets of dice. That covers every combination of tied
# rolls, as long as at most `MAX_MISCOPIED_ROLLS` turns have a tie.
MAX_DICE_SETS_TRIED = TIED_ROLLS_TRIED**MAX_MISCOPIED_ROLLS


class Reader:
    """Reads entries, and remembers its latest `size` readings, or all of them if `size` is `None`.

    When a table is scored again, only the sheets that have changed are read again. Threads may
    share a reader: at worst, two threads make the same reading.
    """

    def __init__(self, size: int | None = None, costs: Costs = COSTS) -> None:
        self._size = size
        self._costs = costs
        # The reading that was used longest ago comes first.
        self._readings: dict[Hashable, Reading] = {}

    def read(self, entry: Entry, rolls: RollCosts | None = None) -> Reading:
        """Return the sheet's likeliest game, with the entry's answers applied.

        If `rolls` is given, those dice take the place of the dice on the sheet.
        """
        reading = self._readings.get(_cache_key(entry, rolls))
        if reading is None:
            reading = self._read_afresh(entry, rolls)
        self.remember(entry, reading, rolls)
        return reading

    def remember(self, entry: Entry, reading: Reading, rolls: RollCosts | None = None) -> None:
        """Cache a reading as the most recently used. Another process may have made the reading."""
        key = _cache_key(entry, rolls)
        self._readings.pop(key, None)
        self._readings[key] = reading
        if self._size:
            for old_key in list(self._readings)[: -self._size]:
                self._readings.pop(old_key, None)

    def _read_afresh(self, entry: Entry, rolls: RollCosts | None) -> Reading:
        if entry.settled and entry.settled.marks:
            reading = _reading_as_settled(entry.settled.marks, rolls)
            if reading:
                return reading

        windows = {
            mark: answer for mark, answer in entry.answers.items() if isinstance(answer, Window)
        }
        if windows:
            # A `Window` is an answer from memory, such as "B4 was there by turn 5". Such an answer
            # must not change how the player's ink is read. So we read the sheet with those cells'
            # turn numbers blank, and apply the windows afterwards.
            without_windows = entry.answered(dict.fromkeys(windows, None))
            return _with_windows(self.read(without_windows, rolls), windows)

        if isinstance(entry.content, Scan):
            from village.reading.reconstruct import reconstruct

            return reconstruct(entry.content, entry.answers, rolls, self._costs)
        assert isinstance(entry.content, Typed)
        if rolls:
            return _typed_reading_with_dice(self.read(entry), rolls)
        return _typed_reading(entry.content, entry.answers)


def _cache_key(entry: Entry, rolls: RollCosts | None) -> Hashable:
    """Return everything that a reading depends on. A player's name, for example, is left out."""
    answers = frozenset(entry.answers.items())
    dice = tuple(tuple(costs.items()) for costs in rolls or ())
    settled_marks = entry.settled.marks if entry.settled else None
    return entry.content, answers, dice, settled_marks


def read_as_typed(game: Game, reading: Reading) -> Reading:
    """Return the reading with another game in it. That game is scored as if it had been typed."""
    return replace(reading, game=game, breakdown=score_game(game))


def _reading_as_settled(marks: SettledMarks, rolls: RollCosts | None) -> Reading | None:
    """Return the reading that a saved sheet was settled with, without looking at its photo.

    Returns `None` if `rolls` contradicts the dice that the marks were settled with.
    """
    game = marks.game
    if rolls is None:
        # The caller wants only what the sheet itself says, so the borrowed rolls are left out.
        own_rolls = tuple(
            None if turn in marks.borrowed_rolls else roll for turn, roll in enumerate(game.rolls)
        )
        game = replace(game, rolls=own_rolls)
    elif all(map(_is_still_possible, game.rolls, rolls)):
        game = replace(game, rolls=tuple(map(_in_the_games_order, game.rolls, rolls)))
    else:
        return None
    return Reading(
        game,
        score_game(game),
        view_index=marks.view_index,
        overruled=marks.overruled,
        habits=marks.habits,
        summed_rolls=marks.summed_rolls,
    )


def _is_still_possible(settled_roll: Roll | None, costs: Mapping[Roll, float]) -> bool:
    """Whether `costs` still allows a turn's saved roll. Empty costs allow any roll."""
    if not costs:
        return True
    if settled_roll is None:
        return False
    return settled_roll.ordered() in {roll.ordered() for roll in costs}


def _in_the_games_order(settled_roll: Roll | None, costs: Mapping[Roll, float]) -> Roll | None:
    """Return a saved roll as its game now has it. A person may have retyped 5 + 6 as 6 + 5."""
    if settled_roll is None or not costs or settled_roll in costs:
        return settled_roll
    return Roll(settled_roll.second, settled_roll.first)


def _with_windows(reading: Reading, windows: Mapping[Mark, Window]) -> Reading:
    """Return the reading, scored again with answers such as "B4 was there by turn 5"."""
    game = reading.game
    for mark, window in windows.items():
        if game.village.cells[mark.at]:
            game = game.with_mark(mark, window)
    return read_as_typed(game, reading)


def _typed_reading(typed: Typed, answers: Answers) -> Reading:
    """Return the reading of a typed game by its own dice, with the answers applied."""
    game = typed.game
    # Emptying a cell clears its turn number, so we apply the answers about drawings last.
    for mark in sorted(answers, key=lambda mark: mark.field is Field.DRAWING):
        game = game.with_mark(mark, answers[mark])
    open_doubts = tuple(
        doubt
        for doubt in typed.unsure
        if doubt.mark not in answers and game.marks()[doubt.mark] == doubt.options[0]
    )
    reading = _score_typed_game(game, open_doubts)
    return replace(reading, hard_to_read=typed.hard_to_read and bool(open_doubts))


def _typed_reading_with_dice(own_reading: Reading, rolls: RollCosts) -> Reading:
    """Return the reading of a typed game with the dice of its table.

    Where two rolls of a turn are tied, we take the roll with which this sheet breaks fewer rules.
    """
    choices_by_turn = [tied_rolls(costs)[:TIED_ROLLS_TRIED] or (None,) for costs in rolls]
    doubts = tuple(doubt for doubt in own_reading.doubts if doubt.mark.field is not Field.ROLL)
    readings = []
    for dice in islice(product(*choices_by_turn), MAX_DICE_SETS_TRIED):
        game = replace(own_reading.game, rolls=dice)
        readings.append(_score_typed_game(game, doubts))
    best = min(readings, key=lambda reading: len(reading.breakdown.rule_breaks))
    return replace(best, hard_to_read=own_reading.hard_to_read and bool(doubts))


def _score_typed_game(game: Game, doubts: tuple[Doubt, ...]) -> Reading:
    """Return the reading of a typed game, which may have the same habits as a photographed sheet.

    The squares may be given as the number of squares that score, such as 2 for 20 points.
    """
    square_points = score_squares(game.village)
    squares_are_counted = square_points > 0 and game.squares == square_points // SQUARE_POINTS
    if not squares_are_counted:
        return _with_likelier_kind_of_scores(game, doubts)
    reading = _with_likelier_kind_of_scores(replace(game, squares=square_points), doubts)
    return replace(reading, habits=reading.habits | {Habit.SQUARES_COUNTED})


def _with_likelier_kind_of_scores(game: Game, doubts: tuple[Doubt, ...]) -> Reading:
    """Return the reading of a typed game, whose scores may be turn scores or running totals.

    We take scores that never fall as running totals, if more of the scores are right that way.
    """
    as_written = Reading(game, score_game(game), doubts)
    if _counting_faults(as_written) == _NO_COUNTING_FAULTS:
        return as_written
    converted_game = as_turn_scores(game)
    if not converted_game:
        return as_written
    as_running_totals = Reading(
        converted_game,
        score_game(converted_game),
        doubts,
        habits=frozenset([Habit.RUNNING_TOTALS]),
    )
    return min(as_written, as_running_totals, key=_counting_faults)


class _CountingFaults(NamedTuple):
    """How badly the written scores fit a game. Of two such tuples, the lower is the better fit."""

    # True if no building order gives all the written scores.
    audit_failed: bool
    # The number of slips other than rule breaks.
    slip_count: int


_NO_COUNTING_FAULTS = _CountingFaults(False, 0)


def _counting_faults(reading: Reading) -> _CountingFaults:
    breakdown = reading.breakdown
    if breakdown.missing_rolls or not breakdown.exhaustive:
        # The search could not check the scores. So we count only the scores that are surely wrong,
        # because they are higher than any row of the finished village makes.
        return _CountingFaults(False, impossible_scores(reading.game))
    other_slips = len(breakdown.slips) - len(breakdown.rule_breaks)
    return _CountingFaults(breakdown.audit_failed, other_slips)
