"""From what a sheet says to its score, turn by turn. `score_game` is the way in."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import inf
from typing import NamedTuple

from village.game.board import Group, Row, TownSquare, Village, score_row
from village.game.marks import NO_WINDOWS, Game
from village.game.rules import LAST_TURN, SETUP, TURNS, Roll, rows_on_offer
from village.scoring import findings
from village.scoring.audit import (
    Audit,
    audit_scores,
    has_any_score,
    is_filled_in,
    is_fully_numbered,
)
from village.scoring.evidence import Evidence
from village.scoring.findings import Finding, Slip
from village.scoring.misunderstandings import Misunderstanding, describe_misunderstandings
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import (
    GAME_WORK,
    MAX_UNKNOWN_ROLLS,
    GameSearch,
    can_work_out_rolls,
    last_turns,
    search_game,
    worth_searching,
)
from village.scoring.search.order_graph import OrderMove, Orders
from village.scoring.search.plans import Plans
from village.scoring.search.score_range import Spread, spread_of
from village.scoring.turn_proof import TurnProof, prove_turns


class Basis(StrEnum):
    """What a score rests on, besides the village and the dice."""

    # The sheet shows in which turns the drawings were made, so we can count each turn ourselves.
    TURNS = "turns"
    # The player wrote turn scores, which we audit.
    WRITTEN = "written"
    # The sheet has neither, so the total is usually a range.
    VILLAGE = "village"


@dataclass(frozen=True)
class Turn:
    """One turn of one building order that fits the sheet."""

    number: int
    roll: Roll | None
    # The cells that were built in this turn.
    built: tuple[int, ...]
    # The row that scored, and the groups that reach into that row.
    row: Row | None = None
    groups: tuple[Group, ...] = ()
    # The fewest and the most points that this turn scores in any order that fits. It is `None` for
    # the setup, for a turn whose roll is missing, and for a turn that is still in progress.
    points_range: tuple[int, int] | None = None

    @property
    def points(self) -> int | None:
        """The turn's points, or `None` if the evidence leaves them open."""
        if self.points_range is None:
            return None
        fewest, most = self.points_range
        return fewest if fewest == most else None


@dataclass(frozen=True)
class Breakdown:
    """All that scoring found out about one game."""

    basis: Basis
    squares: tuple[TownSquare, ...]
    last_turn: int
    # The turns whose dice are unknown and could not be worked out.
    missing_rolls: tuple[int, ...]
    # The setup and each turn of the likeliest order. It is empty if too many rolls are missing.
    turns: tuple[Turn, ...] = ()
    total: int | None = None
    total_range: tuple[int, int] | None = None
    # The turns in which each cell may have been built, the likeliest first.
    turns_by_cell: dict[int, tuple[int, ...]] = field(default_factory=dict)
    # The cell whose turn, if the player told us, would narrow an open total most.
    question: int | None = None
    rule_breaks: tuple[Finding, ...] = ()
    miscounts: tuple[Finding, ...] = ()
    # False if the budget ran out before `turns_by_cell` had been tried on every building order. A
    # cell may then have been built in a turn that is not listed for it.
    are_cell_turns_complete: bool = True
    # True if no building order gives all the written scores, and we cannot recount the turns.
    audit_failed: bool = False
    # False if the search ran out of its budget. The other fields then hold only the best
    # explanation that was found. That explanation serves to compare readings and games, but
    # `table/claims.py` keeps it from the player.
    exhaustive: bool = True
    # The search proved that there are at least this many rule breaks, even if it then ran out.
    fewest_breaks: int = 0
    # The turns for which we take the player's word: the written score is possible, but some other
    # building order would give the turn a different score.
    trusted_turns: tuple[int, ...] = ()
    # True if the game is unfinished, and its latest turn has only some of its drawings so far.
    stopped_midway: bool = False
    # True if photos taken during play, or answers from memory, say something about the order.
    has_history: bool = False
    # For each turn whose dice were worked out from the drawings, the rolls that it may have had.
    inferred_rolls: dict[int, tuple[Roll, ...]] = field(default_factory=dict)
    # The slips that a misunderstanding explains are not repeated in `rule_breaks` or `miscounts`.
    misunderstandings: tuple[Misunderstanding, ...] = ()

    @property
    def lacks_dice(self) -> bool:
        return bool(self.missing_rolls or self.inferred_rolls)

    @property
    def breaks_a_rule(self) -> bool:
        if self.rule_breaks:
            return True
        return any(misunderstanding.breaks_a_rule for misunderstanding in self.misunderstandings)

    @property
    def slips(self) -> tuple[Finding, ...]:
        """Everything that the player is told they got wrong."""
        examples = [misunderstanding.example for misunderstanding in self.misunderstandings]
        return (*examples, *self.rule_breaks, *self.miscounts)

    @property
    def square_points(self) -> int:
        return sum(square.points for square in self.squares)

    @property
    def turn_scores(self) -> tuple[int | None, ...]:
        """The points of turns 1 to 9, with `None` for a turn that is open or was not played."""
        points = {turn.number: turn.points for turn in self.turns}
        return tuple(points.get(turn) for turn in TURNS[1:])

    @property
    def order_is_known(self) -> bool:
        return bool(self.turns) and all(len(turns) == 1 for turns in self.turns_by_cell.values())


class _Play(NamedTuple):
    """How the game went in the likeliest building order, before any turn is scored."""

    path: list[OrderMove]
    rule_breaks: tuple[Finding, ...]
    stopped_midway: bool
    # A turn whose roll nobody wrote down is in `inferred_turns` if the drawings let us work out the
    # roll, and in `missing_rolls` if they do not.
    inferred_turns: tuple[int, ...]
    missing_rolls: tuple[int, ...]


def score_game(
    game: Game, charged_to: Budget | None = None, max_work: int = GAME_WORK
) -> Breakdown:
    """Score any game, legal or not, finished or not. This never raises.

    If the orders that fit the sheet give different totals, the result has a range and no total.
    The one exception is a sheet that is filled in but has a slip: see `_with_total_of_all_turns`.

    The search has a budget of its own, `max_work`, so that a game always scores the same. The work
    that the search spends is also taken from the caller's budget, `charged_to`.
    """
    evidence = Evidence.of(game)
    if not worth_searching(evidence):
        return _without_dice(game, last_turns(evidence)[0])

    budget = Budget(max_work, charged_to)
    search = search_game(game, max_work)
    budget.spend(search.work)

    play = _likeliest_play(game, search)
    if play.rule_breaks and len(play.missing_rolls) > MAX_UNKNOWN_ROLLS:
        return _without_dice(game, search.plans.last_turn)

    spread = spread_of(search.orders)
    turns = _replay(game, play, spread)
    proofs = _proofs_of_scored_turns(game, search.plans, turns)
    audit = audit_scores(game, search, spread, proofs, _miscounts(play.path, turns), budget)

    breakdown = _breakdown_without_total(game, search, play, turns, proofs, audit)
    breakdown = _with_total(breakdown, game, play, audit)
    return _with_wrong_sums(breakdown, game)


def _without_dice(game: Game, last_turn: int) -> Breakdown:
    """Return the little that can be said of a game whose turns cannot be scored."""
    return Breakdown(
        basis=_apparent_basis(game),
        squares=game.village.squares(),
        last_turn=last_turn,
        missing_rolls=_turns_without_a_roll(game, last_turn),
    )


def _apparent_basis(game: Game) -> Basis:
    """Return the basis that the sheet seems to offer, from which marks it has."""
    if is_fully_numbered(game):
        return Basis.TURNS
    if has_any_score(game):
        return Basis.WRITTEN
    return Basis.VILLAGE


def _turns_without_a_roll(game: Game, last_turn: int) -> tuple[int, ...]:
    return tuple(turn for turn in range(1, last_turn + 1) if not game.rolls[turn])


def _likeliest_play(game: Game, search: GameSearch) -> _Play:
    path = search.orders.cheapest()
    rule_breaks = []
    stopped_midway = False
    for finding in findings.rule_breaks(game, path, search.orders):
        if _is_still_to_be_drawn(finding, search.orders):
            stopped_midway = True
        else:
            rule_breaks.append(finding)

    # An unknown roll is worked out from its turn's drawings, which only works if the drawings are
    # legal. So no roll is worked out if a turn with an unknown roll breaks a rule. The same goes
    # for a rule break whose turn is not known, because it might belong to such a turn.
    unknown_turns = _turns_without_a_roll(game, search.plans.last_turn)
    is_spoilt = any(finding.turn in (None, *unknown_turns) for finding in rule_breaks)
    can_infer = can_work_out_rolls(search.evidence) and not is_spoilt
    return _Play(
        path=path,
        rule_breaks=tuple(rule_breaks),
        stopped_midway=stopped_midway,
        inferred_turns=unknown_turns if can_infer else (),
        missing_rolls=() if can_infer else unknown_turns,
    )


def _is_still_to_be_drawn(finding: Finding, orders: Orders) -> bool:
    """A drawing that is missing from the latest turn of an unfinished game breaks no rule yet."""
    is_unfinished = orders.last_turn < LAST_TURN
    is_missing = finding.kind in (Slip.MISSING, Slip.NO_BONUS)
    return is_unfinished and is_missing and finding.turn == orders.last_turn


def _replay(game: Game, play: _Play, spread: Spread) -> tuple[Turn, ...]:
    """Build the village again, move by move, to say which groups gave each turn its points."""
    unscored_turns = {SETUP, *play.missing_rolls}
    if play.stopped_midway:
        unscored_turns.add(play.path[-1].step.turn)

    village = Village()
    turns = []
    built: list[int] = []
    for move in play.path:
        for cell in _cells_drawn_by(move):
            village = village.with_drawing(cell, game.village.cells[cell])
            built.append(cell)
        # Only the move that closes a turn has no task.
        if move.step.task is not None:
            continue
        number = move.step.turn
        if number in unscored_turns:
            turns.append(Turn(number, game.rolls[number], tuple(built)))
        else:
            turns.append(_scored_turn(move, village, tuple(built), spread.points_by_turn[number]))
        built = []
    return tuple(turns)


def _cells_drawn_by(move: OrderMove) -> list[int]:
    left_over = [cell for cell, _ in move.left_over]
    if move.cell is None:
        return left_over
    return [move.cell, *left_over]


def _scored_turn(
    closing_move: OrderMove,
    village: Village,
    built: tuple[int, ...],
    possible_points: Collection[int],
) -> Turn:
    roll = closing_move.step.roll
    assert roll, "only the setup is searched without a roll"
    row = next(row for row in rows_on_offer(roll) if score_row(village, row) == closing_move.points)
    return Turn(
        number=closing_move.step.turn,
        roll=roll,
        built=built,
        row=row,
        groups=tuple(group for group in village.groups() if group.touches(row)),
        points_range=(min(possible_points), max(possible_points)),
    )


def _proofs_of_scored_turns(
    game: Game, plans: Plans, turns: tuple[Turn, ...]
) -> dict[int, TurnProof]:
    """Return a proof for each turn that we scored. A sheet with no written score needs none."""
    if not has_any_score(game):
        return {}
    proofs = prove_turns(game, plans)
    return {number: proof for number, proof in proofs.items() if turns[number].points_range}


def _miscounts(path: list[OrderMove], turns: tuple[Turn, ...]) -> tuple[Finding, ...]:
    """Return a finding for each scored turn whose written score is wrong in this order."""
    miscounts = []
    for move in path:
        turn = turns[move.step.turn]
        if move.written is not None and move.is_miscounted and turn.points_range:
            miscounts.append(findings.miscount(turn.number, move.written, move.points, turn.groups))
    return tuple(miscounts)


def _breakdown_without_total(
    game: Game,
    search: GameSearch,
    play: _Play,
    turns: tuple[Turn, ...],
    proofs: Mapping[int, TurnProof],
    audit: Audit,
) -> Breakdown:
    groups_by_turn = [turn.groups for turn in turns]
    misunderstandings = describe_misunderstandings(search.evidence.rules, play.path, groups_by_turn)
    return Breakdown(
        basis=Basis.TURNS if audit.is_fixed_by_turns else _apparent_basis(game),
        squares=game.village.squares(),
        last_turn=search.plans.last_turn,
        stopped_midway=play.stopped_midway,
        missing_rolls=play.missing_rolls,
        turns=turns,
        turns_by_cell=audit.spread.turns_by_cell,
        question=None if play.missing_rolls else audit.spread.best_question,
        rule_breaks=play.rule_breaks,
        miscounts=audit.miscounts,
        are_cell_turns_complete=audit.is_spread_complete,
        audit_failed=audit.failed,
        exhaustive=search.orders.width == inf,
        fewest_breaks=search.plans.fewest_breaks,
        trusted_turns=_trusted_turns(proofs, search.evidence),
        has_history=game.windows != NO_WINDOWS,
        inferred_rolls={turn: audit.spread.rolls_by_turn[turn] for turn in play.inferred_turns},
        misunderstandings=tuple(misunderstandings),
    )


def _trusted_turns(proofs: Mapping[int, TurnProof], evidence: Evidence) -> tuple[int, ...]:
    """Return the turns whose written score we rely on, although we cannot recount them.

    A score that is surely wrong is not trusted. The exception is a score that a misunderstanding
    explains, because that score still shows in which order the village was built.
    """
    trusted = []
    for turn, proof in proofs.items():
        if proof.written is None or proof.is_recounted:
            continue
        if evidence.rules.counting or not proof.is_miscounted:
            trusted.append(turn)
    return tuple(trusted)


def _with_total(breakdown: Breakdown, game: Game, play: _Play, audit: Audit) -> Breakdown:
    """Add the total and its range, as far as they are known."""
    if play.missing_rolls:
        return breakdown
    if play.stopped_midway:
        breakdown = _with_total_of_finished_turns(breakdown)
    else:
        likeliest_points = sum(move.points for move in play.path)
        breakdown = _with_total_of_all_turns(breakdown, game, likeliest_points, audit.spread)
    if not audit.is_spread_complete:
        return replace(breakdown, total_range=None)
    return breakdown


def _with_total_of_all_turns(
    breakdown: Breakdown, game: Game, likeliest_points: int, spread: Spread
) -> Breakdown:
    """Add up a game whose turns are all complete.

    If the orders give different totals, only their range is stated. The exception is a sheet that
    gives every turn number or every score, but has a rule break or a failed audit. Only that slip
    leaves the total in doubt, so the sheet gets the total of its likeliest order.
    """
    fewest, most = spread.points
    squares = breakdown.square_points
    has_slipped = breakdown.rule_breaks or breakdown.audit_failed
    total = None
    if fewest == most or (has_slipped and is_filled_in(game)):
        total = likeliest_points + squares

    # A search that had to drop some orders may have missed the ends of the range, so the range is
    # widened to hold at least the likeliest order.
    fewest = min(fewest, likeliest_points)
    most = max(most, likeliest_points)
    return replace(breakdown, total=total, total_range=(fewest + squares, most + squares))


def _with_total_of_finished_turns(breakdown: Breakdown) -> Breakdown:
    """Add up a game whose last turn is still in progress, and so has not scored yet."""
    total = breakdown.square_points
    for turn in breakdown.turns[1:-1]:
        if turn.points is None:
            return breakdown
        total += turn.points
    return replace(breakdown, total=total, total_range=(total, total))


def _with_wrong_sums(breakdown: Breakdown, game: Game) -> Breakdown:
    """Add any miscount in the written squares or the written total of a finished game."""
    if breakdown.last_turn != LAST_TURN:
        return breakdown
    wrong_sums = findings.wrong_sums(game, breakdown.square_points, breakdown.total_range)
    return replace(breakdown, miscounts=(*breakdown.miscounts, *wrong_sums))
