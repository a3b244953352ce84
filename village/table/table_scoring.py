"""Scoring a table in one pass: each sheet's own reading, its game's dice, its final reading, the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from typing import NamedTuple

from village.analysis.estimate.total_estimate import estimate
from village.game.marks import NO_ROLLS, Field, Mark, Rolls
from village.game.rules import LAST_TURN
from village.reading.scan import Scan, View
from village.reading.sheet_reading import Reading
from village.scoring.breakdown import Breakdown
from village.table import result_notes
from village.table.asking import questions
from village.table.asking.count_questions import about_a_risky_count, about_first_place
from village.table.asking.disputed_answers import without_disputed_answers
from village.table.asking.questions import Question
from village.table.claims import Claims, claims_about
from village.table.dice.dice_pool import DicePool, RollSource
from village.table.dice.game_sorting import (
    Seat,
    alone,
    dice_explain,
    dice_fit,
    is_hard_to_read,
    seat,
)
from village.table.dice.worked_out_dice import rolls_that_others_contradict
from village.table.entry import Entry, Failure
from village.table.identity.copies import with_copies_marked
from village.table.identity.sheet_labels import file_labels, labels
from village.table.ranking.ranks import contenders_by_game, ranked
from village.table.reading_cache import Reader
from village.table.result import Result
from village.table.settled_sheets import marks_to_keep, with_settled_total
from village.words import Text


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
    judged = [
        _judged(entry, place.reading) if place else entry
        for entry, place in zip(entries, places, strict=True)
    ]
    if any(new is not old for new, old in zip(judged, entries, strict=True)):
        return score_table(judged, separate, reader, rolls, only_finished)

    games = dict.fromkeys(place.game for place in seats if place.game)
    context = _Table(
        reader, table, {game: n for n, game in enumerate(games, 1)}, len(games) > 1 and not separate
    )
    results = []
    for entry, place, label, file_label in zip(
        entries, places, labels(entries), file_labels(entries), strict=True
    ):
        result = _result(entry, place, context) if place else Result(entry)
        results.append(replace(result, label=label, file_label=file_label))
    results = _with_questions_of_the_game(with_copies_marked(results), only_finished)
    return ranked(results, only_finished)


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
    reading, disputed = without_disputed_answers(
        entry, lambda sheet: table.reader.read(sheet, place.dice.costs)
    )
    settled_total = _settled_total(entry, reading)
    if settled_total is None:
        claims = claims_about(reading)
        asked = _questions(entry, place, reading, claims, disputed)
    else:
        reading, claims = with_settled_total(reading, settled_total)
        asked = []

    from_table = {
        Mark(Field.ROLL, turn): reading.game.rolls[turn]
        for turn, source in enumerate(place.dice.sources)
        if source is RollSource.TABLE
    }
    number = table.numbers[place.game] if place.game else None
    fits = dice_fit(reading.breakdown) or is_hard_to_read(reading)
    is_photo = isinstance(entry.content, Scan)
    result = Result(
        entry,
        reading.game,
        claims,
        questions=tuple(asked),
        notes=tuple(
            result_notes.notes_on(
                entry, reading, claims, from_table, number, table.has_several_games
            )
        ),
        view=_view(entry, reading),
        game_number=number,
        set_aside=table.game is not None and not (place.game is table.game and fits),
        roll_sources=place.dice.sources,
        inferred_rolls=tuple(sorted({*claims.breakdown.inferred_rolls, *reading.summed_rolls})),
        settled_marks=marks_to_keep(reading, place.dice.sources)
        if is_photo and not disputed
        else None,
        estimate=estimate(reading.game) if _is_open(claims.breakdown) else None,
    )
    if settled_total is not None or entry.is_in_a_finished_game:
        return result
    return _asking(result, about_a_risky_count(result))


def _settled_total(entry: Entry, reading: Reading) -> int | None:
    """A saved total stands while its table is unchanged; and after that, while the sheet keeps its marks and dice."""
    if not entry.settled:
        return None
    keeps_its_marks = entry.settled.marks is not None and entry.settled.marks.game == reading.game
    return entry.settled.total if entry.settled.is_table_unchanged or keeps_its_marks else None


def _view(entry: Entry, reading: Reading) -> View | None:
    return entry.content.views[reading.view_index] if isinstance(entry.content, Scan) else None


def _questions(
    entry: Entry, place: Seat, reading: Reading, claims: Claims, disputed: list[Mark]
) -> list[Question]:
    """Questions about what the sheet says come first, and then those about how the game went."""
    view = _view(entry, reading)
    asked = [questions.about_disputed_answer(mark, entry, reading) for mark in disputed]
    asked += questions.about_marks(reading, view.covers if view else {})
    if place.game:
        asked += questions.about_table_dice(entry, reading, place.game)
    asked += [questions.about_roll(turn, rolls) for turn, rolls in claims.rolls_in_doubt.items()]
    answered = {mark for mark, answer in entry.answers.items() if isinstance(answer, int)}
    return asked + questions.about_order(
        reading.game, claims.breakdown, answered | {one.mark for one in asked}
    )


def _asking(result: Result, question: Question | None) -> Result:
    return replace(result, questions=(*result.questions, question)) if question else result


def _with_questions_of_the_game(results: list[Result], only_finished: bool) -> list[Result]:
    """Add the questions that only a sheet's opponents can raise: about a worked-out roll, and about first place."""
    asked = list(results)
    for indices in contenders_by_game(results, only_finished):
        bounds = {index: found for index in indices if (found := results[index].bounds)}
        # Only the best opponent matters, and it is among the two best sheets by either end of their ranges.
        leaders = {
            index
            for end in (0, 1)
            for index in nlargest(2, bounds, key=lambda index: bounds[index][end])
        }
        worked_out = {
            index: results[index].breakdown for index in indices if results[index].inferred_rolls
        }
        for index in indices:
            result = results[index]
            if result.entry.is_in_a_finished_game or result.questions:
                continue
            assert result.game and result.breakdown
            if index in worked_out:
                others = [other for place, other in worked_out.items() if other and place != index]
                for turn, rolls in rolls_that_others_contradict(
                    result.game, result.breakdown, others
                ).items():
                    result = _asking(result, questions.about_roll(turn, rolls))
            opponents = [bounds[leader] for leader in leaders - {index}]
            asked[index] = _asking(result, about_first_place(result, opponents))
    return asked


def _is_open(breakdown: Breakdown) -> bool:
    """Whether the total depends on the order of building, and not on the dice."""
    has_a_range = breakdown.total is None and breakdown.total_range is not None
    return has_a_range and breakdown.last_turn == LAST_TURN and not breakdown.inferred_rolls
