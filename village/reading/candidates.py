"""Turns a graph of building orders into the games that a sheet's marks may stand for.

A *building order* says which cell was drawn in which turn. It is a path of *moves* through the
graph, and each move either deals with one drawing or closes a turn.

The graph holds far too many orders to list. So we list only the cheapest game for each value that
each mark can have, which is enough to find every mark that is in doubt.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from village.game.board import CELLS, Project, Village
from village.game.marks import ANY_TIME, Field, Game, Mark, Window
from village.game.rule_variants import RULEBOOK
from village.game.rules import TURNS, Roll, Task
from village.reading.checksum import read_sums, with_written_scores
from village.reading.habits import impossible_scores
from village.reading.hypotheses import Hypothesis
from village.reading.sheet_reading import Habit
from village.scoring.evidence import BREAK
from village.scoring.search.order_graph import OrderMove, Orders
from village.scoring.search.plan_steps import Fault


@dataclass(frozen=True)
class Candidate:
    """A game that the sheet may show, with the hypothesis under which the game was found."""

    game: Game
    hypothesis: Hypothesis
    # The cost of the building order: its readings of the marks, and the slips that it supposes.
    order_cost: float
    # The cost of reading the written squares and the written total to suit this game.
    sums_cost: float = 0.0
    # The hypothesis's habits, and any habit that the number in the squares box reveals.
    habits: frozenset[Habit] = frozenset()
    # How many rule breaks and miscounted turns the order has. A misunderstanding counts as one.
    slips: int = 0

    @property
    def cost(self) -> float:
        return self.hypothesis.cost + self.order_cost + self.sums_cost

    @property
    def rank(self) -> tuple[float, int]:
        """A sort key that puts the cheapest candidate first.

        In a tie, the first candidate is the one that claims least about when its drawings were
        made, which is the one with the widest windows.
        """
        window_widths = sum(last - first for first, last in self.game.windows)
        return self.cost, -window_widths


def by_ink_alone(hypothesis: Hypothesis) -> list[Candidate]:
    """Returns the game at face value and the games that differ by one mark, the cheapest first.

    We use these games if there are no dice, or if the search found no game that fits the dice.
    Only the cheap changes of a mark are included, because the list would otherwise be long.
    """
    game = hypothesis.game_at_face_value
    costs = hypothesis.sheet.costs
    candidates = [_candidate_without_order(game, 0.0, hypothesis)]
    for cell in CELLS:
        for project, cost in hypothesis.evidence.drawings[cell].items():
            if project is not game.village.cells[cell] and cost < costs.blame:
                rival = game.with_mark(Mark(Field.DRAWING, cell), project)
                candidates.append(_candidate_without_order(rival, cost, hypothesis))
    for turn, readings in enumerate(hypothesis.scores):
        for score, cost in readings.items():
            if score != game.scores[turn] and cost < costs.rival_margin:
                rival = game.with_mark(Mark(Field.SCORE, turn), score)
                candidates.append(_candidate_without_order(rival, cost, hypothesis))
    return sorted(candidates, key=lambda candidate: candidate.cost)


def _candidate_without_order(game: Game, cost: float, hypothesis: Hypothesis) -> Candidate:
    """Returns a candidate for a game whose building order is unknown.

    Two checks need no order. No score may be higher than the best row of the village, and the
    scores should add up to the written total.
    """
    cost += BREAK * impossible_scores(game)
    if game.own_total is None:
        return Candidate(game, hypothesis, cost, habits=hypothesis.habits)
    # All nine scores are written here, so `read_sums` adds them up and ignores `points`.
    sums = read_sums(game, points=0, hypothesis=hypothesis)
    game = replace(game, squares=sums.squares, total=sums.total)
    return Candidate(
        game=game,
        hypothesis=hypothesis,
        order_cost=cost,
        sums_cost=sums.cost,
        habits=hypothesis.habits | sums.habits,
    )


def games_in(orders: Orders, hypothesis: Hypothesis) -> Iterator[Candidate]:
    """Yields the cheapest game for each value that a mark has in any of the orders.

    The games come in order of `order_cost`, with one exception: the cheapest game is followed at
    once by its variants from `_with_other_turn_numbers`.
    """
    moves = _cheapest_move_for_each_claim(orders, hypothesis)
    plausible_turns = _plausible_turns(orders, hypothesis)
    paths_seen: set[tuple[int, ...]] = set()
    for move, path in zip(moves, orders.cheapest_through(moves), strict=True):
        path_key = tuple(map(id, path))
        if path_key in paths_seen:
            continue
        is_cheapest_path = not paths_seen
        paths_seen.add(path_key)

        game = _game_of(path, hypothesis)
        if plausible_turns:
            game = replace(game, windows=_windows(game, path, plausible_turns))
        cost = orders.cost + orders.excess(move)
        yield _candidate(game, path, cost, hypothesis)
        if is_cheapest_path:
            for variant, extra_cost in _with_other_turn_numbers(game, path, hypothesis):
                yield _candidate(variant, path, cost + extra_cost, hypothesis)


def _candidate(game: Game, path: list[OrderMove], cost: float, hypothesis: Hypothesis) -> Candidate:
    """Returns the candidate for one building order, with its slips counted and its sums read."""
    points = sum(move.counted for move in path)
    habits = hypothesis.habits
    slips = _count_slips(path)
    if hypothesis.rules != RULEBOOK:
        slips += 1
    if Habit.OTHER_SCORES in habits:
        with_scores = with_written_scores(game, points, hypothesis)
        if with_scores:
            # The boxes hold scores after all, so each wrong score is a miscount.
            game = with_scores
            habits = habits - {Habit.OTHER_SCORES}
            slips += _count_wrong_scores(game, path)
    sums = read_sums(game, points, hypothesis)
    game = replace(game, squares=sums.squares, total=sums.total)
    return Candidate(
        game=game,
        hypothesis=hypothesis,
        order_cost=cost,
        sums_cost=sums.cost,
        habits=habits | sums.habits,
        slips=slips,
    )


def _count_slips(path: list[OrderMove]) -> int:
    """Returns how many rule breaks, unexplained drawings and miscounted turns the order has."""
    slips = 0
    for move in path:
        if move.step.fault:
            slips += 1
        if move.is_miscounted:
            slips += 1
        slips += len(move.left_over)
    return slips


def _count_wrong_scores(game: Game, path: list[OrderMove]) -> int:
    wrong_scores = 0
    for move in path:
        closes_the_turn = move.step.task is None
        written = game.scores[move.step.turn]
        if closes_the_turn and written not in (None, move.points):
            wrong_scores += 1
    return wrong_scores


def _plausible_turns(orders: Orders, hypothesis: Hypothesis) -> list[set[int]]:
    """Returns the turns in which each cell may have been drawn, or [] without earlier photos.

    A turn is included if the earlier photos allow it, or if a plausible order needs that turn in
    spite of the photos.
    """
    history = hypothesis.sheet.view.history
    if not history:
        return []
    margin = hypothesis.sheet.costs.margin
    turns_by_cell = []
    for turn_costs in history.costs:
        allowed_by_photos = {turn for turn in TURNS if turn_costs[turn] <= margin}
        turns_by_cell.append(allowed_by_photos)
    for move in orders.moves:
        if move.cell is not None and orders.excess(move) <= margin:
            turns_by_cell[move.cell].add(move.step.turn)
    return turns_by_cell


def _windows(
    game: Game, path: list[OrderMove], plausible_turns: list[set[int]]
) -> tuple[Window, ...]:
    """Returns each drawing's first and last possible turn, widened to include this path's turn."""
    turn_in_path = {move.cell: move.step.turn for move in path}
    windows = []
    for cell, project in enumerate(game.village.cells):
        if not project:
            windows.append(ANY_TIME)
            continue
        turns = plausible_turns[cell]
        if cell in turn_in_path:
            turns = turns | {turn_in_path[cell]}
        windows.append(Window(min(turns), max(turns)))
    return tuple(windows)


class _Drew(NamedTuple):
    """The claim of a move that draws in a cell: what the cell's drawing and turn number are."""

    cell: int
    project: Project | None
    number: int | None
    number_is_wrong: bool
    fault: Fault | None


class _Forgot(NamedTuple):
    """The claim of a move that draws nothing and has a fault, such as a forgotten drawing."""

    turn: int
    task: Task | None
    fault: Fault


class _Scored(NamedTuple):
    """The claim of a move that closes a turn: what the turn's dice and written score are."""

    turn: int
    roll: Roll | None
    written: int | None
    counted_right: bool


def _claim(move: OrderMove, hypothesis: Hypothesis) -> _Drew | _Forgot | _Scored:
    """Returns what the move says about the sheet's marks. Many moves make the same claim."""
    step = move.step
    if move.cell is not None:
        number = hypothesis.turn_numbers[move.cell]
        is_wrong = number.costs[step.turn] > hypothesis.sheet.costs.turn_slip
        return _Drew(
            cell=move.cell,
            project=step.project,
            number=number.reads_as[step.turn],
            number_is_wrong=is_wrong,
            fault=step.fault,
        )
    if step.fault:
        return _Forgot(step.turn, step.task, step.fault)
    return _Scored(
        turn=step.turn,
        roll=step.roll,
        written=move.written,
        counted_right=move.counted == move.written,
    )


def _cheapest_move_for_each_claim(orders: Orders, hypothesis: Hypothesis) -> list[OrderMove]:
    """Returns the cheapest move that makes each claim, with the cheapest of those moves first."""
    move_by_claim: dict[object, OrderMove] = {}
    for move in sorted(orders.moves, key=orders.excess):
        move_by_claim.setdefault(_claim(move, hypothesis), move)
        # The last move of a game also claims, of each remaining cell, that no turn built there.
        for cell in move.unbuilt:
            move_by_claim.setdefault(cell, move)
    return list(move_by_claim.values())


def _game_of(path: list[OrderMove], hypothesis: Hypothesis) -> Game:
    """Returns what the sheet's marks say, supposing that the village was built in this order."""
    at_face_value = hypothesis.game_at_face_value
    turn_slip = hypothesis.sheet.costs.turn_slip
    cells: list[Project | None] = [None] * len(CELLS)
    turns: list[int | None] = [None] * len(CELLS)
    rolls = list(at_face_value.rolls)
    scores = list(at_face_value.scores)
    for move in path:
        step = move.step
        turn = step.turn
        if move.cell is not None:
            cells[move.cell] = step.project
            number = hypothesis.turn_numbers[move.cell]
            is_miswritten = number.costs[turn] > turn_slip
            turns[move.cell] = number.face_value if is_miswritten else number.reads_as[turn]
        for cell, project in move.left_over:
            cells[cell] = project
            turns[cell] = at_face_value.turns[cell]
        closes_the_turn = step.task is None
        if closes_the_turn:
            scores[turn] = move.written
            # A missing roll stays missing, even though the search had to suppose some roll.
            if rolls[turn]:
                rolls[turn] = step.roll
    return replace(
        at_face_value,
        village=Village(tuple(cells)),
        rolls=tuple(rolls),
        turns=tuple(turns),
        scores=tuple(scores),
    )


def _with_other_turn_numbers(
    game: Game, path: list[OrderMove], hypothesis: Hypothesis
) -> Iterator[tuple[Game, float]]:
    """Yields variants of the game that explain one turn number differently, with the extra cost.

    If a turn number does not fit the order, then either we misread it or the player miswrote it.
    The search took the likelier explanation. A variant takes the other explanation.
    """
    costs = hypothesis.sheet.costs
    for move in path:
        if move.cell is None:
            continue
        number = hypothesis.turn_numbers[move.cell]
        turn = move.step.turn
        misreading_cost = number.costs[turn]
        extra_cost = abs(misreading_cost - costs.turn_slip)
        if misreading_cost > costs.turn_slip:
            # The search blamed the player. So the variant in which we misread the number is worth
            # keeping even if it is much less likely.
            if extra_cost < costs.rival_margin:
                yield game.with_mark(Mark(Field.TURN, move.cell), turn), extra_cost
        elif extra_cost < costs.blame:
            # The search overruled the ink. The variant in which the player slipped must be nearly
            # as likely, because both explanations give the same total, and a note tells the player
            # what we did.
            yield game.with_mark(Mark(Field.TURN, move.cell), number.face_value), extra_cost
