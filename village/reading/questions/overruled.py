"""Finds the marks that we read as the rules require, although their ink looks like something else.

The player may know better, so the report has a note about each of these marks.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from math import inf

from village.game.marks import Field, Game, Mark, Value
from village.game.rules import ALL_ROLLS, TURNS, Roll
from village.reading.candidates import Candidate
from village.reading.marks.field_costs import cost_in_either_order
from village.reading.questions.rival_scorer import RivalScorer
from village.reading.sheet_reading import cheapest
from village.scoring.evidence import ABOUT_AS_LIKELY, Evidence
from village.scoring.search.game_search import surely_breaks_more


def overruled_drawings(candidate: Candidate) -> dict[Mark, Value]:
    """Returns the drawings that look more like another project or bare paper, with that value.

    A drawing is left out if a person has answered for it, or if something covers it.
    """
    hypothesis = candidate.hypothesis
    sheet = hypothesis.sheet
    village = candidate.game.village
    ink_by_mark: dict[Mark, Value] = {}
    for cell in village.drawn():
        mark = Mark(Field.DRAWING, cell)
        if mark in sheet.answers or mark in sheet.view.covers:
            continue
        ink = hypothesis.ink[cell]
        if ink.get(village.cells[cell], inf) > ABOUT_AS_LIKELY:
            ink_by_mark[mark] = cheapest(ink)
    return ink_by_mark


def overruled_numbers(candidate: Candidate) -> dict[Mark, Value]:
    """Returns the turn numbers and rolls whose ink cannot plausibly be what the game says.

    The value for each mark is what its ink looks like.
    """
    hypothesis = candidate.hypothesis
    sheet = hypothesis.sheet
    margin = sheet.costs.margin
    ink_by_mark: dict[Mark, Value] = {}
    for cell, turn in enumerate(candidate.game.turns):
        number = hypothesis.turn_numbers[cell]
        if turn is None or number.face_value is None:
            continue
        if number.costs[turn] > margin:
            ink_by_mark[Mark(Field.TURN, cell)] = number.face_value
    for turn, roll in enumerate(candidate.game.rolls):
        mark = Mark(Field.ROLL, turn)
        readings = sheet.written_rolls[turn]
        if not readings or not roll or mark in sheet.answers:
            continue
        if cost_in_either_order(readings, roll) > margin:
            ink_by_mark[mark] = cheapest(readings)
    return ink_by_mark


def is_only_fit(game: Game, mark: Mark, score: RivalScorer) -> bool:
    """Returns whether every other value of a turn number or a roll surely breaks more rules.

    Returns False without checking if the mark is a drawing, or if the building order is unknown.
    """
    if mark.field is Field.DRAWING or not score(game).order_is_known:
        return False
    chosen = game.marks()[mark]
    if isinstance(chosen, Roll):
        chosen = chosen.ordered()
    rule_breaks = len(score(game).rule_breaks)
    without_scores = replace(game, scores=(None,) * len(TURNS))
    values: Iterable[Value] = TURNS if mark.field is Field.TURN else ALL_ROLLS
    for value in values:
        if value == chosen:
            continue
        evidence = Evidence.of(without_scores.with_mark(mark, value))
        if not surely_breaks_more(evidence, rule_breaks, score.budget):
            return False
    return True
