"""Gives a cost to each reading of each mark, from one view of a sheet and a person's answers."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game.board import CELLS, NEIGHBOURS, Project
from village.game.marks import Field, Mark
from village.game.rule_variants import RULEBOOK, Building, Rules
from village.game.rules import DRAWINGS_AFTER, LAST_TURN, TURNS, Roll
from village.reading.costs import MAX_COST, Costs
from village.reading.mark_classes import CLEAR_PROBABILITY, DIGITS, FIGURE_VALUES, Figure
from village.reading.marks.drawing_costs import EMPTY, MEANINGS, Drawings
from village.reading.marks.expected_drawings import expect
from village.reading.marks.field_costs import (
    BLANK,
    TurnNumber,
    as_costs,
    cost_in_either_order,
    has_dice_sums,
    number_costs,
    roll_costs,
)
from village.reading.marks.figure_costs import Figures
from village.reading.marks.legend import Legend, legends
from village.reading.scan import Scan
from village.reading.sheet_reading import Answers, NumberCosts, RollCosts, cheapest
from village.scoring.evidence import TIE_BREAK
from village.scoring.search.game_search import MAX_UNNUMBERED_DRAWINGS

# For each cell, the cost of each project that the cell may hold. `None` means an empty cell.
DrawingCosts = tuple[dict[Project | None, float], ...]


def _likelihoods_of_ten() -> Array:
    """Returns, for each class of figure, how well that class suits a turn number "10".

    The network reads only one figure in a cell, so it mostly sees the 0 or a scribble.
    """
    likelihoods = np.full(FIGURE_VALUES, 0.02)
    likelihoods[0] = 1
    likelihoods[1] = 0.2
    likelihoods[Figure.UNKNOWN] = 1
    likelihoods[Figure.BLANK] = 0
    return likelihoods


LIKELIHOODS_OF_TEN = _likelihoods_of_ten()
# A sheet is fully numbered if it has this many clear turn numbers, which is all but two. The rules
# can work out the turns of the two drawings that may still lack a number.
MIN_NUMBERS_IF_FULLY_NUMBERED = DRAWINGS_AFTER[-1] - DRAWINGS_AFTER[0]


class Context(NamedTuple):
    """What we know about a sheet besides its ink."""

    # An answer replaces whatever was read for its mark.
    answers: Answers
    # The table's dice, if they are to replace the dice that are written on the sheet.
    rolls: RollCosts | None
    costs: Costs


class SheetEvidence:
    """The costs of the readings of every mark in one view of a sheet."""

    def __init__(self, scan: Scan, view_index: int, context: Context) -> None:
        self.view_index = view_index
        self.view = scan.views[view_index]
        self.is_our_layout = scan.is_our_layout
        self.answers = context.answers
        self.costs = context.costs
        self.drawings = Drawings(self.view.drawings, self.costs)
        self._numbers = Figures(self.view).numbers(self.costs.figure_weight)
        self._legends: dict[Rules, list[Legend]] = {}
        self._drawing_costs: dict[Legend, DrawingCosts] = {}
        self._read_turn_numbers()
        self._read_rolls(context.rolls)
        self._read_counts()

    def _read_turn_numbers(self) -> None:
        """Decides whether the player numbers their drawings, and reads each cell's number."""
        figures = []
        for cell in CELLS:
            # A turn number is a field with a single figure.
            field = self._numbers.get(Mark(Field.TURN, cell))
            figures.append(field[0] if field else BLANK)
        # The probabilities of each cell's turn number, with shape (cells, figure values).
        self._turn_figures = np.array(figures)
        digits = self._turn_figures[:, : len(DIGITS)]
        marked = self.drawings.marked

        # How many drawings clearly have some digit beside them.
        self._clear_numbers = round((digits.sum(1) > CLEAR_PROBABILITY) @ marked)
        # Roughly how many drawings have a number whose digit we can also name. This count is
        # stricter: the lines inside a drawing may look clearly like some digit, but the network is
        # seldom sure which digit.
        legibility = digits.max(1) ** 2
        self.legible_numbers = float(legibility @ marked)
        self.is_numbered = self._clear_numbers >= self.costs.min_turn_numbers
        self.is_fully_numbered = self._clear_numbers >= MIN_NUMBERS_IF_FULLY_NUMBERED
        if not self.is_numbered and not self.is_our_layout:
            # A board that we did not print has no boxes for turn numbers. A few figures in its
            # cells are likelier to be part of the board than to be turn numbers.
            self._turn_figures[:] = BLANK
        self.turn_numbers = self._turn_numbers()

    def _read_rolls(self, table_rolls: RollCosts | None) -> None:
        """Reads each turn's roll from an answer, or else the table's dice, or else the sheet."""
        self.written_rolls = roll_costs(self._numbers, self.costs, self.is_fully_numbered)
        rolls = list(table_rolls or self.written_rolls)
        summed_rolls = []
        if has_dice_sums(self._numbers):
            # The sheet's sums stand in for any roll that the table does not know.
            for turn in TURNS:
                if table_rolls and table_rolls[turn]:
                    continue
                rolls[turn] = self.written_rolls[turn]
                if rolls[turn] and Mark(Field.ROLL, turn) not in self.answers:
                    summed_rolls.append(turn)
        # The turns whose roll is known only by its sum.
        self.summed_rolls = tuple(summed_rolls)
        self.rolls = tuple(self._roll(turn, rolls[turn]) for turn in TURNS)

    def _read_counts(self) -> None:
        """Reads the player's own count: the turn scores, the squares and the total."""
        self.scores = tuple(self._number(Mark(Field.SCORE, turn)) for turn in TURNS)
        self.squares = self._number(Mark(Field.SQUARES))
        self.total = self._number(Mark(Field.TOTAL))

        # When a person gives a score, they mean the points of that turn, even on a sheet of running
        # totals. But a person who gives all nine scores may be copying running totals.
        answered_turns = {mark.at for mark in self.answers if mark.field is Field.SCORE}
        is_every_score_answered = len(answered_turns) >= len(TURNS) - 1
        # The turns whose answer is surely the turn's own points (its *gain*), and not a total.
        self.answered_gains = set() if is_every_score_answered else answered_turns

        # The readings of the score boxes that apply if the boxes hold running totals.
        running_totals = list(self.scores)
        for turn in TURNS:
            if turn in self.answered_gains:
                running_totals[turn] = self._written_number(Mark(Field.SCORE, turn))
        self.running_totals = tuple(running_totals)

    def with_scores_of(self, scan: Scan, view_index: int) -> SheetEvidence:
        """Returns the evidence for another view that has the same drawings and dice as this view.

        The copy shares this object's legends. The search remembers its work on the drawings by
        legend, so it does not have to repeat that work for the copy.
        """
        other = copy(self)
        other.view_index = view_index
        other.view = scan.views[view_index]
        other._numbers = Figures(other.view).numbers(self.costs.figure_weight)
        other._read_counts()
        return other

    @property
    def cost(self) -> float:
        """The cost of supposing that this view is the right view of the sheet.

        A view may suppose that a handwritten list beside the board holds the dice. If we know the
        dice from the table or from answers, and the list does not show them, then the list is
        probably something else. So each roll that differs adds to the cost.
        """
        if not self.view.places:
            return self.view.cost
        listed_rolls = roll_costs(self._numbers, self.costs)
        differences = []
        for listed, known in zip(listed_rolls, self.rolls, strict=True):
            known_roll = cheapest(known)
            if listed and known_roll:
                difference = cost_in_either_order(listed, known_roll)
                differences.append(min(difference, self.costs.margin))
        return self.view.cost + sum(differences)

    def _roll(self, turn: int, readings: Mapping[Roll, float]) -> Mapping[Roll, float]:
        """Returns a person's answer about the turn's roll if there is one, or else `readings`."""
        mark = Mark(Field.ROLL, turn)
        if mark not in self.answers:
            return readings
        answer = self.answers[mark]
        return {answer: 0.0} if isinstance(answer, Roll) else {}

    def _written_number(self, mark: Mark) -> NumberCosts:
        return number_costs(self._numbers.get(mark, ()), self.costs)

    def _number(self, mark: Mark) -> NumberCosts:
        """Returns a person's answer about the number if there is one, or else what the ink says."""
        if mark not in self.answers:
            return self._written_number(mark)
        answer = self.answers[mark]
        return {answer: 0.0} if isinstance(answer, int) else {}

    def _turn_numbers(self) -> tuple[TurnNumber, ...]:
        blank_weight = self.costs.blank_if_unnumbered
        if self.is_numbered:
            # The rest of the sheet shows how often this player leaves a drawing without its number.
            # We count at least one such drawing, so that a missing number is never ruled out.
            blanks = self._turn_figures[:, Figure.BLANK] @ self.drawings.marked
            blank_weight = float(max(1.0, blanks)) / self._clear_numbers
        numbers = []
        for cell, figure in enumerate(self._turn_figures.tolist()):
            mark = Mark(Field.TURN, cell)
            if mark in self.answers:
                numbers.append(TurnNumber.answered(self.answers[mark]))
            else:
                numbers.append(TurnNumber.read(figure, blank_weight, self.costs))
        if self.is_numbered and not self.is_our_layout:
            return self._allowing_for_strays(numbers)
        return tuple(numbers)

    def _allowing_for_strays(self, numbers: list[TurnNumber]) -> tuple[TurnNumber, ...]:
        """Returns the turn numbers, with less trust in those beside a drawing that lacks its own.

        Another board has no box for the number, so a player may write it across the cell's line.
        We then see the number in the wrong cell, and that cell's own number goes unread.
        """
        lacking = [
            cell
            for cell in CELLS
            if numbers[cell].face_value is None and self.drawings.marked[cell] > CLEAR_PROBABILITY
        ]
        if len(lacking) > MAX_UNNUMBERED_DRAWINGS:
            # This player often leaves a number out, so a missing number is no sign of a stray one.
            return tuple(numbers)
        for cell in lacking:
            for neighbour in NEIGHBOURS[cell]:
                if Mark(Field.TURN, neighbour) not in self.answers:
                    number = numbers[neighbour]
                    costs = tuple(min(cost, self.costs.stray_number) for cost in number.costs)
                    numbers[neighbour] = replace(number, costs=costs)
        return tuple(numbers)

    def numbered_from_one(self) -> SheetEvidence | None:
        """Returns the evidence for a player who numbers the setup 1 and the last turn 10.

        Returns `None` if the sheet is not numbered, or if the usual numbering suits it better.
        """
        if not self.is_numbered or self._suits_numbering_from_zero():
            return None
        figures = self._turn_figures
        # A written 1 now means turn 0, and so on, up to a written 10, which means the last turn.
        shifted = figures.copy()
        shifted[:, :LAST_TURN] = figures[:, 1 : len(DIGITS)]
        shifted[:, LAST_TURN] = figures @ LIKELIHOODS_OF_TEN
        other = copy(self)
        other._turn_figures = shifted / shifted.sum(1, keepdims=True)
        other._legends = {}
        other.turn_numbers = other._turn_numbers()
        return other

    def _suits_numbering_from_zero(self) -> bool:
        """Returns whether the digits occur about as often as they do when the setup is turn 0.

        A bonus turn has three drawings, so the digits that occur three times show the numbering.
        A 10 may pass for a 0 or a 1, so only the digits 2 to 9 are counted.
        """
        digit_counts = (self.drawings.marked @ self._turn_figures)[2 : len(DIGITS)]
        drawings_by_turn = np.diff(DRAWINGS_AFTER)
        error_from_one = abs(digit_counts - drawings_by_turn[:-1]).sum()
        error_from_zero = abs(digit_counts - drawings_by_turn[1:]).sum()
        return bool(error_from_one > error_from_zero)

    def legends(self, rules: Rules = RULEBOOK) -> list[Legend]:
        """Returns the legends that are worth a search, for a player who played by these rules."""
        # Only one misunderstanding has much effect on which projects a column holds. All the other
        # misunderstandings can share the rulebook's legends.
        rules = Rules(rules.building) if rules.building is Building.OWN_COLUMN else RULEBOOK
        if rules not in self._legends:
            expected = expect(self.drawings, self.turn_numbers, self.rolls, self.answers, rules)
            self._legends[rules] = legends(self.drawings, expected)
        return self._legends[rules]

    def drawing_costs(self, legend: Legend) -> DrawingCosts:
        """Returns the cost of each meaning of each cell, by the ink alone and not by any answer.

        The ink includes the cell's turn number, since a cell with no number is likelier empty.
        """
        if legend not in self._drawing_costs:
            self._drawing_costs[legend] = self._costs_by_ink(legend)
        return self._drawing_costs[legend]

    def _costs_by_ink(self, legend: Legend) -> DrawingCosts:
        likelihoods = np.exp(legend.fit)
        # This slice shares its memory with `likelihoods`, so a change to it changes both.
        of_projects = likelihoods[:, :EMPTY]

        # A drawing's ink never rules a project out: we keep every project's cost just below
        # `MAX_COST`. If another project would clear the player of two slips, the search must still
        # find that project, so that we can ask about it.
        floor = of_projects.max(1, keepdims=True) * np.exp(TIE_BREAK - MAX_COST)
        np.maximum(of_projects, floor, out=of_projects)

        if self.is_numbered:
            has_digit = self._turn_figures[:, : len(DIGITS)].sum(1)
            # A figure that cannot be made out is as likely to be a turn number as not.
            has_number = has_digit + self._turn_figures[:, Figure.UNKNOWN] / 2
            support = has_number + (1 - has_number) * self.costs.drawing_without_number
            of_projects *= support[:, None]

        for mark in self.view.covers:
            if mark.field is Field.DRAWING:
                best = likelihoods[mark.at].max()
                likelihoods[mark.at] += best * self.costs.under_cover

        by_meaning = [dict(zip(MEANINGS, row, strict=True)) for row in likelihoods.tolist()]
        return tuple(map(as_costs, by_meaning))
