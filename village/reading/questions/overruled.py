"""Marks that the rules settled against their own ink. The player may know better, so each gets a note."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from math import inf

from village.game.marks import Field, Game, Mark, Value
from village.game.rules import ALL_ROLLS, TURNS, Roll
from village.reading.candidates import Candidate
from village.reading.questions.rivals import RivalScorer
from village.scoring.evidence import ABOUT_AS_LIKELY, Evidence
from village.scoring.search.game_search import surely_breaks_more


def overruled_drawings(reading: Candidate) -> dict[Mark, Value]:
    """Those whose ink is rather like another project or bare paper, each with that."""
    sheet, cells = reading.hypothesis.sheet, reading.game.village.cells
    found: dict[Mark, Value] = {}
    for cell in reading.game.village.drawn():
        mark, ink = Mark(Field.DRAWING, cell), reading.hypothesis.ink[cell]
        is_explained = mark in sheet.answers or mark in sheet.view.covers
        if not is_explained and ink.get(cells[cell], inf) > ABOUT_AS_LIKELY:
            found[mark] = next(iter(ink))
    return found


def overruled_numbers(reading: Candidate) -> dict[Mark, Value]:
    """Turn numbers and rolls whose ink does not plausibly say what was read, each with what it does say."""
    sheet, game = reading.hypothesis.sheet, reading.game
    found: dict[Mark, Value] = {}
    for cell, (number, turn) in enumerate(
        zip(reading.hypothesis.turn_numbers, game.turns, strict=True)
    ):
        if (
            turn is not None
            and number.plainest is not None
            and number.costs[turn] > sheet.costs.margin
        ):
            found[Mark(Field.TURN, cell)] = number.plainest
    for turn, (readings, roll) in enumerate(zip(sheet.own_rolls, game.rolls, strict=True)):
        if readings and roll and Mark(Field.ROLL, turn) not in sheet.answers:
            either_way = (readings.get(roll, inf), readings.get(Roll(roll.second, roll.first), inf))
            if min(either_way) > sheet.costs.margin:
                found[Mark(Field.ROLL, turn)] = next(iter(readings))
    return found


def is_only_fit(game: Game, mark: Mark, score: RivalScorer) -> bool:
    """Whether every other value of a turn number or a roll breaks more rules. False where that was not checked."""
    if mark.field is Field.DRAWING or not score(game).order_is_known:
        return False
    read, rule_breaks = game.marks()[mark], len(score(game).rule_breaks)
    values: Iterable[Value] = TURNS if mark.field is Field.TURN else ALL_ROLLS
    others = (
        value for value in values if value != (read.ordered() if isinstance(read, Roll) else read)
    )
    bare = replace(game, scores=(None,) * len(TURNS))
    return all(
        surely_breaks_more(Evidence.of(bare.with_mark(mark, other)), rule_breaks, score.budget)
        for other in others
    )
