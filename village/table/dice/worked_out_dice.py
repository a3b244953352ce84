"""When a roll that we worked out from the drawings must be asked about.

A drawing in the wrong column can look exactly like another roll: 2 + 1 and 2 + 4 ask for the same two projects, with
one of them three columns further on. So a worked-out roll is never evidence against the player. If anything disagrees
with it, we ask what was rolled.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from village.game.board import Village, score_row
from village.game.marks import Game
from village.game.rules import ALL_ROLLS, Roll, dice_tasks, rows_on_offer
from village.scoring.breakdown import Breakdown
from village.scoring.findings import Slip
from village.table.dice.game_sorting import TELLING_ROLLS


def rolls_in_doubt(game: Game, breakdown: Breakdown) -> dict[int, tuple[Roll, ...]]:
    """The worked-out turns that a written number disagrees with, each with the rolls that it may have had."""
    in_doubt = {}
    for turn in {
        turn for finding in breakdown.miscounts for turn in finding.turns
    } & breakdown.inferred_rolls.keys():
        alike = _rolls_with_the_same_projects(game, breakdown, turn)
        explaining = [
            roll for roll in alike if game.scores[turn] in _scores_with(roll, game, breakdown, turn)
        ]
        in_doubt[turn] = _worked_out_first(breakdown, turn, explaining)

    # With a score left blank, the written total is compared with our own count, and so with our rolls.
    unchecked = [turn for turn in breakdown.inferred_rolls if game.scores[turn] is None]
    if not in_doubt and any(finding.kind is Slip.TOTAL for finding in breakdown.miscounts):
        for turn in sorted(
            unchecked, key=lambda turn: not _could_explain_the_total(game, breakdown, turn)
        ):
            in_doubt[turn] = _worked_out_first(
                breakdown, turn, _rolls_with_the_same_projects(game, breakdown, turn)
            )
        return in_doubt
    return dict(sorted(in_doubt.items()))


def rolls_that_others_contradict(
    game: Game, own: Breakdown, others: Sequence[Breakdown]
) -> dict[int, tuple[Roll, ...]]:
    """The worked-out turns that no written score checks, and for which the game's other sheets show other dice."""
    same_game = [other for other in others if len(_turns_in_agreement(own, other)) >= TELLING_ROLLS]
    agreed = {turn for other in same_game for turn in _turns_in_agreement(own, other)}
    in_doubt = {}
    for turn in own.inferred_rolls:
        theirs = [roll for other in same_game for roll in other.inferred_rolls.get(turn, ())]
        if theirs and turn not in agreed and game.scores[turn] is None:
            in_doubt[turn] = _worked_out_first(own, turn, theirs)
    return in_doubt


def _turns_in_agreement(one: Breakdown, other: Breakdown) -> list[int]:
    return [
        turn
        for turn, rolls in one.inferred_rolls.items()
        if set(rolls) & set(other.inferred_rolls.get(turn, ()))
    ]


def _worked_out_first(breakdown: Breakdown, turn: int, others: Sequence[Roll]) -> tuple[Roll, ...]:
    return tuple(dict.fromkeys((*breakdown.inferred_rolls[turn], *others)))


def _rolls_with_the_same_projects(game: Game, breakdown: Breakdown, turn: int) -> list[Roll]:
    """The rolls that ask for projects which this turn drew, in whatever columns."""
    drawn = Counter(game.village.cells[cell] for cell in breakdown.turns[turn].built)
    return [
        roll
        for roll in ALL_ROLLS
        if Counter(task.project for task in dice_tasks(turn, roll)) <= drawn
    ]


def _scores_with(roll: Roll, game: Game, breakdown: Breakdown, turn: int) -> list[int]:
    """What the turn could have scored with this roll, in the village as it then stood."""
    built = {cell for earlier in breakdown.turns[: turn + 1] for cell in earlier.built}
    village = Village(
        tuple(project if cell in built else None for cell, project in enumerate(game.village.cells))
    )
    return [score_row(village, row) for row in rows_on_offer(roll)]


def _could_explain_the_total(game: Game, breakdown: Breakdown, turn: int) -> bool:
    """Whether another roll in this turn alone would make our total the written one."""
    points = breakdown.turns[turn].points
    if points is None or game.total is None or breakdown.total is None:
        return False
    needed = points + game.total - breakdown.total
    rolls = _rolls_with_the_same_projects(game, breakdown, turn)
    return any(needed in _scores_with(roll, game, breakdown, turn) for roll in rolls)
