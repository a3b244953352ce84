"""What a result says besides its score: why it is open, what was overruled, and how the sheet was understood."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from village.game.board import CELL_NAMES
from village.game.marks import Field, Mark, Value
from village.game.rules import LAST_TURN, SETUP, Roll
from village.reading.mark_classes import Cover
from village.reading.scan import PhotoAdvice, Scan
from village.reading.sheet_reading import Answers, Habit, Reading
from village.scoring.findings import when
from village.table.asking.questions import value_text
from village.table.claims import Claims, Withheld
from village.table.entry import Entry
from village.words import Text, listing

MAX_NUMBERS_LISTED = 3


def notes_on(
    entry: Entry,
    reading: Reading,
    claims: Claims,
    from_table: Answers,
    game_number: int | None,
    several_games: bool,
) -> Iterator[Text]:
    """`from_table` has the rolls that the sheet takes from its table."""
    if claims.withheld is Withheld.HARD_TO_READ:
        yield Text("report.hard_to_read")
    if game_number is None and not from_table:
        yield Text("report.fits_no_game")
    else:
        yield from _explanations(reading, claims)
    yield from (Text(f"report.habit_{habit}") for habit in Habit if habit in reading.habits)
    yield from _differences(entry, reading, {**from_table, **entry.answers})
    yield from _history(entry, reading)
    if isinstance(entry.content, Scan):
        yield from _hidden(entry.content.views[reading.view_index].covers)
    # Where the reading or the dice are not to be relied on, neither is what the rules settled.
    for overruled in () if claims.withheld else reading.overruled:
        if overruled.mark in from_table:
            continue
        mark, key = overruled.mark, "overruled" if overruled.only_fit else "reread"
        ink, read = (
            value_text(mark, value) for value in (overruled.ink, reading.game.marks()[mark])
        )
        yield Text(
            f"report.{key}_{mark.field}", cell=mark.cell, when=when(mark.at), ink=ink, read=read
        )
    if several_games and game_number:
        yield Text("report.several_games", game=game_number)
    advice: PhotoAdvice | None = entry.content.advice if isinstance(entry.content, Scan) else None
    if advice and (reading.doubts or claims.breakdown.missing_rolls):
        yield advice.text


def _hidden(covers: Mapping[Mark, Cover]) -> Iterator[Text]:
    """What lies over which marks, a note for each thing."""
    for cover in Cover:
        marks = [mark for mark in covers if covers[mark] is cover]
        cells = sorted({mark.cell for mark in marks if mark.cell})
        numbers = [
            Text(f"report.hidden_{mark.field}", turn=mark.at) for mark in marks if not mark.cell
        ]
        if len(numbers) > MAX_NUMBERS_LISTED:
            numbers = [Text("report.hidden_numbers")]
        if marks:
            yield Text("report.hidden", cover=cover.text, marks=listing([*cells, *numbers]))


def _history(entry: Entry, reading: Reading) -> Iterator[Text]:
    yield from (Text("report.stranger", name=name) for name in entry.strangers)
    history = (
        entry.content.views[reading.view_index].history if isinstance(entry.content, Scan) else None
    )
    for gone in history.rubbed_out if history else ():
        now = reading.game.village.cells[gone.cell]
        if now is not gone.project:
            yield Text("report.rubbed_out", cell=CELL_NAMES[gone.cell], turn=gone.last_turn)


def _explanations(reading: Reading, claims: Claims) -> Iterator[Text]:
    breakdown, own_total = claims.breakdown, reading.game.own_total
    missing, inferred = breakdown.missing_rolls, list(breakdown.inferred_rolls)
    if missing and own_total is not None and breakdown.last_turn == LAST_TURN:
        yield Text("report.own_total_only", total=own_total, squares=breakdown.square_points)
    if reading.summed_rolls:
        yield Text("report.dice_from_sums")
    if inferred:
        key = "report.all_dice_inferred" if len(inferred) == LAST_TURN else "report.dice_inferred"
        yield Text(key, turns=listing(inferred), count=len(inferred))
    open_turns = [turn for turn, rolls in breakdown.inferred_rolls.items() if len(rolls) > 1]
    if open_turns and breakdown.total is not None:
        yield Text("report.other_rolls_fit", turns=listing(open_turns), count=len(open_turns))
    if missing:
        yield (
            Text("report.no_dice")
            if len(missing) == breakdown.last_turn
            else Text("report.some_dice", turns=listing(missing), count=len(missing))
        )
    if breakdown.last_turn < LAST_TURN:
        yield Text("report.unfinished", turn=breakdown.last_turn)
    if claims.withheld is Withheld.ROLL_IN_DOUBT:
        yield Text("report.roll_in_doubt")
    if claims.withheld is Withheld.SEARCH_RAN_OUT:
        if breakdown.fewest_breaks:
            yield Text("report.some_rule_is_broken")
        yield Text("report.search_limit_without_dice" if missing else "report.search_limit")
    if breakdown.total is not None and not breakdown.turns:
        yield Text("report.as_saved")


def _differences(entry: Entry, reading: Reading, answers: Answers) -> Iterator[Text]:
    """Where given dice or scores replace something else that is plainly on the sheet."""
    # Running totals on one side and turn scores on the other are no difference.
    fields = (Field.ROLL,) if Habit.RUNNING_TOTALS in reading.habits else (Field.ROLL, Field.SCORE)
    given = {mark: value for mark, value in answers.items() if mark.field in fields}
    on_sheet = entry.clear_marks(reading.view_index) if given else {}
    for mark, value in given.items():
        own = on_sheet.get(mark)
        if mark == Mark(Field.ROLL, SETUP) and own and not value:
            yield Text("report.setup_dropped", own=own)
        if own is not None and value is not None and _unordered(own) != _unordered(value):
            words = {"own": value_text(mark, own), "given": value_text(mark, value)}
            yield Text(f"report.replaced_{mark.field}", when=when(mark.at), **words)


def _unordered(value: Value) -> Value:
    return value.ordered() if isinstance(value, Roll) else value
