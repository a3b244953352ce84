"""Classes of cells that the building rules cannot tell apart.

The rules never ask for a row. Two houses in column 3 with no turn numbers are therefore
interchangeable, and the search for plans only needs to count how many of the two are built.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from village.game.board import CELLS, COLUMNS, PROJECTS, Project
from village.scoring.evidence import BREAK, Evidence, plausible_turns

# If reading a cell as empty costs more than this, the cell plainly holds a drawing.
PLAINLY_DRAWN_NATS = 2 * BREAK


@dataclass(frozen=True)
class CellClass:
    """Cells that have the same column, the same likeliest drawing and the same plausible turns.

    Each cost of a class is the lowest cost among its cells. A plan therefore never costs more than
    a building order that follows the plan.
    """

    cells: tuple[int, ...]
    column: int
    # This is `None` for cells that are most likely empty, but might hold a drawing.
    likeliest: Project | None
    project_costs: dict[Project, float]
    turn_costs: tuple[float, ...]
    # What a cell of this class costs if no turn builds it.
    left_over_cost: float


class LeftOver(NamedTuple):
    """The explanation of a cell that no turn has built."""

    cost: float
    # The drawing that is one too many, or `None` if the cell is taken to be empty.
    project: Project | None


def left_over(evidence: Evidence, cell: int, last_turn: int) -> LeftOver:
    """Explain a cell that no turn asked for.

    The cell is taken to be empty after all, unless it plainly holds a drawing. Such a drawing costs
    a rule break, and is taken to have been made in the last turn.
    """
    cost_if_empty = evidence.drawings[cell].get(None, inf)
    if cost_if_empty <= PLAINLY_DRAWN_NATS:
        return LeftOver(cost_if_empty, None)
    cost_if_extra = BREAK + evidence.turns[cell][last_turn]
    return LeftOver(cost_if_extra, evidence.likeliest(cell))


def cell_classes(evidence: Evidence, last_turn: int, max_cost: float) -> list[CellClass]:
    """Return the classes of all the cells that may hold a drawing.

    A reading of a cell that costs more than `max_cost` is left out.
    """
    cells_by_key: dict[object, list[int]] = {}
    for cell in CELLS:
        readings = evidence.drawings[cell].items()
        if any(project and cost <= max_cost for project, cost in readings):
            column = cell % COLUMNS
            turns = plausible_turns(evidence.turns[cell])
            key = (column, evidence.likeliest(cell), turns)
            cells_by_key.setdefault(key, []).append(cell)
    return [_class_of(cells, evidence, last_turn, max_cost) for cells in cells_by_key.values()]


def _class_of(cells: list[int], evidence: Evidence, last_turn: int, max_cost: float) -> CellClass:
    project_costs = {}
    for project in PROJECTS:
        cost = min([evidence.drawings[cell].get(project, inf) for cell in cells])
        if cost <= max_cost and cost < inf:
            project_costs[project] = cost

    costs_by_cell = [evidence.turns[cell] for cell in cells]
    costs_by_turn = zip(*costs_by_cell, strict=True)
    return CellClass(
        cells=tuple(cells),
        column=cells[0] % COLUMNS,
        likeliest=evidence.likeliest(cells[0]),
        project_costs=project_costs,
        turn_costs=tuple(map(min, costs_by_turn)),
        left_over_cost=min(left_over(evidence, cell, last_turn).cost for cell in cells),
    )
