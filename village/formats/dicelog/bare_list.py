"""Reading rolls that have no labels, where only a roll's place in the list gives its turn."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from village.formats.dicelog.log_lines import DOUBLED, YEAR, BadLine, LogContents, LogLine, is_empty
from village.formats.dicelog.roll_text import digit_count, numbers_in, rolls_of
from village.game.rules import LAST_TURN, SETUP, TURNS

# Letters that may stand among dice without making the line a remark.
_FILLER = re.compile(
    # "3 and 5", "35 then 22", "dice 3 5"
    r"\b(?:and|et|then|puis|plus|dice|des|s)\b"
    # The x in "3x5".
    r"|(?<=\d)\s?x\s?(?=\d)"
    # The exponent in a spreadsheet's "3e+00".
    r"|(?<=\d)e\+?0+"
)
# A number beside one of these words is no die, as in "33 points" or "table 12".
_NAMES_ANOTHER_NUMBER = re.compile(
    r"\b(?:scores?|scored|points?|pts?|totals?|games?|parties?|jeu|tables?|players?|joueurs?"
    r"|won|wins?|gagne)\b"
)
# A line with this many dice is a list of rolls, and not a single roll.
_MIN_DICE_IN_A_LIST = 6
# Enough digits for a list, close together: "35 22 61", "3-5, 2-2, 6-1",
# "3 and 5, 2 and 2, 6 and 1".
_RUN_OF_DICE = re.compile(rf"(?:\d\W{{0,3}}(?:and|et)?\W?){{{_MIN_DICE_IN_A_LIST}}}")
# The text between two digits, such as the comma in "3,5". The sign for doubles does not count.
_GAP_BETWEEN_DIGITS = re.compile(rf"(?<=\d)[^\d{DOUBLED}]*(?=\d)")
# A log has a usual shape for its rolls only if this many lines share that shape. See `_shape`.
_MIN_LINES_OF_USUAL_SHAPE = 3
# A column holds turn numbers if at least this share of its numbers differ by one from the number
# above them.
_MIN_SHARE_OF_STEPS_BY_ONE = 0.7


def read(lines: list[LogLine], log_has_labels: bool) -> LogContents:
    """Read the lines of a log that have no label.

    `log_has_labels` says that other lines of the log have labelled rolls. An unlabelled line that
    looks like a remark is then never taken for a roll.
    """
    roll_lines = _without_final_total(_lines_with_rolls(lines, log_has_labels))
    dice_lines = []
    lists_with_a_hole = []
    for line in roll_lines:
        if _is_list(line):
            line = _without_title(line)
            if _has_a_hole(line):
                lists_with_a_hole.append(line)
        dice_lines.append(line)
    other_lines = [line for line in lines if line not in roll_lines]
    return LogContents(rolls_of(_only_dice(dice_lines)), skipped=other_lines + lists_with_a_hole)


def _lines_with_rolls(lines: list[LogLine], log_has_labels: bool) -> list[LogLine]:
    """Return the lines whose numbers are dice. Titles, footers and remarks are left out."""
    candidates = [line for line in lines if numbers_in(line.text) and not YEAR.search(line.text)]
    usual_shape = _usual_shape(candidates)
    # In a log like "Max rolled 3 and 5", words before the dice do not make a line a remark.
    lines_after_words = [line for line in candidates if _starts_with_words(line)]
    words_are_usual = len(lines_after_words) >= LAST_TURN

    def holds_rolls(line: LogLine) -> bool:
        if not _words(line.text) or _is_list(line):
            return True
        if _shape(line) != usual_shape or _NAMES_ANOTHER_NUMBER.search(line.text):
            return False
        if words_are_usual or not _looks_like_a_remark(line):
            return True
        # Titles and footers stand at the two ends of a log.
        is_at_an_end = line is candidates[0] or line is candidates[-1]
        return not is_at_an_end and not log_has_labels

    return [line for line in candidates if holds_rolls(line)]


def _words(text: str) -> list[str]:
    """Return the words and the question marks of a text, except for fillers like "and"."""
    return re.findall(r"[^\W\d_]+|\?", _FILLER.sub(" ", text))


def _starts_with_words(line: LogLine) -> bool:
    before_first_digit = re.split(r"\d", line.text)[0]
    return bool(_words(before_first_digit))


def _looks_like_a_remark(line: LogLine) -> bool:
    """Whether a line that has words is more like a remark than like a roll with words after it.

    It is if a word comes before its last digit, as in "3 or 5", or if it has only one number, as in
    "54 wow". The line "6 6 lucky!" has neither, so it looks like a roll.
    """
    before_last_digit = re.sub(r"\d\D*$", "", line.text)
    return bool(_words(before_last_digit)) or len(numbers_in(line.text)) == 1


def _shape(line: LogLine) -> tuple[int, ...]:
    """Return the length of each number in a line: (1, 1) for "3 5", and (2,) for "35"."""
    return tuple(len(number) for number in numbers_in(line.text))


def _usual_shape(lines: list[LogLine]) -> tuple[int, ...] | None:
    """Return the commonest shape of the lines, or `None` if too few lines share a shape."""
    if not lines:
        return None
    shapes = Counter(_shape(line) for line in lines)
    shape, count = shapes.most_common(1)[0]
    return shape if count >= _MIN_LINES_OF_USUAL_SHAPE else None


def _is_list(line: LogLine) -> bool:
    if digit_count(line.text) < _MIN_DICE_IN_A_LIST:
        return False
    return bool(_RUN_OF_DICE.search(line.text))


def _without_title(line: LogLine) -> LogLine:
    """Return a list without the title that may come before it, as in "game 12: 35 22 61".

    Raises BadLine if words stand between the dice, or say that a number is something else.
    """
    text = line.text
    title, colon, after_title = text.partition(":")
    if colon and _words(title) and digit_count(title) < _MIN_DICE_IN_A_LIST:
        text = after_title
    first_to_last_die = re.search(r"\d.*\d", text)
    has_words_among_dice = first_to_last_die and _words(first_to_last_die[0])
    if has_words_among_dice or _NAMES_ANOTHER_NUMBER.search(text):
        raise BadLine(line, "not_a_roll")
    return line._replace(text=text)


def _has_a_hole(line: LogLine) -> bool:
    """Whether a list has a hole, which is text that may stand for a roll that the player forgot.

    Words or signs at the end of the list are a hole, as in "35 22 61 ?". So is a separator that
    occurs only once and is longer than the list's usual separators, as in "35 22 -- 14".
    """
    text = _FILLER.sub("", line.text)
    text = re.sub(rf"\s|{DOUBLED}", "", text)
    _, *gaps, ending = re.split(r"\d+", text)

    gap_counts = Counter(gaps)
    repeated_lengths = [len(gap) for gap, count in gap_counts.items() if count > 1]
    usual_length = max(repeated_lengths, default=0)
    for gap, count in gap_counts.items():
        if count == 1 and len(gap) > usual_length and gap not in ",;":
            return True
    # A list may end with a full stop, an exclamation mark or a closing quote.
    ending = re.sub(r"[.!\"']$", "", ending)
    return not is_empty(ending)


def _without_final_total(lines: list[LogLine]) -> list[LogLine]:
    """Leave out an eleventh line that is written in another style than the ten rolls above it.

    After rolls that all look like "3 5", a "33" or a "1/1" is as likely a score or a page number
    as a roll. As the eleventh line it cannot be a roll, because a game has only ten. As the tenth
    line it could be either the last roll or a score after nine rolls, so this raises BadLine.
    """
    if len(lines) < len(TURNS) or DOUBLED in lines[-1].text:
        return lines
    *earlier_styles, last_style = [_style(line) for line in lines]
    styles_of_rolls = {style for style in earlier_styles if DOUBLED not in style}
    if len(styles_of_rolls) > 1 or last_style in earlier_styles:
        return lines
    if len(lines) == len(TURNS):
        raise BadLine(lines[-1], "roll_or_total")
    if len(lines) == len(TURNS) + 1:
        return lines[:-1]
    return lines


def _style(line: LogLine) -> str:
    """Return a key for how a line is written. "3-5" and "6 - 1 lucky" have the same key."""
    digits_and_signs = re.sub(r"\D*$|[^\W\d]|\s", "", line.text)
    return re.sub(r"\d", "0", digits_and_signs) + str(_shape(line))


def _only_dice(lines: list[LogLine]) -> list[LogLine]:
    """Return lines that hold whole rolls and no other numbers.

    If each line holds one die, the lines are joined in pairs. A first column of turns is moved to
    each line's `turn`, and a last column of sums is dropped.
    """
    if not lines:
        return lines
    digit_counts = [digit_count(line.text) for line in lines]
    if _may_be_a_row_for_each_die(lines, digit_counts):
        raise BadLine(lines[0], "two_rows")

    has_one_die_a_line = len(lines) > len(TURNS) and set(digit_counts) == {1}
    if has_one_die_a_line and len(lines) % 2 == 0:
        return [
            LogLine(second.number, f"{first.text} {second.text}")
            for first, second in zip(lines[::2], lines[1::2], strict=True)
        ]

    if _starts_with_a_column_of_turns(lines, digit_counts):
        lines = [_with_first_number_as_turn(line) for line in lines]
    if all(_is_dice_and_their_sum(line) for line in lines):
        lines = [_with_first_two_numbers(line) for line in lines]
    return lines


def _may_be_a_row_for_each_die(lines: list[LogLine], digit_counts: list[int]) -> bool:
    """Whether the log may have all the first dice in one row, and all the second dice in another.

    That is possible if the log is two long rows with equally many digits, and the first row is
    evenly spaced. In "3 2 6 1 …", unlike in "3-2 6-1 …", nothing shows which digits form a roll.
    """
    if len(lines) != 2:
        return False
    first_count, second_count = digit_counts
    if first_count != second_count or first_count < LAST_TURN:
        return False
    kinds_of_gap = set(_GAP_BETWEEN_DIGITS.findall(lines[0].text))
    return len(kinds_of_gap) == 1


def _starts_with_a_column_of_turns(lines: list[LogLine], digit_counts: list[int]) -> bool:
    # A turn and its dice have from three digits ("1 3 5") to six ("10 6 6 12", with the sum).
    lines_that_fit = sum(3 <= count <= 6 for count in digit_counts)
    if lines_that_fit <= len(lines) / 2:
        return False
    column = [numbers_in(line.text)[0] for line in lines]
    if not all(len(number) == 1 or number in ("10", "11", "12") for number in column):
        return False
    if len(lines) == 1:
        return _is_a_first_turn_and_its_roll(lines[0])
    # A column of turns has a turn below ten. Numbers like "11" and "12" alone are rolls.
    if all(len(number) > 1 for number in column):
        return False
    # A die has only six faces, so nine different numbers must be turns, even if they are out of
    # order.
    if len(set(column)) >= LAST_TURN:
        return True
    steps = [int(after) - int(before) for before, after in pairwise(column)]
    steps_by_one = steps.count(1) + steps.count(-1)
    return steps_by_one >= _MIN_SHARE_OF_STEPS_BY_ONE * len(steps)


def _is_a_first_turn_and_its_roll(line: LogLine) -> bool:
    """Whether a log's only line is like "0 3 5", and not a short list like "11 53 44"."""
    rest = _with_first_number_as_turn(line)
    is_one_roll = digit_count(rest.text) == 2 or _is_dice_and_their_sum(rest)
    return rest.turn in (SETUP, SETUP + 1) and is_one_roll


def _with_first_number_as_turn(line: LogLine) -> LogLine:
    turn, *other_numbers = numbers_in(line.text)
    return LogLine(line.number, " ".join(other_numbers), int(turn))


def _with_first_two_numbers(line: LogLine) -> LogLine:
    dice = numbers_in(line.text)[:2]
    return line._replace(text=" ".join(dice))


def _is_dice_and_their_sum(line: LogLine) -> bool:
    numbers = numbers_in(line.text)
    if len(numbers) != 3 or any(len(number) > 2 for number in numbers):
        return False
    first, second, total = map(int, numbers)
    return first + second == total
