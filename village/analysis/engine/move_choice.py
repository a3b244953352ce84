"""A strong player that knows no later roll. It tries every way to finish the turn, and judges each by `value.py`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator

from village.analysis.engine.value_network import Outcomes, outcomes, trained_network
from village.analysis.legal_moves import Games
from village.game import village_masks
from village.game.board import BASIC
from village.game.game_state import GameState, Placement, ways_to_draw
from village.game.rules import ALL_ROLLS, Task


@cache
def par() -> float:
    """The total that it expects before any roll."""
    best = [ways_on(GameState((roll,))).values.max() for roll in ALL_ROLLS]
    return float(np.average(best, weights=[roll.ways for roll in ALL_ROLLS]))


def ways_on(position: GameState) -> Outcomes:
    """Every way to finish the position's turn."""
    return _outcomes([position], position.tasks_left())


def move_values(positions: Iterable[GameState]) -> dict[Placement, float]:
    """For each legal move: this turn's score and all that is still to come, with the best play after it. Best first.

    The positions are one village in one turn, whose drawings so far may have served different tasks.
    """
    groups: dict[tuple[object, tuple[Task, ...]], list[tuple[Placement, GameState]]] = defaultdict(
        list
    )
    for position in positions:
        for move in position.legal_moves():
            after = position.with_drawing(move)
            groups[after.rolls, tuple(after.tasks_left())].append((move, after))
    values: dict[Placement, float] = {}
    for (_, tasks), members in groups.items():
        found = _outcomes([after for _, after in members], tasks)
        for number, (move, _) in enumerate(members):
            best = float(found.values[found.games.origins == number].max())
            values[move] = max(best, values.get(move, best))
    return dict(sorted(values.items(), key=lambda item: -item[1]))


def play_turn(
    position: GameState, carelessness: float = 0, rng: Generator | None = None
) -> GameState:
    """A way that is worse by `carelessness` points is e times less likely to be taken."""
    found = ways_on(position)
    whims = carelessness * rng.gumbel(size=len(found.values)) if rng else 0
    return after_way(position, found, int(np.argmax(found.values + whims)))


def after_way(position: GameState, found: Outcomes, way: int) -> GameState:
    village = village_masks.village_of(found.games.boards[way])
    new_cells = [cell for cell in village.drawn() if not position.village.cells[cell]]
    return next(ways_to_draw(position, new_cells, village))


def points_to_come(position: GameState) -> float:
    """For a position between two turns: the later turns' scores and all the squares."""
    return float(_outcomes([replace(position, turn=position.turn - 1)], []).points_to_come[0])


def _outcomes(positions: Sequence[GameState], tasks: Sequence[Task]) -> Outcomes:
    """The positions share their turn and its roll."""
    boards = np.array(
        [village_masks.board_of(position.village) for position in positions], np.uint32
    )
    bonuses = np.array(
        [sum(1 << BASIC.index(used) for used in position.bonuses_used) for position in positions]
    )
    turn, rolls = positions[0].turn, positions[0].rolls
    return outcomes(
        Games.starting_from(boards, bonuses), turn, rolls[turn], tasks, trained_network()
    )
