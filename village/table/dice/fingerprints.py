"""Dice and villages as sets of bits, which are very quick to compare.

With these bits, we can sift a thousand games for one sheet in a millisecond.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from village.game.board import COLUMNS, PROJECTS, Project, Village
from village.game.marks import Rolls
from village.game.rules import ALL_ROLLS, SETUP, TURNS, dice_tasks

# A tally has this many bits for each kind of drawing, such as "a house in column 2", and sets one
# bit for each drawing of that kind. That is enough because a column has only five cells.
BITS_PER_KIND = 8


class DiceBits(NamedTuple):
    """The dice of a game, or the dice on a sheet."""

    # There is one bit for each turn, which is set if the turn has a roll.
    known_turns: int
    # There is one bit for each pair of a turn and a roll, which is set if the turn has that roll.
    rolls: int
    # For each turn, the drawings that the dice have asked for by then, as `_tally_bits` gives them.
    asked_by_turn: tuple[int, ...]

    @staticmethod
    @lru_cache(maxsize=256)
    def of(rolls: Rolls) -> DiceBits:
        known_turns = 0
        roll_bits = 0
        asked_by_turn = []
        drawings: list[tuple[Project, int]] = []
        for turn, roll in zip(TURNS, rolls, strict=True):
            if roll:
                known_turns |= 1 << turn
                roll_index = ALL_ROLLS.index(roll.ordered())
                roll_bits |= 1 << (turn * len(ALL_ROLLS) + roll_index)
            if roll and turn != SETUP:
                for task in dice_tasks(turn, roll):
                    if task.project:
                        drawings.append((task.project, task.column or 0))
            asked_by_turn.append(_tally_bits(drawings))
        return DiceBits(known_turns, roll_bits, tuple(asked_by_turn))

    def agreements(self, other: DiceBits) -> int:
        """Return the number of turns in which both sets of dice have the same roll."""
        return (self.rolls & other.rolls).bit_count()

    def clashes(self, other: DiceBits) -> int:
        """Return the number of turns in which the two sets of dice have different rolls."""
        shared_turns = (self.known_turns & other.known_turns).bit_count()
        return shared_turns - self.agreements(other)

    def fit_with(self, drawn: int, last_turn: int) -> int:
        """Return how well a village fits these dice, where `drawn` is the village's `drawn_bits`.

        Of the drawings that the dice ask for up to `last_turn`, we count those that the village
        has, and subtract those that it lacks. Even the right dice lose a few points, because a full
        column sends a drawing to another column.
        """
        asked = self.asked_by_turn[last_turn]
        present = (asked & drawn).bit_count()
        absent = asked.bit_count() - present
        return present - absent


def drawn_bits(village: Village) -> int:
    """Return how many drawings of each project each column has, for `DiceBits.fit_with`."""
    return _tally_bits(
        (project, cell % COLUMNS) for cell, project in enumerate(village.cells) if project
    )


def cell_bits(village: Village) -> int:
    """Return a set bit for each drawing. The bit's place stands for the cell and the project."""
    bits = 0
    for cell, project in enumerate(village.cells):
        if project:
            bits |= 1 << (cell * len(PROJECTS) + PROJECTS.index(project))
    return bits


def _tally_bits(drawings: Iterable[tuple[Project, int]]) -> int:
    """Return a tally of drawings, each of which is given as its project and its column.

    Three drawings of one kind set that kind's three lowest bits. The `&` of two tallies therefore
    holds the lower count of each kind. A square may go in any column, so all squares are one kind.
    """
    counts = Counter(
        PROJECTS.index(project) * COLUMNS + (0 if project is Project.SQUARE else column)
        for project, column in drawings
    )
    bits = 0
    for kind, count in counts.items():
        tally = 2 ** min(count, BITS_PER_KIND) - 1
        bits |= tally << (kind * BITS_PER_KIND)
    return bits
