"""A game written on our own sheet or on a board, and sheets laid out on a table."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from training.simulator.handwriting import Split
from training.simulator.pens import Paper
from training.simulator.player import Player
from training.simulator.printed_boards import printed_board
from training.simulator.printer import print_page
from training.simulator.ruled_boards import ruled_board
from training.simulator.strokes import curve, line, unit
from village.scanner.arrays import Array
from village.scoring.board import BASIC, CELL_NAMES
from village.scoring.game import Game
from village.sheet import pages
from village.sheet.layout import FIELDS


def fill_in(paper: Paper, place: pages.Placement, game: Game, player: Player) -> None:
    boxes = {name: [place.on_page(box) for box in field] for name, field in FIELDS.items()}
    numbers = {"squares": game.squares, "total": game.total}
    for name, project, turn in zip(CELL_NAMES, game.village.cells, game.turns, strict=True):
        player.draw(paper, project, boxes[f"symbol.{name}"][0])
        numbers[f"turn.{name}"] = turn
    for turn, (roll, score) in enumerate(zip(game.rolls, game.scores, strict=True)):
        numbers[f"score.{turn}"] = score
        numbers |= {f"die.{turn}.{die}": face for die, face in enumerate(roll or (), 1)}
    for name, number in numbers.items():
        if number is not None:
            player.number(paper, number, boxes[name])
    for project in BASIC:
        paper.write(unit([line(0, 2, 1, 3, 3, 0)]), boxes[f"bonus.{project.word}"][0], player.pen, 0.9)
    scrawl = np.stack([np.linspace(0, 5, 18), np.zeros(18)], 1) + player.rng.normal(0, 0.3, (18, 2))
    paper.write(unit([curve(scrawl)]), boxes["name"][0], player.pen, 0.75)


def played_sheet(
    game: Game, player: Player, rng: Generator, px_per_mm: float = 7, per_page: int | None = None
) -> Array:
    """A full page, or the half cut from a page of two, on either paper."""
    page = pages.plan_page(list(pages.Paper)[rng.integers(2)], per_page or int(rng.integers(1, 3)))
    paper = print_page(page, rng, px_per_mm * (1.3 if len(page.sheets) == 2 else 1))
    fill_in(paper, page.sheets[0], game, player)
    return np.ascontiguousarray(paper.image[:, : paper.image.shape[1] // len(page.sheets)])


def played_board(game: Game, player: Player, rng: Generator, split: Split, by_hand: bool, roomy: bool = True) -> Array:
    board = ruled_board(player, rng, 130) if by_hand else printed_board(rng, split, 130, roomy=roomy)
    for cell, project in enumerate(game.village.cells):
        player.draw(board.paper, project, board.cell(cell, 0.12))
    if rng.random() < 0.1:
        board.ring_group(rng)
    return board.paper.image
