"""When we must ask about a roll that we worked out from the drawings.

A drawing in the wrong column can look exactly like another roll. For example, 2 + 1 and 2 + 4 both
ask for a house in column 2 and for a forest, which goes in column 1 or in column 4. So a worked-out
roll is never evidence against the player. If anything disagrees with such a roll, we ask what was
rolled.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from village.game.board import Village, score_row
from village.game.marks import Game
from village.game.rules import ALL_ROLLS, Roll, dice_tasks, rows_on_offer
from village.scoring.breakdown import Breakdown
from village.scoring.findings import Slip
from village.table.dice.game_sorting import MIN_IDENTIFYING_ROLLS

# The turns to ask about, in the order of asking, each with the rolls that we offer as answers.
RollsToAsk = dict[int, tuple[Roll, ...]]


def rolls_in_doubt(game: Game, breakdown: Breakdown) -> RollsToAsk:
    """Return the worked-out rolls that disagree with a turn score or the total on the sheet."""
    if in_doubt := _doubts_from_turn_scores(game, breakdown):
        return in_doubt
    if any(miscount.kind is Slip.TOTAL for miscount in breakdown.miscounts):
        return _doubts_from_the_total(game, breakdown)
    return {}


def _doubts_from_turn_scores(game: Game, breakdown: Breakdown) -> RollsToAsk:
    """Return the worked-out rolls of the turns that seem to be miscounted."""
    miscounted_turns: set[int] = set()
    for miscount in breakdown.miscounts:
        miscounted_turns.update(miscount.turns)
    in_doubt = {}
    for turn in sorted(miscounted_turns.intersection(breakdown.inferred_rolls)):
        explaining_rolls = [
            roll
            for roll in _rolls_with_the_same_projects(game, breakdown, turn)
            if game.scores[turn] in _scores_with(roll, game, breakdown, turn)
        ]
        in_doubt[turn] = _rolls_to_offer(breakdown, turn, explaining_rolls)
    return in_doubt


def _doubts_from_the_total(game: Game, breakdown: Breakdown) -> RollsToAsk:
    """Return the worked-out rolls that no turn score checks, for a total that seems to be wrong.

    If a turn's score is left blank, the written total is compared with our own count, which rests
    on our rolls. The turns that could explain the whole difference on their own come first.
    """
    explaining_turns = []
    other_turns = []
    for turn in breakdown.inferred_rolls:
        if game.scores[turn] is not None:
            continue
        if _could_explain_the_total(game, breakdown, turn):
            explaining_turns.append(turn)
        else:
            other_turns.append(turn)
    in_doubt = {}
    for turn in explaining_turns + other_turns:
        similar_rolls = _rolls_with_the_same_projects(game, breakdown, turn)
        in_doubt[turn] = _rolls_to_offer(breakdown, turn, similar_rolls)
    return in_doubt


def rolls_that_others_contradict(
    game: Game, breakdown: Breakdown, others: Sequence[Breakdown]
) -> RollsToAsk:
    """Return the worked-out rolls that no turn score checks, and that other sheets contradict.

    We listen only to the sheets whose worked-out rolls agree with this sheet in enough turns to be
    from the same game. A roll is not in doubt if any of those sheets agrees with it.
    """
    same_game = []
    confirmed_turns = set()
    for other in others:
        agreed_turns = _turns_in_agreement(breakdown, other)
        if len(agreed_turns) >= MIN_IDENTIFYING_ROLLS:
            same_game.append(other)
            confirmed_turns.update(agreed_turns)

    in_doubt = {}
    for turn in breakdown.inferred_rolls:
        if turn in confirmed_turns or game.scores[turn] is not None:
            continue
        their_rolls: list[Roll] = []
        for other in same_game:
            their_rolls.extend(other.inferred_rolls.get(turn, ()))
        if their_rolls:
            in_doubt[turn] = _rolls_to_offer(breakdown, turn, their_rolls)
    return in_doubt


def _turns_in_agreement(breakdown: Breakdown, other: Breakdown) -> list[int]:
    """Return the worked-out turns in which some roll fits both sheets."""
    return [
        turn
        for turn, rolls in breakdown.inferred_rolls.items()
        if set(rolls) & set(other.inferred_rolls.get(turn, ()))
    ]


def _rolls_to_offer(
    breakdown: Breakdown, turn: int, other_rolls: Sequence[Roll]
) -> tuple[Roll, ...]:
    """Return the rolls that we worked out for a turn and then the other rolls, each roll once."""
    rolls = (*breakdown.inferred_rolls[turn], *other_rolls)
    return tuple(dict.fromkeys(rolls))


def _rolls_with_the_same_projects(game: Game, breakdown: Breakdown, turn: int) -> list[Roll]:
    """Return the rolls that ask for projects which were drawn in this turn, in whatever columns."""
    drawn = Counter(game.village.cells[cell] for cell in breakdown.turns[turn].built)
    rolls = []
    for roll in ALL_ROLLS:
        asked = Counter(task.project for task in dice_tasks(turn, roll))
        if asked <= drawn:
            rolls.append(roll)
    return rolls


def _scores_with(roll: Roll, game: Game, breakdown: Breakdown, turn: int) -> list[int]:
    """Return what the turn could have scored with this roll, in the village as it then stood."""
    built: set[int] = set()
    for played_turn in breakdown.turns[: turn + 1]:
        built.update(played_turn.built)
    village = Village(
        tuple(project if cell in built else None for cell, project in enumerate(game.village.cells))
    )
    return [score_row(village, row) for row in rows_on_offer(roll)]


def _could_explain_the_total(game: Game, breakdown: Breakdown, turn: int) -> bool:
    """Whether another roll in this turn alone would make our total equal the written total."""
    points = breakdown.turns[turn].points
    if points is None or game.total is None or breakdown.total is None:
        return False
    needed_points = points + game.total - breakdown.total
    return any(
        needed_points in _scores_with(roll, game, breakdown, turn)
        for roll in _rolls_with_the_same_projects(game, breakdown, turn)
    )
