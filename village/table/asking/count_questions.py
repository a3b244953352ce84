"""When to ask a player about a turn whose written score we would otherwise take on trust.

We ask when the total is likely to be wrong, and always when first place could depend on one such turn. The question is
one that a player can answer by looking at their village: "When you counted turn 5, was this house already there?"
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from village.game.board import CELL_NAMES
from village.game.marks import Field, Mark, Window
from village.game.rules import rows_on_offer
from village.scoring.weighing.count_check import CountCheck, RivalScore, check_count
from village.table.asking.questions import Question, about_roll
from village.table.result import Result
from village.words import Text

# We ask when the total is expected to be off by more than this many points. With the questions about misunderstandings,
# that asks about one right sheet in eighteen, among simulated players that the choice model was not fitted on.
MAX_EXPECTED_ERROR_POINTS = 0.095


def about_a_risky_count(result: Result) -> Question | None:
    """A player who has once said that they do not remember keeps their own count, and is not pressed further."""
    if not _rests_on_trust(result) or result.entry.forgotten:
        return None
    assert result.game
    check = check_count(result.game)
    if (
        sum(rival.risk for rival in check.rivals) > MAX_EXPECTED_ERROR_POINTS
        or not check.is_complete
    ):
        return _about_one_of(check.rivals, check, result)
    return _about_one_of([rival for rival in check.rivals if rival.is_grave], check, result)


def about_first_place(result: Result, opponents: Sequence[tuple[int, int]]) -> Question | None:
    """`opponents` has the lowest and the highest total of each other player of the game."""
    if not (opponents and _rests_on_trust(result)):
        return None
    assert result.game and result.total is not None
    total, check = result.total, check_count(result.game)
    # Where the best opponent's total is open, it may be anywhere between these two.
    to_beat = [max(ends) for ends in zip(*opponents, strict=True)]

    def outcome(points: int) -> list[tuple[bool, bool]]:
        return [(points > best, points == best) for best in to_beat]

    deciding = [rival for rival in check.rivals if outcome(total + rival.gain) != outcome(total)]
    remembered = [rival for rival in deciding if rival.turn not in result.entry.forgotten]
    return _about_one_of(remembered, check, result, decides_the_winner=True)


def _rests_on_trust(result: Result) -> bool:
    """Questions about what the sheet says come first, since their answers change what there is to weigh."""
    has_a_final_total = result.total is not None and not result.in_play
    return has_a_final_total and bool(result.trusted_turns) and not result.questions


def _about_one_of(
    rivals: Iterable[RivalScore],
    check: CountCheck,
    result: Result,
    decides_the_winner: bool = False,
) -> Question | None:
    """Ask about the first rival that an answer can help to confirm or rule out."""
    assert result.game and result.breakdown
    for rival in rivals:
        cell = check.cell_to_ask_about(rival, _cells_that_may_score(result, rival.turn))
        if cell is not None:
            return _was_it_there(cell, rival.turn, result, decides_the_winner)
        rolls = result.breakdown.inferred_rolls.get(rival.turn, ())
        if len(rolls) > 1:
            return about_roll(rival.turn, rolls)
    return None


def _cells_that_may_score(result: Result, turn: int) -> list[int]:
    """The drawings that may have been in one of the turn's scoring groups. No other drawing affects its score."""
    assert result.game and result.breakdown
    roll = result.game.rolls[turn]
    groups = result.game.village.groups()
    if roll:
        groups = (group for group in groups if any(map(group.touches, rows_on_offer(roll))))
    return [cell for group in groups if group.points for cell in group.cells]


def _was_it_there(cell: int, turn: int, result: Result, decides_the_winner: bool) -> Question:
    assert result.game
    project, known = result.game.village.cells[cell], result.game.windows[cell]
    assert project
    answers = Window(known.first, turn), Window(turn + 1, known.last)
    drawing = Text(f"report.the_{project.word}_on", cell=CELL_NAMES[cell])
    text = Text("report.ask_was_it_there", turn=turn, drawing=drawing)
    mark = Mark(Field.TURN, cell)
    return Question(
        mark, answers, text, on_order=True, counted_turn=turn, decides_the_winner=decides_the_winner
    )
