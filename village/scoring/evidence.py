"""What the search weighs: a cost for each way of reading each mark, and for each rule break.

Costs are in nats: one more makes an explanation e times less likely. A typed game is the special case where
every mark has one reading, so the cheapest explanation is the one with the fewest rule breaks.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from village.game.board import Project
from village.game.marks import Game, Window
from village.game.rule_variants import RULEBOOK, Counting, Rules
from village.game.rules import TURNS, Roll

# About one drawing in 1,000 breaks a rule in any one given way. Ink clearer than that wins over the rules.
BREAK = 7.0
# Costs below this only choose between explanations with equally many rule breaks.
TIE_BREAK = 0.2
# Readings this close to the likeliest are not told apart by their ink.
ABOUT_AS_LIKELY = 1.0
# More than any slip, so that the search never takes it.
RULED_OUT = 100.0
ANY_TURN = (0.0,) * len(TURNS)


@dataclass(frozen=True)
class Evidence:
    """The cheapest reading of each mark costs 0. An empty mapping is a roll or a score that nobody wrote."""

    drawings: tuple[Mapping[Project | None, float], ...]
    # For each cell, the cost of its having been built in each turn.
    turns: tuple[tuple[float, ...], ...]
    rolls: tuple[Mapping[Roll, float], ...]
    # A reading of `None` is an empty box.
    scores: tuple[Mapping[int | None, float], ...]
    miscount: float = 1.0
    rules: Rules = RULEBOOK

    @classmethod
    def of(cls, game: Game) -> Evidence:
        return cls(
            tuple({project: 0.0} for project in game.village.cells),
            tuple(map(_turn_costs, game.turns, game.windows)),
            tuple({roll: 0.0} if roll else {} for roll in game.rolls),
            tuple({} if score is None else {score: 0.0} for score in game.scores),
        )

    def counted_by(self, counting: Counting | None) -> Evidence:
        """The same marks, by a player who counts in this way. `None` is by the rulebook."""
        return replace(self, rules=self.rules._replace(counting=counting))

    def likeliest(self, cell: int) -> Project | None:
        return min(self.drawings[cell], key=self.drawings[cell].__getitem__)


def _turn_costs(turn: int | None, window: Window) -> tuple[float, ...]:
    return (
        tuple(RULED_OUT * (not window[0] <= t <= window[1]) for t in TURNS)
        if turn is None
        else numbered(turn)
    )


def plausible_turns(costs: tuple[float, ...]) -> tuple[int, ...]:
    """The turns that are about as likely as the likeliest."""
    return tuple([turn for turn, cost in enumerate(costs) if cost < ABOUT_AS_LIKELY])


def numbered(turn: int | None) -> tuple[float, ...]:
    """The costs for a turn number known for certain. A wrong one is a rule break, and likelier to be off by one."""
    return (
        ANY_TURN
        if turn is None
        else tuple((BREAK + 0.001 * abs(t - turn)) * (t != turn) for t in TURNS)
    )
