"""Labelled examples for the networks, cut from simulated photos by the scanner's own functions.

One player fills each sheet with marks at random, not with a game. A sheet's marks stay together, because a likeness
is learnt between marks in one hand.
"""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator import boards, shapes, signs
from training.simulator.camera import HARD, KITCHEN, Conditions, document_mode, photograph
from training.simulator.habits import Habit, training_habits
from training.simulator.handwriting import Hand, Motif
from training.simulator.lettering import print_ink, stamp
from training.simulator.library import Glyph, Library, Split
from training.simulator.numbers import Scribe, Written
from training.simulator.objects import lay_objects
from training.simulator.pens import Paper, centred
from training.simulator.player import Cell, Player
from training.simulator.printed_boards import printed_board
from training.simulator.printer import any_printing, print_page
from training.simulator.ruled_boards import ruled_board, table_board
from training.simulator.sheets import annotate, board_cells, keep_clear_of_points, own_cells
from training.simulator.strokes import line, moved, scribble
from village.array_type import Array
from village.game.board import CELLS, COLUMNS, NEIGHBOURS, POINTS, PROJECTS, ROWS
from village.game.marks import Field
from village.reading.mark_classes import OBJECTS, Figure, Shape
from village.scanner.locate.align import NODES_MM
from village.scanner.recognise import crops
from village.scanner.recognise.ink import ink_of
from village.scanner.recognise.networks import OBJECT_STRIDE
from village.sheet.layout import CELL_BOXES, CELL_HEIGHT, CELL_WIDTH, GRID, SHEET, Box, Layout
from village.sheet.pages import Page, SheetPosition
from village.sheet.printed_layouts import LAYOUT_1

# Named arrays whose first axis is the sheet.
Examples = dict[str, Array]
MARGIN_MM = 5
PAGE = Page(SHEET.width + 2 * MARGIN_MM, SHEET.height + 2 * MARGIN_MM, (SheetPosition(MARGIN_MM, MARGIN_MM, 1),))
PRINT_PX_PER_MM = 7
# The places of a number: hundreds, tens and units.
PLACES = 3
# The label of what no network is scored on.
IGNORED = -1


@dataclass
class _Marked:
    """What went into one cell. `motif` counts the sheet's motifs from 1, and is 0 where there is none."""

    shape: Shape
    motif: int = 0
    family: str = ""
    turn: Written | None = None
    points: Written | None = None


@dataclass
class _Sheet:
    player: Player
    paper: Paper
    cells: list[Cell]
    marked: list[_Marked] = field(default_factory=list)


def conditions(rng: Generator, long_side_px: tuple[int, int]) -> Conditions:
    base = replace(HARD, quality=(45, 85), bend=0.01) if rng.random() < 0.4 else KITCHEN
    tilt = base.tilt_degrees * 0.8
    return replace(base, long_side_px=long_side_px, fill=(0.92, 1), any_way_up=False, tilt_degrees=tilt)


def _sign(hand: Hand, rng: Generator) -> Motif:
    chance, characters = rng.random(), hand.characters()
    if chance < 0.5 and characters:
        motif = hand.character_motif(str(rng.choice(characters)), int(rng.integers(4)), rng.random() < 0.5)
        strokes = motif.make()
        return (
            hand.exemplar_motif(motif.shape, motif.family, strokes)
            if chance < 0.12 and isinstance(strokes, list)
            else motif
        )
    if chance < 0.63:
        letter = str(rng.choice(list(signs.CAPITALS)))
        return hand.exemplar_motif(Shape.SIGN, letter + "/", signs.capital(letter))
    if chance < 0.67:
        return hand.line_motif(rng.uniform(70, 95) if rng.random() < 0.5 else rng.uniform(0, 180))
    if chance < 0.72:
        return hand.digit_motif(int(rng.integers(1, 10)))
    if chance < 0.77 and (others := hand.library.get("other")):
        pool = others[str(rng.choice(sorted(others)))]
        return hand.exemplar_motif(Shape.SIGN, f"other/{rng.integers(10**9)}", pool[rng.integers(len(pool))])
    return hand.invented_motif()


def _fill_cells(sheet: _Sheet, rng: Generator, numbered: bool) -> None:
    player, paper = sheet.player, sheet.paper
    sign_count = int(rng.choice([0, 1, 3, 4, 6], p=(0.42, 0.2, 0.1, 0.13, 0.15)))
    if Habit.DIGIT_SIGNS in player.habits:
        sign_count = min(sign_count, 1)
    if player.artist:
        sign_count = 0
    motifs = [player.motifs[PROJECTS[index]] for index in rng.permutation(4)[: {0: 4, 1: 4, 3: 3}.get(sign_count, 0)]]
    motifs += [_sign(player.hand, rng) for _ in range(sign_count)]
    # Most villages are finished, some are photographed during play, and a few are blank.
    empty_share = rng.choice([0.2, rng.uniform(0.3, 0.95), 1], p=(0.87, 0.12, 0.01))
    for at, cell in enumerate(sheet.cells):
        chance, index = rng.random(), int(rng.integers(len(motifs)))
        # Real villages have groups, and an artist's lakes share a shore only where they touch.
        earlier_motifs = [sheet.marked[other].motif for other in NEIGHBOURS[at] if other < at]
        if player.artist and earlier_motifs and rng.random() < 0.4:
            index = (int(rng.choice(earlier_motifs)) - 1) % len(motifs)
        motif: Motif | None = motifs[index]
        turn = int(rng.integers(10)) if numbered and rng.random() < 0.95 else None
        if chance < empty_share:
            motif, index, turn = player.unused_motif, len(motifs), turn if rng.random() < 0.03 else None
        glyph: int | Glyph | None = turn
        if turn is not None and rng.random() < 0.025:
            letter = signs.capital(str(rng.choice(list("AEFHKMNRVWY"))))
            turn, glyph = Figure.UNKNOWN, [letter, scribble(rng), signs.stroke(0), signs.cross(rng)][rng.integers(4)]
        place = player.mark_as(paper, motif, player.pens[PROJECTS[index % 4]], glyph, cell)
        marked = _Marked(motif.shape, index + 1, motif.family) if motif else _Marked(Shape.BLANK)
        if chance > 0.985 and empty_share < 1:
            spoiler = scribble(rng) if motif else shapes.words(rng)
            paper.write(spoiler, cell.symbol, player.pen, player.drawing_size * 1.1, 0.02)
            marked = _Marked(Shape.UNKNOWN)
        if rng.random() < 0.03:
            speck = moved([line(0, 0, *rng.normal(0, 0.8, 2))], 1, *(cell.symbol.centre + rng.normal(0, 4, 2)))
            paper.draw(speck, player.pen)
        marked.turn = Written(turn, place) if place and turn is not None else None
        sheet.marked.append(marked)
    lakes = [cell for cell in CELLS if sheet.marked[cell].shape is Shape.LAKE]
    player.finish_lakes(paper, lakes, sheet.cells)
    drawn = [cell for cell in CELLS if 0 < sheet.marked[cell].motif <= len(motifs)]
    pairs = [(a, b) for a in drawn for b in NEIGHBOURS[a] if a < b and b in drawn and rng.random() < 0.35]
    annotate(paper, sheet.cells, pairs, player)


def _fill_numbers(player: Player, paper: Paper, layout: Layout, rng: Generator) -> list[list[Written]]:
    scribe, numbers = Scribe(player, paper, correcting=0.35), list[list[Written]]()
    for mark, field_boxes in layout.number_boxes.items():
        boxes = [PAGE.sheets[0].on_page(box) for box in field_boxes]
        if rng.random() < 0.06:
            numbers.append([])
        elif mark.field is Field.ROLL:
            faces = (
                rng.integers(1, 7, 2) if Habit.PIPS in player.habits or rng.random() < 0.4 else rng.integers(10, size=2)
            )
            faces[rng.random(2) < 0.012] = Figure.UNKNOWN
            numbers.append(scribe.dice(faces.tolist(), boxes))
        elif rng.random() < 0.015:
            whole = boxes[0]._replace(width=8 * len(boxes))
            spoiler = [scribble(rng), shapes.words(rng), signs.invented(rng)][rng.integers(3)]
            numbers.append([Written(Figure.UNKNOWN, paper.write(spoiler, whole, player.pen, 0.85))])
        else:
            ranges = [(0, 1), (1, 10), (10, 20), (10, 100)] if len(boxes) == 2 else [(10, 100)] * 3 + [(100, 160)]
            zeros = 0.25 if Habit.ZERO_SLASH in player.habits else 0.05
            low, high = ranges[rng.choice(4, p=(zeros, 0.55 - zeros, 0.17, 0.28))]
            numbers.append(scribe.score(int(rng.integers(low, high)), boxes))
    return numbers


def flattened(image: Array, points_mm: Array, points_px: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
    """By some known points of the sheet."""
    homography, _ = cv2.findHomography(crops.to_flat(points_mm.reshape(-1, 2)), points_px.reshape(-1, 2))
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, homography, crops.FLAT_SIZE, None, flags, cv2.BORDER_REPLICATE)


def _hidden(box: Box, objects: Array, paper: Paper) -> float:
    """The share of a box on the page that objects lie on."""
    (left, top), _, (right, bottom), _ = np.maximum(0, np.array(box.corners) * paper.px_per_mm).astype(int)
    return float((objects[top : bottom + 1, left : right + 1] > 0).mean())


def _scatter_objects(sheet: _Sheet, over: Box, rng: Generator) -> Array:
    """On some sheets. What they hide loses its label. Returns their map, as `lay_objects` does."""
    count = int(rng.choice([0, 1, 2, 4], p=(0.75, 0.08, 0.09, 0.08)))
    objects = lay_objects(sheet.paper, over, rng, count, scale=rng.uniform(0.6, 1.1))
    for cell, marked in zip(sheet.cells, sheet.marked, strict=True) if count else ():
        hidden = _hidden(cell.symbol, objects, sheet.paper)
        if hidden > 0.3:
            marked.motif = 0
        if hidden > 0.7:
            marked.shape = Shape.UNKNOWN
        if marked.turn and _hidden(marked.turn.box, objects, sheet.paper) > 0.4:
            marked.turn = None
    return objects


def _object_examples(flat: Array, flat_objects: Array, on_paper: Box) -> Examples:
    """`objects_y` is how much of each place each of `OBJECTS` hides, out of 255. `objects_at` is where that counts."""
    picture = crops.object_picture(flat)
    counted = np.zeros_like(flat_objects)
    crops.cut(counted, on_paper)[:] = 1
    layers = np.dstack([*(flat_objects == index + 1 for index in range(len(OBJECTS))), counted]) * np.uint8(255)
    size = (picture.shape[2] // OBJECT_STRIDE, picture.shape[1] // OBJECT_STRIDE)
    *kinds, at = (cv2.resize(layer, size, interpolation=cv2.INTER_AREA) for layer in cv2.split(layers))
    return {"objects": picture, "objects_y": np.stack(kinds), "objects_at": at}


def _within(point: tuple[float, float], window: Box) -> Array:
    """From 0 to 1 across and down the window."""
    return np.asarray((np.array(point) - window[:2]) / window[2:])


def _on_sheet(box: Box, cell: Cell, index: int) -> Box:
    """A box in a cell of any board, as it lies once the board is flattened to our sheet's grid."""
    target = CELL_BOXES[index]
    x, y = _within(box.centre, cell.whole) * target[2:] + target[:2]
    return centred(x, y, box.width * target.width / cell.whole.width, box.height * target.height / cell.whole.height)


def _cell_examples(sheet: _Sheet, ink: Array, rng: Generator) -> Examples:
    """`cells_y` is shape, motif and family. `cells_at` is the turn number's x, y and height in its crop, or -1."""
    labels, places, turns, turn_labels = [], [], [], []
    for index, (cell, marked, window) in enumerate(zip(sheet.cells, sheet.marked, crops.CELL_WINDOWS, strict=True)):
        labels.append((marked.shape, marked.motif, zlib.crc32(marked.family.encode()) >> 1))
        box = _on_sheet(marked.turn.box, cell, index) if marked.turn else None
        places.append((*_within(box.centre, window), max(box[2:]) / window.height) if box else (-1, -1, -1))
        shown = marked.points if marked.points and rng.random() < (0.1 if marked.turn else 0.5) else marked.turn
        if shown:
            box = _on_sheet(shown.box, cell, index)
        elif cell.turn_box and rng.random() < 0.4:
            box = _on_sheet(cell.turn_box, cell, index)._replace(height=6)
        else:
            x, y = CELL_BOXES[index].centre + rng.uniform(-7, 7, 2) * (1, 0.5 if cell.turn_box else 1)
            box = centred(x, y, 4, rng.uniform(3, 6))
        height = max(box[2:]) * rng.lognormal(0, 0.13)
        turns.append(crops.turn_crop(ink, box.centre + rng.normal(0, 0.45, 2), height))
        # A place picked at random may show the points, which are a digit but have no label.
        x, y = np.array(box.centre) - CELL_BOXES[index][:2]
        near_points = marked.points or (cell.turn_box and x > 14.5 and y < 6.5)
        turn_labels.append(shown.label if shown else IGNORED if near_points else Figure.BLANK)
    return {
        "cells": crops.cell_crops(ink),
        "cells_y": np.array(labels, np.int32),
        "cells_at": np.array(places, np.float32),
        "turns": np.stack(turns),
        "turns_y": np.array(turn_labels, np.int32),
    }


def _number_examples(numbers: list[list[Written]], ink: Array, layout: Layout) -> Examples:
    """`numbers_y` is each place's class, aligned right. `numbers_at` is its x and y in the crop."""
    labels = np.full((len(numbers), PLACES), Figure.BLANK, np.int32)
    places = np.zeros((len(numbers), PLACES, 2), np.float32)
    for index, (written, boxes) in enumerate(zip(numbers, layout.number_boxes.values(), strict=True)):
        window = crops.number_window(boxes)
        for place, figure in enumerate(written, PLACES - len(written)):
            labels[index, place] = figure.label
            places[index, place] = _within(figure.box.centre, PAGE.sheets[0].on_page(window))
    return {"numbers": crops.number_crops(ink, layout), "numbers_y": labels, "numbers_at": places}


def _reword(paper: Paper, rng: Generator) -> None:
    """Sheets of layout 1 differ in the words beside their boxes, so no network may lean on those."""
    for name, word in (("score.1", "score"), ("score.4", "score"), ("score.7", "score"), ("squares", "Squares")):
        box = PAGE.sheets[0].on_page(LAYOUT_1.fields[name][0])
        label = Box(box.x - 22, box.y + 1, 21.5, 6) if name == "squares" else Box(box.x - 1, box.y - 3, 18, 2.7)
        (left, top), _, (right, bottom), _ = (np.array(label.corners) * paper.px_per_mm).astype(int)
        paper.image[top:bottom, left:right] = 255
        x, height = (box.x - 7.5, 3) if name == "squares" else (label.centre[0], 1.3)
        stamp(paper, word, x, label.centre[1] + 0.3, height, "_ab_____.pfb", print_ink(rng.uniform(30, 130), 0))


def from_own_sheet(library: Library, rng: Generator) -> Examples:
    printing = any_printing(rng)
    layout = printing.layout
    paper, scanned = print_page(PAGE, rng, PRINT_PX_PER_MM, printing), rng.random() < 0.05
    if layout == LAYOUT_1 and rng.random() < 0.4:
        _reword(paper, rng)
    kind = str(rng.choice(["ballpoint", "pencil"])) if scanned else None
    player = Player(library, rng, rng.random() < 0.45, kind, training_habits(rng))
    # On a full page the same pen is thinner beside the print.
    thinner = rng.choice([1, 0.72])
    player.pen = replace(player.pen, width_mm=player.pen.width_mm * thinner)
    player.pens = {key: replace(pen, width_mm=pen.width_mm * thinner) for key, pen in player.pens.items()}
    sheet = _Sheet(player, paper, own_cells(PAGE.sheets[0]))
    if rng.random() < 0.12:
        sheet.cells = [
            cell._replace(symbol=Box(cell.whole.x + 1.5, cell.whole.y + 1.5, 15.5, 15.5)) for cell in sheet.cells
        ]
    if Habit.GHOSTS in player.habits:
        with paper.wiped_afterwards():
            earlier = player.earlier_player()
            _fill_cells(_Sheet(earlier, paper, sheet.cells), rng, numbered=True)
            _fill_numbers(earlier, paper, layout, rng)
    _fill_cells(sheet, rng, numbered=rng.random() < 0.78)
    numbers = _fill_numbers(player, paper, layout, rng)
    objects = _scatter_objects(sheet, PAGE.sheets[0].on_page(SHEET), rng)
    numbers = [
        [figure._replace(label=IGNORED) if _hidden(figure.box, objects, paper) > 0.2 else figure for figure in written]
        for written in numbers
    ]

    sharp = replace(KITCHEN, long_side_px=(1300, 1500), fill=(0.92, 1), blur_px=0.6)
    photo = photograph(paper.image, rng, sharp if scanned else conditions(rng, (850, 1400)))
    image = document_mode(photo.image(), rng) if scanned else photo.image()
    mesh_mm = np.stack(np.meshgrid(np.linspace(5, 125, 5), np.linspace(20, 180, 6)), -1).reshape(-1, 2)
    page_px = (mesh_mm + MARGIN_MM) * PRINT_PX_PER_MM - 0.5
    flat = flattened(image, mesh_mm + rng.normal(0, 0.2, 2), photo.where(page_px))
    ink = ink_of(flat, crops.REACH_PX)
    examples = _cell_examples(sheet, ink, rng) | _number_examples(numbers, ink, layout)
    return examples | _object_examples(flat, flattened(objects, mesh_mm, page_px, cv2.INTER_NEAREST), SHEET)


def _any_board(player: Player, rng: Generator, split: Split) -> boards.Board:
    chance = rng.random()
    if chance < 0.35:
        return table_board(player, rng, split, 96, labelled=chance < 0.17)
    return ruled_board(player, rng, 96) if chance < 0.55 else printed_board(rng, split, 96, roomy=False)


def _label_crops(board: boards.Board, image: Array, nodes_px: Array, rng: Generator) -> Array:
    """Five of a table's label cells, as the scanner sees them when it takes them for part of the village."""
    centres = np.array([label.centre for label in board.labels])
    before, after = (centres < board.nodes_mm.min((0, 1))).any(0), (centres > board.nodes_mm.max((0, 1))).any(0)
    across, down = before.astype(int) - after
    flat = flattened(image, NODES_MM + (across * CELL_WIDTH, down * CELL_HEIGHT), nodes_px)
    rows, columns = np.divmod(CELLS, COLUMNS)
    in_row, in_column = ~np.isin(rows - down, range(ROWS)), ~np.isin(columns - across, range(COLUMNS))
    chosen = rng.choice(np.flatnonzero(in_row ^ in_column), 5)
    return np.asarray(crops.upright_crops(ink_of(flat, crops.REACH_PX))[chosen])


def from_board(library: Library, rng: Generator, split: Split) -> Examples:
    """Also `upright` and `labels`: cells of the village and cells beside it, for the network that tells them apart."""
    habits = training_habits(rng) | ({Habit.TURN_INSIDE} if rng.random() < 0.12 else set())
    player = Player(library, rng, rng.random() < 0.35, habits=habits)
    board = _any_board(player, rng, split)
    keep_clear_of_points(board, player)
    sheet = _Sheet(player, board.paper, board_cells(board, rng.uniform(0.08, 0.16)))
    if Habit.GHOSTS in habits:
        with board.paper.wiped_afterwards():
            _fill_cells(_Sheet(player.earlier_player(), board.paper, sheet.cells), rng, rng.random() < 0.5)
    wordy = not board.points and rng.random() < 0.08
    if wordy:
        for index in CELLS:
            boards.fill_with_text(board, player, rng, index)
        sheet.marked = [_Marked(Shape.UNKNOWN) for _ in CELLS]
    else:
        _fill_cells(sheet, rng, numbered=rng.random() < (0.25 if Habit.DIGIT_SIGNS in habits else 0.65))
    for index, box in board.points.items():
        sheet.marked[index].points = Written(POINTS[index], box)
    if rng.random() < 0.15:
        board.ring_group(rng)
    first, last = board.nodes_mm[0, 0], board.nodes_mm[-1, -1]
    objects = _scatter_objects(sheet, Box(*first, *(last - first)), rng)

    long = max(board.paper.image.shape)
    photo = photograph(board.paper.image, rng, conditions(rng, (int(long * 0.7), int(long * 1.3))))
    page_px = board.nodes_mm.reshape(-1, 2) * board.paper.px_per_mm - 0.5
    image, nodes_px = photo.image(), photo.where(page_px)
    flat = flattened(image, NODES_MM + rng.normal(0, 0.3, 2), nodes_px)
    ink = ink_of(flat, crops.REACH_PX)
    examples = _cell_examples(sheet, ink, rng)
    examples |= _object_examples(flat, flattened(objects, NODES_MM, page_px, cv2.INTER_NEAREST), GRID)
    if wordy:
        examples["turns_y"][:] = IGNORED
        return examples
    if board.labels:
        examples["labels"] = _label_crops(board, image, nodes_px, rng)
    return examples | {"upright": crops.upright_crops(ink)[::2]}
