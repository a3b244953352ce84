"""What the village and the dice prove about each turn's score, without any written score.

A turn's score depends only on which cells were built when that turn ended. The search sorts the
cells into classes, such as "the houses in column 3", and its plans say how many cells of each class
were built by then (see `search/__init__.py`). Any choice of that many cells from a class is legal.
So we can list every village that may have been counted in one turn without listing whole building
orders, of which there are far more.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from village.game.marks import Game
from village.game.rule_variants import Counting
from village.game.rules import SETUP, Roll, rows_on_offer
from village.scoring.search.bitboard import SHIFTS, row_scores
from village.scoring.search.cell_classes import CellClass
from village.scoring.search.plans import Plans, State

# We stop after this many villages for one turn, and the turn is then not proved. It takes unusual
# dice to get this many, such as the same few rolls again and again, which make large classes.
MAX_VILLAGES = 20_000
# Before a wrong way of counting gets a search, it is checked against this many of the last written
# scores. Checking earlier turns as well would take more time than it saves in searches.
TURNS_TO_RULE_OUT_BY = 4


@dataclass(frozen=True)
class TurnProof:
    """The scores that one turn makes in the building orders that the rules allow."""

    written: int | None
    possible: frozenset[int]
    # False if we stopped early, so that `possible` may lack some scores.
    is_complete: bool

    @property
    def is_recounted(self) -> bool:
        """Whether the turn scores the same in every order."""
        return self.is_complete and len(self.possible) == 1

    @property
    def is_miscounted(self) -> bool:
        """Whether no order at all gives the written score."""
        return self.is_complete and self.written is not None and self.written not in self.possible


class _Ending(NamedTuple):
    """A state of the plans in which a turn may have ended, with the roll of that turn."""

    roll: Roll
    state: State


def prove_turns(game: Game, plans: Plans) -> dict[int, TurnProof]:
    """Return a proof for each scoring turn that the game has reached."""
    proofs = {}
    for turn, endings in _endings_by_turn(plans).items():
        villages = _scores_of_villages(endings, plans, turn, counting=None)
        proofs[turn] = _prove(game.scores[turn], villages)
    return proofs


def countings_that_may_fit(
    plans: Plans, written: Sequence[Collection[int | None]]
) -> list[Counting]:
    """Return the wrong ways of counting that can give each of the last few written scores.

    Each score is tried on its own. Few villages are possible near the end of a game, so this rules
    out most misunderstandings without a search.
    """
    endings = _endings_by_turn(plans)
    written_turns = sorted((turn for turn in endings if written[turn]), reverse=True)
    turns_to_try = written_turns[:TURNS_TO_RULE_OUT_BY]

    def may_fit(turn: int, counting: Counting) -> bool:
        villages = _scores_of_villages(endings[turn], plans, turn, counting)
        for villages_tried, scores in enumerate(villages):
            if villages_tried > MAX_VILLAGES:
                return True
            if not set(scores).isdisjoint(written[turn]):
                return True
        return False

    fitting = []
    for counting in Counting:
        if all(may_fit(turn, counting) for turn in turns_to_try):
            fitting.append(counting)
    return fitting


def _endings_by_turn(plans: Plans) -> dict[int, list[_Ending]]:
    """Return, for each scoring turn, every way in which the plans may end that turn."""
    # Dictionaries serve as sets here, because they keep the order of their keys.
    endings: dict[int, dict[_Ending, None]] = {}
    layer = {plans.start: None}
    while layer:
        next_layer: dict[State, None] = {}
        for state in layer:
            for step, _, next_state in state.onward:
                next_layer[next_state] = None
                if step.task is None and step.turn != SETUP and step.roll:
                    ending = _Ending(step.roll, next_state)
                    endings.setdefault(step.turn, {})[ending] = None
        layer = next_layer
    return {turn: list(turn_endings) for turn, turn_endings in endings.items()}


def _scores_of_villages(
    endings: list[_Ending], plans: Plans, turn: int, counting: Counting | None
) -> Iterator[list[int]]:
    """Yield, for each village that this turn may have counted, the score of each row on offer."""
    for roll, state in endings:
        rows = rows_on_offer(roll)
        boards_by_class = []
        for cell_class, unbuilt_count in zip(plans.classes, state.unbuilt, strict=True):
            built_count = len(cell_class.cells)
            # The last turn counts every drawing, even a drawing that no turn asked for.
            if turn != plans.last_turn:
                built_count -= unbuilt_count
            boards_by_class.append(_ways_to_build(cell_class, built_count))
        for boards in product(*boards_by_class):
            yield row_scores(sum(boards), rows, counting)


def _ways_to_build(cell_class: CellClass, count: int) -> list[int]:
    """Return a bitboard for each way to pick `count` cells of the class."""
    assert cell_class.likeliest
    shift = SHIFTS[cell_class.likeliest]
    bits = [1 << (cell + shift) for cell in cell_class.cells]
    return [sum(chosen) for chosen in combinations(bits, count)]


def _prove(written: int | None, villages: Iterator[list[int]]) -> TurnProof:
    """Collect a turn's possible scores, and stop early once more villages could prove nothing."""
    possible: set[int] = set()
    for villages_tried, scores in enumerate(villages, start=1):
        # On a 2 or a 12 the player chooses the row. We assume the best row, unless the written
        # score is that of another row.
        if written is not None and written in scores:
            possible.add(written)
        else:
            possible.add(max(scores))
        cannot_be_miscounted = written is None or written in possible
        is_open = len(possible) > 1 and cannot_be_miscounted
        if is_open or villages_tried == MAX_VILLAGES:
            return TurnProof(written, frozenset(possible), is_complete=False)
    return TurnProof(written, frozenset(possible), is_complete=True)
