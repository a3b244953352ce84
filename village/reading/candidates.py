"""From a graph of building orders to the games that a sheet's marks may stand for, each with its cost."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from village.game.board import CELLS, Project, Village
from village.game.marks import ANY_TIME, Field, Game, Mark, Window
from village.game.rule_variants import RULEBOOK
from village.game.rules import TURNS, Roll, Task
from village.reading.checksum import as_written, read_sums
from village.reading.habits import impossible_scores
from village.reading.hypotheses import Hypothesis
from village.reading.sheet_reading import Habit
from village.scoring.evidence import BREAK
from village.scoring.search.order_graph import OrderMove, Orders
from village.scoring.search.plans import Fault


@dataclass(frozen=True)
class Candidate:
    game: Game
    hypothesis: Hypothesis
    # Beyond the hypothesis's own cost: for the order of building, and for the written squares and total.
    order_cost: float
    sums_cost: float = 0.0
    # The hypothesis's habits, and any that the written sums show.
    habits: frozenset[Habit] = frozenset()
    # The rule breaks and miscounted turns in its order.
    slips: int = 0

    @property
    def cost(self) -> float:
        return self.hypothesis.cost + self.order_cost + self.sums_cost

    @property
    def rank(self) -> tuple[float, int]:
        """The cheapest first, and of those the one that claims least about when its drawings were made."""
        return self.cost, sum(first - last for first, last in self.game.windows)


def by_ink_alone(hypothesis: Hypothesis) -> list[Candidate]:
    """Where there are no dice, or no game was found that fits them. Only near rivals, or the list would be long."""
    plain, costs = hypothesis.plainest, hypothesis.sheet.costs
    games = [(plain, 0.0)]
    for cell in CELLS:
        for project, cost in hypothesis.evidence.drawings[cell].items():
            if project is not plain.village.cells[cell] and cost < costs.blame:
                games.append((plain.with_mark(Mark(Field.DRAWING, cell), project), cost))
    for turn, readings in enumerate(hypothesis.scores):
        for score, cost in readings.items():
            if score != plain.scores[turn] and cost < costs.wide_margin:
                games.append((plain.with_mark(Mark(Field.SCORE, turn), score), cost))
    found = [_unchecked(game, cost, hypothesis) for game, cost in games]
    return sorted(found, key=lambda candidate: candidate.cost)


def _unchecked(game: Game, cost: float, hypothesis: Hypothesis) -> Candidate:
    """With no turns known, scores can still be held against the total, and against the most that a row makes."""
    cost += BREAK * impossible_scores(game)
    if game.own_total is None:
        return Candidate(game, hypothesis, cost, habits=hypothesis.habits)
    sums = read_sums(game, 0, hypothesis)
    game = replace(game, squares=sums.squares, total=sums.total)
    return Candidate(game, hypothesis, cost, sums.cost, hypothesis.habits | sums.habits)


def games_in(orders: Orders, hypothesis: Hypothesis) -> Iterator[Candidate]:
    """For each value that each mark has in any of the orders, the cheapest game with it. The cheapest first."""
    moves = _cheapest_move_for_each_claim(orders, hypothesis)
    plausible_turns = _plausible_turns(orders, hypothesis)
    paths_seen: set[tuple[int, ...]] = set()
    for move, path in zip(moves, orders.cheapest_through(moves), strict=True):
        identity = tuple(map(id, path))
        if identity in paths_seen:
            continue
        game = _game_of(path, hypothesis)
        if plausible_turns:
            game = replace(game, windows=_windows(game, path, plausible_turns))
        cost = orders.cost + orders.excess(move)
        yield _candidate(game, path, cost, hypothesis)
        if not paths_seen:
            for other, extra in _with_other_turn_numbers(game, path, hypothesis):
                yield _candidate(other, path, cost + extra, hypothesis)
        paths_seen.add(identity)


def _candidate(game: Game, path: list[OrderMove], cost: float, hypothesis: Hypothesis) -> Candidate:
    points, habits = sum(move.counted for move in path), hypothesis.habits
    slips = sum(bool(move.step.fault) + len(move.left_over) + move.is_miscounted for move in path)
    slips += hypothesis.rules != RULEBOOK
    if Habit.OTHER_SCORES in habits and (written := as_written(game, points, hypothesis)):
        game, habits = written, habits - {Habit.OTHER_SCORES}
        slips += sum(
            game.scores[move.step.turn] not in (None, move.points)
            for move in path
            if not move.step.task
        )
    sums = read_sums(game, points, hypothesis)
    game = replace(game, squares=sums.squares, total=sums.total)
    return Candidate(game, hypothesis, cost, sums.cost, habits | sums.habits, slips)


def _plausible_turns(orders: Orders, hypothesis: Hypothesis) -> list[set[int]]:
    """For each cell, the turns that earlier photos allow, and any that a plausible order needs in spite of them."""
    history, margin = hypothesis.sheet.view.history, hypothesis.sheet.costs.margin
    if not history:
        return []
    turns = [{turn for turn in TURNS if costs[turn] <= margin} for costs in history.costs]
    for move in orders.moves:
        if move.cell is not None and orders.excess(move) <= margin:
            turns[move.cell].add(move.step.turn)
    return turns


def _windows(
    game: Game, path: list[OrderMove], plausible_turns: list[set[int]]
) -> tuple[Window, ...]:
    built = {move.cell: {move.step.turn} for move in path}
    turns = (plausible | built.get(cell, set()) for cell, plausible in enumerate(plausible_turns))
    return tuple(
        Window(min(own), max(own)) if drawn else ANY_TIME
        for own, drawn in zip(turns, game.village.cells, strict=True)
    )


class _Drew(NamedTuple):
    """What a move that draws says about the marks of its cell."""

    cell: int
    project: Project | None
    number: int | None
    number_is_wrong: bool
    fault: Fault | None


class _Forgot(NamedTuple):
    turn: int
    task: Task | None
    fault: Fault


class _Scored(NamedTuple):
    """What a move that closes a turn says about that turn's dice and score."""

    turn: int
    roll: Roll | None
    written: int | None
    counted_right: bool


def _claim(move: OrderMove, hypothesis: Hypothesis) -> _Drew | _Forgot | _Scored:
    step = move.step
    if move.cell is not None:
        number = hypothesis.turn_numbers[move.cell]
        is_wrong = number.costs[step.turn] > hypothesis.sheet.costs.turn_slip
        return _Drew(move.cell, step.project, number.reads_as[step.turn], is_wrong, step.fault)
    if step.fault:
        return _Forgot(step.turn, step.task, step.fault)
    return _Scored(step.turn, step.roll, move.written, move.counted == move.written)


def _cheapest_move_for_each_claim(orders: Orders, hypothesis: Hypothesis) -> list[OrderMove]:
    """The cheapest first. A game's last move also claims, of each cell that was never built, that it is empty."""
    cheapest: dict[object, OrderMove] = {}
    for move in sorted(orders.moves, key=orders.excess):
        cheapest.setdefault(_claim(move, hypothesis), move)
        for cell in move.unbuilt:
            cheapest.setdefault(cell, move)
    return list(cheapest.values())


def _game_of(path: list[OrderMove], hypothesis: Hypothesis) -> Game:
    """What the sheet says if it was built in this order."""
    plain, turn_slip = hypothesis.plainest, hypothesis.sheet.costs.turn_slip
    cells: list[Project | None] = [None] * len(CELLS)
    turns: list[int | None] = [None] * len(CELLS)
    rolls, scores = list(plain.rolls), list(plain.scores)
    for move in path:
        turn = move.step.turn
        if move.cell is not None:
            number = hypothesis.turn_numbers[move.cell]
            cells[move.cell] = move.step.project
            turns[move.cell] = (
                number.plainest if number.costs[turn] > turn_slip else number.reads_as[turn]
            )
        for cell, project in move.left_over:
            cells[cell], turns[cell] = project, plain.turns[cell]
        if move.step.task is None:
            rolls[turn], scores[turn] = rolls[turn] and move.step.roll, move.written
    return replace(
        plain,
        village=Village(tuple(cells)),
        rolls=tuple(rolls),
        turns=tuple(turns),
        scores=tuple(scores),
    )


def _with_other_turn_numbers(
    game: Game, path: list[OrderMove], hypothesis: Hypothesis
) -> Iterator[tuple[Game, float]]:
    """A turn number that does not fit was misread or miswritten. The search took the likelier; here is the other."""
    costs = hypothesis.sheet.costs
    for move in path:
        if move.cell is not None:
            number, turn = hypothesis.turn_numbers[move.cell], move.step.turn
            miswritten, extra = (
                number.costs[turn] > costs.turn_slip,
                abs(number.costs[turn] - costs.turn_slip),
            )
            # Where the number was overruled, either way gives the same total, and a note tells the player.
            if extra < (costs.wide_margin if miswritten else costs.blame):
                yield (
                    game.with_mark(
                        Mark(Field.TURN, move.cell), turn if miswritten else number.plainest
                    ),
                    extra,
                )
