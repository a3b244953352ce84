"""What the search weighs: a cost for each way of reading each mark, and for each rule break.

An *explanation* of a sheet is one reading of every mark, together with one building order. Its cost
is the sum of the costs of its readings and its slips. Costs are in nats, that is, they are negative
natural logarithms of chances: one more nat makes an explanation e times less likely.

A typed game is the special case in which every mark has one reading, so its cheapest explanation is
the one with the fewest rule breaks.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from village.game.board import Project
from village.game.marks import Game, Rolls, Window
from village.game.rule_variants import RULEBOOK, Counting, Rules
from village.game.rules import TURNS, Roll

# The cost of a rule break. About one drawing in 1,000 breaks a rule in any one given way, and e^7
# is about 1,000. So if a mark looks illegal, we believe that the player broke a rule only if the
# ink makes that reading over 1,000 times as likely as a legal reading.
BREAK = 7.0
# A cost below this only chooses between explanations that have equally many rule breaks.
TIE_BREAK = 0.2
# A reading that costs less than this is about as likely as the likeliest reading, which costs 0.
ABOUT_AS_LIKELY = 1.0
# This cost is more than that of any slip, so the search never takes a reading that has it.
RULED_OUT = 100.0
# A wrong turn number is likelier to be off by one turn than by several. So besides the rule break,
# it costs this tiny amount for each turn by which it is off.
MISNUMBERED_NATS_PER_TURN = 0.001
# The turn costs of a cell that may equally well have been built in any turn.
ANY_TURN = (0.0,) * len(TURNS)


@dataclass(frozen=True)
class Evidence:
    """The cost of each reading of each mark on one sheet.

    The likeliest reading of a mark costs 0. An empty mapping stands for a roll or a score that
    nobody wrote down.
    """

    # For each cell, the cost of each drawing that the cell may hold. `None` is an empty cell.
    drawings: tuple[Mapping[Project | None, float], ...]
    # For each cell, the cost of its having been built in each turn.
    turns: tuple[tuple[float, ...], ...]
    # For each turn, the cost of each roll that the turn may have had.
    rolls: tuple[Mapping[Roll, float], ...]
    # For each turn, the cost of each score that may be written. `None` is an empty box.
    scores: tuple[Mapping[int | None, float], ...]
    # The cost of one miscounted turn.
    miscount: float = 1.0
    # The rules as this player understood them.
    rules: Rules = RULEBOOK

    @classmethod
    def of(cls, game: Game) -> Evidence:
        """Return the evidence of a typed game, in which each mark has just one reading."""
        return cls(
            drawings=tuple({project: 0.0} for project in game.village.cells),
            turns=tuple(map(_turn_costs, game.turns, game.windows)),
            rolls=costs_of_known_rolls(game.rolls),
            scores=tuple({} if score is None else {score: 0.0} for score in game.scores),
        )

    def counted_by(self, counting: Counting | None) -> Evidence:
        """Return the same marks for a player who counts in this way. `None` is the rulebook."""
        return replace(self, rules=self.rules._replace(counting=counting))

    def likeliest(self, cell: int) -> Project | None:
        """Return the likeliest drawing in a cell, or `None` if the cell is most likely empty."""
        costs = self.drawings[cell]
        return min(costs, key=costs.__getitem__)


def plausible_turns(costs: tuple[float, ...]) -> tuple[int, ...]:
    """Return the turns that are about as likely as a cell's likeliest turn."""
    return tuple([turn for turn, cost in enumerate(costs) if cost < ABOUT_AS_LIKELY])


def _turn_costs(turn_number: int | None, window: Window) -> tuple[float, ...]:
    """Return the cost of each turn for one cell of a typed game.

    A turn number overrides the window. The player may have written a wrong turn number, which
    counts as a rule break, but no turn outside a window is possible.
    """
    costs = []
    for turn in TURNS:
        if turn_number is None:
            is_in_window = window.first <= turn <= window.last
            costs.append(0.0 if is_in_window else RULED_OUT)
        elif turn == turn_number:
            costs.append(0.0)
        else:
            turns_off = abs(turn - turn_number)
            costs.append(BREAK + MISNUMBERED_NATS_PER_TURN * turns_off)
    return tuple(costs)


def costs_of_known_rolls(rolls: Rolls) -> tuple[dict[Roll, float], ...]:
    """Return costs that allow only the given roll in each turn.

    A turn that has no roll gets no costs, which means that nothing is known about its roll.
    """
    return tuple({roll: 0.0} if roll else {} for roll in rolls)
