"""Finds the turn numbers that a player gave from memory and that contradict their written scores.

The player's memory may be what is wrong, so such an answer is no proof of a miscount. We score the
sheet without the answer, and ask the player about the answer again.
"""

from __future__ import annotations

from dataclasses import replace

from village.game.marks import Field, Mark
from village.reading.sheet_reading import Reading, RollCosts
from village.table.entry import Entry
from village.table.reading_cache import Reader


def without_disputed_answers(
    entry: Entry, reader: Reader, rolls: RollCosts | None
) -> tuple[Reading, list[Mark]]:
    """Return the sheet as read without its disputed answers, and the marks of those answers."""

    def read_without(marks: list[Mark]) -> Reading:
        answers = {mark: value for mark, value in entry.answers.items() if mark not in marks}
        return reader.read(replace(entry, answers=answers), rolls)

    with_all_answers = reader.read(entry, rolls)
    answered_turns = [
        mark
        for mark, answer in entry.answers.items()
        if mark.field is Field.TURN and isinstance(answer, int)
    ]
    if not (answered_turns and with_all_answers.breakdown.miscounts):
        return with_all_answers, []
    if len(answered_turns) >= len(with_all_answers.game.village.drawn()):
        # There is an answer for every drawing, although we never ask about them all. So the player
        # copied these numbers from somewhere, and did not give them from memory.
        return with_all_answers, []

    # If a cell has a turn number on the sheet, the answer corrects how we read that number. Only
    # the answers for the other cells come from memory.
    turns_on_sheet = read_without(answered_turns).game.turns
    disputed = [mark for mark in answered_turns if turns_on_sheet[mark.at] is None]
    best_reading = read_without(disputed)
    if _slip_count(best_reading) >= _slip_count(with_all_answers):
        return with_all_answers, []

    # Put the answers back one at a time, and keep each answer that adds no slip.
    for mark in list(disputed):
        still_disputed = [other for other in disputed if other != mark]
        reading = read_without(still_disputed)
        if _slip_count(reading) <= _slip_count(best_reading):
            best_reading = reading
            disputed = still_disputed
    return best_reading, disputed


def _slip_count(reading: Reading) -> int:
    return len(reading.breakdown.slips)
