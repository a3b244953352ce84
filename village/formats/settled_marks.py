"""The marks that a photographed sheet was settled with, as saved tables keep them."""

from __future__ import annotations

from typing import Any

from village.formats.corrections import correction, parse_correction
from village.game.board import Village
from village.game.marks import ANY_TIME, Field, Game, Mark, Value
from village.reading.sheet_reading import Habit, Overruled
from village.table.entry import SettledMarks


def marks_to_json(settled: SettledMarks) -> dict[str, Any]:
    """Each mark is stored as the correction that sets it, such as `B4=lake`."""
    game = settled.game
    marks = [correction(mark, value) for mark, value in game.marks().items() if value is not None]
    for cell, window in enumerate(game.windows):
        if window != ANY_TIME:
            marks.append(correction(Mark(Field.TURN, cell), window))
    return {
        "marks": marks,
        "borrowed_rolls": settled.borrowed_rolls,
        "way_up": settled.view_index,
        "overruled": [[correction(one.mark, one.ink), one.only_fit] for one in settled.overruled],
        "habits": sorted(settled.habits),
        "summed_rolls": settled.summed_rolls,
    }


def marks_from_json(saved: dict[str, Any]) -> SettledMarks:
    game = Game(Village())
    for mark in saved["marks"]:
        game = game.with_mark(*_parsed(mark))
    return SettledMarks(
        game=game,
        borrowed_rolls=tuple(saved["borrowed_rolls"]),
        view_index=saved["way_up"],
        overruled=tuple(Overruled(*_parsed(ink), only_fit) for ink, only_fit in saved["overruled"]),
        habits=frozenset(map(Habit, saved["habits"])),
        summed_rolls=tuple(saved["summed_rolls"]),
    )


def _parsed(text: str) -> tuple[Mark, Value]:
    parsed = parse_correction(text)
    assert parsed, text
    return parsed
