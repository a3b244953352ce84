"""Scoring a table in one pass: each sheet's own reading, its game's dice, its final reading, the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from village.reading.scan import Scan
from village.reading.verdict import Reading
from village.scoring.breakdown import Breakdown
from village.scoring.estimate import estimate
from village.scoring.findings import Finding, Slip
from village.scoring.game import NO_ROLLS, Field, Mark, Rolls
from village.scoring.rules import LAST_TURN
from village.table import notes, questions
from village.table.copies import with_copies_marked
from village.table.dicepool import DicePool, RollSource
from village.table.entry import Entry, Failure
from village.table.games import Seat, alone, dice_explain, dice_fit, is_hard_to_read, seat
from village.table.memory import without_disputed_answers
from village.table.ranking import labels, ranked
from village.table.reader import Reader
from village.table.result import Result, Status
from village.words import Text

FEW_MISCOUNTS = 3


def score_table(
    entries: Sequence[Entry],
    separate: bool = False,
    reader: Reader | None = None,
    rolls: Rolls = NO_ROLLS,
    only_finished: bool = False,
) -> list[Result]:
    """A result for each entry, in order. With `separate`, the sheets share no dice and each ranks alone.

    `rolls` are the dice rolled at the table. They serve the sheets of their game, and the others are set aside.
    With `only_finished`, a sheet that is still in play has no rank.
    """
    reader = reader or Reader()
    table = DicePool(rolls) if any(rolls) else None
    sheets = [entry for entry in entries if not entry.failure]
    if separate or (len(sheets) < 2 and not table):
        seats = [alone(entry, reader) for entry in sheets]
    else:
        seats = seat(sheets, table, reader)
    next_seat = iter(seats).__next__
    places = [None if entry.failure else next_seat() for entry in entries]
    judged = [_judged(entry, place.reading) if place else entry for entry, place in zip(entries, places, strict=True)]
    if any(new is not old for new, old in zip(judged, entries, strict=True)):
        return score_table(judged, separate, reader, rolls, only_finished)

    games = dict.fromkeys(place.game for place in seats if place.game)
    context = _Table(reader, table, {game: n for n, game in enumerate(games, 1)}, len(games) > 1 and not separate)
    results = [
        replace(_result(entry, place, context) if place else Result(entry, Status.ERROR), label=label)
        for entry, place, label in zip(entries, places, labels(entries), strict=True)
    ]
    return ranked(with_copies_marked(results), only_finished)


class _Table(NamedTuple):
    reader: Reader
    # The game whose dice were rolled at the table.
    game: DicePool | None
    # Each game's number, in the order of their first sheets.
    numbers: dict[DicePool, int]
    has_several_games: bool


def _judged(entry: Entry, reading: Reading) -> Entry:
    """A grid that does not look like a village is one if the dice explain it, and a failure if not."""
    if not (isinstance(entry.content, Scan) and entry.content.objection) or dice_explain(reading):
        return entry
    key = "error.not_a_village" if reading.breakdown.missing_rolls else "error.not_explained"
    reason = Text(key, name=entry.source, objection=entry.content.objection.text)
    if advice := entry.content.advice:
        reason = Text("error.and_poor", reason=reason, advice=advice.text)
    return replace(entry, content=Failure(reason))


def _result(entry: Entry, place: Seat, table: _Table) -> Result:
    as_read, disputed = without_disputed_answers(entry, lambda sheet: table.reader.read(sheet, place.dice.costs))
    reading = _with_fair_findings(as_read)
    view = entry.content.views[reading.way_up] if isinstance(entry.content, Scan) else None
    asked = [questions.about_disputed_answer(mark, entry, reading) for mark in disputed]
    asked += questions.about_marks(reading, view.covers if view else {})
    if place.game:
        asked += questions.about_table_dice(entry, reading, place.game)
    settled = {mark for mark, answer in entry.answers.items() if answer is not None}
    settled |= {question.mark for question in asked}
    from_table = {
        Mark(Field.ROLL, turn): reading.game.rolls[turn]
        for turn, source in enumerate(place.dice.sources)
        if source is RollSource.TABLE
    }
    number = table.numbers[place.game] if place.game else None
    fits = dice_fit(as_read.breakdown) or reading.hard_to_read
    return Result(
        entry,
        _status(reading.breakdown, in_doubt=bool(asked or entry.strangers)),
        reading.game,
        reading.breakdown,
        questions=(*asked, *questions.about_order(reading, settled)),
        notes=tuple(notes.notes_on(entry, reading, from_table, number, table.has_several_games)),
        view=view,
        game_number=number,
        set_aside=table.game is not None and not (place.game is table.game and fits),
        roll_sources=place.dice.sources,
        inferred_rolls=tuple(sorted({*reading.breakdown.inferred_rolls, *reading.summed_rolls})),
        estimate=estimate(reading.game) if _is_open(reading.breakdown) else None,
    )


def _is_open(breakdown: Breakdown) -> bool:
    """Whether the total depends on the order of building, and not on the dice."""
    has_a_range = breakdown.total is None and breakdown.total_range is not None
    return has_a_range and breakdown.last_turn == LAST_TURN and not breakdown.inferred_rolls


def _with_fair_findings(reading: Reading) -> Reading:
    """Where the slips would be made up, so would every turn. Such a sheet gets one message, and no total."""
    found = reading.breakdown
    bare = Breakdown(found.basis, found.squares, found.last_turn, found.missing_rolls or tuple(found.inferred_rolls))
    if is_hard_to_read(reading):
        shown = bare if found.slips else found
        return replace(reading, breakdown=shown, overruled=(), hard_to_read=True)
    if dice_fit(found):
        return _without_miscounts_in_question(reading)
    finding = Finding(Slip.DICE, Text("game.other_dice"))
    return replace(reading, breakdown=replace(bare, rule_breaks=(finding,)), overruled=())


def _without_miscounts_in_question(reading: Reading) -> Reading:
    """A number that we ask about is not blamed yet, unless it is one of many that are wrong."""
    found = reading.breakdown
    asked = {doubt.mark for doubt in reading.doubts}
    marks = [Mark(Field.SCORE, slip.turn) if slip.turn else Mark(Field(slip.kind.value)) for slip in found.miscounts]
    if found.audit_failed or len(marks) > FEW_MISCOUNTS or asked.isdisjoint(marks):
        return reading
    # The total's sum is in question along with any of its parts.
    kept = (slip for slip, mark in zip(found.miscounts, marks, strict=True) if mark not in {*asked, Mark(Field.TOTAL)})
    return replace(reading, breakdown=replace(found, miscounts=tuple(kept)))


def _status(breakdown: Breakdown, in_doubt: bool) -> Status:
    if breakdown.missing_rolls or breakdown.last_turn < LAST_TURN:
        return Status.INCOMPLETE
    if in_doubt or breakdown.breaks_a_rule or breakdown.audit_failed or not breakdown.exhaustive:
        return Status.REVIEW
    return Status.RANGE if breakdown.total is None else Status.SCORED
