"""Dice logs, in every form that people type or export.

There is a reader for each form: `table` where a header names the dice, `notes` for turns with labels, and `bare` for
the rest. Each says which text it passed over, and `turns` holds them all to one rule: text is never skipped if skipping
it could move a roll. `remarks` refuses a log in which some of that text could correct a roll.
"""

from __future__ import annotations

import re

from village.formats.dicelog import bare_list, labelled_lines, spreadsheet
from village.formats.dicelog.log_lines import (
    BadLine,
    Found,
    LogLine,
    plain_lines,
    words_beside_dice,
)
from village.formats.dicelog.remarks import check_no_remark_is_a_roll, check_no_roll_is_a_correction
from village.formats.dicelog.turn_assignment import by_turn, check_nothing_moved
from village.game.marks import Rolls
from village.words import Text, VillageError

LOG_FORMAT = 1
HEADER = f"# village dice log, format {LOG_FORMAT}"
_HEADER = re.compile(r"village dice log, format (\d{1,9})", re.IGNORECASE)


def parse_log(text: str, name: str, unfinished: bool = False) -> Rolls:
    """Ten rolls by turn, `None` where there is none. Raises VillageError with the line and the cause.

    A log may stop early only if `unfinished` says so, or if `village roll` wrote it: otherwise a roll was lost.
    """
    if header := _HEADER.search(text):
        unfinished = True
        if int(header[1]) > LOG_FORMAT:
            raise VillageError(Text("error.newer", name=name, found=header[1], known=LOG_FORMAT))
    try:
        lines = plain_lines(text)
        tabled = spreadsheet.read(lines)
        found = _from_text(lines) if tabled is None else tabled
        only_headings = tabled is not None or all(line.text[:1] in ("", "#") for line in lines)
        if not found.rolls and not (unfinished and only_headings):
            raise VillageError(Text("error.no_rolls", name=name))
        check_nothing_moved(found)
        check_no_roll_is_a_correction(found.rolls, lines)
        rolls = by_turn(found.rolls, unfinished)
        check_no_remark_is_a_roll(found, rolls, lines)
        return rolls
    except BadLine as bad:
        raise VillageError(
            Text("error.at_line", name=name, line=bad.line, cause=bad.cause)
        ) from None


def _from_text(lines: list[LogLine]) -> Found:
    """Labelled and bare lines may be mixed, as when `village roll` continues a player's own list."""
    remarks = labelled_lines.remarks_in(lines)
    lines = labelled_lines.without_remarks(lines)
    if rows := spreadsheet.read_row_a_die(lines):
        return rows._replace(remarks=[*remarks, *rows.remarks])
    parts = [
        part
        for line in spreadsheet.without_numbered_header(lines)
        for part in labelled_lines.cut_at_labels(line)
    ]
    labelled = labelled_lines.read([part for part in parts if part.turn is not None])
    unlabelled = bare_list.read(
        [part for part in parts if part.turn is None], alone=not labelled.rolls
    )
    rolls = sorted([*unlabelled.rolls, *labelled.rolls], key=lambda logged: logged.line)
    remarks += [labelled_lines.before_first_label(line) for line in lines]
    remarks += [words_beside_dice(part) for part in parts]
    return Found(rolls, [*labelled.skipped, *unlabelled.skipped], remarks)
