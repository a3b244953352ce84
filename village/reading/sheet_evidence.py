"""From one view of a sheet, and a person's answers, to a cost for each reading of each mark."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from village.reading.classes import DIGITS, PLAIN, Figure
from village.reading.costs import MAX_COST, Costs
from village.reading.drawings import EMPTY, MEANINGS, Drawings
from village.reading.expected import expect
from village.reading.fields import BLANK, TurnNumber, as_costs, number_costs, roll_costs
from village.reading.figures import Figures
from village.reading.legend import Legend, legends
from village.reading.scan import Scan
from village.reading.verdict import Answers, NumberCosts, RollCosts
from village.scoring.board import CELLS, Project
from village.scoring.evidence import TIE_BREAK
from village.scoring.game import Field, Mark
from village.scoring.rules import DRAWINGS_AFTER, TURNS, Roll

DrawingCosts = tuple[dict[Project | None, float], ...]


class Context(NamedTuple):
    """What is known besides the ink. An answer replaces whatever was read, and `rolls` the sheet's own dice."""

    answers: Answers
    rolls: RollCosts | None
    costs: Costs


class SheetEvidence:
    """For a sheet that is one particular way up."""

    def __init__(self, scan: Scan, way_up: int, context: Context) -> None:
        self.way_up, self.view = way_up, scan.views[way_up]
        self.answers, self.costs = context.answers, context.costs
        self.drawings = Drawings(self.view.drawings, self.costs)
        self._numbers = Figures(self.view).numbers(self.costs.figure_weight)

        self._turn_figures = np.array([self._numbers.get(Mark(Field.TURN, cell), [BLANK])[0] for cell in CELLS])
        self.clear_numbers = round((self._turn_figures[:, : len(DIGITS)].sum(1) > PLAIN) @ self.drawings.marked)
        # Lines inside a drawing may plainly be some figure, but seldom plainly one digit.
        self.legible_numbers = float(self._turn_figures[:, : len(DIGITS)].max(1) ** 2 @ self.drawings.marked)
        self.is_numbered = self.clear_numbers >= self.costs.min_turn_numbers
        # The rules place the drawings of one turn that may then lack a number.
        self.is_fully_numbered = self.clear_numbers >= DRAWINGS_AFTER[-1] - DRAWINGS_AFTER[0]
        if not (self.is_numbered or scan.own_sheet):
            # With no box to be in, a few figures are likelier the board's own than turn numbers.
            self._turn_figures[:] = BLANK
        self.turn_numbers = self._turn_numbers()

        self.own_rolls = roll_costs(self._numbers, self.costs)
        self.rolls = tuple(self._roll(turn, (context.rolls or self.own_rolls)[turn]) for turn in TURNS)
        self.scores = tuple(self._number(Mark(Field.SCORE, turn)) for turn in TURNS)
        self.squares, self.total = self._number(Mark(Field.SQUARES)), self._number(Mark(Field.TOTAL))

        # One score that a person gives is that turn's points. All nine may be running totals, like the sheet's own.
        answered = {mark.at for mark in self.answers if mark.field is Field.SCORE}
        self.answered_gains = answered if len(answered) < len(TURNS) - 1 else set()
        self.running_totals = tuple(
            self._as_written(Mark(Field.SCORE, turn)) if turn in self.answered_gains else self.scores[turn]
            for turn in TURNS
        )

    def _roll(self, turn: int, read: Mapping[Roll, float]) -> Mapping[Roll, float]:
        if Mark(Field.ROLL, turn) not in self.answers:
            return read
        answer = self.answers[Mark(Field.ROLL, turn)]
        return {answer: 0.0} if isinstance(answer, Roll) else {}

    def _as_written(self, mark: Mark) -> NumberCosts:
        return number_costs(self._numbers.get(mark, ()), self.costs)

    def _number(self, mark: Mark) -> NumberCosts:
        if mark not in self.answers:
            return self._as_written(mark)
        answer = self.answers[mark]
        return {answer: 0.0} if isinstance(answer, int) else {}

    def _turn_numbers(self) -> tuple[TurnNumber, ...]:
        blank_weight = self.costs.blank_if_unnumbered
        if self.is_numbered:
            # How readily this player leaves a drawing without its number, by the rest of the sheet, and at least once.
            blanks = max(1.0, self._turn_figures[:, Figure.BLANK] @ self.drawings.marked)
            blank_weight = float(blanks) / self.clear_numbers
        return tuple(
            TurnNumber.answered(self.answers[mark])
            if (mark := Mark(Field.TURN, cell)) in self.answers
            else TurnNumber.read(figure, blank_weight, self.costs)
            for cell, figure in enumerate(self._turn_figures.tolist())
        )

    @cached_property
    def legends(self) -> list[Legend]:
        return legends(self.drawings, expect(self.drawings, self.turn_numbers, self.rolls, self.answers))

    def drawing_costs(self, legend: Legend) -> DrawingCosts:
        """By the ink alone, which includes whether the cell has a turn number."""
        costs, likelihoods = self.costs, np.exp(legend.fit)
        # No project is ever ruled out: one that would clear a player of two slips must still be found, and asked about.
        least = likelihoods[:, :EMPTY].max(1, keepdims=True) * np.exp(TIE_BREAK - MAX_COST)
        likelihoods[:, :EMPTY] = np.maximum(likelihoods[:, :EMPTY], least)
        if self.is_numbered:
            # A number that cannot be made out is as likely there as not.
            numbered = self._turn_figures[:, : len(DIGITS)].sum(1) + self._turn_figures[:, Figure.UNKNOWN] / 2
            likelihoods[:, :EMPTY] *= (numbered + (1 - numbered) * costs.drawing_without_number)[:, None]
        for mark in self.view.covers:
            if mark.field is Field.DRAWING:
                likelihoods[mark.at] += likelihoods[mark.at].max() * costs.under_cover
        return tuple(as_costs(dict(zip(MEANINGS, row, strict=True))) for row in likelihoods.tolist())
