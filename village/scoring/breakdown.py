"""From what a sheet says to its score, turn by turn."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import inf

from village.game.board import Group, Row, TownSquare, Village, score_row
from village.game.marks import NO_WINDOWS, Game
from village.game.rules import LAST_TURN, SETUP, TURNS, Roll, rows_on_offer
from village.scoring import findings
from village.scoring.evidence import Evidence
from village.scoring.findings import Finding, Slip
from village.scoring.misunderstandings import Misunderstanding, misunderstandings
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import (
    GAME_WORK,
    MAX_UNKNOWN_ROLLS,
    cheapest_orders,
    gives_its_dice_back,
    last_turns,
    search_game,
    worth_searching,
)
from village.scoring.search.order_graph import OrderMove, Orders
from village.scoring.search.plans import Plans
from village.scoring.search.score_range import Spread, spread_of
from village.scoring.turn_proof import TurnProof, prove_turns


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
        return (
            self.points_range[0]
            if self.points_range and self.points_range[0] == self.points_range[1]
            else None
        )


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
    # False if the search reached its limit. The rest is then only the best explanation that was found: it serves to
    # compare readings and games, but `table/claims.py` keeps it from the player.
    exhaustive: bool = True
    # Even a search that reached its limit may have proved that at least so many drawings break the rules.
    fewest_breaks: int = 0
    # The turns whose written score is possible, but could have been another in another building order.
    trusted_turns: tuple[int, ...] = ()
    # True if its last turn has only some of its drawings so far.
    stopped_midway: bool = False
    # True if photos taken during play, or answers from memory, say something of the order.
    has_history: bool = False
    # For each turn whose dice were worked out from its drawings, the rolls that it may have had.
    inferred_rolls: dict[int, tuple[Roll, ...]] = field(default_factory=dict)
    # What these explain is not among the rule breaks and miscounts.
    misunderstandings: tuple[Misunderstanding, ...] = ()

    @property
    def lacks_dice(self) -> bool:
        return bool(self.missing_rolls or self.inferred_rolls)

    @property
    def breaks_a_rule(self) -> bool:
        return bool(self.rule_breaks) or any(
            found.breaks_a_rule for found in self.misunderstandings
        )

    @property
    def slips(self) -> tuple[Finding, ...]:
        """All that the player is told they got wrong."""
        return (
            *(found.example for found in self.misunderstandings),
            *self.rule_breaks,
            *self.miscounts,
        )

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


def score_game(
    game: Game, charged_to: Budget | None = None, max_work: int = GAME_WORK
) -> Breakdown:
    """Score any game, legal or not, finished or not. It never guesses an order, and never raises.

    Its budget is its own, so that a game always scores the same. What it spends also comes off `charged_to`.
    """
    evidence, budget = Evidence.of(game), Budget(max_work, charged_to)
    if not worth_searching(evidence):
        return _without_dice(game, last_turns(evidence)[0])

    evidence, plans, orders, work = search_game(game, max_work)
    budget.spend(work)
    spread, path, last_turn = spread_of(orders), orders.cheapest(), plans.last_turn
    breaks, stopped_midway = _rule_breaks(game, path, orders)
    unknown = _unknown_rolls(game, last_turn)
    # No roll gives the drawings of a turn that breaks a rule, so its dice cannot be worked out.
    can_infer = gives_its_dice_back(evidence) and all(
        found.turn not in (None, *unknown) for found in breaks
    )
    inferred, missing = (unknown, ()) if can_infer else ((), unknown)
    if len(missing) > MAX_UNKNOWN_ROLLS and breaks:
        return _without_dice(game, last_turn)
    turns = _replay(
        game, path, spread, unscored=(*missing, SETUP, last_turn if stopped_midway else SETUP)
    )
    proofs = prove_turns(game, plans) if any(_written(game)) else {}
    proofs = {turn: proof for turn, proof in proofs.items() if turns[turn].points_range}
    audit = _audit(game, evidence, plans, orders, spread, proofs, _miscounts(path, turns), budget)
    breakdown = Breakdown(
        basis=audit.basis,
        squares=game.village.squares(),
        last_turn=last_turn,
        stopped_midway=stopped_midway,
        missing_rolls=missing,
        turns=turns,
        turns_by_cell=audit.allowed.turns_by_cell,
        rule_breaks=breaks,
        miscounts=audit.miscounts,
        audit_failed=audit.failed,
        exhaustive=orders.width == inf,
        fewest_breaks=plans.fewest_breaks,
        trusted_turns=_trusted_turns(proofs, evidence),
        has_history=game.windows != NO_WINDOWS,
        inferred_rolls={turn: audit.allowed.rolls_by_turn[turn] for turn in inferred},
        misunderstandings=tuple(
            misunderstandings(evidence.rules, path, [turn.groups for turn in turns])
        ),
    )
    if not missing:
        breakdown = replace(breakdown, question=audit.allowed.best_question)
        if stopped_midway:
            breakdown = _with_total_so_far(breakdown)
        else:
            breakdown = _with_total(
                breakdown, game, sum(move.points for move in path), audit.allowed
            )
    if not audit.allowed_is_whole:
        breakdown = replace(breakdown, total_range=None)
    if last_turn == LAST_TURN:
        sums = findings.wrong_sums(game, breakdown.square_points, breakdown.total_range)
        breakdown = replace(breakdown, miscounts=(*breakdown.miscounts, *sums))
    return breakdown


def _without_dice(game: Game, last_turn: int) -> Breakdown:
    return Breakdown(
        _apparent_basis(game), game.village.squares(), last_turn, _unknown_rolls(game, last_turn)
    )


def _numbered(game: Game) -> list[bool]:
    return [
        game.turns[cell] is not None or game.windows[cell][0] == game.windows[cell][1]
        for cell in game.village.drawn()
    ]


def _written(game: Game) -> list[bool]:
    return [score is not None for score in game.scores[1:]]


def _apparent_basis(game: Game) -> Basis:
    numbered = _numbered(game)
    return (
        Basis.TURNS
        if numbered and all(numbered)
        else Basis.WRITTEN
        if any(_written(game))
        else Basis.VILLAGE
    )


def _rule_breaks(
    game: Game, path: list[OrderMove], orders: Orders
) -> tuple[tuple[Finding, ...], bool]:
    """The rule breaks, and whether the game stopped in the middle of a turn, which breaks no rule."""

    def still_to_draw(found: Finding) -> bool:
        return found.turn == orders.last_turn < LAST_TURN and found.kind in (
            Slip.MISSING,
            Slip.NO_BONUS,
        )

    breaks = list(findings.rule_breaks(game, path, orders))
    return tuple(found for found in breaks if not still_to_draw(found)), any(
        map(still_to_draw, breaks)
    )


def _miscounts(path: list[OrderMove], turns: tuple[Turn, ...]) -> tuple[Finding, ...]:
    return tuple(
        findings.miscount(move.step.turn, move.written, move.points, turns[move.step.turn].groups)
        for move in path
        if move.written is not None and move.is_miscounted and turns[move.step.turn].points_range
    )


@dataclass(frozen=True)
class _Audit:
    basis: Basis
    miscounts: tuple[Finding, ...]
    failed: bool
    # The orders that remain possible. Scores that failed their audit no longer narrow them.
    allowed: Spread
    # False if the budget ran out before all of those orders were found.
    allowed_is_whole: bool = True


def _audit(
    game: Game,
    evidence: Evidence,
    plans: Plans,
    orders: Orders,
    spread: Spread,
    proofs: Mapping[int, TurnProof],
    miscounts: tuple[Finding, ...],
    budget: Budget,
) -> _Audit:
    """What the turn numbers say on their own decides the basis, and whether a miscount fails the audit."""
    has_numbers = any(_numbered(game)) or game.windows != NO_WINDOWS
    if any(_written(game)):
        needs_no_scores = all(proof.is_recounted for proof in proofs.values())
    else:
        needs_no_scores = spread.points[0] == spread.points[1]
    if has_numbers and needs_no_scores:
        return _Audit(Basis.TURNS, miscounts, failed=False, allowed=spread)

    basis = _apparent_basis(game)
    # Where a turn's dice are unknown, what it should have scored may be open although every drawing is numbered.
    is_recounted = all(
        game.rolls[turn] or proofs[turn].is_recounted for found in miscounts for turn in found.turns
    )
    if (basis is Basis.TURNS and is_recounted) or not miscounts:
        return _Audit(basis, miscounts, failed=False, allowed=spread)

    without_scores = cheapest_orders(replace(evidence, scores=({},) * len(TURNS)), plans, budget)
    # The proofs count by the rulebook, so they say nothing about a player who counts in another way.
    failures = (
        miscounts if evidence.rules.counting else tuple(findings.failed_audit(orders, proofs))
    )
    return _Audit(
        basis,
        failures,
        True,
        spread_of(without_scores),
        allowed_is_whole=without_scores.width == inf,
    )


def _trusted_turns(proofs: Mapping[int, TurnProof], evidence: Evidence) -> tuple[int, ...]:
    """A score that is surely wrong is not trusted, unless a misunderstanding explains it and it shows the order."""
    open_turns = [
        turn
        for turn, proof in proofs.items()
        if proof.written is not None and not proof.is_recounted
    ]
    return tuple(
        turn for turn in open_turns if evidence.rules.counting or not proofs[turn].is_miscounted
    )


def _with_total(
    breakdown: Breakdown, game: Game, likeliest_points: int, allowed: Spread
) -> Breakdown:
    """An open total stays unknown, unless the sheet is filled in and only a slip leaves it open."""
    (low, high), squares = allowed.points, breakdown.square_points
    slipped = breakdown.rule_breaks or breakdown.audit_failed
    filled_in = all(_numbered(game)) or all(_written(game))
    total = likeliest_points + squares if low == high or (slipped and filled_in) else None
    # A search that had to drop some orders may have found the likeliest and yet missed the ends of the range.
    low, high = min(low, likeliest_points), max(high, likeliest_points)
    return replace(breakdown, total=total, total_range=(low + squares, high + squares))


def _with_total_so_far(breakdown: Breakdown) -> Breakdown:
    """The turn in progress has not scored yet."""
    points = [turn.points for turn in breakdown.turns[1:-1]]
    if None in points:
        return breakdown
    total = sum(filter(None, points)) + breakdown.square_points
    return replace(breakdown, total=total, total_range=(total, total))


def _unknown_rolls(game: Game, last_turn: int) -> tuple[int, ...]:
    return tuple(turn for turn in range(1, last_turn + 1) if not game.rolls[turn])


def _replay(
    game: Game, path: list[OrderMove], spread: Spread, unscored: tuple[int, ...]
) -> tuple[Turn, ...]:
    """Build the village again by the plain rules, to say which groups gave each turn its points."""
    village, turns, built = Village(), [], list[int]()
    for move in path:
        for cell in ([] if move.cell is None else [move.cell]) + [
            cell for cell, _ in move.left_over
        ]:
            village = village.with_drawing(cell, game.village.cells[cell])
            built.append(cell)
        if move.step.task is None:
            number = move.step.turn
            turn = Turn(
                number, game.rolls[number] if number in unscored else move.step.roll, tuple(built)
            )
            if turn.roll and number not in unscored:
                row = next(
                    row
                    for row in rows_on_offer(turn.roll)
                    if score_row(village, row) == move.points
                )
                points = spread.points_by_turn[number]
                groups = tuple(group for group in village.groups() if group.touches(row))
                turn = replace(
                    turn, row=row, groups=groups, points_range=(min(points), max(points))
                )
            turns.append(turn)
            built = []
    return tuple(turns)
