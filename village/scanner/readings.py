"""The games that a sheet's marks may stand for, each with its cost."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from village.scanner.weights import (
    MISCOUNT,
    TURN_SLIP,
    NumberCosts,
    Weights,
)
from village.scoring.board import CELLS, Project, Village, score_squares
from village.scoring.game import Field, Game, Mark
from village.scoring.orders import Move
from village.scoring.rules import TURNS
from village.scoring.search import Effort, cheapest_orders, cheapest_plans, worth_searching

# In nats: a rival reading is plausible down to 1 chance in 55.
MARGIN = 4.0
# A miscount is put to the player only if it is this much likelier than a misread digit.
BLAME = 2.5
# Where there are no dice to check them, drawings are queried only down to 1 chance in 12, or the list would be long.
UNCHECKED_MARGIN = 2.5
# An explanation that costs more than this, beyond its rule breaks and miscounts, contradicts the ink all over.
STRAINED = 28.0
EFFORT = Effort(250, 6_000)


def readings(weights: Weights, margin: float) -> Iterator[tuple[Game, float]]:
    """Games with their costs: the likeliest, and the likeliest for each other plausible value of each mark."""
    evidence = weights.evidence
    plain = Game(
        Village(tuple(evidence.likeliest(cell) for cell in CELLS)),
        tuple(next(iter(costs), None) for costs in evidence.rolls),
        tuple(box.plainest if evidence.likeliest(cell) else None for cell, box in enumerate(weights.turn_boxes)),
        tuple(next(iter(costs), None) for costs in evidence.scores),
        next(iter(weights.squares), None),
        next(iter(weights.total), None),
    )
    found = _searched(weights, plain, margin) if worth_searching(evidence) else []
    if found and found[0][2] < STRAINED and min(cost for _, cost, _ in found) > found[0][2] + 0.5:
        # The written sums disagree with the likeliest order, so dearer ones may win after all.
        found += _searched(weights, plain, margin + min(MISCOUNT, found[0][1] - found[0][2]))
    yield from ((game, cost) for game, cost, _ in found)
    if not found:
        yield plain, 0.0
        for cell in CELLS:
            for project, cost in evidence.drawings[cell].items():
                if cost < UNCHECKED_MARGIN:
                    yield plain.with_mark(Mark(Field.DRAWING, cell), project), cost + 1e-6


def _searched(weights: Weights, plain: Game, margin: float) -> list[tuple[Game, float, float]]:
    """Each (game, cost, cost before the written sums), starting with the cheapest order."""
    evidence = weights.evidence
    plans = cheapest_plans(evidence, margin, EFFORT)
    orders = cheapest_orders(evidence, plans, margin, EFFORT)
    if orders.cost > plans.cost + MISCOUNT / 2 and plans.complete:
        plans = cheapest_plans(evidence, margin + min(MISCOUNT, orders.cost - plans.cost), EFFORT)
        orders = min(cheapest_orders(evidence, plans, margin, EFFORT), orders, key=lambda found: found.cost)
    if orders.cost == inf:
        return []

    # The cheapest move for each thing that a move can say about the marks.
    claims: dict[object, tuple[float, Move]] = {}
    for move in orders.moves:
        step, cell = move.step, move.cell
        claim: object = (step.turn, step.roll, move.written, move.points == move.written) if step.task is None else None
        if cell is not None:
            box = weights.turn_boxes[cell]
            claim = cell, step.project, box.reads_as[step.turn], box.costs[step.turn] > TURN_SLIP, step.fault
        elif step.fault:
            claim = step.turn, step.task, step.fault
        if move.end == 1:
            # Each way to end is another village, which is how a cell comes to be read as empty.
            claim = claim, move.start
        excess = orders.excess(move)
        if claim not in claims or excess < claims[claim][0]:
            claims[claim] = excess, move
    wanted = sorted(claims.values(), key=lambda claimed: claimed[0])

    found: dict[Game, tuple[Game, float, float]] = {}
    for (excess, _), path in zip(wanted, orders.cheapest_through([move for _, move in wanted]), strict=True):
        for game, extra in _games_of(path, weights, plain, rivals=not found):
            game, sums = _with_sums(game, path, weights)
            cost = orders.cost + excess + extra
            if game not in found or cost < found[game][2]:
                found[game] = game, cost + sums, cost
    return list(found.values())


def _games_of(path: list[Move], weights: Weights, plain: Game, rivals: bool) -> Iterator[tuple[Game, float]]:
    """What the sheet says if it was built in this order. With `rivals`, also each turn number's other explanation."""
    cells: list[Project | None] = [None] * len(CELLS)
    turns: list[int | None] = [None] * len(CELLS)
    rolls, scores, others = list(plain.rolls), list(plain.scores), []
    for move in path:
        turn = move.step.turn
        if move.cell is not None:
            box = weights.turn_boxes[move.cell]
            slipped = box.costs[turn] > TURN_SLIP
            cells[move.cell], turns[move.cell] = move.step.project, box.plainest if slipped else box.reads_as[turn]
            others.append((move.cell, turn if slipped else box.plainest, abs(box.costs[turn] - TURN_SLIP)))
        for cell, project in move.left_over:
            cells[cell], turns[cell] = project, plain.turns[cell]
        if move.step.task is None and rolls[turn]:
            rolls[turn], scores[turn] = move.step.roll, move.written
    game = replace(plain, village=Village(tuple(cells)), rolls=tuple(rolls), turns=tuple(turns), scores=tuple(scores))
    yield game, 0.0
    for cell, other, extra in others if rivals else ():
        # Where the number was overruled, either story gives the same total, and a note tells the player.
        if extra < (MARGIN if game.turns[cell] == weights.turn_boxes[cell].plainest else BLAME):
            yield game.with_mark(Mark(Field.TURN, cell), other), extra


def _with_sums(game: Game, path: list[Move], weights: Weights) -> tuple[Game, float]:
    """Read the squares and the total. They are a checksum on the rest, unless the player got them wrong."""
    points = score_squares(game.village)
    squares, cost = _read_as(weights.squares, points)
    scores = [score for score in game.scores if score is not None]
    if len(scores) < len(TURNS) - 1:
        total, _ = _read_as(weights.total, sum(move.points for move in path) + points)
        return replace(game, squares=squares, total=total), cost
    total, total_cost = _read_as(weights.total, sum(scores) + (points if squares is None else squares))
    return replace(game, squares=squares, total=total), cost + total_cost


def _read_as(costs: NumberCosts, expected: int) -> tuple[int | None, float]:
    """What a box holds, given what it should hold, and the cost of that."""
    cost = costs.get(expected, inf) if costs else 0.0
    if cost < MISCOUNT + BLAME:
        return expected if costs else None, min(cost, MISCOUNT)
    return next(iter(costs)), MISCOUNT
