"""A log as numbered lines of plain text, in lower case and without accents, dates or a chat's times and names."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from village.game.rules import FACES, LAST_TURN, Roll
from village.words import Text

SETUP_WORDS = r"set[ -]?up|start|initial\w*|depart|debut|mise en place|preparation|installation"
TURN_WORDS = r"round|turn|tour|manche|roll|throw|lancer|jet"
DIE_NAMES = r"(?:die|dice|des?|d)[ _]?(?:[12ab]|one|two)|(?:first|second|1st|2nd|premier|deuxieme) (?:die|dice|de)"
_COUNT = re.compile(
    r"\W*(?:grand |final |my |mon )?(?:totals?|totaux|sum|somme|scores?|points|results?|resultats?)\b"
)
_SIGNING_OFF = re.compile(
    r"\W*(?:exported|generated|page|sent from|envoye d\w+|get outlook)\b"
    r"|\D*\b(?:won|wins|gagne|gg|bravo|merci|thanks|game over|the end|fin)\W*$"
)
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# Joins the two dice of "double 4".
DOUBLED = "‿"
RICH_TEXT = "{\\rtf"

_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|table|meta|body|div|p\b)", re.IGNORECASE)
# A spreadsheet's error values start with # but are not comments.
_CELL_ERROR = re.compile(r"#(?:div/0!|n/a|ref!|val\w+!|num!|nom\w*[?!]|name\?)")
_DATE_OR_TIME = re.compile(
    r"(?<![\d/.-])(?:(?:19|20)\d\d-\d\d-\d\d|\d\d?([/.])\d\d\1(?:20)?\d\d)(?![\d/.-])(?:[ t]\d\d:\d\d(?::\d\d)?)?"
    r"|\b\d\d?(?:h(?:\d\d)?|(?::\d\d)? ?[ap]m)\b"
)
_DATE, _TIME = r"\d{1,4}[/.-]\d\d?(?:[/.-]\d{1,4})?", r"\d\d?[:h]\d\d(?::\d\d)?(?: ?[ap]\.?m\.?)?"
_STAMP = rf"(?:{_DATE},? (?:a |at )?)?{_TIME}(?:,? {_DATE})?"
_SENDER = rf"(?!(?:{SETUP_WORDS}|{TURN_WORDS}|[tr]) ?\d*\W)(?:[^:]*[a-z+][^:]*|[^:\d]+): "
_CHAT = re.compile(rf"(?:[\[(]{_STAMP}[\])]|{_STAMP}(?= \S))[\s–-]*(?P<sender>{_SENDER})?")
# One line that starts with a time may be a turn and its dice, like "1:35". This many are a chat.
_CHAT_LINES = 5
FACE_WORDS = ("one|un|as|ace", "two|deux", "three|trois", "four|quatre", "five|cinq", "sixe?")
_DOUBLE = re.compile(
    rf"\bdoubles?[ :-]{{0,2}}(?:([1-6])|{'|'.join(f'({words})' for words in FACE_WORDS)})(?:'?s)?\b"
)
_FACES = {0x2680 + face - 1: f" {face} " for face in FACES}


class LogLine(NamedTuple):
    """A line, or the part of one that follows a label."""

    number: int
    text: str
    turn: int | None = None

    @property
    def quoted(self) -> str:
        return " ".join(self.text.replace(DOUBLED, " ").split())[:60]


class Logged(NamedTuple):
    line: int
    turn: int | None
    roll: Roll


class Found(NamedTuple):
    """What a reader made of a log: its rolls, and the text that it could not read as any."""

    rolls: list[Logged]
    skipped: list[LogLine]
    # Text that cannot stand in a roll's place, but might correct a roll: comments, notes, footers and the like.
    remarks: Sequence[LogLine] = ()


class BadLine(Exception):
    def __init__(self, line: LogLine | int, key: str, **values: object) -> None:
        quote = {"text": line.quoted} if isinstance(line, LogLine) else {}
        self.line = line.number if isinstance(line, LogLine) else line
        self.cause = Text(f"error.{key}", **quote, **values)


def plain_lines(text: str) -> list[LogLine]:
    if _MARKUP.match(text):
        raise BadLine(1, "markup")
    text = unicodedata.normalize("NFKD", _without_formatting(text).translate(_FACES)).lower()
    text = "".join(char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    lines = [line.strip(" ") for line in _CELL_ERROR.sub("error", text).splitlines()]
    if sum(bool(_CHAT.match(line)) for line in lines) >= _CHAT_LINES:
        lines = _messages(lines)
    return [
        LogLine(n, _with_doubles(_DATE_OR_TIME.sub(" ", line)).strip(" "))
        for n, line in enumerate(lines, 1)
    ]


def is_footer(text: str) -> bool:
    """Whether a line is about the game, and so no roll. "Score: 33" is, but "Result 4 4" and a list may be dice."""
    digits = re.findall(r"\d+", text)
    may_be_dice = len("".join(digits)) >= 2 * LAST_TURN or (
        len(digits) == 2 and set(digits) <= set("123456")
    )
    return bool(_SIGNING_OFF.match(text) or (_COUNT.match(text) and not may_be_dice))


def is_comment(text: str) -> bool:
    """Whether a whole line is a comment. A roll in such a line was taken out on purpose."""
    return text.lstrip().startswith(("#", "//"))


def words_beside_dice(line: LogLine) -> LogLine:
    """What is left of a line once its digits have been read, such as "lucky!" in "6 6 lucky!"."""
    return line._replace(text=re.sub(r"\d", " ", line.text))


def is_empty(text: str) -> bool:
    """Anything more, even a dash or an emoji, may stand for a roll that was forgotten."""
    return not re.sub(r'[\s,;|\[\](){}]|""|```\w*', "", text)


def _messages(lines: list[str]) -> list[str]:
    """A chat without its times and names. If one person typed the rolls, the others' numbers are marked as theirs."""
    stamps = [_CHAT.match(line) for line in lines]
    texts = [
        line[stamp.end() :] if stamp else line for line, stamp in zip(lines, stamps, strict=True)
    ]
    senders = [
        stamp["sender"] if stamp and re.search(r"\d", text) else None
        for stamp, text in zip(stamps, texts, strict=True)
    ]
    roller = next(
        (sender for sender, count in Counter(filter(None, senders)).items() if count >= LAST_TURN),
        None,
    )
    return [
        f"another player: {text}" if roller and sender not in (None, roller) else text
        for sender, text in zip(senders, texts, strict=True)
    ]


def _without_formatting(text: str) -> str:
    """TextEdit and WordPad save rich text unless told otherwise, and its font sizes look like rolls."""
    if not text.lstrip().startswith(RICH_TEXT):
        return text
    from striprtf.striprtf import rtf_to_text

    try:
        return str(rtf_to_text(text, errors="replace"))
    except (ValueError, LookupError, TypeError, OverflowError):
        raise BadLine(1, "markup") from None


def _with_doubles(line: str) -> str:
    """ "Double 4" as two dice, unless they are written out beside it, as in "double 4 4" or "4 4, double 4"."""

    def dice(match: re.Match[str]) -> str:
        assert match.lastindex
        face = match[1] or str(match.lastindex - 1)
        if re.match(rf"\W{{1,3}}{face}\W*$", line[match.end() :]):
            return face
        only_repeats = re.fullmatch(rf"(?:.*: |\D*){face}\W{{0,3}}{face}\W*", line[: match.start()])
        return (
            ""
            if only_repeats and not re.search(r"\d", line[match.end() :])
            else face + DOUBLED + face
        )

    return _DOUBLE.sub(dice, line)
