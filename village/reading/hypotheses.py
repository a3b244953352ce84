"""Lists the ways to understand a sheet as a whole, so that the search can weigh each of them."""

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
from village.reading.sheet_reading import Habit, NumberCosts, cheapest
from village.scoring.evidence import BREAK, Evidence


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """One way to understand a whole sheet.

    A hypothesis fixes which way is up, what each sign means, which habits the player has, and
    which rules the player played by. It leaves the reading of each single mark open.
    """

    sheet: SheetEvidence
    legend: Legend
    # The costs of each cell's meanings under this legend. They take no account of answers.
    ink: DrawingCosts
    # The turn numbers and the turn scores, as they are understood with this hypothesis's habits.
    turn_numbers: tuple[TurnNumber, ...]
    scores: tuple[NumberCosts, ...]
    # The cost of the hypothesis itself. Every game that is found under it pays this cost.
    cost: float
    habits: frozenset[Habit] = frozenset()
    rules: Rules = RULEBOOK

    def with_habit(self, habit: Habit, cost: float) -> Hypothesis:
        return replace(self, habits=self.habits | {habit}, cost=self.cost + cost)

    @cached_property
    def evidence(self) -> Evidence:
        """The costs in the form that the search takes, with a person's answers in place of ink."""
        return Evidence(
            drawings=tuple(map(self._drawing_costs, CELLS)),
            turns=tuple(map(self._turn_costs, CELLS)),
            rolls=self.sheet.rolls,
            scores=self.scores,
            # A miscount is about as rare as a rule break.
            miscount=BREAK,
            rules=self.rules,
        )

    def _drawing_costs(self, cell: int) -> dict[Project | None, float]:
        mark = Mark(Field.DRAWING, cell)
        if mark in self.sheet.answers:
            return {_as_project(self.sheet.answers[mark]): 0.0}
        return self.ink[cell]

    def _turn_costs(self, cell: int) -> tuple[float, ...]:
        """Returns, for each turn, the cost of supposing that the cell was drawn in that turn.

        The costs come from the cell's turn number, and from any photos taken during play.
        """
        sheet = self.sheet
        # The player may have written a wrong number, so no turn costs more than that slip does.
        turn_slip = sheet.costs.turn_slip
        number_costs = [min(cost, turn_slip) for cost in self.turn_numbers[cell].costs]
        history = sheet.view.history
        if not history or sheet.answers.get(Mark(Field.TURN, cell)) is not None:
            return tuple(number_costs)
        costs = [
            by_number + by_photos
            for by_number, by_photos in zip(number_costs, history.costs[cell], strict=True)
        ]
        least = min(costs)
        return tuple(cost - least for cost in costs)

    @cached_property
    def game_at_face_value(self) -> Game:
        """The game in which each mark has its own cheapest reading, whatever the rules say."""
        evidence = self.evidence
        village = Village(tuple(map(evidence.likeliest, CELLS)))
        turns = [
            number.face_value if project else None
            for project, number in zip(village.cells, self.turn_numbers, strict=True)
        ]
        return Game(
            village,
            rolls=tuple(map(cheapest, evidence.rolls)),
            turns=tuple(turns),
            scores=tuple(map(cheapest, evidence.scores)),
            squares=cheapest(self.sheet.squares),
            total=cheapest(self.sheet.total),
        )


class Postponed(NamedTuple):
    """Some hypotheses that take work to make, and that have not been made yet.

    None of the hypotheses costs less than `cost`. So the search calls `make` only when it has
    looked at everything cheaper, and often it never needs to.
    """

    cost: float
    make: Callable[[], Iterator[Hypothesis | Postponed]]


def all_hypotheses(scan: Scan, context: Context) -> list[Postponed]:
    """Returns all the hypotheses about a sheet, as one postponed batch for each view.

    The costs of hypotheses from different views can be compared with each other.
    """
    # Views that have the same drawings and dice differ only in their scores, so they share work.
    shared_evidence: dict[object, SheetEvidence] = {}

    def hypotheses_of_view(view_index: int) -> Iterator[Hypothesis | Postponed]:
        view = scan.views[view_index]
        dice = [view.figures.get(Mark(Field.ROLL, turn)) for turn in TURNS]
        key = view.drawings, *dice
        if key in shared_evidence:
            sheet = shared_evidence[key].with_scores_of(scan, view_index)
            # The first of these views has already been tried without its scores.
            return _hypotheses_of_sheet(sheet, try_misused_boxes=False)
        sheet = SheetEvidence(scan, view_index, context)
        shared_evidence[key] = sheet
        return _hypotheses_of_sheet(sheet, try_misused_boxes=True)

    return [
        Postponed(view.cost, partial(hypotheses_of_view, view_index))
        for view_index, view in enumerate(scan.views)
    ]


def _hypotheses_of_sheet(
    sheet: SheetEvidence, try_misused_boxes: bool
) -> Iterator[Hypothesis | Postponed]:
    """Yields the hypotheses about one view. The misunderstandings of the rules are postponed."""
    view_cost = sheet.cost
    for hypothesis in _with_each_legend(sheet, RULEBOOK, view_cost):
        yield from _with_each_style_of_scores(hypothesis)
        if try_misused_boxes:
            yield from _with_boxes_misused(hypothesis)

    misunderstood_cost = view_cost + sheet.costs.misunderstanding
    yield Postponed(misunderstood_cost, partial(_misunderstandings, sheet, misunderstood_cost))

    renumbered_sheet = sheet.numbered_from_one()
    if renumbered_sheet:
        # Numbering the turns from 1 is about as common as writing running totals.
        habit_cost = sheet.costs.running_totals
        for hypothesis in _with_each_legend(renumbered_sheet, RULEBOOK, view_cost):
            with_habit = hypothesis.with_habit(Habit.TURNS_FROM_ONE, habit_cost)
            yield from _with_each_style_of_scores(with_habit)


def _misunderstandings(sheet: SheetEvidence, cost: float) -> Iterator[Hypothesis]:
    """Yields the hypotheses in which the player had one rule wrong for the whole game."""
    variants = [Rules(building) for building in Building]
    if any(sheet.scores):
        variants += [Rules(counting=counting) for counting in Counting]
    for rules in variants:
        for hypothesis in _with_each_legend(sheet, rules, cost):
            yield from _with_each_style_of_scores(hypothesis)


def _with_each_legend(sheet: SheetEvidence, rules: Rules, cost: float) -> Iterator[Hypothesis]:
    """Yields a hypothesis with no habits for each legend that is worth a search."""
    legends = sheet.legends(rules)
    least_legend_cost = min(legend.cost for legend in legends)
    answered_projects = {
        mark.at: _as_project(answer)
        for mark, answer in sheet.answers.items()
        if mark.field is Field.DRAWING
    }
    for legend in legends:
        ink = sheet.drawing_costs(legend)
        # An answer about one drawing is also evidence about the legend and about which way is up.
        cost_of_answers = sum(
            ink[cell].get(project, MAX_COST) for cell, project in answered_projects.items()
        )
        yield Hypothesis(
            sheet=sheet,
            legend=legend,
            ink=ink,
            turn_numbers=sheet.turn_numbers,
            scores=sheet.scores,
            cost=cost + legend.cost - least_legend_cost + cost_of_answers,
            rules=rules,
        )


def _with_each_style_of_scores(hypothesis: Hypothesis) -> Iterator[Hypothesis]:
    """Yields the hypothesis as it is, and then with running totals if the scores allow them."""
    yield hypothesis
    sheet = hypothesis.sheet
    if not habits.could_be_running(sheet.running_totals):
        return
    gains = list(habits.turn_scores_from_running(sheet.running_totals))
    for turn in TURNS:
        if turn in sheet.answered_gains:
            gains[turn] = sheet.scores[turn]
    with_gains = replace(hypothesis, scores=tuple(gains))
    yield with_gains.with_habit(Habit.RUNNING_TOTALS, sheet.costs.running_totals)


def _with_boxes_misused(hypothesis: Hypothesis) -> Iterator[Hypothesis]:
    """Yields the hypothesis without the written scores, and then without the turn numbers.

    These two hypotheses cover any habit that nobody foresaw. Both keep a person's answers.
    """
    sheet = hypothesis.sheet
    answered_scores = tuple(
        sheet.scores[turn] if Mark(Field.SCORE, turn) in sheet.answers else {} for turn in TURNS
    )
    if answered_scores != sheet.scores:
        without_scores = replace(hypothesis, scores=answered_scores)
        yield without_scores.with_habit(Habit.OTHER_SCORES, sheet.costs.other_scores)
    if sheet.is_numbered:
        answered_numbers = tuple(
            number if Mark(Field.TURN, cell) in sheet.answers else TurnNumber()
            for cell, number in enumerate(sheet.turn_numbers)
        )
        without_numbers = replace(hypothesis, turn_numbers=answered_numbers)
        cost = sheet.costs.other_turns * sheet.legible_numbers
        yield without_numbers.with_habit(Habit.OTHER_TURNS, cost)


def _as_project(answer: Value) -> Project | None:
    return answer if isinstance(answer, Project) else None
