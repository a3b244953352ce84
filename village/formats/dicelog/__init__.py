"""Reading dice logs, in every form that people type or export.

A dice log is a text that lists the rolls of one game. The text comes in, and the roll of each turn
goes out. A game has ten rolls: one for the *setup*, which is turn 0, and one for each of nine
turns. A *label*, such as "Turn 4", says which turn a roll belongs to. A *bare* list has no labels.

Read `parse_log` below first. It works in four steps:

1. `log_lines` cleans the text, and cuts it into numbered lines.
2. A reader finds the rolls. `spreadsheet` reads a table whose header names the dice,
   `labelled_lines` reads lines like "Turn 4: 2 2", and `bare_list` reads the rest. Each reader
   also reports the text that it skipped.
3. `turn_assignment` gives each roll its turn. It refuses the log if some skipped text might have
   been a roll, because the other rolls could then be in the wrong turns.
4. `remarks` refuses the log if a remark, such as "sorry, 3 1", might correct a roll.
"""

from __future__ import annotations

import re

from village.formats.dicelog import bare_list, labelled_lines, spreadsheet
from village.formats.dicelog.log_lines import (
    BadLine,
    LogContents,
    LogLine,
    clean_lines,
    words_beside_dice,
)
from village.formats.dicelog.remarks import check_no_remark_is_a_roll, check_no_roll_is_a_correction
from village.formats.dicelog.turn_assignment import check_no_roll_was_skipped, rolls_by_turn
from village.game.marks import Rolls
from village.words import Text, VillageError

# The version of the logs that `village roll` writes. A log of a later version is refused.
LOG_FORMAT = 1
# `village roll` writes this line before the first roll of a new log.
HEADER = f"# village dice log, format {LOG_FORMAT}"
# Matches the header of any version, such as "village dice log, format 2".
_ANY_HEADER = re.compile(r"village dice log, format (\d{1,9})", re.IGNORECASE)


def parse_log(text: str, name: str, unfinished: bool = False) -> Rolls:
    """Return the ten rolls of a game by turn, with `None` for a turn that the log does not give.

    A log may stop before the last turn only if `unfinished` is true, or if `village roll` wrote
    the log. Any other log that stops early is refused, because a roll must be missing from it.
    Raises VillageError with the line and the cause.
    """
    if header := _ANY_HEADER.search(text):
        unfinished = True
        if int(header[1]) > LOG_FORMAT:
            raise VillageError(Text("error.newer", name=name, found=header[1], known=LOG_FORMAT))
    try:
        return _checked_rolls(clean_lines(text), name, unfinished)
    except BadLine as bad_line:
        message = Text("error.at_line", name=name, line=bad_line.line, cause=bad_line.cause)
        raise VillageError(message) from None


def _checked_rolls(lines: list[LogLine], name: str, unfinished: bool) -> Rolls:
    contents = spreadsheet.read(lines)
    is_spreadsheet = contents is not None
    if contents is None:
        contents = _read_free_text(lines)

    if not contents.rolls:
        # Before the first roll of a game, a log holds only a header row or comments.
        has_only_comments = all(line.text[:1] in ("", "#") for line in lines)
        is_new_log = unfinished and (is_spreadsheet or has_only_comments)
        if not is_new_log:
            raise VillageError(Text("error.no_rolls", name=name))

    check_no_roll_was_skipped(contents)
    check_no_roll_is_a_correction(contents.rolls, lines)
    rolls = rolls_by_turn(contents.rolls, unfinished)
    check_no_remark_is_a_roll(contents, rolls, lines)
    return rolls


def _read_free_text(lines: list[LogLine]) -> LogContents:
    """Read a log that has no header row.

    Lines with and without labels may be mixed, as when `village roll` continues a player's list.
    """
    remarks = labelled_lines.remarks_in(lines)
    lines = labelled_lines.without_remarks(lines)
    if sideways := spreadsheet.read_sideways_table(lines):
        return sideways._replace(remarks=[*remarks, *sideways.remarks])

    parts = []
    for line in spreadsheet.without_numbered_header(lines):
        parts += labelled_lines.cut_at_labels(line)
    labelled_parts = [part for part in parts if part.turn is not None]
    bare_parts = [part for part in parts if part.turn is None]
    labelled = labelled_lines.read(labelled_parts)
    bare = bare_list.read(bare_parts, log_has_labels=bool(labelled.rolls))

    remarks += [labelled_lines.before_first_label(line) for line in lines]
    remarks += [words_beside_dice(part) for part in parts]
    return LogContents(
        rolls=sorted(bare.rolls + labelled.rolls, key=lambda logged: logged.line),
        skipped=labelled.skipped + bare.skipped,
        remarks=remarks,
    )
