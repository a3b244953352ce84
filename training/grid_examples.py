"""Patches of whole photos, for the network that finds where a grid's lines cross."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.random import Generator

from training.examples import MARGIN_MM, PAGE, PRINT_PX_PER_MM, Examples, conditions
from training.simulator import boards, games
from training.simulator.camera import photograph
from training.simulator.habits import Habit, training_habits
from training.simulator.library import Library, Split
from training.simulator.player import Cell, Player
from training.simulator.printed_boards import printed_board
from training.simulator.printer import any_printing, print_page
from training.simulator.ruled_boards import ruled_board
from training.simulator.sheets import fill_in
from village.array_type import Array
from village.game.board import COLUMNS, PROJECTS, ROWS
from village.scanner.coordinates import shrink
from village.scanner.locate.align import NODES_MM
from village.scanner.recognise.ink import ink_of
from village.scanner.recognise.networks import GRID_REACH_PX, GRID_STRIDE

PATCH_PX = 192
# Drawings that run along the lines are what most often hides a crossing, so more players have that habit here.
OVER_LINES_SHARE = 0.25


def _player(library: Library, rng: Generator, messy_share: float) -> Player:
    habits = training_habits(rng) | ({Habit.OVER_LINES} if rng.random() < OVER_LINES_SHARE else set())
    return Player(library, rng, rng.random() < messy_share, habits=habits)


def _grid_patches(image: Array, nodes_px: Array, rng: Generator, count: int) -> Examples:
    """Patches of a photo, and a map of where its grid's inner lines cross."""
    cell_px = np.linalg.norm(np.diff(nodes_px, axis=1), axis=2).mean()
    scale = min(1.15, np.exp(rng.uniform(np.log(22), np.log(80))) / cell_px)
    ink = ink_of(shrink(image, scale), GRID_REACH_PX)
    crossings = (nodes_px[1:-1, 1:-1].reshape(-1, 2) + 0.5) * scale - 0.5
    side = PATCH_PX // GRID_STRIDE
    pixels = np.stack(np.meshgrid(np.arange(side), np.arange(side)), -1)
    patches, maps = [], []
    for _ in range(count):
        low, high = nodes_px.min((0, 1)) * scale, nodes_px.max((0, 1)) * scale
        centre = rng.uniform(low, high) if rng.random() < 0.7 else rng.uniform(0, 1, 2) * ink.shape[::-1]
        matrix = cv2.getRotationMatrix2D(tuple(centre), rng.uniform(0, 360) if rng.random() < 0.3 else 0, 1)
        matrix[:, 2] += np.round(PATCH_PX / 2 - centre)
        patches.append(cv2.warpAffine(ink, matrix, (PATCH_PX, PATCH_PX)))
        spots = (crossings @ matrix[:, :2].T + matrix[:, 2]) / GRID_STRIDE
        maps.append(np.exp(-((pixels[:, :, None] - spots) ** 2).sum(-1).min(-1) / 2) * 255)
    return {"grid": np.stack(patches), "grid_y": np.stack(maps).astype(np.uint8)}


def from_own_sheet(library: Library, rng: Generator) -> Examples:
    printing = any_printing(rng)
    paper = print_page(PAGE, rng, PRINT_PX_PER_MM, printing)
    fill_in(paper, PAGE.sheets[0], games.play(rng), _player(library, rng, 0.6), printing)
    photo = photograph(paper.image, rng, conditions(rng, (800, 1400)))
    nodes_px = photo.where((NODES_MM.reshape(-1, 2) + MARGIN_MM) * PRINT_PX_PER_MM - 0.5)
    return _grid_patches(photo.image(), nodes_px.reshape(NODES_MM.shape), rng, 4)


def from_board(library: Library, rng: Generator, split: Split) -> Examples:
    """Some have another number of cells, or hold words."""
    shape = (ROWS, COLUMNS) if rng.random() < 0.93 else (int(rng.integers(4, 10)), int(rng.integers(7, 10)))
    player, by_hand = _player(library, rng, 0.4), rng.random() < 0.33
    board = ruled_board(player, rng, 72, shape) if by_hand else printed_board(rng, split, 72, shape, rng.random() < 0.6)
    wordy = shape != (ROWS, COLUMNS) or (not board.points and rng.random() < 0.25)
    for index in range(shape[0] * shape[1]):
        if wordy and rng.random() < 0.6:
            boards.fill_with_text(board, player, rng, index)
        elif rng.random() < 0.8:
            player.mark(board.paper, PROJECTS[rng.integers(4)], None, Cell(board.cell(index, 0), board.cell(index)))
    if shape == (ROWS, COLUMNS) and rng.random() < 0.2:
        board.ring_group(rng)
    long = max(board.paper.image.shape)
    photo = photograph(board.paper.image, rng, conditions(rng, (int(long * 0.8), int(long * 1.45))))
    nodes_px = photo.where(board.nodes_mm.reshape(-1, 2) * board.paper.px_per_mm - 0.5)
    return _grid_patches(photo.image(), nodes_px.reshape(board.nodes_mm.shape), rng, 4)
