"""When to ask a player about a turn whose written score we would otherwise take on trust.

We ask when the total is likely to be wrong, and always when first place could depend on one such
turn. A player can answer the question by looking at their village: "When you counted turn 5, was
this house already there?"

A *rival* here is another score that a turn may really have made, and an *opponent* is a player.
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

# We ask when the total is expected to be off by more than this many points. With this value, about
# one in twenty correctly counted sheets gets a question, including the questions about
# misunderstandings. `training.benchmarks.claims` measures that share.
MAX_EXPECTED_ERROR_POINTS = 0.095


def about_a_risky_count(result: Result) -> Question | None:
    """Return a question if the player's own count is too likely to be wrong, or could be far off.

    A player who has once said that they do not remember keeps their count, and is not asked again.
    """
    if not _rests_on_trust(result) or result.entry.forgotten:
        return None
    assert result.game
    check = check_count(result.game)
    expected_error_points = sum(rival.risk for rival in check.rivals)
    if expected_error_points > MAX_EXPECTED_ERROR_POINTS or not check.is_complete:
        return _about_one_of(check.rivals, check, result)
    # A rival is grave if it comes from a misunderstanding that could put the total far off.
    grave_rivals = [rival for rival in check.rivals if rival.is_grave]
    return _about_one_of(grave_rivals, check, result)


def about_first_place(result: Result, opponents: Sequence[tuple[int, int]]) -> Question | None:
    """Return a question if a different score in one trusted turn would change who has won.

    `opponents` holds the lowest and the highest total of other players in the game, and must
    include the best of those players.
    """
    if not (opponents and _rests_on_trust(result)):
        return None
    assert result.game and result.total is not None
    check = check_count(result.game)
    # If the best opponent's total is open, that total may be anywhere between these two values.
    totals_to_beat = (
        max(low for low, _ in opponents),
        max(high for _, high in opponents),
    )
    deciding_rivals = []
    for rival in check.rivals:
        if rival.turn in result.entry.forgotten:
            continue
        rival_total = result.total + rival.gain
        if any(_changes_outcome(result.total, rival_total, best) for best in totals_to_beat):
            deciding_rivals.append(rival)
    return _about_one_of(deciding_rivals, check, result, decides_the_winner=True)


def _changes_outcome(total: int, rival_total: int, total_to_beat: int) -> bool:
    """Whether the two totals differ in whether they win, tie or lose against `total_to_beat`."""
    both_win = total > total_to_beat and rival_total > total_to_beat
    both_lose = total < total_to_beat and rival_total < total_to_beat
    return total != rival_total and not (both_win or both_lose)


def _rests_on_trust(result: Result) -> bool:
    """Whether the sheet has a final total that trusts some written scores, and no other question.

    Questions about what the sheet says come first, since their answers change what we must weigh.
    """
    has_a_final_total = result.total is not None and not result.in_play
    return has_a_final_total and bool(result.trusted_turns) and not result.questions


def _about_one_of(
    rivals: Iterable[RivalScore],
    check: CountCheck,
    result: Result,
    decides_the_winner: bool = False,
) -> Question | None:
    """Return a question about the first rival that an answer can help to confirm or rule out."""
    assert result.game and result.breakdown
    for rival in rivals:
        cell = check.cell_to_ask_about(rival, _cells_that_may_score(result, rival.turn))
        if cell is not None:
            return _was_it_there(cell, rival.turn, result, decides_the_winner)
        possible_rolls = result.breakdown.inferred_rolls.get(rival.turn, ())
        if len(possible_rolls) > 1:
            return about_roll(rival.turn, possible_rolls)
    return None


def _cells_that_may_score(result: Result, turn: int) -> list[int]:
    """Return the cells that may have been in a group that scored in this turn.

    No other cell affects the turn's score. If the turn's roll is unknown, any row may have scored.
    """
    assert result.game
    roll = result.game.rolls[turn]
    cells: list[int] = []
    for group in result.game.village.groups():
        may_be_counted = not roll or any(group.touches(row) for row in rows_on_offer(roll))
        if may_be_counted and group.points:
            cells.extend(group.cells)
    return cells


def _was_it_there(cell: int, turn: int, result: Result, decides_the_winner: bool) -> Question:
    """Return the question of whether a drawing was already there when a turn was counted."""
    assert result.game
    project = result.game.village.cells[cell]
    assert project
    # Either answer narrows the turns in which the cell is known to have been built.
    known_window = result.game.windows[cell]
    yes = Window(known_window.first, turn)
    no = Window(turn + 1, known_window.last)
    drawing = Text(f"report.the_{project.word}_on", cell=CELL_NAMES[cell])
    return Question(
        mark=Mark(Field.TURN, cell),
        options=(yes, no),
        text=Text("report.ask_was_it_there", turn=turn, drawing=drawing),
        on_order=True,
        counted_turn=turn,
        decides_the_winner=decides_the_winner,
    )
