"""Turning the final reading of a photographed sheet into JSON and back.

A reading is final, or *settled*, once nothing on the sheet is in doubt. A *mark* is one thing that
the player wrote, such as a drawing or a score. A saved table keeps this JSON, so that a later
release does not read a finished game differently.
"""

from __future__ import annotations

from typing import Any

from village.formats.corrections import correction, parse_correction
from village.game.board import Village
from village.game.marks import ANY_TIME, Field, Game, Mark, Value
from village.reading.sheet_reading import Habit, Overruled
from village.table.entry import SettledMarks


def marks_to_json(settled: SettledMarks) -> dict[str, Any]:
    """Each mark is stored as the correction that sets it, such as `B4=lake`."""
    corrections = []
    for mark, value in settled.game.marks().items():
        if value is not None:
            corrections.append(correction(mark, value))
    for cell, window in enumerate(settled.game.windows):
        if window != ANY_TIME:
            corrections.append(correction(Mark(Field.TURN, cell), window))
    return {
        "marks": corrections,
        "borrowed_rolls": settled.borrowed_rolls,
        "way_up": settled.view_index,
        "overruled": [
            [correction(overruled.mark, overruled.ink), overruled.only_fit]
            for overruled in settled.overruled
        ],
        "habits": sorted(settled.habits),
        "summed_rolls": settled.summed_rolls,
    }


def marks_from_json(saved: dict[str, Any]) -> SettledMarks:
    game = Game(Village())
    for text in saved["marks"]:
        mark, value = _parse_saved_correction(text)
        game = game.with_mark(mark, value)
    overruled = []
    for text, only_fit in saved["overruled"]:
        mark, ink = _parse_saved_correction(text)
        overruled.append(Overruled(mark, ink, only_fit))
    return SettledMarks(
        game=game,
        borrowed_rolls=tuple(saved["borrowed_rolls"]),
        view_index=saved["way_up"],
        overruled=tuple(overruled),
        habits=frozenset(Habit(habit) for habit in saved["habits"]),
        summed_rolls=tuple(saved["summed_rolls"]),
    )


def _parse_saved_correction(text: str) -> tuple[Mark, Value]:
    """Parse a correction that `marks_to_json` wrote, and that therefore must be valid."""
    answer = parse_correction(text)
    assert answer, text
    return answer
