"""Scoring a table in one pass: each sheet's own reading, the pooled dice, the final reading, the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from village.reading.scan import Scan
from village.reading.verdict import Reading
from village.scoring.breakdown import Breakdown
from village.scoring.rules import LAST_TURN
from village.table import notes, questions
from village.table.dicepool import DicePool
from village.table.entry import Entry
from village.table.ranking import labels, rank
from village.table.reader import Reader
from village.table.result import Result, Status


def score_table(entries: Sequence[Entry], separate: bool = False, reader: Reader | None = None) -> list[Result]:
    """A result for each entry, in order. With `separate`, the sheets share no dice and each ranks alone."""
    reader = reader or Reader()
    own = [None if entry.failure else reader.read(entry) for entry in entries]
    readable = [(entry, reading) for entry, reading in zip(entries, own, strict=True) if reading]
    pool = DicePool.of(readable) if len(readable) > 1 and not separate else None
    results = [
        _result(entry, reading, pool, reader) if reading else Result(entry, Status.ERROR)
        for entry, reading in zip(entries, own, strict=True)
    ]
    return [
        replace(result, label=label, rank=rank(result, [result] if separate else results))
        for result, label in zip(results, labels(entries), strict=True)
    ]


def _result(entry: Entry, own: Reading, pool: DicePool | None, reader: Reader) -> Result:
    table_dice = pool.dice_for(entry, own) if pool else None
    reading = reader.read(entry, table_dice) if table_dice else own
    asked = questions.about_marks(reading)
    if pool and pool.includes(own):
        asked += questions.about_table_dice(entry, reading, pool)
    return Result(
        entry,
        _status(reading.breakdown, in_doubt=bool(asked)),
        reading.game,
        reading.breakdown,
        questions=(*asked, *questions.about_order(reading, asked)),
        notes=tuple(notes.notes_on(entry, reading, several_games=bool(pool and pool.several_games))),
        view=entry.content.views[reading.way_up] if isinstance(entry.content, Scan) else None,
    )


def _status(breakdown: Breakdown, in_doubt: bool) -> Status:
    if breakdown.missing_rolls or breakdown.last_turn < LAST_TURN:
        return Status.INCOMPLETE
    if in_doubt or breakdown.rule_breaks or breakdown.audit_failed or not breakdown.exhaustive:
        return Status.REVIEW
    return Status.RANGE if breakdown.total is None else Status.SCORED
