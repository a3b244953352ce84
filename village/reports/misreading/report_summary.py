"""Telling the sender what a misreading report holds, on the screen and in the zip's README."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum, auto

from village.formats.misreading_zip import GivenAnswers, MisreadingReport, report_to_zip
from village.formats.version import RELEASE
from village.game.marks import Field, Mark, Value
from village.game.rules import Roll
from village.reading.scan import Scan
from village.table.asking.questions import value_text
from village.table.result import Result
from village.words import Lang, Text, listing


class Shown(StrEnum):
    """How much of a photo is in a report. Each value names a wording in `misreading.toml`."""

    SHEET_WITHOUT_NAME = auto()
    SHEET_WITH_NAME = auto()
    GRID_AND_LISTS = auto()
    WHOLE_PHOTO = auto()

    @classmethod
    def of(cls, scan: Scan | None, keep_name: bool) -> Shown:
        """Return how much the picture that is cut out of a photo shows.

        `scan` is `None` for a photo that was refused. We cut a picture out of such a photo only if
        it has the markers of our own sheet, so that case is treated as our own sheet.
        """
        if scan and not scan.layout:
            return cls.GRID_AND_LISTS
        return cls.SHEET_WITH_NAME if keep_name else cls.SHEET_WITHOUT_NAME


def contents(given: GivenAnswers, shown: Shown, photo_count: int) -> list[Text]:
    """Return a line for each thing that a report holds about one sheet."""
    what = Text(f"misreading.shows_{shown}")
    lines = [Text("misreading.pictures", count=photo_count, what=what)]
    if given.player:
        lines.append(Text("misreading.player", player=given.player))
    if typed := _typed_in_words(given):
        lines.append(Text("misreading.typed", what=listing(typed)))
    if given.corrections:
        corrections = [_correction_in_words(*answer) for answer in given.corrections.items()]
        count = len(corrections)
        lines.append(Text("misreading.corrections", count=count, what=listing(corrections)))
    lines.append(Text("misreading.reading", version=RELEASE))
    return lines


def what_is_missing(result: Result, given: GivenAnswers) -> Text | None:
    """Return a reminder if the sender has corrected nothing, or has left a mark in doubt.

    In both cases the report would not tell us what the right reading is.
    """
    if result.entry.failure:
        return None
    if not given.corrections:
        return Text("misreading.nothing_corrected")
    if any(not question.on_order for question in result.questions):
        return Text("misreading.still_in_doubt")
    return None


def _correction_in_words(mark: Mark, value: Value) -> Text:
    """Return a phrase like "a lake on B4"."""
    key = f"misreading.corrected_{mark.field}"
    return Text(key, cell=mark.cell, turn=mark.at, value=value_text(mark, value))


def _typed_in_words(given: GivenAnswers) -> list[Text]:
    values_by_field: dict[Field, list[str]] = {}
    for mark, value in given.typed.items():
        digits = f"{value.first}{value.second}" if isinstance(value, Roll) else str(value)
        values_by_field.setdefault(mark.field, []).append("?" if value is None else digits)

    typed = []
    for field in (Field.ROLL, Field.SCORE):
        if field in values_by_field:
            values = " ".join(values_by_field[field])
            typed.append(Text(f"misreading.typed_{field}", values=values))
    if Field.TURN in values_by_field or given.forgotten:
        typed.append(Text("misreading.typed_turn"))
    return typed


def zip_with_readme(report: MisreadingReport, lines: Sequence[Text], lang: Lang) -> bytes:
    """Return a report as a zip with a README. `lines` come from `contents`."""
    paragraphs = [
        Text("misreading.readme_title").say(lang),
        "\n".join(f"- {line.say(lang)}" for line in lines),
        Text("misreading.left_out").say(lang),
        Text("misreading.where_to_send").say(lang),
        Text("misreading.readme_read_again").say(lang),
    ]
    if report.is_simulated:
        paragraphs.insert(0, Text("misreading.readme_simulated").say(lang))
    return report_to_zip(report, "\n\n".join(paragraphs) + "\n")
