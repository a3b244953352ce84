"""Learn the engine's network by self-play: temporal-difference learning on villages between turns.

python -m training.self_play OUTPUT.npz --minutes 60
"""

from __future__ import annotations

import argparse
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from training.simulator.library import Split
from village.analysis.engine.value_features import describe, mean_turn_score
from village.analysis.engine.value_network import POINTS_PER_UNIT, Network, outcomes, turn_scores
from village.analysis.legal_moves import Games
from village.array_type import Array
from village.game import village_masks
from village.game.board import CELLS, PROJECTS
from village.game.rules import ALL_ROLLS, LAST_TURN, SETUP, TURNS, turn_tasks

HIDDEN_LAYERS = (192, 64)
GAMES_PER_ROUND = 400
# Examples are kept for so many rounds, and each is learnt from about so many times.
ROUNDS_KEPT, USES = 40, 8
BATCH, LEARNING_RATE, WEIGHT_DECAY = 256, 1e-3, 0.02
# The coach judges careless players too, so this share of the games is played badly.
CARELESS_SHARE = 0.5
# A careless player's whims, in points.
LEAST_WHIM, GREATEST_WHIM = 0.3, 12.0
# The last turns have few ways to be played, so their villages are tried with more rolls.
ROLLS_TRIED = (1, 2, 2, 1, 3, 3, 2, 4, 4, 4)
_ROLL_CHANCES = np.array([roll.ways for roll in ALL_ROLLS]) / 36


class Examples(NamedTuple):
    features: Array
    turns: Array
    targets: Array


class Players:
    """One for each game. A careless one likes some cells for some projects, and has a whim at each move."""

    def __init__(self, rng: Generator, count: int) -> None:
        self.rng = rng
        self.is_careless = rng.random(count) < CARELESS_SHARE
        self.whims = np.exp(rng.uniform(np.log(LEAST_WHIM), np.log(GREATEST_WHIM), count)) * self.is_careless
        self.likings = rng.normal(size=(count, len(PROJECTS) * len(CELLS))).astype(np.float32)
        # Some think mostly of this turn's score.
        self.haste = rng.exponential(1, count) * self.whims * (rng.random(count) < 0.3)

    def choose(self, games: Games, values: Array, scores: Array) -> Array:
        """The index of the way that each game's player takes."""
        who = games.origins
        drawn = village_masks.as_bits(games.boards).reshape(len(who), -1)
        liking = np.einsum("ij,ij->i", drawn, self.likings[who]) / 2
        whim = liking + self.rng.gumbel(size=len(who)) / 2
        return _best_of_each(who, values + self.whims[who] * whim + self.haste[who] * scores)


def _best_of_each(origins: Array, values: Array) -> Array:
    best = np.full(origins.max() + 1, -np.inf)
    np.maximum.at(best, origins, values.astype(float))
    winners = np.flatnonzero(values == best[origins])
    _, firsts = np.unique(origins[winners], return_index=True)
    return np.asarray(winners[firsts])


def play_round(rng: Generator, network: Network) -> tuple[Examples, float]:
    """What the games teach, and the mean total of those that were played with care."""
    count = GAMES_PER_ROUND
    players = Players(rng, count)
    games = Games.starting_from(np.zeros((count, len(PROJECTS)), np.uint32), np.zeros(count, int))
    totals, examples = np.zeros(count), []
    for turn in TURNS:
        rows = describe(games.boards, games.bonuses, turn).rows
        after = games[np.arange(count)]
        shape = (count, ROLLS_TRIED[turn])
        dice = _spread_rolls(rng, shape)
        gains = np.zeros(count)
        for number, roll in enumerate(ALL_ROLLS):
            rolled, tries = np.nonzero(dice == number)
            if not len(rolled):
                continue
            found = outcomes(games[rolled], turn, roll, turn_tasks(turn, roll), network)
            best = found.values[_best_of_each(found.games.origins, found.values)]
            # A control variate: what the roll scores with nothing drawn is known on average, so its noise is taken out.
            gains[rolled] += best - turn_scores(rows[rolled], turn, roll)
            goes_on = np.flatnonzero(np.isin(found.games.origins, rolled[tries == 0]))
            if len(goes_on):
                chosen = goes_on[
                    players.choose(found.games[goes_on], found.values[goes_on], found.turn_scores[goes_on])
                ]
                who = found.games.origins[chosen]
                after.boards[who], after.bonuses[who] = found.games.boards[chosen], found.games.bonuses[chosen]
                totals[who] += found.values[chosen] if turn == LAST_TURN else found.turn_scores[chosen]
        if turn != SETUP:
            examples += _examples(games, turn - 1, gains / ROLLS_TRIED[turn] + mean_turn_score(rows))
        games = after
    return Examples(*map(np.concatenate, zip(*examples, strict=True))), float(totals[~players.is_careless].mean())


def _spread_rolls(rng: Generator, shape: tuple[int, int]) -> Array:
    """(games, tries): indices of different rolls, each by its chance. This is systematic sampling."""
    count, tries = shape
    doubles_first = np.argsort([not roll.doubles for roll in ALL_ROLLS], kind="stable")
    points = (rng.random((count, 1)) + np.arange(tries) / tries) % 1
    return np.asarray(doubles_first[np.searchsorted(np.cumsum(_ROLL_CHANCES[doubles_first])[:-1], points)])


def _examples(games: Games, turn: int, points_to_come: Array) -> list[Examples]:
    """Each village as it is, and turned half round with houses and lakes swapped, which is the same game."""
    examples = []
    for boards, bonuses in ((games.boards, games.bonuses), half_turn(games.boards, games.bonuses)):
        features, _, standing_points = describe(boards, bonuses, turn)
        targets = (points_to_come - standing_points) / POINTS_PER_UNIT
        examples.append(Examples(features, np.full(len(boards), turn), targets.astype(np.float32)))
    return examples


def half_turn(boards: Array, bonuses: Array) -> tuple[Array, Array]:
    house, forest, lake, square = range(len(PROJECTS))
    turned = (village_masks.as_bits(boards)[..., ::-1] * village_masks.BITS).sum(-1, dtype=np.uint32)
    swapped_bonuses = bonuses & 1 << forest | (bonuses >> house & 1) << lake | (bonuses >> lake & 1) << house
    return turned[:, [lake, forest, house, square]], swapped_bonuses


class Learner:
    def __init__(self) -> None:
        inputs = describe(np.zeros((1, len(PROJECTS)), np.uint32), np.zeros(1, int), SETUP).features.shape[1]
        sizes = (inputs, *HIDDEN_LAYERS, LAST_TURN)
        self.layers = [torch.nn.Linear(*pair) for pair in pairwise(sizes)]
        parameters = [parameter for layer in self.layers for parameter in layer.parameters()]
        self.optimiser = torch.optim.AdamW(parameters, weight_decay=WEIGHT_DECAY, fused=True)

    def network(self) -> Network:
        weights = tuple(layer.weight.detach().numpy().T.copy() for layer in self.layers)
        return Network(weights, tuple(layer.bias.detach().numpy().copy() for layer in self.layers))

    def learn(self, batch: Examples, learning_rate: float) -> float:
        """One step. Returns the mean squared error, in points."""
        values, turns, targets = map(torch.from_numpy, batch)
        for layer in self.layers[:-1]:
            values = torch.relu(layer(values))
        predicted = self.layers[-1](values).gather(1, turns[:, None])[:, 0]
        loss = torch.nn.functional.mse_loss(predicted, targets)
        self.optimiser.param_groups[0]["lr"] = learning_rate
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return float(loss.item()) * POINTS_PER_UNIT**2


def train(output: Path, minutes: float) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    rng, learner = Split.TRAIN.rng(22), Learner()
    kept: list[Examples] = []
    rounds = 0
    while (progress := time.process_time() / (60 * minutes)) < 1:
        examples, mean_total = play_round(rng, learner.network())
        kept = [examples, *kept[: min(rounds // 4, ROUNDS_KEPT)]]
        errors = []
        for _ in range(USES * len(examples.turns) // 2 // BATCH):
            one_round = kept[rng.integers(len(kept))]
            picked = rng.integers(len(one_round.turns), size=BATCH)
            errors.append(
                learner.learn(Examples(*(column[picked] for column in one_round)), LEARNING_RATE * (1 - progress))
            )
        rounds += 1
        learner.network().save(output)
        print(f"{progress:.1%} round {rounds}: total {mean_total:.1f}, error {np.mean(errors):.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="written after every round")
    parser.add_argument("--minutes", type=float, default=60, help="of processor time")
    train(**vars(parser.parse_args()))
