"""The second half of the search: every building order that follows the plans, as a graph."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from village.scoring.bitboard import ANY_PROJECT, SHIFTS, row_scores
from village.scoring.board import CELLS, Project, Row
from village.scoring.evidence import Evidence
from village.scoring.plans import Plan, Plans, Step
from village.scoring.rules import SETUP, active_row
from village.scoring.supply import left_over_cost

# Of two miscounts, the one nearer to what was written is the likelier. In miscounts for each point of difference.
MISCOUNT_SLOPE = 0.02


class Move(NamedTuple):
    """An edge between two numbered states. A move that closes a turn has its points, and the score as read."""

    start: int
    end: int
    cost: float
    step: Step
    cell: int | None
    points: int = 0
    written: int | None = None
    # On the last move: drawings that no turn accounts for.
    left_over: tuple[tuple[int, Project], ...] = ()


@dataclass(frozen=True)
class Orders:
    """Paths from state 0 to state 1. Each move comes after all those that lead to it."""

    moves: list[Move]
    last_turn: int
    # For each state, the cheapest way there and the cheapest way on.
    cost_to: list[float]
    cost_from: list[float]
    complete: bool

    @property
    def cost(self) -> float:
        return self.cost_from[0]

    def excess(self, move: Move) -> float:
        """How much more than the cheapest order the cheapest one through this move costs."""
        return self.cost_to[move.start] + move.cost + self.cost_from[move.end] - self.cost_from[0]

    def within(self, margin: float) -> Orders:
        before, after, limit = self.cost_to, self.cost_from, self.cost + margin
        moves = [move for move in self.moves if before[move.start] + move.cost + after[move.end] <= limit]
        return Orders(moves, self.last_turn, before, after, self.complete)

    def cheapest_through(self, wanted: list[Move]) -> list[list[Move]]:
        """For each move, the cheapest whole order that makes it."""
        into: dict[int, Move] = {}
        out_of: dict[int, Move] = {}
        for move in self.moves:
            if self.cost_to[move.start] + move.cost <= self.cost_to[move.end]:
                into.setdefault(move.end, move)
            if move.cost + self.cost_from[move.end] <= self.cost_from[move.start]:
                out_of.setdefault(move.start, move)
        paths = [[move] for move in wanted]
        for path in paths:
            while path[0].start != 0:
                path.insert(0, into[path[0].start])
            while path[-1].end != 1:
                path.append(out_of[path[-1].end])
        return paths

    def cheapest(self) -> list[Move]:
        return self.cheapest_through([min((move for move in self.moves if move.start == 0), key=self.excess)])[0]


def find_orders(evidence: Evidence, plans: Plans, budget: float, width: int) -> Orders:
    """Every order that costs at most `budget`, keeping the `width` cheapest states after each drawing."""
    moves: list[Move] = []
    cost_to = [0.0, inf]
    layer: dict[Plan, dict[int, int]] = {plans.layers[0][0]: {0: 0}}
    complete = plans.complete
    for _ in plans.layers[1:]:
        reached: dict[Plan, dict[int, int]] = {}
        for plan, boards in layer.items():
            for step, _, after in plan.onward:
                _follow(
                    evidence,
                    step,
                    boards,
                    after,
                    reached.setdefault(after, {}),
                    plans.last_turn,
                    budget,
                    cost_to,
                    moves,
                )
        layer = reached
        if sum(map(len, reached.values())) > width:
            complete, layer = False, {}
            states = [(plan, board, state) for plan, boards in reached.items() for board, state in boards.items()]
            for plan, board, state in sorted(states, key=lambda s: cost_to[s[2]] + s[0].to_go)[:width]:
                layer.setdefault(plan, {})[board] = state
    cost_from = [inf] * len(cost_to)
    cost_from[1] = 0.0
    for start, end, cost, *_ in reversed(moves):
        if cost + cost_from[end] < cost_from[start]:
            cost_from[start] = cost + cost_from[end]
    return Orders(moves, plans.last_turn, cost_to, cost_from, complete)


def _follow(
    evidence: Evidence,
    step: Step,
    boards: dict[int, int],
    after: Plan,
    reached: dict[int, int],
    last_turn: int,
    budget: float,
    cost_to: list[float],
    moves: list[Move],
) -> None:
    """Take one step of a plan from each of `boards`, in each cell that it could mean."""
    choices: list[tuple[int | None, int, int, float]] = [(None, 0, 0, step.fixed_cost)]
    if step.kind and step.project:
        choices = [
            (
                cell,
                ANY_PROJECT[cell],
                1 << cell + SHIFTS[step.project],
                step.fixed_cost + cost + evidence.turns[cell][step.turn],
            )
            for cell in step.kind.cells
            if (cost := evidence.drawings[cell].get(step.project)) is not None
        ]
    ends_game = step.task is None and step.turn == last_turn
    rows: tuple[int, ...] = ()
    if step.task is None and step.turn != SETUP and step.roll:
        row = active_row(step.roll)
        rows = tuple(Row) if row is None else (row,)
    limit = budget if ends_game else budget - after.to_go
    written, no_points = evidence.scores[step.turn], [(0, None, 0.0)]
    for cell, occupied, bit, cell_cost in choices:
        for before, start in boards.items():
            if before & occupied:
                continue
            board, cost = before | bit, cell_cost
            left_over: tuple[tuple[int, Project], ...] = ()
            if ends_game:
                spare = [(c, *left_over_cost(evidence, c, last_turn)) for c in CELLS if not board & ANY_PROJECT[c]]
                left_over = tuple((c, project) for c, _, project in spare if project)
                board |= sum(1 << c + SHIFTS[project] for c, project in left_over)
                cost += sum(spare_cost for _, spare_cost, _ in spare)
            for points, read, score_cost in (
                _scorings(row_scores(board, rows), written, evidence.miscount) if rows else no_points
            ):
                total = cost_to[start] + (cost + score_cost)
                if total > limit:
                    continue
                end = 1 if ends_game else reached.setdefault(board, len(cost_to))
                if end == len(cost_to):
                    cost_to.append(total)
                elif total < cost_to[end]:
                    cost_to[end] = total
                moves.append(Move(start, end, cost + score_cost, step, cell, points, read, left_over))


def _scorings(
    scores: list[int], written: Mapping[int | None, float], miscount: float
) -> list[tuple[int, int | None, float]]:
    """Each (points, what was written, cost) for a turn whose rows on offer give `scores`."""
    best = max(scores)
    if not written:
        return [(best, None, 0.0)]
    ways: list[tuple[int, int | None, float]] = [(s, s, written[s]) for s in set(scores) if s in written]
    if None in written:
        ways.append((best, None, written[None]))
    plainest = min(written, key=written.__getitem__)
    if plainest is not None and plainest not in scores:
        ways.append((best, plainest, miscount * (1 + MISCOUNT_SLOPE * min(10, abs(plainest - best)))))
    return ways
