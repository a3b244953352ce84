"""Which answers about a sheet still hold when it is photographed again."""

from __future__ import annotations

from village.game.marks import Field, Mark
from village.reading.mark_classes import Figure
from village.reading.scan import Scan, View
from village.reading.series.photo_changes import is_drawn, is_redrawn, plain
from village.reading.sheet_reading import Answers


def outdated(answers: Answers, new: Scan, old: Scan) -> list[Mark]:
    """The answers about marks that the player has made or changed since the old photo."""
    now, before = new.views[0], old.views[0]
    played_on = sum(map(is_drawn, now.drawings)) > sum(map(is_drawn, before.drawings))

    def has_changed(mark: Mark) -> bool:
        if mark.cell and _redrawn(now, before, mark.at):
            return True
        if mark.field is Field.DRAWING:
            was_there, is_there = (
                is_drawn(before.drawings[mark.at]),
                is_drawn(now.drawings[mark.at]),
            )
        elif _rewritten(now, before, mark):
            return True
        else:
            was_there, is_there = _is_written(before, mark), _is_written(now, mark)
        # "Nothing there" was true of an earlier turn, whatever smudge it answered.
        return is_there and (not was_there or (played_on and answers[mark] is None))

    return [mark for mark in answers if has_changed(mark)]


def _is_written(view: View, mark: Mark) -> bool:
    return any(seen.probabilities[Figure.BLANK] < 0.5 for seen in view.figures.get(mark, ()))


def _redrawn(now: View, before: View, cell: int) -> bool:
    return is_redrawn(now.drawings[cell], before.drawings[cell])


def _rewritten(now: View, before: View, mark: Mark) -> bool:
    numbers = [
        [plain(seen) for seen in view.figures.get(mark, ()) if plain(seen) != Figure.BLANK]
        for view in (now, before)
    ]
    legible = all(
        number and None not in number and Figure.UNKNOWN not in number for number in numbers
    )
    return legible and numbers[0] != numbers[1]
