"""The ways to understand a whole sheet, each of which the search can weigh."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from village.game.board import CELLS, Project, Village
from village.game.marks import Field, Game, Mark, Value
from village.game.rule_variants import RULEBOOK, Building, Counting, Rules
from village.game.rules import TURNS
from village.reading import habits
from village.reading.costs import MAX_COST
from village.reading.marks.field_costs import TurnNumber
from village.reading.marks.legend import Legend
from village.reading.scan import Scan
from village.reading.sheet_evidence import Context, DrawingCosts, SheetEvidence
from village.reading.sheet_reading import Habit, NumberCosts
from village.scoring.evidence import BREAK, Evidence


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Which way is up, what the sheet's signs mean, its player's habits, and the rules that they played by."""

    sheet: SheetEvidence
    legend: Legend
    ink: DrawingCosts
    turn_numbers: tuple[TurnNumber, ...]
    scores: tuple[NumberCosts, ...]
    cost: float
    habits: frozenset[Habit] = frozenset()
    rules: Rules = RULEBOOK

    def with_habit(self, habit: Habit, cost: float) -> Hypothesis:
        return replace(self, habits=self.habits | {habit}, cost=self.cost + cost)

    @cached_property
    def evidence(self) -> Evidence:
        """For the search, with a person's answers in place of the ink."""
        answers = self.sheet.answers
        drawings = tuple(
            {_project(answers[mark]): 0.0}
            if (mark := Mark(Field.DRAWING, cell)) in answers
            else self.ink[cell]
            for cell in CELLS
        )
        turns = tuple(map(self._turn_costs, CELLS))
        # A miscount is about as rare as a rule break.
        return Evidence(
            drawings, turns, self.sheet.rolls, self.scores, miscount=BREAK, rules=self.rules
        )

    def _turn_costs(self, cell: int) -> tuple[float, ...]:
        """By its turn number, which may be a slip, and by any photos taken during play."""
        slip, history = self.sheet.costs.turn_slip, self.sheet.view.history
        costs = [min(cost, slip) for cost in self.turn_numbers[cell].costs]
        if not history or self.sheet.answers.get(Mark(Field.TURN, cell)) is not None:
            return tuple(costs)
        costs = [written + seen for written, seen in zip(costs, history.costs[cell], strict=True)]
        return tuple(cost - min(costs) for cost in costs)

    @cached_property
    def plainest(self) -> Game:
        """Each mark as its own ink has it."""
        evidence = self.evidence
        village = Village(tuple(evidence.likeliest(cell) for cell in CELLS))
        numbers = zip(village.cells, self.turn_numbers, strict=True)
        return Game(
            village,
            rolls=tuple(next(iter(readings), None) for readings in evidence.rolls),
            turns=tuple(number.plainest if project else None for project, number in numbers),
            scores=tuple(next(iter(readings), None) for readings in evidence.scores),
            squares=next(iter(self.sheet.squares), None),
            total=next(iter(self.sheet.total), None),
        )


class Postponed(NamedTuple):
    """Hypotheses that take work to make. None costs less than `cost`, so they can wait until the search gets there."""

    cost: float
    make: Callable[[], Iterator[Hypothesis | Postponed]]


def ways_up(scan: Scan, context: Context) -> list[Postponed]:
    """All the hypotheses about a sheet. Their costs are comparable."""
    weighed: dict[object, SheetEvidence] = {}

    def of_view(view_index: int) -> Iterator[Hypothesis | Postponed]:
        view = scan.views[view_index]
        dice = [view.figures.get(Mark(Field.ROLL, turn)) for turn in TURNS]
        key = view.drawings, *dice
        if key in weighed:
            return _of_sheet(weighed[key].with_scores_of(scan, view_index), is_first=False)
        weighed[key] = SheetEvidence(scan, view_index, context)
        return _of_sheet(weighed[key], is_first=True)

    return [
        Postponed(view.cost, partial(of_view, view_index))
        for view_index, view in enumerate(scan.views)
    ]


def _of_sheet(sheet: SheetEvidence, is_first: bool) -> Iterator[Hypothesis | Postponed]:
    """Of the views that differ only in their scores, one is enough to try without them."""
    cost, costs = sheet.cost, sheet.costs
    for plain in _with_each_legend(sheet, RULEBOOK, cost):
        yield from _with_ways_to_write(plain)
        yield from _with_boxes_misused(plain) if is_first else ()
    yield Postponed(
        cost + costs.misunderstanding, partial(_misunderstood, sheet, cost + costs.misunderstanding)
    )
    if from_one := sheet.numbered_from_one():
        # It is about as common as running totals.
        for plain in _with_each_legend(from_one, RULEBOOK, cost):
            yield from _with_ways_to_write(
                plain.with_habit(Habit.TURNS_FROM_ONE, costs.running_totals)
            )


def _misunderstood(sheet: SheetEvidence, cost: float) -> Iterator[Hypothesis]:
    variants = [Rules(building) for building in Building]
    variants += [Rules(counting=counting) for counting in Counting if any(sheet.scores)]
    for rules in variants:
        for plain in _with_each_legend(sheet, rules, cost):
            yield from _with_ways_to_write(plain)


def _with_each_legend(sheet: SheetEvidence, rules: Rules, cost: float) -> Iterator[Hypothesis]:
    legends = sheet.legends(rules)
    least = min(legend.cost for legend in legends)
    answered = [
        (mark.at, _project(value))
        for mark, value in sheet.answers.items()
        if mark.field is Field.DRAWING
    ]
    for legend in legends:
        ink = sheet.drawing_costs(legend)
        # An answer is also evidence on the legend, and on which way is up.
        against_answers = sum(ink[cell].get(project, MAX_COST) for cell, project in answered)
        in_all = cost + legend.cost - least + against_answers
        yield Hypothesis(sheet, legend, ink, sheet.turn_numbers, sheet.scores, in_all, rules=rules)


def _with_ways_to_write(plain: Hypothesis) -> Iterator[Hypothesis]:
    sheet = plain.sheet
    yield plain
    if habits.could_be_running(sheet.running_totals):
        gains = habits.turn_scores_from_running(sheet.running_totals)
        gains = tuple(
            sheet.scores[turn] if turn in sheet.answered_gains else gains[turn] for turn in TURNS
        )
        yield replace(plain, scores=gains).with_habit(
            Habit.RUNNING_TOTALS, sheet.costs.running_totals
        )


def _with_boxes_misused(plain: Hypothesis) -> Iterator[Hypothesis]:
    """The catch-alls: the search does without the scores, or without the turn numbers."""
    sheet, costs = plain.sheet, plain.sheet.costs
    answered_scores = tuple(
        sheet.scores[turn] if Mark(Field.SCORE, turn) in sheet.answers else {} for turn in TURNS
    )
    if answered_scores != sheet.scores:
        yield replace(plain, scores=answered_scores).with_habit(
            Habit.OTHER_SCORES, costs.other_scores
        )
    if sheet.is_numbered:
        answered_numbers = tuple(
            number if Mark(Field.TURN, cell) in sheet.answers else TurnNumber()
            for cell, number in enumerate(sheet.turn_numbers)
        )
        cost = costs.other_turns * sheet.legible_numbers
        yield replace(plain, turn_numbers=answered_numbers).with_habit(Habit.OTHER_TURNS, cost)


def _project(answer: Value) -> Project | None:
    return answer if isinstance(answer, Project) else None
