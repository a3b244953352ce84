"""The points that a strong player can still expect from a village: a small network, learnt by self-play."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from village.analysis.engine.value_features import describe
from village.analysis.legal_moves import Games, ways_to_finish
from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC
from village.game.rules import LAST_TURN, SETUP, Roll, Task, rows_on_offer

WEIGHTS = Path(__file__).with_name("value.npz")
# The network's output is in units of this many points.
POINTS_PER_UNIT = 10
# So many villages are judged at a time, which keeps their features in the processor's cache.
BATCH = 1024


@dataclass(frozen=True)
class Network:
    """A multilayer perceptron with an output for each turn: what is still to be gained by drawing."""

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    def __call__(self, features: Array, turn: int) -> Array:
        values = features
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values = np.maximum(values @ weights + biases, 0)
        return np.asarray(
            POINTS_PER_UNIT * (values @ self.weights[-1][:, turn] + self.biases[-1][turn])
        )

    def save(self, path: Path) -> None:
        np.savez(path, *(array.astype(np.float16) for array in (*self.weights, *self.biases)))

    @classmethod
    def load(cls, path: Path) -> Network:
        with np.load(path) as stored:
            arrays = tuple(array.astype(np.float32) for array in stored.values())
        layers = len(arrays) // 2
        return cls(arrays[:layers], arrays[layers:])


@cache
def trained_network() -> Network:
    return Network.load(WEIGHTS)


class Outcomes(NamedTuple):
    """Ways to finish a turn, one in each row of these arrays."""

    games: Games
    turn_scores: Array
    # The later turns' scores and the squares, on average.
    points_to_come: Array

    @property
    def values(self) -> Array:
        return np.asarray(self.turn_scores + self.points_to_come)


def outcomes(
    games: Games, turn: int, roll: Roll, tasks: Sequence[Task], network: Network
) -> Outcomes:
    """Every way for each game to do the turn's remaining tasks, and what it is worth."""
    finished = ways_to_finish(games, turn, tasks)
    batches = [
        _judge(finished[start : start + BATCH], turn, network)
        for start in range(0, len(finished.boards), BATCH)
    ]
    rows, points_to_come = map(np.concatenate, zip(*batches, strict=True))
    return Outcomes(finished, turn_scores(rows, turn, roll), points_to_come)


def turn_scores(rows: Array, turn: int, roll: Roll) -> Array:
    """For villages whose rows score these points."""
    return np.asarray(rows[:, rows_on_offer(roll)].max(1) * (turn != SETUP))


def _judge(games: Games, turn: int, network: Network) -> tuple[Array, Array]:
    """What each row scores at the end of the turn, and the points to come after it."""
    if turn == LAST_TURN:
        rows = sum(
            village_masks.row_points(games.boards[:, project]) for project in range(len(BASIC))
        )
        return np.asarray(rows), village_masks.square_points(games.boards)
    features, rows, standing_points = describe(games.boards, games.bonuses, turn)
    return rows, standing_points + network(features, turn)
