"""Fit the estimate's model of where players draw, on simulated games, by expectation and maximisation."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from training.simulator import games
from training.simulator.library import Split
from training.simulator.strategies import FITTED
from village.array_type import Array
from village.game import village_masks
from village.game.board import PROJECTS
from village.game.game_state import GameState
from village.game.marks import Game
from village.scoring.weighing import choice_model

GAMES_OF_EACH_KIND, PLAY_STYLES, ROUNDS = 300, 10, 25
# Pulls each weight towards 0.
SHRINKAGE = 3.0


def _decisions(game: Game) -> Iterator[list[int]]:
    """For each drawing: the cell chosen, then the fields of `Decisions`, the board last."""
    position = GameState(tuple(filter(None, game.rolls)))
    while not position.is_over:
        moves, turn = position.legal_moves(), position.turn
        own = [move for move in moves if (game.turns[move.cell], game.village.cells[move.cell]) == (turn, move.project)]
        if not own:
            return
        on_offer = village_masks.mask_of(move.cell for move in moves if move[1:] == own[0][1:])
        board = [
            village_masks.mask_of(c for c, drawn in enumerate(position.village.cells) if drawn is p) for p in PROJECTS
        ]
        row = choice_model.scoring_row(turn, game.rolls[turn])
        yield [own[0].cell, on_offer, PROJECTS.index(own[0].project), turn, row, *board]
        position = position.play(own[0])


def _improved(weights: Array, index: Array, features: Array, chosen: Array, counts: Array) -> Array:
    """One step of Newton's method for one play style. `counts` is how much each offer's decision is its own."""
    probabilities = np.exp(choice_model.log_probabilities(index, features, weights[None])[:, 0])
    means = np.add.reduceat(features * probabilities[:, None], np.flatnonzero(np.diff(index, prepend=-1)))
    centred = features - means[index]
    slope = counts[chosen] @ centred[chosen] - SHRINKAGE * weights
    curvature = (centred * (counts * probabilities)[:, None]).T @ centred + SHRINKAGE * np.eye(len(weights))
    step = np.linalg.solve(curvature, slope)
    return np.asarray(weights + step / max(1, np.abs(step).max()))


def fit(played: list[Game]) -> choice_model.PlayStyles:
    table = np.array([[number, *row] for number, game in enumerate(played) for row in _decisions(game)])
    game_of, cell_chosen, on_offer, projects, turns, rows = table[:, :6].T
    decisions = choice_model.Decisions(
        table[:, 6:].astype(np.uint32), on_offer.astype(np.uint32), projects, turns, rows
    )
    index, cells, features = choice_model.offers(decisions)
    chosen = cells == cell_chosen[index]
    weights = np.zeros((PLAY_STYLES, len(choice_model.FEATURES)))
    # The games come kind by kind, so this gives each play style a start of its own.
    belonging = np.eye(PLAY_STYLES)[np.arange(len(played)) * PLAY_STYLES // len(played)]
    for _ in range(ROUNDS):
        for number, counts in enumerate(belonging[game_of[index]].T):
            weights[number] = _improved(weights[number], index, features, chosen, counts)
        by_game = np.add.reduceat(
            choice_model.log_probabilities(index, features, weights)[chosen],
            np.flatnonzero(np.diff(game_of, prepend=-1)),
        ) + np.log(belonging.mean(0))
        belonging = np.exp(by_game - np.logaddexp.reduce(by_game, axis=1, keepdims=True))
    return choice_model.PlayStyles(belonging.mean(0), weights)


def main() -> None:
    rng = Split.TRAIN.rng(3)
    fitted = fit([play(rng, games.random_rolls(rng)) for play in FITTED.values() for _ in range(GAMES_OF_EACH_KIND)])
    lines = ["# Written by training/fit_play_styles.py, from simulated games. One column for each play style."]
    for name, values in zip(("share", *choice_model.FEATURES), (fitted.shares, *fitted.weights.T), strict=True):
        lines.append(f"{name} = [{', '.join(f'{value:.3f}' for value in values)}]")
    choice_model.PLAY_STYLES.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
