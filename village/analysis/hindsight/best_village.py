"""The best village that we can find for a game's dice, when all the dice are known in advance.

This is a beam search. It plays the game forward one drawing at a time, and after each drawing it
keeps only the most promising villages. Nothing is random, so the same dice give the same village.

A village's *promise* is its points so far, plus what it would score in the remaining turns if
nothing more were drawn, plus what we hope from its squares.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil

import numpy as np

from village.analysis.hindsight.dice_lookahead import KnownDice, still_to_gain
from village.analysis.legal_moves import Games, LegalDrawings, do_tasks, legal_drawings
from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC, CELLS, COLUMNS, PROJECTS, Project, Row
from village.game.marks import Game, Rolls
from village.game.rules import SETUP, SQUARE_HOPES, Roll, Task
from village.game.village_masks import SQUARE

# How many villages the search keeps after each drawing. A wider beam is better, but slower.
BEAM_WIDTH_VILLAGES = 5000
# In each turn, the beam's width is the usual width times that turn's factor. The beam can be narrow
# late in a game, because by then few villages can still become the best.
WIDTH_FACTOR_BY_TURN = (1, 1, 1, 1.2, 1.3, 1.3, 1.1, 0.8, 0.4, 0.2)
# The *lookahead*, in `dice_lookahead.py`, guesses what the later drawings will add to a village. It
# is slow, so it judges only a shortlist that is this many times the beam's width.
SHORTLIST_WIDTHS = 12
# The lookahead's gain is only a guess, so we multiply it by this before adding it to the promise.
LOOKAHEAD_WEIGHT = 0.8
# One large odd number for each project. They mix the four masks of a board into one 64-bit hash.
_HASH_MULTIPLIERS = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93], np.uint64
)


@dataclass(frozen=True)
class _Beam(Games):
    """The games that the search still follows. Each array has one entry for each game."""

    # (games, rows): what each row of the village would score now.
    rows: Array
    # The sum of the finished turns' scores.
    points: Array
    # (games, drawings): the cells, in the order in which they were drawn.
    history: Array

    @staticmethod
    def before_setup() -> _Beam:
        """Return a beam that holds one game, in which nothing is drawn."""
        return _Beam(
            boards=np.zeros((1, len(PROJECTS)), np.uint32),
            bonuses=np.zeros(1, np.int16),
            origins=np.zeros(1, np.int16),
            rows=np.zeros((1, len(Row)), np.int16),
            points=np.zeros(1, np.int16),
            history=np.zeros((1, 0), np.int8),
        )


@lru_cache(maxsize=64)
def best_game(rolls: Rolls, width: int = BEAM_WIDTH_VILLAGES) -> Game:
    """Return the best legal game that the search finds for these rolls, with every turn number.

    Only the roll of the setup may be unknown. The search then draws the setup in any two cells, and
    the result has the setup roll that names the columns of those cells.
    """
    dice = KnownDice(rolls)
    beam = _Beam.before_setup()
    turn_of_each_drawing: list[int] = []
    for turn in dice.turns_from(SETUP):
        beam = _TurnSearch(dice, turn, width).play(beam)
        turn_of_each_drawing.extend(turn for _ in dice.tasks(turn))

    totals = beam.points + _hoped_square_points(beam.boards, game_is_over=True)
    winner = int(np.argmax(totals))
    cells_in_order = beam.history[winner].tolist()
    turn_of_cell = dict(zip(cells_in_order, turn_of_each_drawing, strict=True))
    setup_dice = [cell % COLUMNS + 1 for cell in cells_in_order[:2]]
    return Game(
        village=village_masks.village_of(beam.boards[winner].tolist()),
        rolls=(rolls[SETUP] or Roll(*setup_dice), *rolls[1:]),
        turns=tuple(map(turn_of_cell.get, CELLS)),
    )


class _TurnSearch:
    """The beam search within one turn."""

    def __init__(self, dice: KnownDice, turn: int, usual_width: int) -> None:
        self.dice = dice
        self.turn = turn
        self.width = ceil(usual_width * WIDTH_FACTOR_BY_TURN[turn])

    def play(self, beam: _Beam) -> _Beam:
        """Return the beam after the turn has been drawn and scored."""
        after = do_tasks(beam, self.dice.tasks(self.turn), self._draw)
        turn_points = self.dice.turn_points(after.rows, self.turn)
        return replace(after, points=after.points + turn_points)

    def _draw(self, beam: _Beam, task: Task, waiting: Sequence[Task]) -> _Beam:
        """Try every legal way to do the task, and return the most promising games."""
        drawings = legal_drawings(beam, self.turn, task)
        rows = beam.rows[drawings.parents]
        if task.project is not Project.SQUARE:
            rows += _row_gains(beam, drawings)

        square_points = _hoped_square_points(drawings.boards, game_is_over=False)
        promise = beam.points[drawings.parents] + square_points
        for later_turn in self.dice.turns_from(self.turn):
            promise += self.dice.turn_points(rows, later_turn)

        kept = self._best_drawings(drawings, promise, waiting)
        parents = drawings.parents[kept]
        new_cells = drawings.cells[kept].astype(np.int8)
        return _Beam(
            boards=drawings.boards[kept],
            bonuses=drawings.bonuses[kept],
            origins=beam.origins[parents],
            rows=rows[kept],
            points=beam.points[parents],
            history=np.column_stack([beam.history[parents], new_cells]),
        )

    def _best_drawings(
        self,
        drawings: LegalDrawings,
        promise: Array,
        waiting: Sequence[Task],
    ) -> Array:
        """Return the indices of the drawings to keep, with the best drawing first."""
        shortlist = _most_promising(drawings, promise, self.width * SHORTLIST_WIDTHS)
        if len(shortlist) <= self.width:
            return shortlist
        boards = drawings.boards[shortlist]
        bonuses = drawings.bonuses[shortlist]
        later_gain = still_to_gain(self.dice, boards, bonuses, self.turn, waiting)
        outlook = promise[shortlist] + LOOKAHEAD_WEIGHT * later_gain
        best_first = np.argsort(-outlook, kind="stable")
        return np.asarray(shortlist[best_first[: self.width]])


def _row_gains(beam: _Beam, drawings: LegalDrawings) -> Array:
    """Return an array (drawings, rows) of what each basic project's drawing adds to each row."""
    rows_by_project = [
        village_masks.row_points(beam.boards[:, project]) for project in range(len(BASIC))
    ]
    rows_before = np.stack(rows_by_project, axis=1)[drawings.parents, drawings.projects]
    each_drawing = np.arange(len(drawings.parents))
    changed_masks = drawings.boards[each_drawing, drawings.projects]
    return np.asarray(village_masks.row_points(changed_masks) - rows_before)


def _hoped_square_points(boards: Array, game_is_over: bool) -> Array:
    """Return what we expect from each village's squares. When the game is over, this is exact."""
    villages, cells = village_masks.each_cell(boards[:, SQUARE])
    kinds_beside = village_masks.kinds_beside(boards[villages], cells)
    most_kinds_possible = kinds_beside
    if not game_is_over:
        empty_neighbours = village_masks.AROUND[cells] & ~village_masks.occupied(boards)[villages]
        most_kinds_possible = kinds_beside + np.bitwise_count(empty_neighbours)
    can_score = most_kinds_possible >= len(BASIC)
    hopes = np.where(can_score, np.take(SQUARE_HOPES, kinds_beside), 0)
    return np.bincount(villages, weights=hopes, minlength=len(boards)).astype(float)


def _most_promising(drawings: LegalDrawings, promise: Array, count: int) -> Array:
    """Return the indices of up to `count` drawings, with the most promising drawing first.

    If several drawings give the same village with the same bonuses, only the best is kept.
    """
    hashes = drawings.boards.astype(np.uint64) @ _HASH_MULTIPLIERS
    hashes = (hashes + drawings.bonuses.astype(np.uint64)) * _HASH_MULTIPLIERS[0]
    # Many villages are equally promising. Breaking ties by the hash keeps a varied sample of them.
    # The tie-break is under 1/256 of a point, so it never outweighs a real difference.
    tie_break = (hashes >> 40) / 2**32
    ranks = -promise + tie_break

    # Sorting is slow, so we sort only the best drawings: twice `count`, to allow for duplicates.
    if len(ranks) > 2 * count:
        cutoff = np.partition(ranks, 2 * count)[2 * count]
        contenders = np.flatnonzero(ranks <= cutoff)
        best_first = contenders[np.argsort(ranks[contenders], kind="stable")]
    else:
        best_first = np.argsort(ranks, kind="stable")

    _, first_of_each_village = np.unique(hashes[best_first], return_index=True)
    return np.asarray(best_first[np.sort(first_of_each_village)[:count]])
