"""Cells that the rules cannot tell apart, which the search for plans therefore takes as one."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf

from village.game.board import CELLS, COLUMNS, PROJECTS, Project
from village.scoring.evidence import BREAK, Evidence, plausible_turns


@dataclass(frozen=True)
class CellClass:
    """Cells with one column, one likeliest drawing and one turn number.

    Each cost is the lowest among the cells, so a plan never costs more than an order that follows it.
    """

    cells: tuple[int, ...]
    column: int
    likeliest: Project | None
    project_costs: dict[Project, float]
    turn_costs: tuple[float, ...]
    left_over_cost: float


def left_over(evidence: Evidence, cell: int, last_turn: int) -> tuple[float, Project | None]:
    """A cell that no turn asked for is empty after all or, if it plainly is not, one drawing too many."""
    empty = evidence.drawings[cell].get(None, inf)
    if empty <= 2 * BREAK:
        return empty, None
    return BREAK + evidence.turns[cell][last_turn], evidence.likeliest(cell)


def cell_classes(evidence: Evidence, last_turn: int, max_cost: float) -> list[CellClass]:
    """Of the cells that may hold a drawing. A reading that costs more than `max_cost` is left out."""
    alike: dict[object, list[int]] = {}
    for cell in CELLS:
        if any(project and cost <= max_cost for project, cost in evidence.drawings[cell].items()):
            key = cell % COLUMNS, evidence.likeliest(cell), plausible_turns(evidence.turns[cell])
            alike.setdefault(key, []).append(cell)
    return [_class_of(cells, evidence, last_turn, max_cost) for cells in alike.values()]


def _class_of(cells: list[int], evidence: Evidence, last_turn: int, max_cost: float) -> CellClass:
    project_costs = {}
    for project in PROJECTS:
        cost = min([evidence.drawings[cell].get(project, inf) for cell in cells])
        if cost <= max_cost and cost < inf:
            project_costs[project] = cost
    return CellClass(
        cells=tuple(cells),
        column=cells[0] % COLUMNS,
        likeliest=evidence.likeliest(cells[0]),
        project_costs=project_costs,
        turn_costs=tuple(map(min, zip(*(evidence.turns[cell] for cell in cells), strict=True))),
        left_over_cost=min(left_over(evidence, cell, last_turn)[0] for cell in cells),
    )
