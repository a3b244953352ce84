"""From what a sheet says to its score, turn by turn."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache

from village.scoring import findings
from village.scoring.board import Group, Row, TownSquare, Village, score_row, score_squares
from village.scoring.evidence import Evidence
from village.scoring.findings import Finding
from village.scoring.game import Game
from village.scoring.orders import Move
from village.scoring.rules import LAST_TURN, SETUP, TURNS, Roll, active_row
from village.scoring.search import all_orders, cheapest_orders, cheapest_plans, last_turns, worth_searching
from village.scoring.spread import Spread, spread_of


class Basis(StrEnum):
    TURNS = "turns"
    WRITTEN = "written"
    VILLAGE = "village"


@dataclass(frozen=True)
class Turn:
    """One turn of an order that fits. `points_range` covers every order that fits, and is `None` without a roll."""

    number: int
    roll: Roll | None
    built: tuple[int, ...]
    row: Row | None = None
    groups: tuple[Group, ...] = ()
    points_range: tuple[int, int] | None = None

    @property
    def points(self) -> int | None:
        """`None` where the evidence leaves it open."""
        return self.points_range[0] if self.points_range and self.points_range[0] == self.points_range[1] else None


@dataclass(frozen=True)
class Breakdown:
    basis: Basis
    squares: tuple[TownSquare, ...]
    last_turn: int
    missing_rolls: tuple[int, ...]
    turns: tuple[Turn, ...] = ()
    total: int | None = None
    total_range: tuple[int, int] | None = None
    # The turns in which each cell may have been built, the likeliest first.
    turns_by_cell: dict[int, tuple[int, ...]] = field(default_factory=dict)
    # The cell whose turn narrows an open total most.
    question: int | None = None
    rule_breaks: tuple[Finding, ...] = ()
    miscounts: tuple[Finding, ...] = ()
    audit_failed: bool = False
    # False if the search reached its limit, so that the range or the explanation may not be the last word.
    exhaustive: bool = True

    @property
    def square_points(self) -> int:
        return sum(square.points for square in self.squares)

    @property
    def turn_scores(self) -> tuple[int | None, ...]:
        """Turns 1 to 9."""
        points = {turn.number: turn.points for turn in self.turns}
        return tuple(points.get(turn) for turn in TURNS[1:])

    @property
    def order_is_known(self) -> bool:
        return bool(self.turns) and all(len(turns) == 1 for turns in self.turns_by_cell.values())


@lru_cache(maxsize=32)
def score_game(game: Game) -> Breakdown:
    """Score any game, legal or not, finished or not. It never guesses an order, and never raises."""
    evidence, village = Evidence.of(game), game.village
    numbered = [game.turns[cell] is not None for cell in village.drawn()]
    written = [score is not None for score in game.scores[1:]]
    basis = Basis.TURNS if numbered and all(numbered) else Basis.WRITTEN if any(written) else Basis.VILLAGE
    if not worth_searching(evidence):
        last_turn = last_turns(evidence)[0]
        return Breakdown(basis, village.squares(), last_turn, _missing_rolls(game, last_turn))

    plans = cheapest_plans(evidence)
    orders = cheapest_orders(evidence, plans)
    spread, path = spread_of(orders), orders.cheapest()
    last_turn, missing = plans.last_turn, _missing_rolls(game, plans.last_turn)
    breaks = list(findings.rule_breaks(game, path, orders))
    # A game stopped in the middle of a turn has broken no rule, and that turn has not scored yet.
    unmade = [b for b in breaks if b.turn == last_turn < LAST_TURN and b.kind in ("missing", "no_bonus")]
    turns = _replay(game, path, spread, unscored=(*missing, SETUP, last_turn if unmade else SETUP))
    miscounts = [
        findings.miscount(move.step.turn, move.written, move.points, turns[move.step.turn].groups)
        for move in path
        if move.written is not None and move.written != move.points and turns[move.step.turn].points_range
    ]

    # What the turn numbers say on their own decides the basis, and whether a miscount fails the audit.
    unaided = spread
    if any(written) and (any(numbered) or miscounts):
        unaided = spread_of(cheapest_orders(replace(evidence, scores=({},) * len(TURNS)), plans))
    if any(numbered) and unaided.points[0] == unaided.points[1]:
        basis = Basis.TURNS
    elif miscounts and basis is not Basis.TURNS:
        failure = findings.failed_audit(game, all_orders(evidence, plans))
        miscounts = [failure] if failure else miscounts

    squares = score_squares(village)
    audit_failed = bool(miscounts) and basis is not Basis.TURNS
    # Scores that failed their audit no longer narrow anything.
    allowed = unaided if audit_failed else spread
    low, high = allowed.points
    total: int | None = sum(move.points for move in path) + squares
    total_range: tuple[int, int] | None = (low + squares, high + squares)
    if unmade and not missing:
        known = [turn.points for turn in turns[1:-1]]
        total = sum(filter(None, known)) + squares if None not in known else None
        total_range = None if total is None else (total, total)
    elif missing:
        total = total_range = None
    elif low < high and not ((breaks or audit_failed) and (all(numbered) or all(written))):
        total = None
    if last_turn == LAST_TURN:
        miscounts += findings.wrong_sums(game, squares, total_range)
    return Breakdown(
        basis,
        village.squares(),
        last_turn,
        missing,
        turns,
        total,
        total_range,
        allowed.turns_by_cell,
        None if missing else allowed.best_question,
        tuple(found for found in breaks if found not in unmade),
        tuple(miscounts),
        audit_failed,
        orders.complete,
    )


def _missing_rolls(game: Game, last_turn: int) -> tuple[int, ...]:
    return tuple(turn for turn in range(1, last_turn + 1) if not game.rolls[turn])


def _replay(game: Game, path: list[Move], spread: Spread, unscored: tuple[int, ...]) -> tuple[Turn, ...]:
    """Build the village again by the plain rules, to say which groups gave each turn its points."""
    village, turns, built = Village(), [], list[int]()
    for move in path:
        for cell in ([] if move.cell is None else [move.cell]) + [cell for cell, _ in move.left_over]:
            village = village.with_drawing(cell, game.village.cells[cell])
            built.append(cell)
        if move.step.task is None:
            number = move.step.turn
            turn = Turn(number, game.rolls[number], tuple(built))
            if turn.roll and number not in unscored:
                row = active_row(turn.roll)
                if row is None:
                    row = next(row for row in Row if score_row(village, row) == move.points)
                points = spread.points_by_turn[number]
                groups = tuple(group for group in village.groups() if group.touches(row))
                turn = replace(turn, row=row, groups=groups, points_range=(min(points), max(points)))
            turns.append(turn)
            built = []
    return tuple(turns)
