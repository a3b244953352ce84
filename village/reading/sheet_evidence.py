"""From one view of a sheet, and a person's answers, to a cost for each reading of each mark."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from math import inf
from typing import NamedTuple

import numpy as np

from village.game.board import CELLS, Project
from village.game.marks import Field, Mark
from village.game.rule_variants import RULEBOOK, Building, Rules
from village.game.rules import DRAWINGS_AFTER, LAST_TURN, TURNS, Roll
from village.reading.costs import MAX_COST, Costs
from village.reading.mark_classes import DIGITS, FIGURE_VALUES, PLAIN, Figure
from village.reading.marks.drawing_costs import EMPTY, MEANINGS, Drawings
from village.reading.marks.expected_drawings import expect
from village.reading.marks.field_costs import (
    BLANK,
    TurnNumber,
    as_costs,
    has_dice_sums,
    number_costs,
    roll_costs,
)
from village.reading.marks.figure_costs import Figures
from village.reading.marks.legend import Legend, legends
from village.reading.scan import Scan
from village.reading.sheet_reading import Answers, NumberCosts, RollCosts
from village.scoring.evidence import TIE_BREAK

DrawingCosts = tuple[dict[Project | None, float], ...]
# How often a turn number 10 is taken for each figure, by a network that knows only one figure at a time.
AS_TEN = np.array(
    [
        {0: 1, 1: 0.2, Figure.UNKNOWN: 1, Figure.BLANK: 0}.get(value, 0.02)
        for value in range(FIGURE_VALUES)
    ]
)


class Context(NamedTuple):
    """What is known besides the ink. An answer replaces whatever was read, and `rolls` the sheet's own dice."""

    answers: Answers
    rolls: RollCosts | None
    costs: Costs


class SheetEvidence:
    """For a sheet that is one particular way up."""

    def __init__(self, scan: Scan, view_index: int, context: Context) -> None:
        self.view_index, self.view, self.is_our_layout = (
            view_index,
            scan.views[view_index],
            scan.is_our_layout,
        )
        self.answers, self.costs = context.answers, context.costs
        self.drawings = Drawings(self.view.drawings, self.costs)
        self._numbers = Figures(self.view).numbers(self.costs.figure_weight)

        self._turn_figures = np.array(
            [self._numbers.get(Mark(Field.TURN, cell), [BLANK])[0] for cell in CELLS]
        )
        self.clear_numbers = round(
            (self._turn_figures[:, : len(DIGITS)].sum(1) > PLAIN) @ self.drawings.marked
        )
        # Lines inside a drawing may plainly be some figure, but seldom plainly one digit.
        self.legible_numbers = float(
            self._turn_figures[:, : len(DIGITS)].max(1) ** 2 @ self.drawings.marked
        )
        self.is_numbered = self.clear_numbers >= self.costs.min_turn_numbers
        # The rules place the drawings of one turn that may then lack a number.
        self.is_fully_numbered = self.clear_numbers >= DRAWINGS_AFTER[-1] - DRAWINGS_AFTER[0]
        if not (self.is_numbered or scan.is_our_layout):
            # With no box to be in, a few figures are likelier the board's own than turn numbers.
            self._turn_figures[:] = BLANK
        self.turn_numbers = self._turn_numbers()
        self._legends: dict[Rules, list[Legend]] = {}
        self._drawing_costs: dict[Legend, DrawingCosts] = {}

        self.own_rolls = roll_costs(self._numbers, self.costs, self.is_fully_numbered)
        rolls, self.summed_rolls = context.rolls or self.own_rolls, tuple[int, ...]()
        if has_dice_sums(self._numbers):
            given = context.rolls or ({},) * len(TURNS)
            rolls = tuple(theirs or own for theirs, own in zip(given, self.own_rolls, strict=True))
            unanswered = (turn for turn in TURNS if Mark(Field.ROLL, turn) not in self.answers)
            self.summed_rolls = tuple(
                turn for turn in unanswered if rolls[turn] and not given[turn]
            )
        self.rolls = tuple(self._roll(turn, rolls[turn]) for turn in TURNS)
        self._read_counts()

    def with_scores_of(self, scan: Scan, view_index: int) -> SheetEvidence:
        """For another view with the same drawings and dice. It shares this one's legends, and so its plans."""
        other = copy(self)
        other.view_index, other.view = view_index, scan.views[view_index]
        other._numbers = Figures(other.view).numbers(self.costs.figure_weight)
        other._read_counts()
        return other

    def _read_counts(self) -> None:
        self.scores = tuple(self._number(Mark(Field.SCORE, turn)) for turn in TURNS)
        self.squares, self.total = (
            self._number(Mark(Field.SQUARES)),
            self._number(Mark(Field.TOTAL)),
        )

        # One score that a person gives is that turn's points. All nine may be running totals, like the sheet's own.
        answered = {mark.at for mark in self.answers if mark.field is Field.SCORE}
        self.answered_gains = answered if len(answered) < len(TURNS) - 1 else set()
        self.running_totals = tuple(
            self._as_written(Mark(Field.SCORE, turn))
            if turn in self.answered_gains
            else self.scores[turn]
            for turn in TURNS
        )

    @property
    def cost(self) -> float:
        """Its view's. Where dice are given, a list that does not show them is unlikely to be the dice."""
        if not self.view.places:
            return self.view.cost
        listed = roll_costs(self._numbers, self.costs)
        pairs = (
            (own, next(iter(given)))
            for own, given in zip(listed, self.rolls, strict=True)
            if own and given
        )
        differences = (
            min(own.get(roll, inf), own.get(Roll(*roll[::-1]), inf)) for own, roll in pairs
        )
        return self.view.cost + sum(
            min(difference, self.costs.margin) for difference in differences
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

    def numbered_from_one(self) -> SheetEvidence | None:
        """The same sheet with 1 for the setup and 10 for the last turn, if its numbers are more like those."""
        figures, shifted = self._turn_figures, self._turn_figures.copy()
        shifted[:, :LAST_TURN] = figures[:, 1 : len(DIGITS)]
        shifted[:, LAST_TURN] = figures @ AS_TEN
        counts, usual = (self.drawings.marked @ figures)[2 : len(DIGITS)], np.diff(DRAWINGS_AFTER)
        # A 10 may pass for a 0 or a 1, so only the counts of 2 to 9 can tell.
        if not self.is_numbered or abs(counts - usual[:-1]).sum() > abs(counts - usual[1:]).sum():
            return None
        other = copy(self)
        other._turn_figures, other._legends = shifted / shifted.sum(1, keepdims=True), {}
        other.turn_numbers = other._turn_numbers()
        return other

    def legends(self, rules: Rules = RULEBOOK) -> list[Legend]:
        # No other misunderstanding changes much which projects a column holds.
        rules = Rules(rules.building) if rules.building is Building.OWN_COLUMN else RULEBOOK
        if rules not in self._legends:
            expected = expect(self.drawings, self.turn_numbers, self.rolls, self.answers, rules)
            self._legends[rules] = legends(self.drawings, expected)
        return self._legends[rules]

    def drawing_costs(self, legend: Legend) -> DrawingCosts:
        """By the ink alone, which includes whether the cell has a turn number."""
        if legend not in self._drawing_costs:
            self._drawing_costs[legend] = self._by_ink(legend)
        return self._drawing_costs[legend]

    def _by_ink(self, legend: Legend) -> DrawingCosts:
        costs, likelihoods = self.costs, np.exp(legend.fit)
        # No project is ever ruled out: one that would clear a player of two slips must still be found, and asked about.
        least = likelihoods[:, :EMPTY].max(1, keepdims=True) * np.exp(TIE_BREAK - MAX_COST)
        likelihoods[:, :EMPTY] = np.maximum(likelihoods[:, :EMPTY], least)
        if self.is_numbered:
            # A number that cannot be made out is as likely there as not.
            numbered = (
                self._turn_figures[:, : len(DIGITS)].sum(1)
                + self._turn_figures[:, Figure.UNKNOWN] / 2
            )
            likelihoods[:, :EMPTY] *= (numbered + (1 - numbered) * costs.drawing_without_number)[
                :, None
            ]
        for mark in self.view.covers:
            if mark.field is Field.DRAWING:
                likelihoods[mark.at] += likelihoods[mark.at].max() * costs.under_cover
        return tuple(
            as_costs(dict(zip(MEANINGS, row, strict=True))) for row in likelihoods.tolist()
        )
