"""The coach splits a total into par, luck and points lost, as backgammon programs split a game.

We follow the final total that a strong player would expect at each moment of the game. Before the
first roll, that total is *par*. Each roll moves the expected total up or down, and the change is
the roll's *luck*. The player's drawings may then lower the expected total, and the drop is what
the turn *lost*. Each step begins where the last step ended, so par + luck − lost is the real total.

NumPy and the engine are imported inside the functions, because every report imports this file for
its classes, and most reports have no coaching.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from village.analysis.engine.coach_reasons import reason_for
from village.game.board import Village
from village.game.game_state import GameState, ways_to_draw
from village.game.marks import Game
from village.game.rules import SETUP, Roll
from village.words import Text

# A *lesson* is a costly turn that the coach points out to the player. The engine's own error is
# about this large, so a turn must lose more than this to become a lesson.
NEGLIGIBLE_LOSS_POINTS = 1.0
# The coach teaches only the costliest turns, to keep its advice short.
MAX_LESSONS = 3
# A turn that lost nothing is praised only if it was easy to get wrong: the median of all the ways
# to play the turn must be at least this much worse than the best way.
PRAISEWORTHY_STAKES_POINTS = 3.0


@dataclass(frozen=True)
class CoachedTurn:
    """The coach's view of one turn. Luck, loss and stakes are in points."""

    number: int
    roll: Roll
    luck: float
    lost: float
    # The village before the turn.
    before: Village
    # The village after the player's drawings.
    played: Village
    # The village after the engine's drawings. It is the same as `played` if the turn lost nothing.
    best: Village
    # Why the engine's drawings are better. This is `None` if the turn lost nothing.
    reason: Text | None
    # How much worse the median way to play the turn is than the best way.
    stakes: float

    def new_cells(self, village: Village) -> list[int]:
        """Return the cells that this turn filled in `village`, which is `played` or `best`."""
        return [cell for cell in village.drawn() if not self.before.cells[cell]]

    def cells_only_in(self, village: Village) -> list[int]:
        """Return the new cells of `village` in which `played` and `best` differ."""
        return [
            cell
            for cell in self.new_cells(village)
            if self.played.cells[cell] is not self.best.cells[cell]
        ]


@dataclass(frozen=True)
class Coaching:
    """The coach's view of a whole game.

    Par, luck and losses are rounded to a tenth of a point, so that they add up as they are shown.
    """

    par: float
    turns: tuple[CoachedTurn, ...]

    @property
    def luck(self) -> float:
        return round(sum(turn.luck for turn in self.turns), 1)

    @property
    def lost(self) -> float:
        return round(sum(turn.lost for turn in self.turns), 1)

    @property
    def total(self) -> int:
        return round(self.par + self.luck - self.lost)

    @property
    def lessons(self) -> list[CoachedTurn]:
        """The few turns that lost most, with the costliest turn first."""
        costly = [turn for turn in self.turns if turn.lost > NEGLIGIBLE_LOSS_POINTS]
        costly.sort(key=lambda turn: turn.lost, reverse=True)
        return costly[:MAX_LESSONS]

    @property
    def finest(self) -> CoachedTurn | None:
        """The turn to praise, if any: it lost nothing, and had the highest stakes of such turns."""
        praiseworthy = [
            turn
            for turn in self.turns
            if not turn.lost and turn.stakes >= PRAISEWORTHY_STAKES_POINTS
        ]
        return max(praiseworthy, key=lambda turn: turn.stakes, default=None)


@lru_cache(maxsize=256)
def coach(game: Game) -> Coaching:
    """Return the coaching of a finished, legal game that has every roll and every turn number.

    On a sum of 2 or 12, the written score may show that the player did not take the best row. The
    points that the player missed then count as lost.
    """
    from village.analysis.engine.move_choice import par

    rounded_par = round(par(), 1)
    return Coaching(rounded_par, tuple(_coached_turns(game, rounded_par)))


def _coached_turns(game: Game, par: float) -> Iterator[CoachedTurn]:
    import numpy as np

    from village.analysis.engine.move_choice import points_to_come, state_after, turn_outcomes

    state = GameState(tuple(filter(None, game.rolls)))
    points_so_far = 0
    expected_before_roll = par
    while not state.is_over:
        turn = state.turn
        outcomes = turn_outcomes(state)
        values = outcomes.values
        best = state_after(state, outcomes, int(values.argmax()))
        best_value = float(values.max())
        median_value = float(np.sort(values)[len(values) // 2])
        expected_after_roll = round(points_so_far + best_value, 1)

        played = next(ways_to_draw(state, game.cells_numbered(turn), game.village))
        on_offer = frozenset([0]) if turn == SETUP else played.offers[-1]
        score = _score_taken(on_offer, game.scores[turn])
        points_so_far += score

        # If we judged the engine's own village a second time, the two values could differ in their
        # last bit, and rounding could turn that difference into a loss of a tenth of a point.
        if played.village == best.village and score == max(on_offer):
            expected_after_play = expected_after_roll
        else:
            as_played = round(points_so_far + points_to_come(played), 1)
            expected_after_play = min(expected_after_roll, as_played)

        lost = round(expected_after_roll - expected_after_play, 1)
        yield CoachedTurn(
            number=turn,
            roll=state.rolls[turn],
            luck=round(expected_after_roll - expected_before_roll, 1),
            lost=lost,
            before=state.village,
            played=played.village,
            best=best.village if lost else played.village,
            reason=reason_for(played, best, score) if lost else None,
            stakes=best_value - median_value,
        )
        state = played
        expected_before_roll = expected_after_play


def _score_taken(on_offer: frozenset[int], written: int | None) -> int:
    """Return the written score if a row on offer gives it, and otherwise the best row's score."""
    if written is not None and written in on_offer:
        return written
    return max(on_offer)
