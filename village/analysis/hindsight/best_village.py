"""The best village for a game's dice, all known in advance: a beam search forward, with no chance in it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import permutations
from math import ceil

import numpy as np

from village.analysis.legal_moves import Games, do_tasks, legal_drawings
from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC, CELLS, COLUMNS, Project, Row
from village.game.marks import Game, Rolls
from village.game.rules import (
    BONUS_TURNS,
    SETUP,
    SQUARE_HOPES,
    Roll,
    Task,
    rows_on_offer,
    turn_tasks,
)
from village.game.village_masks import SQUARE

# Villages kept after each drawing, and the share of that in each turn: late in a game few can still win.
WIDTH, SHARE_BY_TURN = 5000, (1, 1, 1, 1.2, 1.3, 1.3, 1.1, 0.8, 0.4, 0.2)
# So many times the width are judged closely: by what the dice to come would add, and the bonuses, counted this much.
SHORTLIST, LOOKAHEAD, BONUS_LOOKAHEAD = 12, 0.8, 0.55
_SCRAMBLE = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93], np.uint64
)


@dataclass(frozen=True)
class _Beam(Games):
    """Games in progress, one in each row of these arrays."""

    # What each row of the village would score now.
    rows: Array
    points: Array
    # The cells in the order that they were drawn.
    history: Array


@lru_cache(maxsize=64)
def best_game(rolls: Rolls, width: int = WIDTH) -> Game:
    """A legal game with every turn number. Without a roll for the setup, the one that suits best is filled in."""
    return _Search(rolls, width).run()


class _Search:
    def __init__(self, rolls: Rolls, width: int) -> None:
        self.rolls, self.width = rolls, width

    def run(self) -> Game:
        nothing = np.zeros((1, len(Row)), np.int16)
        beam = _Beam(
            np.zeros((1, 4), np.uint32),
            nothing[:, 0],
            nothing[:, 0],
            nothing,
            nothing[:, 0],
            np.zeros((1, 0), np.int8),
        )
        turn_of_drawing: list[int] = []
        for turn in range(len(self.rolls)):
            beam = self._play(beam, turn)
            turn_of_drawing += [turn] * (beam.history.shape[1] - len(turn_of_drawing))
        winner = int(np.argmax(beam.points + _square_hopes(beam.boards, finished=True)))
        return self._game(
            beam.boards[winner].tolist(), beam.history[winner].tolist(), turn_of_drawing
        )

    def _game(self, board: list[int], drawn: list[int], turn_of_drawing: list[int]) -> Game:
        setup = self.rolls[SETUP] or Roll(drawn[0] % COLUMNS + 1, drawn[1] % COLUMNS + 1)
        turns = dict(zip(drawn, turn_of_drawing, strict=True))
        return Game(
            village_masks.village_of(board), (setup, *self.rolls[1:]), tuple(map(turns.get, CELLS))
        )

    def _tasks(self, turn: int) -> tuple[Task, ...]:
        roll = self.rolls[turn]
        return turn_tasks(turn, roll) if roll else (Task(None, None),) * 2

    def _play(self, beam: _Beam, turn: int) -> _Beam:
        def draw(before: _Beam, task: Task, waiting: Sequence[Task]) -> _Beam:
            return self._draw(before, turn, task, waiting)

        after = do_tasks(beam, self._tasks(turn), draw)
        return replace(after, points=after.points + self._turn_points(after.rows, turn))

    def _turn_points(self, rows: Array, turn: int) -> Array:
        roll = self.rolls[turn]
        if turn == SETUP or not roll:
            return np.zeros(len(rows), np.int16)
        return reduce(np.maximum, (rows[:, row] for row in rows_on_offer(roll)))

    def _draw(self, beam: _Beam, turn: int, task: Task, waiting: Sequence[Task]) -> _Beam:
        """Every way to do the task, and of those the most promising."""
        parents, cells, projects, boards, bonuses = legal_drawings(beam, turn, task)
        places = np.arange(len(parents))
        rows = beam.rows[parents]
        if task.project is not Project.SQUARE:
            before = np.stack(
                [village_masks.row_points(beam.boards[:, index]) for index in range(len(BASIC))], 1
            )
            rows += village_masks.row_points(boards[places, projects]) - before[parents, projects]
        promise = beam.points[parents] + _square_hopes(boards, finished=False)
        for later in range(turn, len(self.rolls)):
            promise += self._turn_points(rows, later)
        width = ceil(self.width * SHARE_BY_TURN[turn])
        kept = _best_distinct(boards, bonuses, promise, width * SHORTLIST)
        if len(kept) > width:
            promise = promise[kept] + LOOKAHEAD * self._still_to_gain(
                boards[kept], bonuses[kept], turn, waiting
            )
            kept = kept[np.argsort(-promise, kind="stable")[:width]]
        history = np.column_stack([beam.history[parents[kept]], cells[kept].astype(np.int8)])
        origins, points = beam.origins[parents[kept]], beam.points[parents[kept]]
        return _Beam(boards[kept], bonuses[kept], origins, rows[kept], points, history)

    def _still_to_gain(
        self, boards: Array, bonuses: Array, turn: int, waiting: Sequence[Task]
    ) -> Array:
        """What the dice still to come would add, were each drawing put greedily, and each project built alone."""
        tasks = [(turn, task) for task in waiting]
        tasks += [
            (later, task)
            for later in range(turn + 1, len(self.rolls))
            for task in self._tasks(later)
        ]
        gains, taken = np.zeros(len(boards)), village_masks.occupied(boards)
        as_bonus = np.zeros((len(boards), len(BASIC), len(BONUS_TURNS)))
        for index, project in enumerate(BASIC):
            own = [
                (when, task.column)
                for when, task in tasks
                if task.project is project and task.column is not None
            ]
            columns = village_masks.mask_of(
                cell for cell in CELLS if any(cell % COLUMNS == column for _, column in own)
            )
            keys = boards[:, index].astype(np.uint64) << 32 | taken & columns
            distinct, places = np.unique(keys, return_inverse=True)
            gain, drawn = self._greedy_gain(
                (distinct >> 32).astype(np.uint32), distinct.astype(np.uint32), own
            )
            gains += gain[places]
            if (unused := bonuses >> index & 1 == 0).any():
                as_bonus[unused, index] = self._bonus_gain(drawn[places][unused], taken[unused])
        left = len(BASIC) - int(bonuses[0]).bit_count()
        orders = permutations(range(len(BASIC)), left)
        ways = [
            sum(as_bonus[:, project, -1 - late] for late, project in enumerate(order))
            for order in orders
        ]
        return np.asarray(gains + BONUS_LOOKAHEAD * np.array(ways).max(0))

    def _bonus_gain(self, drawn: Array, taken: Array) -> Array:
        """(villages, bonus turns): the most that one more of a project would add, in any free cell."""
        free = taken[:, None] & village_masks.BITS == 0
        return np.stack(
            [
                (gains * free).max(1)
                for gains in self._gains(drawn, village_masks.BITS, BONUS_TURNS)
            ],
            1,
        )

    def _greedy_gain(
        self, drawn: Array, taken: Array, drawings: list[tuple[int, int]]
    ) -> tuple[Array, Array]:
        """What one project's drawings, each a turn and a column, would add; and its mask after them."""
        gains, places = np.zeros(len(drawn)), np.arange(len(drawn))
        for turn, column in drawings:
            bits = village_masks.BITS[column::COLUMNS]
            free = np.where(taken[:, None] & bits, 0, bits).astype(np.uint32)
            gain = np.where(free > 0, self._gains(drawn, bits, [turn])[0], -1)
            best = gain.argmax(1)
            gains += np.maximum(gain[places, best], 0)
            drawn, taken = drawn | free[places, best], taken | free[places, best]
        return gains, drawn

    def _gains(self, drawn: Array, bits: Array, turns: Iterable[int]) -> list[Array]:
        """For each turn, (masks, bits): what each bit would add to the game, were it drawn in that turn."""
        distinct, places = np.unique(drawn, return_inverse=True)
        rows = village_masks.row_points((distinct[:, None] | np.append(bits, np.uint32(0))).ravel())
        gains = []
        for turn in turns:
            worth = sum(self._turn_points(rows, later) for later in range(turn, len(self.rolls)))
            by_bit = np.reshape(worth, (len(distinct), -1))
            gains.append((by_bit[:, :-1] - by_bit[:, -1:])[places])
        return gains


def _square_hopes(boards: Array, finished: bool) -> Array:
    places, cells = village_masks.each_cell(boards[:, SQUARE])
    kinds = village_masks.kinds_beside(boards[places], cells)
    room = (
        0
        if finished
        else np.bitwise_count(village_masks.AROUND[cells] & ~village_masks.occupied(boards)[places])
    )
    hopes = np.where(kinds + room >= len(BASIC), np.take(SQUARE_HOPES, kinds), 0)
    return np.bincount(places, hopes, len(boards)).astype(float)


def _best_distinct(boards: Array, bonuses: Array, promise: Array, count: int) -> Array:
    """The places of the most promising, the best first, each village once. Ties go by a hash, which spreads them."""
    keys = (boards.astype(np.uint64) @ _SCRAMBLE + bonuses.astype(np.uint64)) * _SCRAMBLE[0]
    ranks = -promise + (keys >> 40) / 2**32
    near = (
        np.flatnonzero(ranks <= np.partition(ranks, 2 * count)[2 * count])
        if len(ranks) > 2 * count
        else None
    )
    order = (
        np.argsort(ranks, kind="stable")
        if near is None
        else near[np.argsort(ranks[near], kind="stable")]
    )
    _, firsts = np.unique(keys[order], return_index=True)
    return np.asarray(order[np.sort(firsts)[:count]])
