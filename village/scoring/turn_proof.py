"""What the village and the dice prove about each turn's score, without relying on any written score.

A turn's score depends only on which cells were built when that turn ended. The plans say how many cells of each
class were built by then, and any cells of a class will do. So we can list every village that may have been counted in
one turn without listing whole building orders, of which there are far more.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from village.game.marks import Game
from village.game.rule_variants import Counting
from village.game.rules import SETUP, Roll, rows_on_offer
from village.scoring.search.bitboard import SHIFTS, row_scores
from village.scoring.search.cell_classes import CellClass
from village.scoring.search.plans import Plans, State

# We stop after this many villages for one turn, and the turn is then not proved. Only a game of doubles has more.
MAX_VILLAGES = 20_000
# Going further back than this many turns costs more time than the searches that it spares.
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


def prove_turns(game: Game, plans: Plans) -> dict[int, TurnProof]:
    """Return a proof for each scoring turn that the game has reached."""
    proofs = {}
    for turn, endings in _turn_endings(plans).items():
        proofs[turn] = _prove(game.scores[turn], _row_scores_at(endings, plans, turn, None))
    return proofs


def countings_that_may_fit(
    plans: Plans, written: Sequence[Collection[int | None]]
) -> list[Counting]:
    """The wrong ways of counting that can give the last few written scores, each taken on its own.

    Few villages are possible near the end of a game, so this rules out most misunderstandings without a search.
    """
    endings = _turn_endings(plans)
    last_turns = sorted((turn for turn in endings if written[turn]), reverse=True)[
        :TURNS_TO_RULE_OUT_BY
    ]

    def may_fit(turn: int, counting: Counting) -> bool:
        villages = _row_scores_at(endings[turn], plans, turn, counting)
        return any(
            seen > MAX_VILLAGES or set(scores) & set(written[turn])
            for seen, scores in enumerate(villages)
        )

    return [
        counting for counting in Counting if all(may_fit(turn, counting) for turn in last_turns)
    ]


def _turn_endings(plans: Plans) -> dict[int, list[tuple[Roll, State]]]:
    """For each scoring turn, every state of the plans in which the turn may have ended, with the turn's roll."""
    endings: dict[int, dict[tuple[Roll, State], None]] = {}
    states = {plans.layers[0][0]: None}
    while states:
        steps = [(step, after) for state in states for step, _, after in state.onward]
        for step, after in steps:
            if step.task is None and step.turn != SETUP and step.roll:
                endings.setdefault(step.turn, {})[step.roll, after] = None
        states = dict.fromkeys(after for _, after in steps)
    return {turn: list(found) for turn, found in endings.items()}


def _row_scores_at(
    endings: list[tuple[Roll, State]], plans: Plans, turn: int, counting: Counting | None
) -> Iterator[list[int]]:
    """For each village that may have been counted in this turn, the scores of the rows that its roll offers."""
    for roll, state in endings:
        # The last turn counts every drawing, even one that no turn asked for.
        unbuilt = (0,) * len(plans.classes) if turn == plans.last_turn else state.unbuilt
        choices = [
            _ways_to_build(cell_class, len(cell_class.cells) - count)
            for cell_class, count in zip(plans.classes, unbuilt, strict=True)
        ]
        for parts in product(*choices):
            yield row_scores(sum(parts), rows_on_offer(roll), counting)


def _ways_to_build(cell_class: CellClass, count: int) -> list[int]:
    """Each way to pick `count` cells of the class, as a bitboard."""
    assert cell_class.likeliest
    bits = [1 << (cell + SHIFTS[cell_class.likeliest]) for cell in cell_class.cells]
    return [sum(chosen) for chosen in combinations(bits, count)]


def _prove(written: int | None, villages: Iterator[list[int]]) -> TurnProof:
    possible: set[int] = set()
    for seen, scores in enumerate(villages, 1):
        # On a 2 or a 12 the player chooses the row. It is the best row, unless the written score is another row's.
        possible.add(written if written is not None and written in scores else max(scores))
        is_plainly_open = len(possible) > 1 and (written is None or written in possible)
        if is_plainly_open or seen == MAX_VILLAGES:
            return TurnProof(written, frozenset(possible), is_complete=False)
    return TurnProof(written, frozenset(possible), is_complete=True)
