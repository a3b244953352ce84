"""The rows of the accuracy benchmark: each makes a photo from a seed, with the game that it shows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from numpy.random import Generator

from training.simulator import games
from training.simulator.camera import HARD, KITCHEN, Conditions, photograph
from training.simulator.library import Library, Split
from training.simulator.player import Player
from training.simulator.sheets import played_board, played_sheet
from village.scoring.game import NO_ROLLS, Field, Game, Mark, Value


@dataclass(frozen=True)
class Scene:
    jpeg: bytes
    # The game in full, and the part of it that is on the paper.
    truth: Game
    written: Game
    # What is typed beside the photo.
    given: dict[Mark, Value] = field(default_factory=dict)
    slip: int | None = None


def _own(library: Library, rng: Generator, truth: Game, written: Game, limits: Conditions = KITCHEN) -> Scene:
    page = played_sheet(written, Player(library, rng, messy=limits.hard), rng)
    return Scene(photograph(page, rng, limits).jpeg, truth, written)


def _numbered(library: Library, rng: Generator, game: Game, limits: Conditions = KITCHEN) -> Scene:
    """Turn numbers and dice. Half of the players write their scores too."""
    return _own(library, rng, game, games.without_scores(game) if rng.random() < 0.5 else game, limits)


def kitchen(library: Library, rng: Generator, _: Split) -> Scene:
    return _numbered(library, rng, games.play(rng))


def hard(library: Library, rng: Generator, _: Split) -> Scene:
    return _numbered(library, rng, games.play(rng), HARD)


def written(library: Library, rng: Generator, _: Split) -> Scene:
    game = games.play(rng)
    return _own(library, rng, game, games.without_turns(game))


def slip(library: Library, rng: Generator, _: Split) -> Scene:
    game, cell = games.with_wrong_project(games.play(rng), rng)
    return replace(_numbered(library, rng, game), slip=cell)


def _board(library: Library, rng: Generator, split: Split, by_hand: bool) -> Scene:
    game, tough = games.play(rng), rng.random() < 0.3
    page = played_board(games.without_turns(game), Player(library, rng, messy=tough), rng, split, by_hand)
    photo = photograph(page, rng, HARD if tough else replace(KITCHEN, fill=(0.55, 0.97)))
    given = {mark: value for mark, value in game.marks().items() if mark.field in (Field.ROLL, Field.SCORE)}
    return Scene(photo.jpeg, game, Game(game.village, NO_ROLLS), given)


def boards(library: Library, rng: Generator, split: Split) -> Scene:
    return _board(library, rng, split, by_hand=False)


def ruled(library: Library, rng: Generator, split: Split) -> Scene:
    return _board(library, rng, split, by_hand=True)


# Each row's maker and its number of sheets.
ROWS: dict[str, tuple[Callable[[Library, Generator, Split], Scene], int]] = {
    "kitchen": (kitchen, 500),
    "hard": (hard, 300),
    "written": (written, 300),
    "slip": (slip, 300),
    "boards": (boards, 300),
    "ruled": (ruled, 100),
}


def scene(row: str, seed: int, library: Library, split: Split) -> Scene:
    return ROWS[row][0](library, split.rng(2, list(ROWS).index(row), seed), split)
