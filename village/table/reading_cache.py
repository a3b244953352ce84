"""Reading one entry, and the one cache of that work."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import reduce
from itertools import islice, product

from village.game.marks import Field, Game, Mark, Window
from village.game.rules import Roll
from village.reading.costs import COSTS, Costs
from village.reading.habits import as_turn_scores, impossible_scores
from village.reading.scan import Scan
from village.reading.sheet_reading import Answers, Doubt, Habit, Reading, RollCosts
from village.scoring.breakdown import score_game
from village.table.dice.dice_pool import MAX_MISCOPIED, tied_rolls
from village.table.entry import Entry, SettledMarks, Typed


class Reader:
    """Remembers its latest readings, so that a table scored again redoes only the sheets that have changed.

    Threads may share one: at worst, two of them make the same reading.
    """

    def __init__(self, size: int | None = None, costs: Costs = COSTS) -> None:
        self._size, self._costs = size, costs
        self._readings: dict[Hashable, Reading] = {}

    def read(self, entry: Entry, rolls: RollCosts | None = None) -> Reading:
        """The game with the answers applied, by the sheet's own dice or by the table's `rolls`."""
        reading = self._readings.get(_key(entry, rolls)) or self._read(entry, rolls)
        self.remember(entry, reading, rolls)
        return reading

    def remember(self, entry: Entry, reading: Reading, rolls: RollCosts | None = None) -> None:
        """Also for a reading that another process made."""
        key = _key(entry, rolls)
        self._readings.pop(key, None)
        self._readings[key] = reading
        for oldest in list(self._readings)[: -self._size] if self._size else ():
            self._readings.pop(oldest, None)

    def _read(self, entry: Entry, rolls: RollCosts | None) -> Reading:
        windows = {
            mark: answer for mark, answer in entry.answers.items() if isinstance(answer, Window)
        }
        if (
            entry.settled
            and entry.settled.marks
            and (reading := _as_settled(entry.settled.marks, rolls))
        ):
            return reading
        if windows:
            # What a player remembers about the order must not change how their ink is read.
            return _with_windows(self.read(entry.answered(dict.fromkeys(windows)), rolls), windows)
        if isinstance(entry.content, Scan):
            from village.reading.reconstruct import reconstruct

            return reconstruct(entry.content, entry.answers, rolls, self._costs)
        assert isinstance(entry.content, Typed)
        return (
            _with_dice(self.read(entry), rolls) if rolls else _typed(entry.content, entry.answers)
        )


def _key(entry: Entry, rolls: RollCosts | None) -> Hashable:
    dice = tuple(tuple(costs.items()) for costs in rolls or ())
    return (
        entry.content,
        frozenset(entry.answers.items()),
        dice,
        entry.settled and entry.settled.marks,
    )


def read_as_typed(game: Game, reading: Reading) -> Reading:
    """The same reading with another game in it, which is scored as if it had been typed."""
    return replace(reading, game=game, breakdown=score_game(game))


def _as_settled(marks: SettledMarks, rolls: RollCosts | None) -> Reading | None:
    """Returns `None` if the game's dice are no longer those that the marks were settled with."""
    game = marks.game
    if rolls is None:
        own_rolls = tuple(
            None if turn in marks.borrowed_rolls else roll for turn, roll in enumerate(game.rolls)
        )
        game = replace(game, rolls=own_rolls)
    elif not all(map(_is_still_the_roll, game.rolls, rolls)):
        return None
    return Reading(
        game,
        score_game(game),
        view_index=marks.view_index,
        overruled=marks.overruled,
        habits=marks.habits,
        summed_rolls=marks.summed_rolls,
    )


def _is_still_the_roll(settled: Roll | None, costs: Mapping[Roll, float]) -> bool:
    return not costs or (
        settled is not None and settled.ordered() in {roll.ordered() for roll in costs}
    )


def _with_windows(reading: Reading, windows: Mapping[Mark, Window]) -> Reading:
    game = reading.game
    for mark, window in windows.items():
        if game.village.cells[mark.at]:
            game = game.with_mark(mark, window)
    return read_as_typed(game, reading)


def _typed(typed: Typed, answers: Answers) -> Reading:
    # Drawings come first in this order, because emptying a cell clears its turn number.
    game = reduce(
        lambda game, mark: game.with_mark(mark, answers[mark]), sorted(answers), typed.game
    )
    unanswered = (doubt for doubt in typed.unsure if doubt.mark not in answers)
    doubts = tuple(doubt for doubt in unanswered if game.marks()[doubt.mark] == doubt.options[0])
    return replace(_scored(game, doubts), hard_to_read=typed.hard_to_read and bool(doubts))


def _scored(game: Game, doubts: tuple[Doubt, ...]) -> Reading:
    """Typed scores that never fall are running totals, if more of them are right that way."""
    plain = Reading(game, score_game(game), doubts)
    if not any(_unexplained(plain)) or not (gains := as_turn_scores(game)):
        return plain
    running = Reading(gains, score_game(gains), doubts, habits=frozenset([Habit.RUNNING_TOTALS]))
    return min(plain, running, key=_unexplained)


def _unexplained(reading: Reading) -> tuple[bool, int]:
    found = reading.breakdown
    if found.missing_rolls or not found.exhaustive:
        return False, impossible_scores(reading.game)
    return found.audit_failed, len(found.slips) - len(found.rule_breaks)


def _with_dice(own: Reading, rolls: RollCosts) -> Reading:
    """A typed game with the table's dice. Where the table is split, the sheet's own drawings choose."""
    choices = product(*(tied_rolls(costs)[:2] or (None,) for costs in rolls))
    games = [replace(own.game, rolls=chosen) for chosen in islice(choices, 2**MAX_MISCOPIED)]
    doubts = tuple(doubt for doubt in own.doubts if doubt.mark.field is not Field.ROLL)
    readings = (_scored(game, doubts) for game in games)
    best = min(readings, key=lambda reading: len(reading.breakdown.rule_breaks))
    return replace(best, hard_to_read=own.hard_to_read and bool(doubts))
