"""From the networks' probabilities, and a person's answers, to costs that the search can weigh."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import log
from typing import TypeVar

from village.scanner.marks import DIGIT_BLANK, DIGIT_OTHER, DRAWING_BLANK, DRAWING_OTHER, Marks, Odds
from village.scoring.board import CELL_NAMES, CELLS, PROJECTS, Project
from village.scoring.evidence import ANY_TURN, BREAK, Evidence
from village.scoring.game import Field, Mark, Value
from village.scoring.rules import FACES, TURNS, Roll

# All in nats. A reading dearer than this is dropped: two rule breaks would explain the mark as well.
DEAREST = 2 * BREAK
# A wrong turn number, against a misread one. Above BREAK, because digits are misread more often than drawings.
TURN_SLIP = 13.0
MISCOUNT = 7.0
# On a sheet without turn numbers, a mark in a turn box is this much likelier to be a stray line.
STRAY = 200.0
# The networks saw far more blanks and scribbles than players leave. These scale each back to how common it is.
BLANK_IN_TRAINING = 3.0
SCRIBBLE = 0.04
# The drawings can vouch for this many illegible rolls. With more, those rolls count as missing.
MAX_ILLEGIBLE_ROLLS = 3
BLANK_DIGIT: Odds = [float(value == DIGIT_BLANK) for value in range(DIGIT_OTHER + 1)]

Answers = Mapping[Mark, Value]
RollCosts = tuple[Mapping[Roll, float], ...]
NumberCosts = Mapping[int | None, float]
_K = TypeVar("_K")


@dataclass(frozen=True)
class TurnBox:
    """`costs[t]` is the cost of the cell being from turn t, and `reads_as[t]` what the box then holds."""

    costs: tuple[float, ...] = ANY_TURN
    reads_as: tuple[int | None, ...] = (None,) * len(TURNS)
    plainest: int | None = None


@dataclass(frozen=True)
class Weights:
    evidence: Evidence
    turn_boxes: tuple[TurnBox, ...]
    squares: NumberCosts
    total: NumberCosts


def weigh(marks: Marks, answers: Answers, rolls: RollCosts | None = None) -> Weights:
    """`rolls` replaces the sheet's own dice. An answer replaces whatever was read."""

    def answered(mark: Mark, costs: NumberCosts) -> NumberCosts:
        answer = answers.get(mark)
        return costs if mark not in answers else {answer: 0.0} if isinstance(answer, int) else {}

    boxes = [marks.digits.get(f"turn.{name}", [BLANK_DIGIT])[0] for name in CELL_NAMES]
    blank = _blank_weight(marks, boxes)
    turn_boxes, drawings = [], []
    for cell in CELLS:
        turn, drawing = Mark(Field.TURN, cell), Mark(Field.DRAWING, cell)
        turn_boxes.append(_answered_turn(answers[turn]) if turn in answers else _turn_box(boxes[cell], blank))
        answer = answers.get(drawing)
        drawn = answer if isinstance(answer, Project) else None
        drawings.append({drawn: 0.0} if drawing in answers else drawing_costs(marks.drawings[cell], boxes[cell]))

    table = list(rolls or roll_costs(marks))
    for mark, value in answers.items():
        if mark.field is Field.ROLL:
            table[mark.at] = {value: 0.0} if isinstance(value, Roll) else {}
    scores = [answered(Mark(Field.SCORE, turn), _number_costs(marks.digits.get(f"score.{turn}", []))) for turn in TURNS]
    turn_costs = tuple(tuple(min(cost, TURN_SLIP) for cost in box.costs) for box in turn_boxes)
    return Weights(
        Evidence(tuple(drawings), turn_costs, tuple(table), tuple(scores), MISCOUNT),
        tuple(turn_boxes),
        answered(Mark(Field.SQUARES), _number_costs(marks.digits.get("squares", []))),
        answered(Mark(Field.TOTAL), _number_costs(marks.digits.get("total", []))),
    )


def _costs(likelihoods: Mapping[_K, float], dearest: float = DEAREST) -> dict[_K, float]:
    """The cheapest first, at 0."""
    best = max(likelihoods.values()) + 1e-30
    costs = {key: log(best / (likelihood + 1e-30)) for key, likelihood in likelihoods.items()}
    return {key: costs[key] for key in sorted(costs, key=costs.__getitem__) if costs[key] <= dearest}


def drawing_costs(odds: Odds, turn_box: Odds = BLANK_DIGIT) -> dict[Project | None, float]:
    """A scribble may hide any project, or none. A number in the cell's turn box hints that it is not empty."""
    unknown = odds[DRAWING_OTHER] * 2 * SCRIBBLE
    likelihoods: dict[Project | None, float] = {project: odds[i] + unknown for i, project in enumerate(PROJECTS)}
    likelihoods[None] = (odds[DRAWING_BLANK] + unknown * 0.9) * (0.05 + 0.95 * sum(turn_box[DIGIT_BLANK:]))
    if odds[DRAWING_BLANK] > 0.5:
        # Paper that looks bare nearly always is: the network's doubt comes from its few invisible examples.
        likelihoods = {project: likelihood**1.5 for project, likelihood in likelihoods.items()}
    return _costs(likelihoods)


def _blank_weight(marks: Marks, boxes: list[Odds]) -> float:
    """How readily this player leaves a drawing without its number, going by the rest of the sheet."""
    drawn = [box for box, odds in zip(boxes, marks.drawings, strict=True) if odds[DRAWING_BLANK] < 0.5]
    numbered, blank = sum(max(odds[:DIGIT_BLANK]) > 0.9 for odds in drawn), sum(odds[DIGIT_BLANK] for odds in drawn)
    return (blank + 0.3) / numbered / BLANK_IN_TRAINING if numbered >= 3 else STRAY


def _turn_box(odds: Odds, blank_weight: float) -> TurnBox:
    silent = odds[DIGIT_BLANK] * blank_weight + odds[DIGIT_OTHER] * SCRIBBLE
    costs = _costs({turn: odds[turn] + silent for turn in TURNS}, dearest=100)
    reads_as = tuple(turn if odds[turn] > silent else None for turn in TURNS)
    return TurnBox(tuple(costs[turn] for turn in TURNS), reads_as, reads_as[next(iter(costs))])


def _answered_turn(answer: Value) -> TurnBox:
    if not isinstance(answer, int):
        return TurnBox()
    return TurnBox(tuple(100.0 * (turn != answer) for turn in TURNS), (answer,) * len(TURNS), answer)


def _is_written(boxes: Sequence[Odds]) -> bool:
    return any(sum(odds[:DIGIT_BLANK]) > 0.5 for odds in boxes)


def roll_costs(marks: Marks) -> RollCosts:
    """For each turn, the rolls that the sheet may show, each with its dice in the order written."""
    table: list[Mapping[Roll, float]] = []
    for turn in TURNS:
        boxes = [marks.digits.get(f"die.{turn}.{die}", [BLANK_DIGIT])[0] for die in (1, 2)]
        # A 7, an empty box or a scribble is no die, and says little about which one was meant.
        first, second = ({face: odds[face] + (1 - sum(odds[1:7])) / 500 for face in FACES} for odds in boxes)
        written = _costs({Roll(a, b): max(0, first[a]) * max(0, second[b]) for a, b in product(FACES, FACES)})
        once = {roll.ordered(): roll for roll in reversed(written)}.values()
        table.append({roll: cost for roll, cost in written.items() if roll in once} if _is_written(boxes) else {})
    illegible = [sum(cost < 3 for cost in costs.values()) > 4 for costs in table]
    return tuple(
        {} if blur and sum(illegible) > MAX_ILLEGIBLE_ROLLS else c for c, blur in zip(table, illegible, strict=True)
    )


def _number_costs(boxes: Sequence[Odds]) -> NumberCosts:
    if not _is_written(boxes):
        return {}
    readings = {"": 1.0}
    for odds in boxes:
        figures = {str(value): odds[value] + odds[DIGIT_OTHER] * SCRIBBLE for value in range(DIGIT_BLANK)}
        figures[" "] = odds[DIGIT_BLANK] + odds[DIGIT_OTHER] * SCRIBBLE
        readings = {text + f: p * q for text, p in readings.items() for f, q in figures.items() if p * q > 1e-9}
    numbers: dict[int | None, float] = {}
    for text, likelihood in readings.items():
        figures_only = text.strip()
        if " " not in figures_only:
            # Most people write in the right-hand boxes, and with no zero in front.
            habit = (0.3 if text.endswith(" ") else 1) * (0.1 if figures_only[:1] == "0" and figures_only[1:] else 1)
            number = int(figures_only) if figures_only else None
            numbers[number] = numbers.get(number, 0) + likelihood * (habit if figures_only else SCRIBBLE)
    return _costs(numbers) if numbers else {}


def plainly_read(marks: Marks) -> dict[Mark, Value]:
    """The rolls and scores that are clear on their own."""
    readings: dict[Mark, Mapping[Roll, float] | NumberCosts] = {}
    for turn, rolls in enumerate(roll_costs(marks)):
        readings[Mark(Field.ROLL, turn)] = rolls
        readings[Mark(Field.SCORE, turn)] = _number_costs(marks.digits.get(f"score.{turn}", []))
    return {
        mark: next(iter(costs)) for mark, costs in readings.items() if sum(cost < 3 for cost in costs.values()) == 1
    }
