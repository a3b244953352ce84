"""The notes that come with a score.

Notes say why a total is open, which marks the rules overruled, and how we understood the sheet.
Unlike a question, a note needs no answer.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from village.game.board import CELL_NAMES
from village.game.marks import Field, Mark, Value
from village.game.rules import LAST_TURN, SETUP, Roll
from village.reading.mark_classes import Cover
from village.reading.scan import Scan, View
from village.reading.sheet_reading import Answers, Habit, Reading
from village.scoring.findings import when
from village.table.asking.better_photo import believable_covers
from village.table.asking.questions import value_text
from village.table.claims import Claims, Withheld
from village.table.entry import Entry
from village.words import Text, listing

# If one object hides more written numbers than this, the note does not name each number.
MAX_NUMBERS_LISTED = 3


def notes_on(
    entry: Entry,
    reading: Reading,
    claims: Claims,
    rolls_from_table: Answers,
    game_number: int | None,
    has_several_games: bool,
    retake: Text | None,
    advice: Text | None,
) -> Iterator[Text]:
    """Yield a sheet's notes, in the order in which they are shown.

    `retake` is advice on the photo that replaces the questions. `advice` is only said in passing.
    """
    if retake:
        yield Text("report.retake", advice=retake)
    elif claims.withheld is Withheld.HARD_TO_READ:
        yield Text("report.hard_to_read")
    if game_number is None and not rolls_from_table:
        yield Text("report.fits_no_game")
    else:
        yield from _notes_on_dice(reading, claims)
        yield from _notes_on_total(claims)
    for habit in Habit:
        if habit in reading.habits:
            yield Text(f"report.habit_{habit}")
    yield from _notes_on_replaced_numbers(entry, reading, {**rolls_from_table, **entry.answers})
    if entry.hints:
        yield Text("coach.hints", count=entry.hints)
    for source in entry.strangers:
        yield Text("report.stranger", name=source)

    scan = entry.content if isinstance(entry.content, Scan) else None
    if scan:
        view = scan.views[reading.view_index]
        yield from _notes_on_rubbed_out_drawings(view, reading)
        yield from _notes_on_hidden_marks(believable_covers(scan, reading))
    # A note on an overruled mark says that the rules show what the mark must be. We cannot say that
    # if the reading, the dice or the search is itself unreliable.
    if not claims.withheld:
        yield from _notes_on_overruled_marks(reading, rolls_from_table)
    if has_several_games and game_number:
        yield Text("report.several_games", game=game_number)
    if advice:
        yield advice


def _notes_on_dice(reading: Reading, claims: Claims) -> Iterator[Text]:
    """Yield notes on the rolls that are missing, and on the rolls that we worked out."""
    breakdown = claims.breakdown
    missing = breakdown.missing_rolls
    inferred = list(breakdown.inferred_rolls)
    own_total = claims.own_total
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
        if len(missing) == breakdown.last_turn:
            yield Text("report.no_dice")
        else:
            yield Text("report.some_dice", turns=listing(missing), count=len(missing))


def _notes_on_total(claims: Claims) -> Iterator[Text]:
    """Yield notes on why the total is not final, is withheld, or comes without its turns."""
    breakdown = claims.breakdown
    if breakdown.last_turn < LAST_TURN:
        yield Text("report.unfinished", turn=breakdown.last_turn)
    if claims.withheld is Withheld.ROLL_IN_DOUBT:
        yield Text("report.roll_in_doubt")
    if claims.withheld is Withheld.SEARCH_RAN_OUT:
        if breakdown.fewest_breaks:
            yield Text("report.some_rule_is_broken")
        if breakdown.missing_rolls:
            yield Text("report.search_limit_without_dice")
        else:
            yield Text("report.search_limit")
    if breakdown.total is not None and not breakdown.turns:
        yield Text("report.as_saved")


def _notes_on_replaced_numbers(entry: Entry, reading: Reading, answers: Answers) -> Iterator[Text]:
    """Yield a note wherever a given roll or score differs from what is clear on the sheet."""
    compared_fields = [Field.ROLL]
    # A given score is the score of one turn, so it cannot be compared with a running total.
    if Habit.RUNNING_TOTALS not in reading.habits:
        compared_fields.append(Field.SCORE)
    compared = {mark: value for mark, value in answers.items() if mark.field in compared_fields}
    if not compared:
        return

    on_sheet = entry.clear_marks(reading.view_index)
    for mark, given in compared.items():
        written = on_sheet.get(mark)
        if mark == Mark(Field.ROLL, SETUP) and written and not given:
            yield Text("report.setup_dropped", own=written)
        if written is None or given is None or _are_the_same(written, given):
            continue
        yield Text(
            f"report.replaced_{mark.field}",
            when=when(mark.at),
            own=value_text(mark, written),
            given=value_text(mark, given),
        )


def _are_the_same(written: Value, given: Value) -> bool:
    if isinstance(written, Roll) and isinstance(given, Roll):
        return written.ordered() == given.ordered()
    return written == given


def _notes_on_rubbed_out_drawings(view: View, reading: Reading) -> Iterator[Text]:
    """Yield a note for each drawing that an earlier photo shows, and that has since changed."""
    if not view.history:
        return
    for earlier in view.history.rubbed_out:
        if reading.game.village.cells[earlier.cell] is not earlier.project:
            yield Text("report.rubbed_out", cell=CELL_NAMES[earlier.cell], turn=earlier.last_turn)


def _notes_on_hidden_marks(covers: Mapping[Mark, Cover]) -> Iterator[Text]:
    """Yield a note for each kind of object, such as a pencil, that lies over some marks."""
    for cover in Cover:
        marks = [mark for mark in covers if covers[mark] is cover]
        if not marks:
            continue
        cells = sorted({mark.cell for mark in marks if mark.cell})
        numbers = [
            Text(f"report.hidden_{mark.field}", turn=mark.at) for mark in marks if not mark.cell
        ]
        if len(numbers) > MAX_NUMBERS_LISTED:
            numbers = [Text("report.hidden_numbers")]
        yield Text("report.hidden", cover=cover.text, marks=listing([*cells, *numbers]))


def _notes_on_overruled_marks(reading: Reading, rolls_from_table: Answers) -> Iterator[Text]:
    """Yield a note for each mark that looks like one value, but fits the rules as another."""
    for overruled in reading.overruled:
        mark = overruled.mark
        if mark in rolls_from_table:
            continue
        key = "overruled" if overruled.only_fit else "reread"
        yield Text(
            f"report.{key}_{mark.field}",
            cell=mark.cell,
            when=when(mark.at),
            ink=value_text(mark, overruled.ink),
            read=value_text(mark, reading.game.marks()[mark]),
        )
