"""Scores all the sheets of a table. `score_table` takes these steps:

1. It sorts the sheets into games, and reads each sheet with the dice of its game.
2. It rejects any photo whose grid does not look like a village, unless its drawings fit the dice.
3. It decides what to state, to ask and to note about each sheet.
4. It compares the sheets: it marks any sheet that came twice, adds the questions that arise from
   the comparison, and ranks each game.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple

from village.analysis.estimate.total_estimate import estimate
from village.game.marks import NO_ROLLS, Field, Mark, Rolls
from village.game.rules import LAST_TURN
from village.reading.scan import Objection, PhotoAdvice, Scan, View
from village.reading.sheet_reading import Answers, Reading
from village.scoring.breakdown import Breakdown
from village.table.asking import questions
from village.table.asking.better_photo import advice_in_passing, believable_covers, retake_advice
from village.table.asking.count_questions import about_a_risky_count, about_first_place
from village.table.asking.disputed_answers import without_disputed_answers
from village.table.asking.questions import Question
from village.table.claims import Claims, claims_about
from village.table.dice.dice_pool import DicePool, RollSource
from village.table.dice.game_sorting import (
    Seat,
    dice_explain,
    dice_may_be_right,
    seat_alone,
    sort_into_games,
)
from village.table.dice.worked_out_dice import rolls_that_others_contradict
from village.table.entry import Entry, Failure
from village.table.identity.copies import with_copies_marked
from village.table.ranking.ranks import contenders_by_game, ranked
from village.table.reading_cache import Reader
from village.table.result import Result
from village.table.result_notes import notes_on
from village.table.settled_sheets import marks_to_keep, total_that_stands, with_settled_total
from village.words import Text


class _Table(NamedTuple):
    """What the result of one sheet needs to know about its whole table."""

    reader: Reader
    # The game whose dice were rolled at the table, or `None` if no dice were rolled there.
    rolled_game: DicePool | None
    game_numbers: dict[DicePool, int]
    has_several_games: bool


def score_table(
    entries: Sequence[Entry],
    separate: bool = False,
    reader: Reader | None = None,
    rolls: Rolls = NO_ROLLS,
    only_finished: bool = False,
) -> list[Result]:
    """Return a result for each entry, in the order of the entries.

    With `separate`, the sheets share no dice and each sheet is ranked alone. Pass the same `reader`
    to each call, so that a sheet which has not changed is not read again.

    `rolls` are the dice that were rolled at the table. The sheets of that game are scored with
    these dice, and the other sheets are set aside. With `only_finished`, a sheet that is still in
    play gets no rank.
    """
    reader = reader or Reader()
    rolled_game = DicePool(rolls) if any(rolls) else None
    seats = _seat_entries(entries, rolled_game, reader, separate)

    if failures := _grids_that_are_no_villages(entries, seats):
        # A rejected grid may have voted for its game's dice, so we start again without the grid.
        entries = list(entries)
        for index, failure in failures.items():
            entries[index] = replace(entries[index], content=failure)
        return score_table(entries, separate, reader, rolls, only_finished)

    game_numbers = _number_the_games(seats)
    has_several_games = len(game_numbers) > 1 and not separate
    table = _Table(reader, rolled_game, game_numbers, has_several_games)
    results = [
        _score_sheet(entry, seat, table) if seat else Result(entry)
        for entry, seat in zip(entries, seats, strict=True)
    ]

    results = with_copies_marked(results)
    results = _with_questions_from_opponents(results, only_finished)
    return ranked(results, only_finished)


def _seat_entries(
    entries: Sequence[Entry], rolled_game: DicePool | None, reader: Reader, separate: bool
) -> list[Seat | None]:
    """Return each entry's `Seat` (its game, dice and reading), or `None` if it gave no sheet."""
    sheets = [entry for entry in entries if not entry.failure]
    has_dice_to_share = len(sheets) > 1 or rolled_game is not None
    if has_dice_to_share and not separate:
        seats = sort_into_games(sheets, rolled_game, reader)
    else:
        seats = [seat_alone(sheet, reader) for sheet in sheets]
    for index, sheet in enumerate(sheets):
        if rolled_game and sheet.followed_rolls:
            seats[index] = _seat_with_rolls(sheet, sheet.followed_rolls, rolled_game, reader)
    remaining_seats = iter(seats)
    return [None if entry.failure else next(remaining_seats) for entry in entries]


def _seat_with_rolls(sheet: Entry, rolls: Rolls, rolled_game: DicePool, reader: Reader) -> Seat:
    """Return a seat in the table's game for a sheet that is read with other rolls, if they fit."""
    as_followed = DicePool(rolls)
    (seat,) = sort_into_games([sheet], as_followed, reader)
    return replace(seat, game=rolled_game if seat.game is as_followed else None)


def _grids_that_are_no_villages(
    entries: Sequence[Entry], seats: Sequence[Seat | None]
) -> dict[int, Failure]:
    """Return a failure for each photo that we turn away, by the index of its entry.

    A scan has an objection if its grid does not look like a village. We accept the grid anyway if
    the dice explain its drawings.
    """
    failures = {}
    for index, (entry, seat) in enumerate(zip(entries, seats, strict=True)):
        scan = entry.content
        if not (seat and isinstance(scan, Scan) and scan.objection):
            continue
        if not dice_explain(seat.reading):
            lacks_dice = bool(seat.reading.breakdown.missing_rolls)
            reason = _why_no_village(entry.source, scan.objection, scan.advice, lacks_dice)
            failures[index] = Failure(reason)
    return failures


def _why_no_village(
    name: str, objection: Objection, advice: PhotoAdvice | None, lacks_dice: bool
) -> Text:
    """Return the message for a grid that we turn away, with any advice that bears on the cause."""
    if advice and advice.is_for_blur and objection is not Objection.OTHER_SIZE:
        # We could not make out the marks, so what we object to in them means nothing.
        return Text("error.poor_and_no_village", name=name, advice=advice.text)
    key = "error.not_a_village" if lacks_dice else "error.not_explained"
    reason = Text(key, name=name, objection=objection.text)
    # A picture without colour can lose a kind of mark, but it cannot cause any other objection.
    if not advice or (advice is PhotoAdvice.COLOUR and objection is not Objection.FEW_KINDS):
        return reason
    return Text("error.and_poor", reason=reason, advice=advice.text)


def _number_the_games(seats: Sequence[Seat | None]) -> dict[DicePool, int]:
    """Return the number of each game. Games count from 1, in the order of their first sheets."""
    numbers: dict[DicePool, int] = {}
    for seat in seats:
        if seat and seat.game and seat.game not in numbers:
            numbers[seat.game] = len(numbers) + 1
    return numbers


def _score_sheet(entry: Entry, seat: Seat, table: _Table) -> Result:
    """Return the result of one sheet, before it is compared with the results of other sheets."""
    reading, disputed_marks = without_disputed_answers(entry, table.reader, seat.dice.costs)
    settled_total = total_that_stands(entry, reading)
    retake = retake_advice(entry, reading) if settled_total is None else None
    if retake:
        # What looks like a slip of the player's may be the photo's fault.
        reading = replace(reading, hard_to_read=True)
    if settled_total is None:
        claims = claims_about(reading)
        asked = _questions_about_sheet(entry, seat, reading, claims, disputed_marks)
    else:
        reading, claims = with_settled_total(reading, settled_total)
        asked = []

    advice = None
    if isinstance(entry.content, Scan) and not retake:
        advice = advice_in_passing(entry.content, reading)
    game_number = table.game_numbers[seat.game] if seat.game else None
    notes = notes_on(
        entry,
        reading,
        claims,
        rolls_from_table=_rolls_from_table(seat, reading),
        game_number=game_number,
        has_several_games=table.has_several_games,
        retake=retake,
        advice=advice,
    )
    settled_marks = None
    if isinstance(entry.content, Scan) and not disputed_marks:
        settled_marks = marks_to_keep(reading, seat.dice.sources)
    inferred_turns = {*claims.breakdown.inferred_rolls, *reading.summed_rolls}
    result = Result(
        entry,
        reading.game,
        claims,
        questions=tuple(asked),
        notes=tuple(notes),
        view=_view_that_was_read(entry, reading),
        game_number=game_number,
        set_aside=_is_set_aside(seat, reading, table),
        roll_sources=seat.dice.sources,
        inferred_rolls=tuple(sorted(inferred_turns)),
        settled_marks=settled_marks,
        estimate=estimate(reading.game) if _needs_an_estimate(claims.breakdown) else None,
        retake=retake,
        has_a_poor_photo=bool(retake or advice),
    )
    if settled_total is not None or entry.is_in_a_finished_game:
        return result
    return _with_question(result, about_a_risky_count(result))


def _rolls_from_table(seat: Seat, reading: Reading) -> Answers:
    """Return the rolls that the sheet takes from the dice that were rolled at its table."""
    return {
        Mark(Field.ROLL, turn): reading.game.rolls[turn]
        for turn, source in enumerate(seat.dice.sources)
        if source is RollSource.TABLE
    }


def _is_set_aside(seat: Seat, reading: Reading, table: _Table) -> bool:
    """Whether dice were rolled at the table, and this sheet was not played with those dice."""
    if table.rolled_game is None:
        return False
    return seat.game is not table.rolled_game or not dice_may_be_right(reading)


def _needs_an_estimate(breakdown: Breakdown) -> bool:
    """Whether a finished game's total is open because of its building order, and not its dice."""
    has_a_range = breakdown.total is None and breakdown.total_range is not None
    return has_a_range and breakdown.last_turn == LAST_TURN and not breakdown.inferred_rolls


def _view_that_was_read(entry: Entry, reading: Reading) -> View | None:
    if not isinstance(entry.content, Scan):
        return None
    return entry.content.views[reading.view_index]


def _questions_about_sheet(
    entry: Entry, seat: Seat, reading: Reading, claims: Claims, disputed_marks: list[Mark]
) -> list[Question]:
    """Return the questions about what the sheet says, followed by those about how the game went."""
    scan = entry.content
    covers = believable_covers(scan, reading) if isinstance(scan, Scan) else {}
    asked = [questions.about_disputed_answer(mark, entry, reading) for mark in disputed_marks]
    asked += questions.about_marks(reading, covers)
    if seat.game and not entry.followed_rolls:
        asked += questions.about_table_dice(entry, reading, seat.game)
    for turn, rolls in claims.rolls_in_doubt.items():
        asked.append(questions.about_roll(turn, rolls))

    answered_marks = {mark for mark, answer in entry.answers.items() if isinstance(answer, int)}
    asked_marks = {question.mark for question in asked}
    asked += questions.about_order(reading.game, claims.breakdown, answered_marks | asked_marks)
    return asked


def _with_question(result: Result, question: Question | None) -> Result:
    if not question:
        return result
    return replace(result, questions=(*result.questions, question))


def _with_questions_from_opponents(results: list[Result], only_finished: bool) -> list[Result]:
    """Return the results with the questions that arise only when sheets of a game are compared.

    These questions are about a worked-out roll, and about a count that could decide first place. A
    sheet that already has a question gets no further question here.
    """
    updated = list(results)
    for contenders in contenders_by_game(results, only_finished):
        leaders = _bounds_of_leaders(results, contenders)
        with_worked_out_rolls = [index for index in contenders if results[index].inferred_rolls]
        for index in contenders:
            result = results[index]
            if result.entry.is_in_a_finished_game or result.questions:
                continue
            if result.inferred_rolls:
                others = [results[other] for other in with_worked_out_rolls if other != index]
                result = _with_questions_about_contradicted_rolls(result, others)
            opponents = [bounds for leader, bounds in leaders.items() if leader != index]
            updated[index] = _with_question(result, about_first_place(result, opponents))
    return updated


def _bounds_of_leaders(
    results: Sequence[Result], contenders: list[int]
) -> Mapping[int, tuple[int, int]]:
    """Return the lowest and the highest total of the leading sheets of a game, by their indices.

    Only a sheet's best opponent matters for first place. That opponent is always among the two best
    sheets by their lowest totals, or among the two best sheets by their highest totals.
    """
    lows = {}
    highs = {}
    for index in contenders:
        if bounds := results[index].bounds:
            lows[index], highs[index] = bounds
    leaders = nlargest(2, lows, key=lows.__getitem__) + nlargest(2, highs, key=highs.__getitem__)
    return {index: (lows[index], highs[index]) for index in leaders}


def _with_questions_about_contradicted_rolls(result: Result, others: list[Result]) -> Result:
    """Return the result with a question for each worked-out roll that other sheets contradict."""
    assert result.game and result.breakdown
    other_breakdowns = [other.breakdown for other in others if other.breakdown]
    contradicted = rolls_that_others_contradict(result.game, result.breakdown, other_breakdowns)
    for turn, rolls in contradicted.items():
        result = _with_question(result, questions.about_roll(turn, rolls))
    return result
