"""Turn numbers given from memory. One that contradicts the written scores is no proof of a miscount."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from village.game.marks import Field, Mark
from village.reading.sheet_reading import Reading
from village.table.entry import Entry


def without_disputed_answers(
    entry: Entry, read: Callable[[Entry], Reading]
) -> tuple[Reading, list[Mark]]:
    """The sheet as read without the answers that would make miscounts of its scores, and those answers' marks."""
    whole = read(entry)
    numbered = [
        mark
        for mark, turn in entry.answers.items()
        if mark.field is Field.TURN and isinstance(turn, int)
    ]
    # Nobody is asked about every drawing, so numbers for all of them were copied from somewhere.
    if not (whole.breakdown.miscounts and 0 < len(numbered) < len(whole.game.village.drawn())):
        return whole, []

    def without(marks: list[Mark]) -> Reading:
        return read(
            replace(
                entry,
                answers={mark: value for mark, value in entry.answers.items() if mark not in marks},
            )
        )

    on_sheet = without(numbered).game.turns
    left_out = [mark for mark in numbered if on_sheet[mark.at] is None]
    best = without(left_out)
    if _blame(best) >= _blame(whole):
        return whole, []
    for mark in list(left_out):
        others = [other for other in left_out if other != mark]
        if _blame(tried := without(others)) <= _blame(best):
            best, left_out = tried, others
    return best, left_out


def _blame(reading: Reading) -> int:
    return len(reading.breakdown.slips)
