"""What we know about each single mark of the likeliest game, for risk_features.py to draw on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import exp
from statistics import fmean
from typing import NamedTuple

import numpy as np

from village.game.board import CELL_NAMES
from village.game.marks import Field, Game, Mark, Value
from village.game.rules import SETUP
from village.reading.mark_classes import Figure, Shape
from village.reading.marks.drawing_costs import MEANINGS
from village.reading.marks.likeness import nearness
from village.reading.questions.ink import ink_cost
from village.reading.questions.searched_sheet import SearchedSheet
from village.reading.scan import Prediction
from village.scoring.breakdown import Breakdown
from village.scoring.findings import Slip


class Likeness(NamedTuple):
    """How much a drawing is like the project that we read, and like the project that a rival reads.

    The first four numbers are distances to the player's other drawings of those projects. The last
    two are the probabilities that the drawing has the rulebook's shape for each project. The
    defaults stand for a rival that turns no drawing into another project.
    """

    mean_to_ours: float = 0.0
    mean_to_theirs: float = 0.0
    nearest_of_ours: float = 0.0
    nearest_of_theirs: float = 0.0
    our_shape: float = 1.0
    their_shape: float = 1.0


class MarkFacts:
    """Answers questions about the marks of one sheet's likeliest game."""

    def __init__(self, searched: SearchedSheet) -> None:
        self._likeliest = searched.likeliest
        self._sheet = searched.likeliest.hypothesis.sheet
        game = searched.likeliest.game
        breakdown = searched.breakdown
        drawings = self._sheet.drawings
        labels = np.array([MEANINGS.index(project) for project in game.village.cells])
        self._groups = nearness(drawings.distances(labels), drawings.members(labels))
        # The value that we read for each mark.
        self.values = game.marks()
        self.hidden = set(self._sheet.view.covers)
        self.blamed = _blamed_marks(breakdown)
        self.of_blamed_turns = _marks_of_blamed_turns(game, breakdown)
        # The drawings that may have been made in the setup. No roll says which project they are.
        self.of_the_setup = {
            Mark(Field.DRAWING, cell)
            for cell, turns in breakdown.turns_by_cell.items()
            if SETUP in turns
        }

    def ink_lead_over(self, mark: Mark, value: Value) -> float:
        """Returns how much more the mark's ink looks like our value than like another, in nats."""
        cost_of_ours = ink_cost(mark, self.values[mark], self._likeliest)
        return ink_cost(mark, value, self._likeliest) - cost_of_ours

    def points_from(self, mark: Mark, value: Value) -> int:
        """Returns how far a number of points is from the number that we read, or else 0."""
        ours = self.values[mark]
        if mark.field is Field.TURN or not isinstance(ours, int) or not isinstance(value, int):
            return 0
        return abs(value - ours)

    def network_doubt(self, mark: Mark) -> float:
        """Returns the network's own probability that it misread the mark's least clear part.

        This is the probability before we compare the mark with the player's other marks. It is 1
        for a mark that the network never saw.
        """
        doubts = (1 - max(part.probabilities) for part in self._predictions(mark))
        return max(doubts, default=1.0)

    def scribble_probability(self, mark: Mark) -> float:
        unknown = Shape.UNKNOWN if mark.field is Field.DRAWING else Figure.UNKNOWN
        return max((part.probabilities[unknown] for part in self._predictions(mark)), default=0.0)

    def _predictions(self, mark: Mark) -> Sequence[Prediction]:
        view = self._sheet.view
        if mark.field is Field.DRAWING:
            return [view.drawings[mark.at]]
        return view.figures.get(mark, ())

    def likeness_of_first_drawing(self, changes: Mapping[Mark, Value]) -> Likeness:
        """Returns the likeness of the first drawing that the changes turn into another project."""
        for mark, value in changes.items():
            if mark.field is Field.DRAWING and value and self.values[mark]:
                cell = mark.at
                ours = MEANINGS.index(self.values[mark])
                theirs = MEANINGS.index(value)
                # The first classes of `Shape` are the rulebook's, in the order of `MEANINGS`.
                shapes = self._sheet.drawings.shapes[cell]
                return Likeness(
                    mean_to_ours=self._groups.mean[cell, ours],
                    mean_to_theirs=self._groups.mean[cell, theirs],
                    nearest_of_ours=self._groups.nearest[cell, ours],
                    nearest_of_theirs=self._groups.nearest[cell, theirs],
                    our_shape=shapes[ours],
                    their_shape=shapes[theirs],
                )
        return Likeness()

    def mean_doubt_about_drawings(self) -> float:
        """Returns the mean odds that a cell does not hold what its ink is most like."""
        # The cheapest reading costs 0, so it adds exactly 1 to each sum.
        ink = self._likeliest.hypothesis.ink
        return fmean(sum(exp(-cost) for cost in readings.values()) - 1 for readings in ink)

    def mean_doubt_about_numbers(self) -> float:
        """Returns the network's mean doubt about the numbers that we read from the sheet."""
        doubts = [
            self.network_doubt(mark)
            for mark in self._sheet.view.figures
            if self.values[mark] is not None and mark not in self._sheet.answers
        ]
        return fmean(doubts) if doubts else 0.0


def _blamed_marks(breakdown: Breakdown) -> set[Mark]:
    """Returns the marks that we would tell the player are wrong."""
    marks = set()
    for slip in breakdown.slips:
        if slip.cell:
            field = Field.TURN if slip.kind is Slip.TURN_NUMBER else Field.DRAWING
            marks.add(Mark(field, CELL_NAMES.index(slip.cell)))
        elif slip.kind is Slip.SQUARES:
            marks.add(Mark(Field.SQUARES))
        elif slip.kind is Slip.TOTAL:
            marks.add(Mark(Field.TOTAL))
        elif slip in breakdown.miscounts:
            marks.update(Mark(Field.SCORE, turn) for turn in slip.turns)
    return marks


def _marks_of_blamed_turns(game: Game, breakdown: Breakdown) -> set[Mark]:
    """Returns the roll, the drawings and the turn numbers of each turn in which we find a slip."""
    marks = set()
    for slip in breakdown.slips:
        for turn in slip.turns:
            marks.add(Mark(Field.ROLL, turn))
            for cell in game.cells_numbered(turn):
                marks.add(Mark(Field.DRAWING, cell))
                marks.add(Mark(Field.TURN, cell))
    return marks
