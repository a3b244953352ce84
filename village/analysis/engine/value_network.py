"""The points that a strong player can still expect from a village.

The estimate has two parts. `value_features.py` works out what the village would score if nothing
more were drawn. A small network, learnt by self-play, adds what the later drawings will gain.
"""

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

# The trained network, as `training/self_play.py` writes it.
WEIGHTS = Path(__file__).with_name("value.npz")
# The network is trained on points divided by this, so we multiply its output by this again.
POINTS_PER_UNIT = 10
# We judge this many villages at a time, which keeps their features in the processor's cache.
BATCH_VILLAGES = 1024


@dataclass(frozen=True)
class Network:
    """A multilayer perceptron with one output for each turn after which more will be drawn."""

    # Each tuple has one array for each layer, and the output layer is last.
    weights: tuple[Array, ...]
    biases: tuple[Array, ...]

    def __call__(self, features: Array, turn: int) -> Array:
        """Return the points that each village can expect to gain by drawing after `turn`."""
        *hidden_layers, output_layer = zip(self.weights, self.biases, strict=True)
        activations = features
        for weights, biases in hidden_layers:
            activations = np.maximum(activations @ weights + biases, 0)
        weights, biases = output_layer
        output = activations @ weights[:, turn] + biases[turn]
        return np.asarray(POINTS_PER_UNIT * output)

    def save(self, path: Path) -> None:
        """Write all the weights and then all the biases, as 16-bit floats."""
        arrays = (*self.weights, *self.biases)
        np.savez(path, *(array.astype(np.float16) for array in arrays))

    @classmethod
    def load(cls, path: Path) -> Network:
        with np.load(path) as stored:
            arrays = tuple(array.astype(np.float32) for array in stored.values())
        layer_count = len(arrays) // 2
        return cls(weights=arrays[:layer_count], biases=arrays[layer_count:])


@cache
def trained_network() -> Network:
    return Network.load(WEIGHTS)


class Outcomes(NamedTuple):
    """The ways to finish a turn. Each array has one entry for each way."""

    games: Games
    # What this turn scores.
    turn_scores: Array
    # What we expect the later turns and all the squares to score.
    points_to_come: Array

    @property
    def values(self) -> Array:
        return np.asarray(self.turn_scores + self.points_to_come)


def outcomes(
    games: Games,
    turn: int,
    roll: Roll,
    tasks: Sequence[Task],
    network: Network,
) -> Outcomes:
    """Return every way for each game to do the turn's remaining tasks, and what it is worth."""
    finished = ways_to_finish(games, turn, tasks)
    row_batches = []
    points_batches = []
    for start in range(0, len(finished.boards), BATCH_VILLAGES):
        batch = finished[start : start + BATCH_VILLAGES]
        rows, points_to_come = _judge(batch, turn, network)
        row_batches.append(rows)
        points_batches.append(points_to_come)
    return Outcomes(
        games=finished,
        turn_scores=turn_scores(np.concatenate(row_batches), turn, roll),
        points_to_come=np.concatenate(points_batches),
    )


def turn_scores(rows: Array, turn: int, roll: Roll) -> Array:
    """Return what each village scores with this roll, given what each of its rows scores."""
    best_on_offer = np.asarray(rows[:, rows_on_offer(roll)].max(1))
    if turn == SETUP:
        return np.zeros_like(best_on_offer)
    return best_on_offer


def _judge(games: Games, turn: int, network: Network) -> tuple[Array, Array]:
    """Return what each row scores at the end of the turn, and the points to come after the turn."""
    if turn == LAST_TURN:
        # Only the squares are still to score, so the answer is exact and needs no network.
        rows_by_project = [
            village_masks.row_points(games.boards[:, project]) for project in range(len(BASIC))
        ]
        return np.asarray(sum(rows_by_project)), village_masks.square_points(games.boards)
    features, rows, standing_points = describe(games.boards, games.bonuses, turn)
    return rows, standing_points + network(features, turn)
