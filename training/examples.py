"""Labelled examples for the networks, cut from simulated photos by the scanner's own functions."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator import boards, shapes
from training.simulator.camera import HARD, KITCHEN, Conditions, document_mode, photograph
from training.simulator.handwriting import Library, Split
from training.simulator.pens import Paper
from training.simulator.player import Player
from training.simulator.printed_boards import printed_board
from training.simulator.printer import print_page
from training.simulator.ruled_boards import ruled_board
from training.simulator.strokes import line, moved, scribble, unit
from village.scanner import crops
from village.scanner.align import NODES_MM
from village.scanner.arrays import Array, shrink
from village.scanner.ink import ink_of
from village.scanner.marks import DIGIT_BLANK, DIGIT_OTHER, DRAWING_BLANK, DRAWING_OTHER
from village.scanner.networks import GRID_REACH_PX, GRID_STRIDE
from village.scoring.board import CELL_NAMES, COLUMNS, PROJECTS, ROWS
from village.sheet.layout import CELL_BOXES, DIGIT_BOXES, FIELDS, SHEET, Box
from village.sheet.pages import Page, Placement

# Named arrays with one row an example. `name` holds the inputs and `name_y` their labels.
Examples = dict[str, Array]
PATCH_PX = 192
MARGIN_MM = 5


def _conditions(rng: Generator, long_side_px: tuple[int, int]) -> Conditions:
    base = replace(HARD, quality=(45, 85), bend=0.01) if rng.random() < 0.55 else KITCHEN
    return replace(
        base, long_side_px=long_side_px, fill=(0.92, 1), any_way_up=False, tilt_degrees=base.tilt_degrees * 0.8
    )


def _mark_cell(paper: Paper, player: Player, box: Box, rng: Generator) -> int:
    label = int(rng.choice(6, p=(0.21, 0.2, 0.2, 0.19, 0.17, 0.03)))
    if label != DRAWING_OTHER:
        player.draw(paper, None if label == DRAWING_BLANK else PROJECTS[label], box)
    elif rng.random() < 0.6:
        player.draw(paper, PROJECTS[rng.integers(4)], box)
        paper.write(scribble(rng), box, player.pen, player.drawing_size * 1.1, 0.02)
    else:
        paper.write(player.hand.doodle(), box, player.pen, player.drawing_size)
    if rng.random() < 0.03:
        speck = moved([line(0, 0, *rng.normal(0, 0.8, 2))], 1, *(box.centre + rng.normal(0, 4, 2)))
        paper.draw(speck, player.pen)
    return label


def _mark_digit(paper: Paper, player: Player, box: Box, rng: Generator, blank_share: float) -> int:
    if rng.random() < blank_share:
        player.digit(paper, None, box)
        return DIGIT_BLANK
    value = int(rng.integers(10))
    if rng.random() > 0.025:
        player.digit(paper, value, box)
        return value
    if rng.random() < 0.5:
        player.digit(paper, value, box)
        paper.write(scribble(rng), box, player.pen, 0.85)
    else:
        pair = moved(player.hand.digit(int(rng.integers(1, 3))), 1, -0.75, 0) + player.hand.digit(value)
        paper.write(unit(pair) if rng.random() < 0.7 else shapes.doodle(rng), box, player.pen, 0.95)
    return DIGIT_OTHER


def _flat_ink(image: Array, points_mm: Array, points_px: Array, rng: Generator, error_mm: float) -> Array:
    """Flattened by the known (rows, columns, 2) mesh of points, with the errors that locating leaves."""
    points_mm, points_px = points_mm.reshape(-1, 2), points_px.reshape(-1, 2)
    homography, _ = cv2.findHomography(crops.to_flat(points_mm + rng.normal(0, error_mm, 2)), points_px)
    flat = cv2.warpPerspective(
        image, homography, crops.FLAT_SIZE, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    )
    return ink_of(flat, crops.REACH_PX)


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
    page = Page(SHEET.width + 2 * MARGIN_MM, SHEET.height + 2 * MARGIN_MM, (Placement(MARGIN_MM, MARGIN_MM, 1),))
    paper, place = print_page(page, rng, 7), page.sheets[0].on_page
    # On a full page the same pen is thinner beside the print.
    thinner = rng.choice([1, 0.72])
    scanned = rng.random() < 0.06

    def new_player() -> Player:
        kind = str(rng.choice(["ballpoint", "pencil"])) if scanned else None
        player = Player(library, rng, rng.random() < 0.6, steady=False, kind=kind)
        player.pen = replace(player.pen, width_mm=player.pen.width_mm * thinner)
        player.pens = {key: replace(pen, width_mm=pen.width_mm * thinner) for key, pen in player.pens.items()}
        return player

    players = [new_player() for _ in range(3)]
    drawings, digits = [], []
    for name, cell in zip(CELL_NAMES, CELL_BOXES, strict=True):
        player, box = players[rng.integers(3)], FIELDS[f"symbol.{name}"][0]
        chance = rng.random()
        if chance < 0.1:
            box = Box(cell.x + 1.5, cell.y + 1.5, 15.5, 15.5)
        elif chance < 0.18:
            box = Box(box.x + rng.uniform(0, 4), box.y + rng.uniform(0, 5), 9, 9.5)
        drawings.append(_mark_cell(paper, player, place(box), rng))
    for name, box in DIGIT_BOXES:
        digits.append(_mark_digit(paper, players[rng.integers(3)], place(box), rng, 0.25 if "turn" in name else 0.1))

    photo = photograph(
        paper.image,
        rng,
        replace(KITCHEN, long_side_px=(1300, 1500), fill=(0.92, 1), blur_px=0.6)
        if scanned
        else _conditions(rng, (800, 1400)),
    )
    image = document_mode(photo.image(), rng) if scanned else photo.image()
    mesh_mm = np.stack(np.meshgrid(np.linspace(5, 125, 5), np.linspace(20, 180, 6)), -1).reshape(-1, 2)
    ink = _flat_ink(image, mesh_mm, photo.where((mesh_mm + MARGIN_MM) * 7 - 0.5), rng, 0.2)
    nodes_px = photo.where((NODES_MM.reshape(-1, 2) + MARGIN_MM) * 7 - 0.5).reshape(NODES_MM.shape)
    return {
        "drawings": crops.crops(ink, crops.OWN_DRAWING_WINDOWS, crops.DRAWING_PX),
        "drawings_y": np.array(drawings, np.uint8),
        "digits": crops.crops(ink, crops.DIGIT_WINDOWS, crops.DIGIT_PX),
        "digits_y": np.array(digits, np.uint8),
        **(_grid_patches(image, nodes_px, rng, 2) if rng.random() < 0.35 else {}),
    }


def from_board(library: Library, rng: Generator, split: Split) -> Examples:
    shape = (ROWS, COLUMNS) if rng.random() < 0.93 else (int(rng.integers(4, 10)), int(rng.integers(7, 10)))
    players = [Player(library, rng, rng.random() < 0.4, steady=False) for _ in range(3)]
    by_hand = rng.random() < 0.33
    board = (
        ruled_board(players[0], rng, 72, shape) if by_hand else printed_board(rng, split, 72, shape, rng.random() < 0.6)
    )
    wordy = shape != (ROWS, COLUMNS) or (not board.printed_points and rng.random() < 0.25)
    labels = []
    for index in range(shape[0] * shape[1]):
        player = players[rng.integers(3)]
        if wordy and rng.random() < 0.6:
            boards.fill_with_text(board, player, rng, index)
            labels.append(DRAWING_OTHER)
        else:
            labels.append(_mark_cell(board.paper, player, board.cell(index, rng.uniform(0.08, 0.16)), rng))
    if rng.random() < 0.2:
        board.ring_group(rng)
    long = max(board.paper.image.shape)
    photo = photograph(board.paper.image, rng, _conditions(rng, (int(long * 0.8), int(long * 1.45))))
    nodes_px = photo.where(board.nodes_mm.reshape(-1, 2) * board.paper.px_per_mm - 0.5).reshape(board.nodes_mm.shape)
    image = photo.image()
    examples = _grid_patches(image, nodes_px, rng, 4)
    if shape == (ROWS, COLUMNS):
        cells = crops.crops(
            _flat_ink(image, NODES_MM, nodes_px, rng, 0.3), crops.BOARD_DRAWING_WINDOWS, crops.DRAWING_PX
        )
        examples |= {"drawings": cells, "drawings_y": np.array(labels, np.uint8)}
        if not wordy:
            examples |= {"upright": cells[::2], "upright_y": np.zeros(len(cells[::2]), np.uint8)}
    return examples
