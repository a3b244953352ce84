"""The likeliest game behind a sheet's marks, and the rival readings that a person must settle."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from village.scanner.marks import Scan
from village.scanner.readings import BLAME, MARGIN, STRAINED, readings
from village.scanner.weights import (
    DEAREST,
    MISCOUNT,
    Answers,
    RollCosts,
    Weights,
    drawing_costs,
    weigh,
)
from village.scoring.board import Project
from village.scoring.breakdown import score_game
from village.scoring.evidence import BREAK
from village.scoring.game import Field, Game, Mark, Value
from village.scoring.rules import Roll

# Before a rule break is put to the player, a reading without it is sought down to 1 chance in 650.
INNOCENT_MARGIN = 6.5
# However much else speaks for it, a drawing is never read against ink this clear without asking.
CLEAR_INK = 5.5
# A digit read against ink this clear is mentioned, though only one value fits and the total is safe.
FAIRLY_CLEAR_DIGIT = 3.5
# Scoring a rival takes a search. Any beyond this many are queried without one.
MAX_RIVALS_SCORED = 24
# One misread mark makes at most this many rule breaks.
MAX_BREAKS_REVIEWED = 2


@dataclass(frozen=True)
class Doubt:
    """A mark whose reading matters, and its plausible values, the likeliest first."""

    mark: Mark
    options: tuple[Value, ...]


@dataclass(frozen=True)
class Reading:
    game: Game
    doubts: tuple[Doubt, ...] = ()
    # Which of the scan's ways up it is.
    way_up: int = 0
    # Turn numbers and rolls that fairly clear ink gives another value for, with that value.
    overruled: tuple[tuple[Mark, Value], ...] = ()


def _candidates(scan: Scan, answers: Answers, rolls: RollCosts | None, margin: float) -> dict[Game, tuple[float, int]]:
    """The games within `margin` of the likeliest, that one first, each with its cost and its way up."""
    found: dict[Game, tuple[float, int]] = {}
    best = inf
    # An answer is also evidence on which way is up.
    costs = [
        marks.cost
        + sum(
            drawing_costs(marks.drawings[mark.at]).get(value if isinstance(value, Project) else None, DEAREST)
            for mark, value in answers.items()
            if mark.field is Field.DRAWING
        )
        for marks in scan.ways_up
    ]
    for way_up, marks in enumerate(scan.ways_up):
        cost = costs[way_up] - min(costs)
        if cost < best + margin:
            for game, extra in readings(weigh(marks, answers, rolls), margin):
                found[game] = min(found.get(game, (inf, 0)), (cost + extra, way_up))
                best = min(best, cost + extra)
    ranked = sorted(found.items(), key=lambda item: item[1])
    return {game: (cost, way_up) for game, (cost, way_up) in ranked if cost <= best + margin}


def reconstruct(scan: Scan, answers: Answers, rolls: RollCosts | None = None) -> Reading:
    """`rolls` is the table's dice, where they replace the sheet's own."""
    candidates = _candidates(scan, answers, rolls, MARGIN)
    game, *rivals = candidates
    result = score_game(game)
    breaks = len(result.rule_breaks)
    if 0 < breaks <= MAX_BREAKS_REVIEWED:
        wider = [rival for rival in _candidates(scan, answers, rolls, INNOCENT_MARGIN) if rival not in candidates]
        innocent = [rival for rival in wider[:MAX_RIVALS_SCORED] if len(score_game(rival).rule_breaks) < breaks]
        candidates |= dict.fromkeys(innocent, (inf, 0))
        rivals += innocent

    doubts: dict[Mark, list[Value]] = {}
    chosen, outcome, scored = game, _outcome(game), 0
    ours = game.marks()
    for rival in rivals:
        theirs = rival.marks()
        differing = [mark for mark in ours if ours[mark] != theirs[mark] and mark not in answers]
        asked = next((mark for mark in differing if mark in doubts), None)
        if differing and not asked:
            scored += 1
            if scored > (MAX_RIVALS_SCORED if breaks <= MAX_BREAKS_REVIEWED else 4) or _outcome(rival) != outcome:
                asked = differing[0]
            elif candidates[rival][0] < candidates[game][0] + BLAME and len(score_game(rival).miscounts) < len(
                score_game(chosen).miscounts
            ):
                chosen = rival
        if asked and theirs[asked] not in doubts.setdefault(asked, [ours[asked]]):
            doubts[asked].append(theirs[asked])
    way_up = candidates[game][1]
    overruled = list(_overruled(weigh(scan.ways_up[way_up], answers), chosen))
    strained = candidates[game][0] - BREAK * breaks - MISCOUNT * len(result.miscounts) > STRAINED
    for cell, odds in enumerate(scan.ways_up[way_up].drawings):
        mark, costs, read = Mark(Field.DRAWING, cell), drawing_costs(odds), chosen.village.cells[cell]
        if mark not in answers and costs.get(read, inf) > (0 if strained else CLEAR_INK):
            doubts.setdefault(mark, [read, next(iter(costs))])
    for mark, ink in overruled if strained else ():
        doubts.setdefault(mark, [chosen.marks()[mark], ink])
    return Reading(
        chosen,
        tuple(Doubt(mark, tuple(options)) for mark, options in doubts.items()),
        way_up,
        tuple((mark, ink) for mark, ink in overruled if mark not in doubts),
    )


def _overruled(weights: Weights, game: Game) -> Iterator[tuple[Mark, Value]]:
    for cell, (box, turn) in enumerate(zip(weights.turn_boxes, game.turns, strict=True)):
        if turn is not None and box.plainest is not None and box.costs[turn] > FAIRLY_CLEAR_DIGIT:
            yield Mark(Field.TURN, cell), box.plainest
    for turn, (costs, roll) in enumerate(zip(weights.evidence.rolls, game.rolls, strict=True)):
        if costs and roll and min(costs.get(roll, inf), costs.get(Roll(*roll[::-1]), inf)) > FAIRLY_CLEAR_DIGIT:
            yield Mark(Field.ROLL, turn), next(iter(costs))


def _outcome(game: Game) -> object:
    """What a rival must change to be worth a question. Without dice, that is any drawing."""
    result = score_game(game)
    if result.missing_rolls:
        return game.village
    return result.total, result.total_range, len(result.rule_breaks), result.audit_failed, result.last_turn
