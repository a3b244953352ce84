"""Lists the *rivals* of a sheet's likeliest game, which are the ways we may have misread the sheet.

Most real misreadings are among the games that the search found, which we call *found rivals*. But
the search stops at a margin, and it trusts the networks, which are sometimes sure and wrong. So we
add *lone rivals*. A lone rival supposes that one mark has its next likeliest value or, if a number
seems to be wrong, its correct value. A very clear mark gets no lone rival.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from village.game.board import CELL_NAMES
from village.game.marks import Field, Game, Mark, Value
from village.game.rules import Roll
from village.reading.candidates import Candidate
from village.reading.costs import MAX_COST
from village.reading.questions.ink import ink_cost, readings_of
from village.reading.questions.searched_sheet import SearchedSheet
from village.scoring.breakdown import Breakdown
from village.scoring.evidence import BREAK
from village.scoring.findings import Slip
from village.scoring.search.game_search import MANY_BREAKS

_TOTAL = Mark(Field.TOTAL)


@dataclass(frozen=True, eq=False)
class Rival:
    """One way in which we may have misread a sheet."""

    # The marks that we would have misread, each with the value that it would really have.
    changes: Mapping[Mark, Value]
    # The game as the search found it, or `None` for a lone rival.
    candidate: Candidate | None = None


def rivals_of(searched: SearchedSheet) -> list[Rival]:
    """Returns the rivals that may have another total or other slips than the likeliest game.

    A rival never changes a mark that a person has answered for.
    """
    if len(searched.breakdown.rule_breaks) > MANY_BREAKS and not searched.ran_out:
        return _before_blaming_the_dice(searched)
    found = list(_found_rivals(searched))
    rivals = [rival for rival in found if _may_change_the_result(rival, searched)]
    # If a found rival makes the same change as a lone rival, we drop the lone rival, because the
    # search has also checked that change against the rules.
    found_changes = [rival.changes for rival in found]
    # Lone rivals are too many to score. Their learnt odds allow for how often they change nothing.
    rivals += [rival for rival in _lone_rivals(searched) if rival.changes not in found_changes]
    return rivals


def _before_blaming_the_dice(searched: SearchedSheet) -> list[Rival]:
    """Returns at most one rival, for a village that the search has shown not to fit its dice.

    No single misreading could explain so many rule breaks, but we may have mixed up the player's
    signs. An answer about one drawing would reveal such a mix-up, so we keep the rival of the least
    clear drawing.
    """
    likeliest = searched.likeliest
    if any(mark.field is Field.DRAWING for mark in likeliest.hypothesis.sheet.answers):
        return []
    of_drawings = [
        rival
        for rival in _lone_rivals(searched)
        if all(mark.field is Field.DRAWING for mark in rival.changes)
    ]
    return sorted(of_drawings, key=lambda rival: _cost_of(rival.changes, likeliest))[:1]


def _found_rivals(searched: SearchedSheet) -> Iterator[Rival]:
    answers = searched.likeliest.hypothesis.sheet.answers
    values = searched.likeliest.game.marks()
    for candidate in searched.candidates:
        changes = _changes(values, candidate.game)
        changes = {mark: value for mark, value in changes.items() if mark not in answers}
        if changes:
            yield Rival(changes, candidate)


def _may_change_the_result(rival: Rival, searched: SearchedSheet) -> bool:
    """Returns whether a found rival has another total or other slips.

    Also returns True if too little of the budget is left to score the rival.
    """
    assert rival.candidate
    score = searched.score
    game = rival.candidate.game
    return not (score.can_afford(game) and score.same_outcome(searched.likeliest.game, game))


def is_same_value(value: Value, other: Value) -> bool:
    """Returns whether two values of a mark mean the same. For example, 3 + 5 is the roll 5 + 3."""
    if isinstance(value, Roll) and isinstance(other, Roll):
        return value.ordered() == other.ordered()
    return value == other


def _changes(values: Mapping[Mark, Value], game: Game) -> dict[Mark, Value]:
    """Returns the marks whose value in the game differs from `values`, with the game's value."""
    changes = {}
    for mark, value in game.marks().items():
        if value != values[mark] and not is_same_value(value, values[mark]):
            changes[mark] = value
    for mark, value in list(changes.items()):
        # If a cell is empty in one of the games, its turn number is not a second misreading.
        if mark.field is Field.DRAWING and None in (value, values[mark]):
            changes.pop(Mark(Field.TURN, mark.at), None)
    return changes


def _lone_rivals(searched: SearchedSheet) -> Iterator[Rival]:
    """Yields a rival for each mark that we may have misread on its own."""
    likeliest = searched.likeliest
    answers = likeliest.hypothesis.sheet.answers
    values = likeliest.game.marks()
    corrections = _corrections(likeliest.game, searched.breakdown)
    for mark in values:
        if mark in answers:
            continue
        is_checked = mark.field is Field.SCORE and _total_checks_the_scores(likeliest)
        if mark in corrections and not is_checked:
            if _may_be_the_right_number(mark, values[mark], corrections, likeliest):
                yield Rival({mark: corrections[mark]})
        elif changes := _second_reading(mark, values[mark], likeliest, is_checked):
            yield Rival(changes)


def _may_be_the_right_number(
    mark: Mark, written: Value, corrections: Mapping[Mark, int], likeliest: Candidate
) -> bool:
    """Returns whether a number that seems to be wrong or missing may be our misreading."""
    right = corrections[mark]
    if mark.field is Field.TURN or ink_cost(mark, right, likeliest) < MAX_COST:
        return True
    # However clear a number looks, we may have missed a figure or seen one too many. But once the
    # player has confirmed one wrong number, we believe the other clear numbers too.
    has_another_length = written is None or len(str(written)) != len(str(right))
    return has_another_length and corrections.keys().isdisjoint(likeliest.hypothesis.sheet.answers)


def _second_reading(
    mark: Mark, chosen: Value, likeliest: Candidate, is_checked_by_the_total: bool
) -> dict[Mark, Value] | None:
    """Returns the changes for the mark's next likeliest value, unless its ink rules that out."""
    readings = readings_of(mark, likeliest)
    others = [value for value in readings if not is_same_value(value, chosen)]
    if not others:
        return None
    if is_checked_by_the_total:
        choices = [_with_a_total_to_match(mark, score, likeliest.game) for score in others]
        best = min(choices, key=lambda changes: _cost_of(changes, likeliest))
    else:
        best = {mark: min(others, key=readings.__getitem__)}
    # A reading that costs more would be implausible even if it cleared the player of a slip.
    max_cost = likeliest.hypothesis.sheet.costs.margin + BREAK
    return best if _cost_of(best, likeliest) < max_cost else None


def _cost_of(changes: Mapping[Mark, Value], likeliest: Candidate) -> float:
    return sum(ink_cost(mark, value, likeliest) for mark, value in changes.items())


def _corrections(game: Game, breakdown: Breakdown) -> dict[Mark, int]:
    """Returns what the player should have written, for each number that seems wrong or missing."""
    right: dict[Mark, int | None] = {}
    if any(score is not None for score in game.scores):
        for turn, counted in enumerate(breakdown.turn_scores, start=1):
            right[Mark(Field.SCORE, turn)] = counted
    for slip in breakdown.slips:
        if slip.kind is Slip.SQUARES:
            right[Mark(Field.SQUARES)] = breakdown.square_points
        elif slip.kind is Slip.TOTAL:
            right[Mark(Field.TOTAL)] = breakdown.total
        elif slip.kind is Slip.TURN_NUMBER and slip.cell:
            right[Mark(Field.TURN, CELL_NAMES.index(slip.cell))] = slip.turn
    written = game.marks()
    return {
        mark: number
        for mark, number in right.items()
        if number is not None and number != written[mark]
    }


def _total_checks_the_scores(likeliest: Candidate) -> bool:
    """Returns whether the nine scores and the squares add up to the written total."""
    game = likeliest.game
    return game.total is not None and game.total == game.own_total


def _with_a_total_to_match(mark: Mark, score: int | None, game: Game) -> dict[Mark, Value]:
    """Returns the marks that we misread if a turn's score box really holds this score.

    If the scores add up to the total, we can have misread a score only together with the total. For
    example, a total that may be 52 or 57 is no check on a score that may be 1 or 6.
    """
    if score is None:
        return {mark: None}
    other_turns_and_squares = (game.total or 0) - (game.scores[mark.at] or 0)
    return {mark: score, _TOTAL: other_turns_and_squares + score}
