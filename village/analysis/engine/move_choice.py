"""The engine: a strong player that does not know the later rolls.

The engine tries every way to finish the turn, which it calls an *ending*, and `value_network.py`
judges each ending. The *value* of an ending is this turn's score plus all the points that we expect
in the rest of the game. The value of a single move is the value of the best ending after it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from village.analysis.engine.value_network import Outcomes, outcomes, trained_network
from village.analysis.legal_moves import Games
from village.game import village_masks
from village.game.board import BASIC
from village.game.game_state import GameState, Placement, ways_to_draw
from village.game.rules import ALL_ROLLS, Task


class _TriedMove(NamedTuple):
    """A legal move, and the state after its drawing. That state is still in the same turn."""

    move: Placement
    after: GameState


@cache
def par() -> float:
    """Return the final total that the engine expects before the setup is rolled."""
    best_values = []
    for roll in ALL_ROLLS:
        setup = GameState(rolls=(roll,))
        best_values.append(turn_outcomes(setup).values.max())
    throws = [roll.ways for roll in ALL_ROLLS]
    return float(np.average(best_values, weights=throws))


def turn_outcomes(state: GameState) -> Outcomes:
    """Return every way to finish the current turn, with its value."""
    return _outcomes([state], state.tasks_left())


def move_values(states: Iterable[GameState]) -> dict[Placement, float]:
    """Return the value of each legal move, with the best move first.

    The states must be the same village in the same turn of one game. There can be several states
    because a drawing beside a full column may fit either die's task. The states then differ in
    which task is still to do.
    """
    # Moves that leave the same tasks to do are judged together, which is much faster.
    moves_by_tasks_left = defaultdict(list)
    for state in states:
        for move in state.legal_moves():
            after = state.with_drawing(move)
            tasks_left = tuple(after.tasks_left())
            moves_by_tasks_left[tasks_left].append(_TriedMove(move, after))

    values: dict[Placement, float] = {}
    for tasks_left, tried_moves in moves_by_tasks_left.items():
        states_after = [tried.after for tried in tried_moves]
        endings = _outcomes(states_after, tasks_left)
        ending_values = endings.values
        for index, (move, _) in enumerate(tried_moves):
            follows_move = endings.games.origins == index
            value = float(ending_values[follows_move].max())
            values[move] = max(value, values.get(move, value))
    best_first = sorted(values, key=values.__getitem__, reverse=True)
    return {move: values[move] for move in best_first}


def play_turn(state: GameState, carelessness: float = 0, rng: Generator | None = None) -> GameState:
    """Return the state after the engine has finished the turn.

    Without `rng`, the engine takes the best ending. With `rng`, it picks at random, and an ending's
    chance is proportional to exp(value / carelessness). Taking the highest value after adding
    Gumbel noise gives exactly those chances (the Gumbel-max trick).
    """
    endings = turn_outcomes(state)
    values = endings.values
    if rng:
        noise = rng.gumbel(size=len(values))
        values = values + carelessness * noise
    chosen = int(np.argmax(values))
    return state_after(state, endings, chosen)


def state_after(state: GameState, endings: Outcomes, index: int) -> GameState:
    """Finish the turn with the ending that has this index, and return the new state."""
    village = village_masks.village_of(endings.games.boards[index])
    new_cells = [cell for cell in village.drawn() if not state.village.cells[cell]]
    return next(ways_to_draw(state, new_cells, village))


def points_to_come(state: GameState) -> float:
    """Return the points that we expect from the remaining turns and from all the squares.

    `state` must have just finished a turn, and drawn nothing in the next one.
    """
    # The network judges a village at the end of a turn, so we step back into the finished turn.
    at_end_of_turn = replace(state, turn=state.turn - 1)
    return float(_outcomes([at_end_of_turn], tasks=[]).points_to_come[0])


def _outcomes(states: Sequence[GameState], tasks: Sequence[Task]) -> Outcomes:
    """Judge every way for each state to do the tasks. The states must share a turn and its roll."""
    boards = [village_masks.board_of(state.village) for state in states]
    bonuses = [_bonus_bits(state) for state in states]
    games = Games.starting_from(np.array(boards, np.uint32), np.array(bonuses))
    turn = states[0].turn
    roll = states[0].rolls[turn]
    return outcomes(games, turn, roll, tasks, trained_network())


def _bonus_bits(state: GameState) -> int:
    return sum(1 << BASIC.index(project) for project in state.bonuses_used)
