"""What goes into a misreading report about one sheet: its pictures, answers and results."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from village.formats import json_record_writer
from village.formats.misreading_zip import GivenAnswers, MisreadSheet, SentPhoto, SheetRecord
from village.game.marks import Field, Mark, Value, Window
from village.reading.marks.field_costs import is_written
from village.reading.scan import Scan
from village.reading.series.same_sheet import strangers_among
from village.reading.sheet_reading import Answers
from village.reports.misreading.shared_picture import picture_of_scan
from village.table.dice.dice_pool import RollSource
from village.table.entry import Entry, Failure
from village.table.reading_cache import Reader
from village.table.result import Result
from village.table.table_scoring import score_table
from village.words import Lang, Text, VillageError

# A report calls every sheet by this word, in place of its file's name.
ANONYMOUS_SOURCE = "photo"
# A player may leave these kinds of mark off the paper, and type them instead.
FIELDS_THAT_MAY_BE_TYPED = (Field.ROLL, Field.SCORE, Field.TURN)
# We believe that the player wrote a kind of mark, such as scores, only if we saw at least this many
# marks of that kind. A single one may be a smudge.
MIN_MARKS_OF_A_KIND = 2


def given_answers(result: Result, keep_name: bool, typed: Answers | None = None) -> GivenAnswers:
    """Sort the answers that people gave about a sheet into typed values and corrections.

    A typed value adds something that the paper does not say, such as dice that were never written
    down. A correction says that we misread the paper. When a report is read again, the typed values
    are used and the corrections are left out.

    `typed` holds the answers that the caller knows to be typed, such as those of `--rolls`. If a
    person later changed one of them, the new value is a correction. Any other answer counts as
    typed if it gives a range of turns, or if the player did not write that kind of mark.
    """
    entry = result.entry
    all_typed = {**_borrowed_rolls(result), **(typed or {})}
    fields_off_paper = _fields_off_paper(result)
    corrections = {}
    for mark, value in entry.answers.items():
        if typed and mark in typed:
            if value != typed[mark]:
                corrections[mark] = value
        elif isinstance(value, Window) or mark.field in fields_off_paper:
            all_typed[mark] = value
        else:
            corrections[mark] = value
    player = entry.player if keep_name else None
    return GivenAnswers(dict(sorted(all_typed.items())), entry.forgotten, corrections, player)


def _borrowed_rolls(result: Result) -> dict[Mark, Value]:
    """Return the rolls that the sheet took from its table or from other players' sheets.

    The report holds neither the table nor the other sheets, so it must hold these rolls itself.
    """
    if not result.game:
        return {}
    borrowed: dict[Mark, Value] = {}
    for turn, source in enumerate(result.roll_sources):
        roll = result.game.rolls[turn]
        if roll and source in (RollSource.TABLE, RollSource.OTHER_SHEETS):
            borrowed[Mark(Field.ROLL, turn)] = roll
    return borrowed


def _fields_off_paper(result: Result) -> set[Field]:
    """Return the kinds of mark that the player did not write down, as far as we saw."""
    if not result.view:
        return set()
    written_counts = Counter(
        mark.field
        for mark, figures in result.view.figures.items()
        if is_written([figure.probabilities for figure in figures])
    )
    return {
        field for field in FIELDS_THAT_MAY_BE_TYPED if written_counts[field] < MIN_MARKS_OF_A_KIND
    }


def without_strangers(scans: Sequence[Scan]) -> list[Scan]:
    """Return the scans of a sheet's photos, without any that shows another player's sheet."""
    strangers = strangers_among(scans)
    return [scan for index, scan in enumerate(scans) if index not in strangers]


def sent_photo(scan: Scan, result: Result, keep_name: bool) -> SentPhoto:
    """Return one photo of a sheet as it goes into a report.

    Raises VillageError if the scan no longer has a picture that can be decoded.
    """
    # We use the view that the result was read from. But a sheet with several photos is read from a
    # view that merges them all. No single scan has that view, so we use the scan's likeliest.
    view = next((view for view in scan.views if view is result.view), scan.views[0])
    picture = picture_of_scan(scan, view, keep_name)
    if not picture:
        raise VillageError(Text("misreading.picture_lost"))
    return SentPhoto(picture, scan if keep_name else replace(scan, printed_name=None))


def misread_sheet(result: Result, photos: Sequence[SentPhoto], given: GivenAnswers) -> MisreadSheet:
    """Return a sheet's part of a report, with the sheet's results before and after correction.

    We score the sheet again on its own, because its result at a table may name other players.
    """
    entries = [Entry(ANONYMOUS_SOURCE, photo.scan) for photo in photos if photo.scan]
    if not entries:
        assert result.entry.failure
        reason = _without_source(result.entry.failure, result.entry.source)
        entries = [Entry(ANONYMOUS_SOURCE, Failure(reason))]
    uncorrected = given.entry(entries)
    reader = Reader()
    read = record_of(uncorrected, reader)
    corrected = record_of(uncorrected.answered(given.corrections), reader)
    return MisreadSheet(tuple(photos), given, read, corrected)


def record_of(entry: Entry, reader: Reader) -> SheetRecord:
    """Score one sheet on its own, and return its part of the game record."""
    results = score_table([entry], reader=reader)
    sheet: SheetRecord = json_record_writer.record(results, Lang.EN)["sheets"][0]
    return sheet


def _without_source(message: Text, source: str) -> Text:
    """Return a message about a file, with the file's path replaced by a neutral word."""
    values: dict[str, object] = {}
    for key, value in message.values.items():
        if isinstance(value, Text):
            values[key] = _without_source(value, source)
        elif source in str(value):
            values[key] = ANONYMOUS_SOURCE
        else:
            values[key] = value
    return Text(message.key, **values)
