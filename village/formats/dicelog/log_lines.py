"""Cleaning a dice log into numbered lines, and the types that all its readers share.

A clean line is in lower case. It has no accents, no dates, and none of the times and names that a
chat adds. So the patterns in this package are written in lower case and without accents.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from village.formats.dicelog.words_for_turns_and_dice import FACE_WORDS, SETUP_WORDS, TURN_WORDS
from village.game.rules import FACES, LAST_TURN, Roll
from village.words import Text

# A year, such as "2026". A line that holds a year is a title and not a roll.
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# "Double 4" is cleaned to "4‿4". Nobody types this sign, so it tells the readers that the roll was
# written in words. The readers then do not expect that roll to look like the log's other rolls.
DOUBLED = "‿"
# Every file in Rich Text Format starts with these characters.
RICH_TEXT = "{\\rtf"

# The start of a line that gives points: "total 61", "final score = 45", "resultat : 56".
_SCORE_LINE = re.compile(
    r"\W*(?:grand |final |my |mon )?"
    r"(?:totals?|totaux|sum|somme|scores?|points|results?|resultats?)\b"
)
_CLOSING_LINE = re.compile(
    # What a program adds: "sent from my iphone", "page 1".
    r"\W*(?:exported|generated|page|sent from|envoye d\w+|get outlook)\b"
    # What a player adds, in a line with no digits: "zoe won!", "game over".
    r"|\D*\b(?:won|wins|gagne|gg|bravo|merci|thanks|game over|the end|fin)\W*$"
)
# The start of a web page or of an XML file: "<!DOCTYPE html>", "<table>".
_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|table|meta|body|div|p\b)", re.IGNORECASE)
# A spreadsheet's error value, such as "#div/0!" or "#n/a". It starts with # but is no comment.
_CELL_ERROR = re.compile(r"#(?:div/0!|n/a|ref!|val\w+!|num!|nom\w*[?!]|name\?)")
_DATE_OR_TIME = re.compile(
    # A date that is not part of a longer run of numbers: "2024-05-01", "25/12/26", "1.05.2024".
    r"(?<![\d/.-])(?:(?:19|20)\d\d-\d\d-\d\d|\d\d?([/.])\d\d\1(?:20)?\d\d)(?![\d/.-])"
    # A time may follow the date: " 20:15", "t20:15:30".
    r"(?:[ t]\d\d:\d\d(?::\d\d)?)?"
    # A time on its own, in a form that cannot be dice: "14h", "20h30", "8:15 pm".
    r"|\b\d\d?(?:h(?:\d\d)?|(?::\d\d)? ?[ap]m)\b"
)

# The date of a chat message: "24/12/2026", "12/24", "2026-12-24".
_CHAT_DATE = r"\d{1,4}[/.-]\d\d?(?:[/.-]\d{1,4})?"
# The time of a chat message: "20:15", "20h15", "8:15:05 p.m.".
_CHAT_TIME = r"\d\d?[:h]\d\d(?::\d\d)?(?: ?[ap]\.?m\.?)?"
# A time, with or without a date on either side: "24/12/2026, 20:15", "20:15, 24/12".
_TIMESTAMP = rf"(?:{_CHAT_DATE},? (?:a |at )?)?{_CHAT_TIME}(?:,? {_CHAT_DATE})?"
# A name or a phone number before a colon: "zoe: ", "+33 6 12: ". A label like "turn 4: " does not
# match.
_SENDER = rf"(?!(?:{SETUP_WORDS}|{TURN_WORDS}|[tr]) ?\d*\W)(?:[^:]*[a-z+][^:]*|[^:\d]+): "
# What a chat puts before a message: "[20:15] max: ", "24/12/2026, 20:15 - zoe: ".
_CHAT_PREFIX = re.compile(
    rf"(?:[\[(]{_TIMESTAMP}[\])]|{_TIMESTAMP}(?= \S))[\s–-]*(?P<sender>{_SENDER})?"
)
# A log is a chat if this many of its lines start with a time. A single such line could be a turn
# and its dice, like "1:35".
_MIN_CHAT_LINES = 5

_GROUP_FOR_EACH_FACE = "|".join(f"({words})" for words in FACE_WORDS)
# Doubles in words: "double 4", "double-six", "double threes". Group 1 holds a face that is given
# as a digit, and groups 2 to 7 hold the words for the faces 1 to 6.
_DOUBLE = re.compile(rf"\bdoubles?[ :-]{{0,2}}(?:([1-6])|{_GROUP_FOR_EACH_FACE})(?:'?s)?\b")
# A table for `str.translate`, which turns the characters ⚀ to ⚅ into digits.
_DIE_FACES_TO_DIGITS = {ord("⚀") + face - 1: f" {face} " for face in FACES}
# Unicode's categories for accents, enclosing marks such as keycaps, and invisible formatting.
_IGNORED_CATEGORIES = ("Mn", "Me", "Cf")
# A message quotes only the start of a long line.
_MAX_QUOTED_CHARACTERS = 60


class LogLine(NamedTuple):
    """A clean line of a log, or a part of such a line."""

    # The number of the line in the file, from 1.
    number: int
    text: str
    # The turn that a label or a column of turns gives to this text, if there is one.
    turn: int | None = None

    @property
    def quoted(self) -> str:
        """The text as a message shows it."""
        words = self.text.replace(DOUBLED, " ").split()
        return " ".join(words)[:_MAX_QUOTED_CHARACTERS]


class LoggedRoll(NamedTuple):
    """A roll, the number of its line, and the turn that its label names, if it has a label."""

    line: int
    turn: int | None
    roll: Roll


class LogContents(NamedTuple):
    """What a reader found in a log."""

    rolls: list[LoggedRoll]
    # The text that could not be read as a roll, although a roll could be written there. An example
    # is a line with only "??" between two rolls.
    skipped: list[LogLine]
    # The text that is not one of the log's rolls but might correct one, such as comments, notes and
    # footers. An example is the "(sorry, 3 1)" in "2 2 (sorry, 3 1)".
    remarks: Sequence[LogLine] = ()


class BadLine(Exception):
    """A line of the log cannot be read. `key` names the message in `words/error.toml`.

    `line` is either a `LogLine`, whose text the message may quote, or only a line number.
    """

    def __init__(self, line: LogLine | int, key: str, **values: object) -> None:
        if isinstance(line, LogLine):
            self.line = line.number
            self.cause = Text(f"error.{key}", text=line.quoted, **values)
        else:
            self.line = line
            self.cause = Text(f"error.{key}", **values)


def clean_lines(text: str) -> list[LogLine]:
    """Return every line of a log, cleaned. Empty lines are kept. Raises BadLine for HTML or XML."""
    if _MARKUP.match(text):
        raise BadLine(1, "markup")
    text = _without_rich_text_codes(text)
    text = text.translate(_DIE_FACES_TO_DIGITS)
    text = unicodedata.normalize("NFKD", text).lower()
    text = "".join(char for char in text if unicodedata.category(char) not in _IGNORED_CATEGORIES)
    text = _CELL_ERROR.sub("error", text)

    lines = [line.strip(" ") for line in text.splitlines()]
    chat_lines = [line for line in lines if _CHAT_PREFIX.match(line)]
    if len(chat_lines) >= _MIN_CHAT_LINES:
        lines = _chat_messages(lines)

    cleaned = []
    for number, line in enumerate(lines, 1):
        undated = _DATE_OR_TIME.sub(" ", line)
        cleaned.append(LogLine(number, _with_doubles_as_dice(undated).strip(" ")))
    return cleaned


def is_footer(text: str) -> bool:
    """Whether a line is about the game as a whole, and so holds no roll.

    "Score: 33" is a footer. "Result 4 4" is not, and neither is "Results:" followed by a whole
    list, because those numbers may be dice.
    """
    if _CLOSING_LINE.match(text):
        return True
    numbers = re.findall(r"\d+", text)
    may_be_a_list = len("".join(numbers)) >= 2 * LAST_TURN
    may_be_a_roll = len(numbers) == 2 and set(numbers) <= set("123456")
    return bool(_SCORE_LINE.match(text)) and not (may_be_a_list or may_be_a_roll)


def is_comment(text: str) -> bool:
    """Whether a whole line is a comment. A roll in such a line was taken out on purpose."""
    return text.lstrip().startswith(("#", "//"))


def words_beside_dice(line: LogLine) -> LogLine:
    """Return the line without its digits. For example, "6 6 lucky!" leaves "lucky!"."""
    return line._replace(text=re.sub(r"\d", " ", line.text))


def is_empty(text: str) -> bool:
    """Whether a text holds only spaces, separators, brackets, empty quotes and Markdown fences.

    Anything else, even a dash or an emoji, may stand for a roll that the player forgot.
    """
    return not re.sub(r'[\s,;|\[\](){}]|""|```\w*', "", text)


def _chat_messages(lines: list[str]) -> list[str]:
    """Return the lines of a chat without their times and the names of their senders.

    If one person typed the rolls, other people's messages with numbers get the prefix "another
    player:". Those words keep the readers from taking the numbers for a roll.
    """
    messages = []
    # The sender of each message that holds a digit, and `None` for every other line.
    senders: list[str | None] = []
    for line in lines:
        prefix = _CHAT_PREFIX.match(line)
        message = line[prefix.end() :] if prefix else line
        messages.append(message)
        if prefix and re.search(r"\d", message):
            senders.append(prefix["sender"])
        else:
            senders.append(None)

    if roller := _sender_of_the_rolls(senders):
        for index, sender in enumerate(senders):
            if sender not in (None, roller):
                messages[index] = f"another player: {messages[index]}"
    return messages


def _sender_of_the_rolls(senders: list[str | None]) -> str | None:
    """Return the first person who sent enough messages with numbers for a whole game."""
    for sender, count in Counter(senders).items():
        if sender and count >= LAST_TURN:
            return sender
    return None


def _without_rich_text_codes(text: str) -> str:
    """Return the plain text of a file in Rich Text Format. Any other text is returned as it is.

    TextEdit and WordPad save that format by default, and the font sizes in its codes look like
    rolls.
    """
    if not text.lstrip().startswith(RICH_TEXT):
        return text
    from striprtf.striprtf import rtf_to_text

    try:
        return str(rtf_to_text(text, errors="replace"))
    except (ValueError, LookupError, TypeError, OverflowError):
        raise BadLine(1, "markup") from None


def _with_doubles_as_dice(line: str) -> str:
    """Replace words like "double 4" with the two dice, unless the line gives those dice already."""

    def as_dice(double: re.Match[str]) -> str:
        assert double.lastindex
        face = double[1] or str(double.lastindex - 1)
        before = line[: double.start()]
        after = line[double.end() :]
        # In "double 4 4" the second die is written out already.
        if re.match(rf"\W{{1,3}}{face}\W*$", after):
            return face
        # In "4 4, double 4" the words only repeat the roll.
        follows_its_dice = re.fullmatch(rf"(?:.*: |\D*){face}\W{{0,3}}{face}\W*", before)
        if follows_its_dice and not re.search(r"\d", after):
            return ""
        return face + DOUBLED + face

    return _DOUBLE.sub(as_dice, line)
