"""A game written on our own sheet or on a board."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
from numpy.random import Generator

from training.simulator import games, signs
from training.simulator.boards import Board, rounded
from training.simulator.habits import Habit
from training.simulator.library import Split
from training.simulator.lists import Margins, WrittenList
from training.simulator.numbers import Scribe
from training.simulator.objects import lay_objects
from training.simulator.pens import Paper, centred
from training.simulator.player import Cell, Player
from training.simulator.printed_boards import printed_board
from training.simulator.printer import USUAL_PRINTING, Printing, print_page
from training.simulator.ruled_boards import ruled_board
from training.simulator.strokes import curve, line, unit, warped
from village.array_type import Array
from village.game.board import BASIC, CELLS, NEIGHBOURS, POINTS, SQUARE_POINTS, Project
from village.game.marks import Game
from village.game.rules import TURNS, Roll
from village.sheet import pages
from village.sheet.layout import CELL_BOXES, DRAWING_BOXES, GRID, TURN_BOXES

BOARDS = ("ours", "printed", "ruled")


def own_cells(place: pages.SheetPosition) -> list[Cell]:
    return [Cell(*map(place.on_page, boxes)) for boxes in zip(CELL_BOXES, DRAWING_BOXES, TURN_BOXES, strict=True)]


def board_cells(board: Board, inset: float = 0.12) -> list[Cell]:
    return [Cell(board.cell(cell, 0), board.cell(cell, inset)) for cell in CELLS]


def annotate(paper: Paper, cells: Sequence[Cell], groups: Sequence[Sequence[int]], player: Player) -> None:
    """What some players add while they count, and what their hands leave behind."""
    rng, habits = player.rng, player.habits
    for group in groups:
        pairs = [(a, b) for a in group for b in group if a < b and b in NEIGHBOURS[a]]
        for a, b in pairs if Habit.GROUP_LINKS in habits else ():
            player.link(paper, cells[a], cells[b])
        if Habit.GROUP_OUTLINES in habits and pairs:
            first, last = (cells[cell].whole for cell in pairs[0])
            inset = rng.uniform(0, 1.2)
            outline = rounded(first.x + inset, first.y + inset, *(np.array(last.corners[2]) - inset), passes=40)
            paper.draw(warped([outline], rng, 0.3, 0.15), player.pen)
        for cell in group if Habit.POINTS_MARKED in habits else ():
            whole = cells[cell].whole
            if POINTS[cell] and cells[cell].turn_box:
                points = centred(whole.x + 0.86 * whole.width, whole.y + 0.18 * whole.height, 2.6, whole.height * 0.18)
                if player.shading[2]:
                    paper.write(signs.stroke(50), points, player.pen, 1.6)
                else:
                    player.ring(paper, points)
    for _ in range(rng.integers(1, 7) if Habit.SMUDGED in habits else 0):
        x, y = rng.uniform(0.05, 0.95, 2) * paper.image.shape[1::-1] / paper.px_per_mm
        paper.smudge(x, y, rng.uniform(3, 9), rng.uniform(0.1, 0.55))


def _draw_village(paper: Paper, cells: Sequence[Cell], game: Game, player: Player) -> None:
    for cell, project, turn in zip(cells, game.village.cells, game.turns, strict=True):
        player.mark(paper, project, turn, cell)
    player.finish_lakes(paper, [cell for cell in CELLS if game.village.cells[cell] is Project.LAKE], cells)
    annotate(paper, cells, [group.cells for group in game.village.groups()], player)


def _as_written(game: Game, habits: frozenset[Habit]) -> Game:
    """The player's own count, as they put it down."""
    if Habit.RUNNING in habits and None not in game.scores[1:]:
        game = replace(game, scores=(None, *accumulate(score or 0 for score in game.scores[1:])))
    if Habit.SQUARES_COUNT in habits and game.squares:
        game = replace(game, squares=game.squares // SQUARE_POINTS)
    return game


def fill_in(
    paper: Paper, place: pages.SheetPosition, game: Game, player: Player, printing: Printing = USUAL_PRINTING
) -> None:
    layout = printing.layout
    _draw_village(paper, own_cells(place), game, player)
    scribe, values = Scribe(player, paper), _as_written(game, player.habits).marks()
    for mark, field in layout.number_boxes.items():
        value, boxes = values[mark], [place.on_page(box) for box in field]
        if isinstance(value, Roll):
            scribe.dice(value, boxes)
        elif isinstance(value, int) and value < 10 ** len(boxes):
            scribe.score(value, boxes)
    for project in BASIC:
        (tick_box,) = layout.fields[f"bonus.{project.word}"]
        paper.write(unit([line(0, 2, 1, 3, 3, 0)]), place.on_page(tick_box), player.pen, 0.9)
    scrawl = np.stack([np.linspace(0, 5, 18), np.zeros(18)], 1) + player.rng.normal(0, 0.3, (18, 2))
    if not printing.name:
        paper.write(unit([curve(scrawl)]), place.on_page(layout.name_box), player.pen, 0.75)


def played_sheet(
    game: Game,
    player: Player,
    rng: Generator,
    px_per_mm: float = 7,
    per_page: int | None = None,
    objects: int = 0,
    printing: Printing = USUAL_PRINTING,
    name: str | None = None,
) -> Array:
    """A full page, or the half cut from a page of two, on either paper. `objects` lie on its village.

    With a `name`, the sheet is printed for that player. Otherwise the player scrawls a name on it.
    """
    printing = printing._replace(name=name or printing.name)
    page = pages.plan_page(list(pages.Paper)[rng.integers(2)], per_page or int(rng.integers(1, 3)))
    paper = print_page(page, rng, px_per_mm * (1.3 if len(page.sheets) == 2 else 1), printing)
    if Habit.GHOSTS in player.habits:
        with paper.wiped_afterwards():
            fill_in(paper, page.sheets[0], games.play(rng), player.earlier_player(), printing)
    fill_in(paper, page.sheets[0], game, player, printing)
    if objects:
        lay_objects(paper, page.sheets[0].on_page(GRID), rng, objects)
    return np.ascontiguousarray(paper.image[:, : paper.image.shape[1] // len(page.sheets)])


def played_board(game: Game, player: Player, rng: Generator, split: Split, by_hand: bool, roomy: bool = True) -> Array:
    """The drawings, and the turn numbers if the game has any."""
    board = ruled_board(player, rng, 130) if by_hand else printed_board(rng, split, 130, roomy=roomy)
    return played_on(board, game, player, rng)


def board_with_lists(game: Game, lists: list[WrittenList], player: Player, rng: Generator, split: Split) -> Array:
    """Half are ruled by hand."""
    margins = Margins(lists, rng)
    if rng.random() < 0.5:
        board = ruled_board(player, rng, 130, room=margins.room)
    else:
        board = printed_board(rng, split, 130, roomy=False, room=margins.room)
    margins.write(board, player)
    return played_on(board, game, player, rng)


def played_on(board: Board, game: Game, player: Player, rng: Generator) -> Array:
    keep_clear_of_points(board, player)
    _draw_village(board.paper, board_cells(board), game, player)
    if rng.random() < 0.1:
        board.ring_group(rng)
    return board.paper.image


def turn_by_turn(
    game: Game, player: Player, rng: Generator, split: Split, kind: str, printing: Printing = USUAL_PRINTING
) -> Iterator[list[Array]]:
    """One of `BOARDS`, with only the drawings: first bare, and then for each turn after each of its drawings."""
    if kind == "ours":
        page = pages.plan_page(list(pages.Paper)[rng.integers(2)], 1)
        paper, cells = print_page(page, rng, 7, printing), own_cells(page.sheets[0])
    else:
        board = ruled_board(player, rng, 130) if kind == "ruled" else printed_board(rng, split, 130, roomy=True)
        paper, cells = board.paper, board_cells(board)
    yield [paper.image.copy()]
    for turn in TURNS:
        stages = []
        for cell in CELLS:
            if game.turns[cell] == turn:
                player.mark(paper, game.village.cells[cell], None, cells[cell])
                stages.append(paper.image.copy())
        yield stages


def keep_clear_of_points(board: Board, player: Player) -> None:
    """Nobody writes a turn number over points, unless they are printed faintly."""
    if board.bold_centres:
        player.habits -= {Habit.TURN_INSIDE}
    for cell, box in list(board.points.items())[:1]:
        whole = board.cell(cell, 0)
        corner = np.rint((np.array(box.centre) - whole.centre) / (0.32 * whole.width))
        if np.array_equal(corner, player.corner):
            player.corner = -player.corner
