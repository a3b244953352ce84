"""A bare list of rolls, where only its place in the list gives a roll its turn."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from village.formats.dicelog.log_lines import DOUBLED, YEAR, BadLine, Found, LogLine, is_empty
from village.formats.dicelog.roll_text import digit_count, numbers, rolls_of
from village.game.rules import LAST_TURN, TURNS

# Words that may stand among dice.
_FILLER = re.compile(r"\b(?:and|et|then|puis|plus|dice|des|s)\b|(?<=\d)\s?x\s?(?=\d)|(?<=\d)e\+?0+")
# A number beside one of these counts something else.
_COUNTING = re.compile(
    r"\b(?:scores?|scored|points?|pts?|totals?|games?|parties?|jeu|tables?|players?|joueurs?|won|wins?|gagne)\b"
)
# A line with this many dice is a list of its own.
_LIST_DICE = 6
# A column of turns counts up or down by one in at least this share of its steps.
_COUNTING_SHARE = 0.7


def read(lines: list[LogLine], alone: bool) -> Found:
    """`alone` is false if the log also has labelled rolls. Then no words beside these are taken on trust."""
    numbered = [line for line in lines if numbers(line.text) and not YEAR.search(line.text)]
    usual = Counter(map(_form, numbered)).most_common(1)
    named = sum(bool(_words_before(line)) for line in numbered) >= LAST_TURN

    def is_rolls(line: LogLine) -> bool:
        if not _words(line.text) or _is_list(line):
            return True
        # Titles and footers stand at the ends, so there a roll must come first on its line, and be two numbers.
        at_an_end = line is numbered[0] or line is numbered[-1]
        words_lead = bool(_words(re.sub(r"\d\D*$", "", line.text)))
        like_a_remark = not named and (words_lead or len(numbers(line.text)) == 1)
        fits = _form(line) == usual[0][0] and usual[0][1] > 2
        return (
            fits
            and not _COUNTING.search(line.text)
            and not (like_a_remark and (at_an_end or not alone))
        )

    kept = _without_last_if_odd([line for line in numbered if is_rolls(line)])
    lists = [_without_title(line) for line in kept if _is_list(line)]
    rolls = rolls_of(_as_rows([_without_title(line) if _is_list(line) else line for line in kept]))
    return Found(
        rolls,
        [line for line in lines if line not in kept]
        + [line for line in lists if _has_a_hole(line)],
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\?", _FILLER.sub(" ", text))


def _words_before(line: LogLine) -> list[str]:
    return _words(re.split(r"\d", line.text)[0])


def _form(line: LogLine) -> tuple[int, ...]:
    """The lengths of its numbers: (1, 1) for "3 5", and (2,) for "35"."""
    return tuple(map(len, numbers(line.text)))


def _is_list(line: LogLine) -> bool:
    return digit_count(line.text) >= _LIST_DICE and bool(
        re.search(r"(?:\d\W{0,3}(?:and|et)?\W?){6}", line.text)
    )


def _without_title(line: LogLine) -> LogLine:
    """A list may follow a title and a colon, but no words may come between its dice."""
    title, colon, rest = line.text.partition(":")
    text = rest if colon and _words(title) and digit_count(title) < _LIST_DICE else line.text
    among_dice = re.search(r"\d.*\d", text)
    if _COUNTING.search(text) or (among_dice and _words(among_dice[0])):
        raise BadLine(line, "not_a_roll")
    return line._replace(text=text)


def _has_a_hole(line: LogLine) -> bool:
    """Whether something in a list may stand for a roll: words or dashes at its end, or one gap unlike the rest."""
    _, *gaps, end = re.split(r"\d+", re.sub(rf"\s|{DOUBLED}", "", _FILLER.sub("", line.text)))
    counts = Counter(gaps)
    usual = max((len(gap) for gap, count in counts.items() if count > 1), default=0)
    odd_gap = any(
        count == 1 and len(gap) > usual and gap not in ",;" for gap, count in counts.items()
    )
    return odd_gap or not is_empty(re.sub(r"[.!\"']$", "", end))


def _without_last_if_odd(lines: list[LogLine]) -> list[LogLine]:
    """After rolls that are all written like "3 5", a "33" or a "1/1" is as likely the score or a page number."""
    if len(lines) < len(TURNS) or DOUBLED in lines[-1].text:
        return lines
    *styles, last = (
        re.sub(r"\d", "0", re.sub(r"\D*$|[^\W\d]|\s", "", line.text)) + str(_form(line))
        for line in lines
    )
    if len({style for style in styles if DOUBLED not in style}) > 1 or last in styles:
        return lines
    if len(lines) == len(TURNS):
        raise BadLine(lines[-1], "roll_or_total")
    return lines[:-1] if len(lines) == len(TURNS) + 1 else lines


def _as_rows(lines: list[LogLine]) -> list[LogLine]:
    """Each line as its dice alone: a die a line is paired, and a column of turns or of sums is taken off."""
    rows = [numbers(line.text) for line in lines]
    sizes = [len("".join(row)) for row in rows]
    one_gap = lines and len(set(re.findall(rf"(?<=\d)[^\d{DOUBLED}]*(?=\d)", lines[0].text))) == 1
    if len(rows) == 2 and sizes[0] == sizes[1] >= LAST_TURN and one_gap:
        raise BadLine(lines[0], "two_rows")
    if len(rows) > len(TURNS) and set(sizes) == {1} and len(rows) % 2 == 0:
        return [
            LogLine(b.number, f"{a.text} {b.text}")
            for a, b in zip(lines[::2], lines[1::2], strict=True)
        ]
    if sum(3 <= size <= 6 for size in sizes) > len(rows) / 2 and _are_turns(
        [row[0] for row in rows]
    ):
        lines = [
            LogLine(line.number, " ".join(row[1:]), int(row[0]))
            for line, row in zip(lines, rows, strict=True)
        ]
    if lines and all(_adds_up(numbers(line.text)) for line in lines):
        return [line._replace(text=" ".join(numbers(line.text)[:2])) for line in lines]
    return lines


def _are_turns(column: list[str]) -> bool:
    if not all(len(number) == 1 or number in ("10", "11", "12") for number in column):
        return False
    steps = sum(abs(int(after) - int(before)) == 1 for before, after in pairwise(column))
    return steps >= _COUNTING_SHARE * (len(column) - 1) or len(set(column)) >= LAST_TURN


def _adds_up(row: list[str]) -> bool:
    return len(row) == 3 and max(map(len, row)) <= 2 and int(row[0]) + int(row[1]) == int(row[2])
