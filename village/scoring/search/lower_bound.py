"""The least that it can cost to finish a plan: the admissible heuristic that prunes the search.

**Invariant: the bound is never above the cost of the cheapest way to finish.** If the bound were
too high, the search would drop the true game without a word. tests/scoring/test_lower_bound.py
checks the bound against a search that has no bound.

The *stock* is the unbuilt cells, each taken to hold its likeliest project. The *demand* is what the
likeliest rolls still ask for. Where stock and demand differ, a *repair* is needed: a rule break, or
another reading of a drawing or of a die. For example, if the dice still ask for two lakes and only
one lake is unbuilt, then finishing costs at least one repair.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from math import inf
from operator import mul
from typing import NamedTuple

from village.game.board import BASIC, COLUMNS, PROJECTS, ROWS, Project
from village.game.rules import SETUP, Task
from village.scoring.evidence import BREAK, Evidence
from village.scoring.search.cell_classes import CellClass

# For each project, the number of unbuilt cells in each column.
Stock = tuple[tuple[int, ...], ...]


class PointInGame(NamedTuple):
    """How far a game has got. The dice of `turn` are rolled, and those of later turns are not."""

    turn: int
    # The number of drawings that this turn still asks for.
    drawings_left: int
    # A turn is closed once it has been scored. Nothing more can be drawn in a closed turn.
    is_closed: bool


BEFORE_SETUP = PointInGame(SETUP - 1, 0, is_closed=True)


def stock_of(classes: Sequence[CellClass]) -> Stock:
    """Return the stock at the start of the game, when no cell is built."""
    counts = [[0] * COLUMNS for _ in PROJECTS]
    for cell_class in classes:
        if cell_class.likeliest:
            by_column = counts[PROJECTS.index(cell_class.likeliest)]
            by_column[cell_class.column] += len(cell_class.cells)
    return tuple(map(tuple, counts))


def one_less(counts: tuple[int, ...], index: int) -> tuple[int, ...]:
    """Return a copy of `counts` in which the count at `index` is one lower."""
    fewer = list(counts)
    fewer[index] -= 1
    return tuple(fewer)


def stock_without(stock: Stock, project: Project | None, column: int) -> Stock:
    """Return the stock that is left once a cell is built.

    `project` is the cell's likeliest project. It is `None` for a cell that looks blank, and such a
    cell was never part of the stock.
    """
    if project is None:
        return stock
    index = PROJECTS.index(project)
    fewer = list(stock)
    fewer[index] = one_less(stock[index], column)
    return tuple(fewer)


class LowerBound:
    """Two bounds on the cost of finishing a plan: by counts and by turn numbers.

    The search takes the larger of the two. It must not add them up, because both bounds may charge
    for the same left-over cell. `by_number_of_drawings` is one part of the bound by counts.
    """

    def __init__(self, evidence: Evidence, classes: Sequence[CellClass], last_turn: int) -> None:
        rules = evidence.rules
        self._last_turn = last_turn
        self._drawings_after = rules.drawings_after
        self._bonus_turns = tuple(turn for turn in rules.bonus_turns if turn <= last_turn)
        self._project_bounds = [
            _ProjectBound(project, evidence, classes, last_turn) for project in PROJECTS
        ]
        self._cell_costs_from = _cell_costs_from_each_turn(classes, last_turn)
        self._cache: dict[tuple[PointInGame, Stock, frozenset[Project]], float] = {}

        # A surplus is repaired by leaving a drawn cell unbuilt, and a shortage is repaired by
        # reading a blank cell as a drawing.
        costs_to_drop = []
        costs_to_add = []
        for cell_class in classes:
            for _ in cell_class.cells:
                if cell_class.likeliest:
                    costs_to_drop.append(cell_class.left_over_cost)
                else:
                    costs_to_add.append(min(cell_class.project_costs.values()))
        self._costs_to_drop = _cheap_repairs(costs_to_drop)
        self._costs_to_add = _cheap_repairs(costs_to_add)

    def by_turn_numbers(self, at: PointInGame, unbuilt: Sequence[int]) -> float:
        """Return the cost if each unbuilt cell is explained in its own cheapest way.

        A cell may be built in any turn that is not closed yet, or never. For example, a drawing
        that is numbered 2 and is still unbuilt after turn 2 must cost a rule break.

        `unbuilt` has the number of unbuilt cells of each class.
        """
        first_open_turn = at.turn + 1 if at.is_closed else at.turn
        cost: float = sum(map(mul, unbuilt, self._cell_costs_from[first_open_turn]))
        return cost

    def by_counts(self, at: PointInGame, stock: Stock, bonuses: frozenset[Project]) -> float:
        """Return the least cost of the repairs that make the stock meet the demand.

        `bonuses` are the projects that have already been drawn as a bonus.
        """
        key = (at, stock, bonuses)
        cost = self._cache.get(key)
        if cost is None:
            cost = self._by_counts(at, stock, bonuses)
            self._cache[key] = cost
        return cost

    def _by_counts(self, at: PointInGame, stock: Stock, bonuses: frozenset[Project]) -> float:
        turn = at.turn
        bonuses_due = _bonuses_due(at, self._bonus_turns, bonuses)
        # We may add up each project's `share`. But we take only the highest `one_whole_repair`,
        # because another reading of one roll may mend two projects.
        sum_of_shares = 0.0
        dearest_repair = 0.0
        for bound, by_column in zip(self._project_bounds, stock, strict=True):
            is_bonus_due = bound.project in bonuses_due
            share, one_whole_repair = bound.cost_to_supply(turn, by_column, is_bonus_due)
            sum_of_shares += share
            if one_whole_repair > dearest_repair:
                dearest_repair = one_whole_repair
        cost_to_supply = max(sum_of_shares, dearest_repair)

        in_stock = sum(map(sum, stock))
        cost_of_number = self.by_number_of_drawings(at, in_stock)
        if in_stock >= self._drawings_to_come(at):
            # Leaving a surplus cell unbuilt cannot supply a drawing that is lacking. So the two
            # kinds of repair are separate, and their costs add up.
            return cost_to_supply + cost_of_number
        # A drawing that was forgotten, or taken for blank, may be the very drawing that some
        # project lacks. One repair then mends both shortages, so the two costs must not be added.
        return max(cost_to_supply, cost_of_number)

    def by_number_of_drawings(self, at: PointInGame, in_stock: int) -> float:
        """Return the least cost of having too many drawings in stock, or too few.

        This bound ignores projects and columns, so it is never above `by_counts`.
        """
        surplus = in_stock - self._drawings_to_come(at)
        if surplus >= 0:
            return _cost_of_repairs(surplus, self._costs_to_drop)
        return _cost_of_repairs(-surplus, self._costs_to_add)

    def _drawings_to_come(self, at: PointInGame) -> int:
        drawn_by_end_of_turn = self._drawings_after[at.turn] if at.turn >= SETUP else 0
        drawn_in_later_turns = self._drawings_after[self._last_turn] - drawn_by_end_of_turn
        return at.drawings_left + drawn_in_later_turns


class _Demand(NamedTuple):
    """One drawing that the likeliest roll of some turn asks for."""

    # This is `None` if the drawing might legally go in more than one column.
    column: int | None
    # The least that it costs to read the dice as another roll, which may not ask for this drawing.
    cost_to_cancel: float


class _SupplyCost(NamedTuple):
    """Two lower bounds on the cost of supplying some drawings that are lacking.

    Reading the dice as another roll may cancel both of a turn's demands at once. So the cost of
    that roll must not be counted in full for each of the two demands.
    """

    # This counts all the repairs, but charges each cancelled demand only half the cost of its roll.
    # It may be added to the share of another column or another project.
    share: float
    # Every shortage needs at least one whole repair, so we can charge its cheapest repair in full.
    # If there are several shortages, this is the highest such cost. Never add it to a `share` or to
    # another `one_whole_repair`, because one roll may mend both shortages.
    one_whole_repair: float


_NOTHING_LACKING = _SupplyCost(0.0, 0.0)


class _ProjectBound:
    """The least cost of the repairs for one project whose demand is greater than its stock."""

    def __init__(
        self, project: Project, evidence: Evidence, classes: Sequence[CellClass], last_turn: int
    ) -> None:
        self.project = project
        self._evidence = evidence
        self._cache: dict[tuple[int, tuple[int, ...], bool], _SupplyCost] = {}

        # For each column, the number of cells that may hold a drawing of any project.
        self._cells_in_column = Counter(
            cell_class.column for cell_class in classes for _ in cell_class.cells
        )
        # For each column, what it costs to read each of its other cells as this project.
        self._rereadings: list[list[float]] = [[] for _ in range(COLUMNS)]
        for cell_class in classes:
            cost = cell_class.project_costs.get(project, inf)
            if cell_class.likeliest is not project and cost < BREAK:
                self._rereadings[cell_class.column] += [cost] * len(cell_class.cells)

        # For each turn, the drawings of this project that the later turns demand.
        self._demands_after: dict[int, list[_Demand]] = {last_turn: []}
        for turn in range(last_turn, SETUP - 1, -1):
            self._demands_after[turn - 1] = self._demands_after[turn] + self._demands_of(turn)
        self._demands_by_column_after = {
            turn: _by_sure_column(demands) for turn, demands in self._demands_after.items()
        }

    def _demands_of(self, turn: int) -> list[_Demand]:
        """Return the turn's demands for this project. The setup and an unknown roll have none."""
        roll_costs = self._evidence.rolls[turn]
        if not roll_costs:
            return []
        likeliest, *other_rolls = sorted(roll_costs, key=roll_costs.__getitem__)
        cost_to_cancel = roll_costs[other_rolls[0]] if other_rolls else inf
        return [
            _Demand(self._sure_column(task), cost_to_cancel)
            for task in self._evidence.rules.dice_tasks(turn, likeliest)
            if task.project is self.project
        ]

    def _sure_column(self, task: Task) -> int | None:
        """Return the column in which the task must be drawn, or `None` if that is not sure.

        A column that may fill up passes its drawings on to other columns, so it is never sure.
        """
        if task.column is None or self._cells_in_column[task.column] >= ROWS:
            return None
        return task.column

    def cost_to_supply(
        self, turn: int, stock_by_column: tuple[int, ...], is_bonus_due: bool
    ) -> _SupplyCost:
        """Return two bounds on the cost of meeting this project's demands after `turn`."""
        key = (turn, stock_by_column, is_bonus_due)
        cost = self._cache.get(key)
        if cost is None:
            cost = self._cost_to_supply(*key)
            self._cache[key] = cost
        return cost

    def _cost_to_supply(
        self, turn: int, stock_by_column: tuple[int, ...], is_bonus_due: bool
    ) -> _SupplyCost:
        demands = self._demands_after[turn]

        # First count what is lacking in the village as a whole.
        in_village = _NOTHING_LACKING
        lacking = len(demands) - sum(stock_by_column)
        if is_bonus_due:
            lacking += 1
        if lacking > 0:
            in_village = _cost_of_shortage(lacking, demands, chain(*self._rereadings))

        # Then count what is lacking in each column.
        share_of_columns = 0.0
        one_whole_repair = in_village.one_whole_repair
        for column, demands_of_column in self._demands_by_column_after[turn].items():
            lacking = len(demands_of_column) - stock_by_column[column]
            if lacking > 0:
                in_column = _cost_of_shortage(lacking, demands_of_column, self._rereadings[column])
                share_of_columns += in_column.share
                one_whole_repair = max(one_whole_repair, in_column.one_whole_repair)

        # Both counts may charge for the same missing drawing, so only the larger cost is safe.
        return _SupplyCost(max(in_village.share, share_of_columns), one_whole_repair)


def _by_sure_column(demands: Iterable[_Demand]) -> dict[int, list[_Demand]]:
    """Return the demands of each column, without the demands whose column is not sure."""
    by_column: dict[int, list[_Demand]] = {}
    for demand in demands:
        if demand.column is not None:
            by_column.setdefault(demand.column, []).append(demand)
    return by_column


def _cost_of_shortage(
    lacking: int, demands: Sequence[_Demand], rereadings: Iterable[float]
) -> _SupplyCost:
    """Return two bounds on the cost of supplying `lacking` drawings.

    Each drawing is supplied by cancelling one of the `demands`, by one of the `rereadings` of a
    cell, or by a rule break.
    """
    shares = list(rereadings)
    one_whole_repair = min([BREAK, *shares])
    for demand in demands:
        shares.append(demand.cost_to_cancel / 2)
        one_whole_repair = min(one_whole_repair, demand.cost_to_cancel)
    return _SupplyCost(_cost_of_repairs(lacking, _cheap_repairs(shares)), one_whole_repair)


def _cheap_repairs(costs: Iterable[float]) -> list[float]:
    """Return the costs that are below that of a rule break, the cheapest first."""
    return sorted([cost for cost in costs if cost < BREAK])


def _cost_of_repairs(count: int, cheap_repairs: list[float]) -> float:
    """Return the cost of `count` repairs. Once the cheap repairs run out, each is a rule break."""
    if not count:
        return 0.0
    rule_breaks = max(0, count - len(cheap_repairs))
    return sum(cheap_repairs[:count]) + BREAK * rule_breaks


@cache
def _bonuses_due(
    at: PointInGame, bonus_turns: tuple[int, ...], used: frozenset[Project]
) -> frozenset[Project]:
    """Return the projects that must still be drawn as a bonus.

    If as many bonuses are left as there are unused projects, each of those projects is needed.
    Otherwise, as in a game that stops before turn 9, no particular project is sure to be needed.
    """
    # The bonus is the last drawing of its turn, so it is still to come while any drawing is left.
    first_open_turn = at.turn if at.drawings_left else at.turn + 1
    turns_to_come = [turn for turn in bonus_turns if first_open_turn <= turn]
    unused = frozenset(BASIC) - used
    if len(unused) == len(turns_to_come):
        return unused
    return frozenset()


def _cell_costs_from_each_turn(
    classes: Sequence[CellClass], last_turn: int
) -> dict[int, list[float]]:
    """Return, by turn and by class, the least that a cell costs if no earlier turn has built it."""
    never_built = [cell_class.left_over_cost for cell_class in classes]
    costs_from = {last_turn + 1: never_built}
    for turn in range(last_turn, SETUP - 1, -1):
        built_now = [cell_class.turn_costs[turn] for cell_class in classes]
        built_later = costs_from[turn + 1]
        costs_from[turn] = list(map(min, built_now, built_later))
    return costs_from
