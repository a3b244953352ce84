"""Notes in which a label, like `Setup` or `Round 3`, gives each roll its turn."""

from __future__ import annotations

import re
from collections.abc import Iterator

from village.formats.dicelog.log_lines import (
    DIE_NAMES,
    SETUP_WORDS,
    TURN_WORDS,
    YEAR,
    Found,
    LogLine,
    is_comment,
    is_empty,
    is_footer,
)
from village.formats.dicelog.roll_text import digit_count, numbers, rolls_of
from village.game.rules import SETUP

_LABEL = re.compile(
    rf"\b(?:(?:{SETUP_WORDS})\b(?:\W{{0,3}}\b0\b)?"
    rf"|(?:{TURN_WORDS}|t|r)\s{{0,3}}(?:#|no\.?|n°)?\s{{0,3}}(\d{{1,3}})(?!\d)(?:/(?:9|10)\b)?)"
)
_NUMBERED = re.compile(
    rf"^[\s*#-]{{0,3}}(\d{{1,2}})(?:st|nd|rd|th|er|eme|e)?\s?(?:\b(?:{TURN_WORDS})\b|[.):]\s)"
)
# In "roll 3 5" and "roll 35" the number is dice, not a turn.
_ROLL_OF = re.compile(r"\W*(?:roll|throw|lancer|jet)\s*\d[^\d:=]{0,3}\d\W*")
_DICE_THEN_LABEL = re.compile(r"\W*[1-6]\W{0,3}[1-6]\W*\n\W*")
# A comment runs from # or // to the end of the line. "#4" is the number of a turn.
_COMMENT = r"(?:^|\s)(?:#(?!\d)|//).*"
# Brackets after a roll hold a remark if there is a word in them. Without a word they hold dice or a sum.
_IN_BRACKETS = r"(?<=\d)\s*(?:\((?=[^()]*[a-z]{3})[^()]*\)|\[(?=[^\[\]]*[a-z]{3})[^\[\]]*\])"
_REMARK = re.compile(f"{_COMMENT}|{_IN_BRACKETS}")


def remarks_in(lines: list[LogLine]) -> list[LogLine]:
    """The text that `without_remarks` takes out, except for the lines that are comments as a whole."""
    remarks = []
    for line in lines:
        if is_comment(line.text):
            continue
        if is_footer(line.text):
            remarks.append(line)
        else:
            remarks += [line._replace(text=remark) for remark in _REMARK.findall(line.text)]
    return remarks


def before_first_label(line: LogLine) -> LogLine:
    """The text that `cut_at_labels` leaves out of a line, such as "Anna" in "Anna, turn 4: 2 2". It may be empty."""
    label = _LABEL.search(line.text)
    return line._replace(text=line.text[: label.start()] if label else "")


def without_remarks(lines: list[LogLine]) -> list[LogLine]:
    """Without comments, words in brackets after a roll, footers and empty lines."""
    bare = (
        line._replace(text=_REMARK.sub("", line.text)) for line in lines if not is_footer(line.text)
    )
    return [line for line in bare if not is_empty(line.text)]


def cut_at_labels(line: LogLine) -> Iterator[LogLine]:
    """A line with no label comes back whole, with no turn."""
    labels, numbered = list(_LABEL.finditer(line.text)), _NUMBERED.match(line.text)
    if (
        numbered
        and digit_count(line.text) > 2
        and not any(label.start() >= numbered.end() for label in labels)
    ):
        parts = [LogLine(line.number, line.text[numbered.end() :], int(numbered[1]))]
    elif not labels or _ROLL_OF.fullmatch(line.text):
        parts = [
            line._replace(text=re.sub(rf"\b(?:{TURN_WORDS})(?:ed|s)?(?![a-z])", "", line.text))
        ]
    elif len(labels) == 1 and _DICE_THEN_LABEL.fullmatch(_LABEL.sub("\n", line.text)):
        parts = [LogLine(line.number, line.text[: labels[0].start()], int(labels[0][1] or SETUP))]
    else:
        ends = [label.start() for label in labels[1:]] + [None]
        parts = [
            LogLine(line.number, line.text[label.end() : end], int(label[1] or SETUP))
            for label, end in zip(labels, ends, strict=True)
        ]
    return (
        part._replace(text=re.sub(rf"\b(?:{DIE_NAMES})\b(?=\W+\d)", "", part.text))
        for part in parts
    )


def read(parts: list[LogLine]) -> Found:
    """A label with nothing after it is a heading."""
    rolls = [
        part
        for part in parts
        if numbers(part.text) and not (YEAR.search(part.text) or is_footer(part.text))
    ]
    return Found(
        rolls_of(rolls),
        [part for part in parts if part not in rolls and re.search(r"[\w?]", part.text)],
    )
