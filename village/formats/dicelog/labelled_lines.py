"""Reading notes in which a label, like "Setup" or "Round 3", gives each roll its turn."""

from __future__ import annotations

import re

from village.formats.dicelog.log_lines import (
    YEAR,
    LogContents,
    LogLine,
    is_comment,
    is_empty,
    is_footer,
)
from village.formats.dicelog.roll_text import digit_count, numbers_in, rolls_of
from village.formats.dicelog.words_for_turns_and_dice import DIE_NAMES, SETUP_WORDS, TURN_WORDS
from village.game.rules import SETUP

_LABEL = re.compile(
    # The setup: "setup", "setup 0".
    rf"\b(?:(?:{SETUP_WORDS})\b(?:\W{{0,3}}\b0\b)?"
    # A turn: "round 3", "t3", "tour n°3", "turn #3", "round 3/9".
    rf"|(?:{TURN_WORDS}|t|r)\s{{0,3}}(?:#|no\.?|n°)?\s{{0,3}}"
    r"(?P<turn>\d{1,3})(?!\d)(?:/(?:9|10)\b)?)"
)
# A line that starts with the number of its turn: "3. ", "- 3) ", "3rd round", "1er tour".
_LEADING_NUMBER = re.compile(
    r"^[\s*#-]{0,3}(?P<turn>\d{1,2})(?:st|nd|rd|th|er|eme|e)?\s?"
    rf"(?:\b(?:{TURN_WORDS})\b|[.):]\s)"
)
# In "roll 3 5" and "roll 35" the numbers are dice, and not the number of a turn.
_ROLL_WORD_AND_DICE = re.compile(r"\W*(?:roll|throw|lancer|jet)\s*\d[^\d:=]{0,3}\d\W*")
# A line like "3 5 round 2", after its label has been replaced with a line break.
_DICE_THEN_LABEL = re.compile(r"\W*[1-6]\W{0,3}[1-6]\W*\n\W*")
# A word for a turn in any of its forms: "roll", "rolled", "rounds".
_TURN_WORD = re.compile(rf"\b(?:{TURN_WORDS})(?:ed|s)?(?![a-z])")
# The "die 1" in "die 1: 3". Its digit must not be read as a die.
_DIE_NAME_BEFORE_DIE = re.compile(rf"\b(?:{DIE_NAMES})\b(?=\W+\d)")
# A comment runs from # or // to the end of the line. "#4" is the number of a turn, not a comment.
_COMMENT = r"(?:^|\s)(?:#(?!\d)|//).*"
# Brackets after a roll hold a remark if there is a word in them, as in "6 6 (lucky)" or
# "6 6 [lucky]". Without a word they hold dice or a sum.
_WORDS_IN_BRACKETS = r"(?<=\d)\s*(?:\((?=[^()]*[a-z]{3})[^()]*\)|\[(?=[^\[\]]*[a-z]{3})[^\[\]]*\])"
_REMARK = re.compile(f"{_COMMENT}|{_WORDS_IN_BRACKETS}")


def remarks_in(lines: list[LogLine]) -> list[LogLine]:
    """Return the text that `without_remarks` removes, except for whole lines of comment."""
    remarks = []
    for line in lines:
        if is_comment(line.text):
            continue
        if is_footer(line.text):
            remarks.append(line)
        else:
            for remark in _REMARK.findall(line.text):
                remarks.append(line._replace(text=remark))
    return remarks


def without_remarks(lines: list[LogLine]) -> list[LogLine]:
    """Return the lines without comments, words in brackets after a roll, footers or empty lines."""
    kept = []
    for line in lines:
        if is_footer(line.text):
            continue
        text = _REMARK.sub("", line.text)
        if not is_empty(text):
            kept.append(line._replace(text=text))
    return kept


def before_first_label(line: LogLine) -> LogLine:
    """Return the text before a line's first label, such as "anna, " in "anna, turn 4: 2 2".

    The text is empty if the line has no label.
    """
    label = _LABEL.search(line.text)
    if label is None:
        return line._replace(text="")
    return line._replace(text=line.text[: label.start()])


def cut_at_labels(line: LogLine) -> list[LogLine]:
    """Return a part of the line for each label, with the turn that the label names.

    For example, "t1 3 5, t2 6 1" gives two parts. A line with no label gives one part with no
    turn. The labels and the names of the dice are left out of the parts.
    """
    return [part._replace(text=_DIE_NAME_BEFORE_DIE.sub("", part.text)) for part in _parts(line)]


def _parts(line: LogLine) -> list[LogLine]:
    text = line.text
    labels = list(_LABEL.finditer(text))

    # A line like "3. 5" has too few digits to be a turn and its dice. In "1. turn 0: 3 5" the
    # label gives the turn, and the leading number only counts the lines.
    leading_number = _LEADING_NUMBER.match(text)
    if leading_number and digit_count(text) > 2:
        end = leading_number.end()
        if not any(label.start() >= end for label in labels):
            return [LogLine(line.number, text[end:], _turn_of(leading_number))]

    if not labels or _ROLL_WORD_AND_DICE.fullmatch(text):
        return [line._replace(text=_TURN_WORD.sub("", text))]

    if len(labels) == 1 and _DICE_THEN_LABEL.fullmatch(_LABEL.sub("\n", text)):
        label = labels[0]
        return [LogLine(line.number, text[: label.start()], _turn_of(label))]

    ends = [label.start() for label in labels[1:]]
    ends.append(len(text))
    return [
        LogLine(line.number, text[label.end() : end], _turn_of(label))
        for label, end in zip(labels, ends, strict=True)
    ]


def _turn_of(label: re.Match[str]) -> int:
    return int(label["turn"] or SETUP)


def read(parts: list[LogLine]) -> LogContents:
    """Read the parts of a log that have a label.

    A part is the text that belongs to one label; see `cut_at_labels`. A label with nothing after it
    is a heading, so it does not count as skipped text.
    """
    with_dice = []
    skipped = []
    for part in parts:
        is_title_or_footer = YEAR.search(part.text) or is_footer(part.text)
        if numbers_in(part.text) and not is_title_or_footer:
            with_dice.append(part)
        elif re.search(r"[\w?]", part.text):
            skipped.append(part)
    return LogContents(rolls_of(with_dice), skipped)
