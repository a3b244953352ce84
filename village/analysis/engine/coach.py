"""A total, split into par, luck and points lost, as backgammon programs split a game.

A roll's luck is how far it moves the total that a strong player expects. A turn's loss is how far the player's
drawings then lower it. Each step begins where the last one ended, so par + luck − lost is the total.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from village.analysis.engine.coach_reasons import reason_for
from village.game.board import Village
from village.game.game_state import GameState, ways_to_draw
from village.game.marks import Game
from village.game.rules import Roll
from village.words import Text

# In points. The engine's own error is about this large, so a smaller loss is no lesson.
NEGLIGIBLE = 1.0
MOST_LESSONS = 3
# A best move is praised if the usual way to play its turn is worse by this much.
PRAISEWORTHY = 3.0


@dataclass(frozen=True)
class CoachedTurn:
    number: int
    roll: Roll
    luck: float
    lost: float
    # The village before the turn, and after it: as it was played, and as the engine would have.
    before: Village
    played: Village
    best: Village
    # Why the engine's is better. `None` if the player's is as good.
    reason: Text | None
    # How much worse than the best the median way to play the turn is.
    stakes: float

    def new_cells(self, village: Village) -> list[int]:
        return [cell for cell in village.drawn() if not self.before.cells[cell]]

    def cells_only_in(self, village: Village) -> list[int]:
        """Of `played` or `best`: the turn's drawings that the other lacks."""
        return [
            cell
            for cell in self.new_cells(village)
            if self.played.cells[cell] is not self.best.cells[cell]
        ]


@dataclass(frozen=True)
class Coaching:
    """Every figure is in tenths of a point, so that they add up as they are shown."""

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
        """The turns that cost most, the costliest first."""
        costly = (turn for turn in self.turns if turn.lost > NEGLIGIBLE)
        return sorted(costly, key=lambda turn: -turn.lost)[:MOST_LESSONS]

    @property
    def finest(self) -> CoachedTurn | None:
        """Of the turns that were played best, the one in which that mattered most."""
        fine = (turn for turn in self.turns if not turn.lost and turn.stakes >= PRAISEWORTHY)
        return max(fine, key=lambda turn: turn.stakes, default=None)


@lru_cache(maxsize=256)
def coach(game: Game) -> Coaching:
    """For a finished, legal game with every roll and turn number. On 2 or 12, `scores` may say what row was taken."""
    from village.analysis.engine.move_choice import par

    start = round(par(), 1)
    return Coaching(start, tuple(_turns(game, start)))


def _turns(game: Game, expected: float) -> Iterator[CoachedTurn]:
    import numpy as np

    from village.analysis.engine.move_choice import after_way, points_to_come, ways_on

    position, scored = GameState(tuple(filter(None, game.rolls))), 0
    while not position.is_over:
        turn, found = position.turn, ways_on(position)
        cells = [cell for cell in game.village.drawn() if game.turns[cell] == turn]
        played = next(ways_to_draw(position, cells, game.village))
        best = after_way(position, found, int(found.values.argmax()))
        best_value = float(found.values.max())
        at_best = round(scored + best_value, 1)

        on_offer = played.offers[-1] if turn else {0}
        written = game.scores[turn]
        score = written if written is not None and written in on_offer else max(on_offer)
        scored += score
        # One village judged twice may differ in the last bit, which must not become a tenth of a point.
        is_best = played.village == best.village and score == max(on_offer)
        as_played = at_best if is_best else min(at_best, round(scored + points_to_come(played), 1))

        lost = round(at_best - as_played, 1)
        yield CoachedTurn(
            number=turn,
            roll=position.rolls[turn],
            luck=round(at_best - expected, 1),
            lost=lost,
            before=position.village,
            played=played.village,
            best=best.village if lost else played.village,
            reason=reason_for(played, best, score) if lost else None,
            stakes=best_value - float(np.sort(found.values)[len(found.values) // 2]),
        )
        position, expected = played, as_played
