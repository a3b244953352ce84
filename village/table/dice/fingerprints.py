"""Dice and villages as sets of bits, so that one sheet is sifted against a thousand games in a millisecond."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from village.game.board import COLUMNS, PROJECTS, Project, Village
from village.game.marks import Rolls
from village.game.rules import ALL_ROLLS, SETUP, TURNS, dice_tasks

# Each kind of drawing is counted in this many bits, one for each drawing. A column has only five cells.
COUNT_BITS = 8


class DiceBits(NamedTuple):
    # A bit for each turn that has a roll; and one for each turn and roll.
    known: int
    rolls: int
    # For each turn, the drawings that the dice have asked for by then.
    asked: tuple[int, ...]

    @staticmethod
    @lru_cache(maxsize=256)
    def of(rolls: Rolls) -> DiceBits:
        known, which, asked = 0, 0, []
        drawings: list[tuple[Project, int]] = []
        for turn, roll in zip(TURNS, rolls, strict=True):
            if roll:
                known |= 1 << turn
                which |= 1 << (turn * len(ALL_ROLLS) + ALL_ROLLS.index(roll.ordered()))
            if roll and turn != SETUP:
                drawings += [
                    (task.project, task.column or 0)
                    for task in dice_tasks(turn, roll)
                    if task.project
                ]
            asked.append(_counted(drawings))
        return DiceBits(known, which, tuple(asked))

    def agreed(self, other: DiceBits) -> int:
        """The number of turns in which both have the same roll."""
        return (self.rolls & other.rolls).bit_count()

    def clashes(self, other: DiceBits) -> int:
        return (self.known & other.known).bit_count() - self.agreed(other)

    def lead(self, drawn: int, last_turn: int) -> int:
        """How many more of the drawings asked for are in a village than are not. Full columns cost a few."""
        asked = self.asked[last_turn]
        return 2 * (asked & drawn).bit_count() - asked.bit_count()


def drawn_bits(village: Village) -> int:
    """For `DiceBits.lead`: how many of each project each column has."""
    return _counted(
        (project, cell % COLUMNS) for cell, project in enumerate(village.cells) if project
    )


def cell_bits(village: Village) -> int:
    """A bit for each cell and its project."""
    drawn = ((cell, project) for cell, project in enumerate(village.cells) if project)
    return sum(1 << (cell * len(PROJECTS) + PROJECTS.index(project)) for cell, project in drawn)


def _counted(drawings: Iterable[tuple[Project, int]]) -> int:
    """From each drawing's project and column. A square may be in any column."""
    kinds = Counter(
        PROJECTS.index(project) * COLUMNS + (0 if project is Project.SQUARE else column)
        for project, column in drawings
    )
    return sum(
        (2 ** min(count, COUNT_BITS) - 1) << (kind * COUNT_BITS) for kind, count in kinds.items()
    )
