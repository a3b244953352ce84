"""Reading the rolls in a piece of text whose numbers should all be dice."""

from __future__ import annotations

import re

from village.formats.dicelog.log_lines import BadLine, LoggedRoll, LogLine
from village.game.rules import FACES, Roll

# What a spreadsheet may add to a whole number: the ends of "3.0", "3,00", "3.00e+00" and "3e+00".
_ZERO_DECIMALS = re.compile(r"(?<=\d)(?:(?:\.0+|,00)(?:e\+?0+)?|e\+?0+)(?!\d)")
# The sum at the end of a roll: the "= 8" of "3 + 5 = 8", or the "(8)" of "3 5 (8)".
_SUM = re.compile(r"(?:=|(?<=\d)\s*\((?=\d+\)))\s*(?P<sum>[0-9]{1,2})\W*$")
# "4x2" or "2 × 4", which may mean two 4s, or a 4 and a 2.
_TIMES_TWO = re.compile(r"(?<!\d)(?:2\s?[x×*]\s?[13-6]|[13-6]\s?[x×*]\s?2)(?!\d)")
# "3x5", in which neither number is a 2, so the sign can only separate the dice.
_TIMES_AS_SEPARATOR = re.compile(r"(?<!\d)[13-6]\s?[x×*]\s?[13-6](?!\d)")
# The text inside a pair of brackets: the "3, 5" of "(3, 5)" or "[3, 5]".
_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
# Each of these patterns may be what separates one roll from the next on a line.
_ROLL_SEPARATORS = (r"[,;|/]", r"[,;|]", ";", r"\s+")
# A message quotes only the start of a long number.
_MAX_QUOTED_DIGITS = 12


def numbers_in(text: str) -> list[str]:
    """Return the digits of each whole number in a text.

    A spreadsheet may write 3 as "3.0", "3,00", "3.00e+00" or "03". Each of these gives "3".
    """
    numbers = re.findall(r"[0-9]+", _ZERO_DECIMALS.sub("", text))
    return [number.lstrip("0") or "0" for number in numbers]


def digit_count(text: str) -> int:
    return len("".join(numbers_in(text)))


def dice_of(line: LogLine) -> list[int]:
    """Return each digit of a line as a die. Raises BadLine if a digit cannot be a die."""
    dice: list[int] = []
    for number in numbers_in(line.text):
        # In "2 61" the 61 is a whole roll, so the 2 is a roll with a die missing.
        if len(number) % 2 == 0 and len(dice) % 2 == 1:
            raise BadLine(line, "odd_die")
        for digit in number:
            if int(digit) not in FACES:
                # For "10" the message names the whole number, and not only the 0.
                culprit = number[:_MAX_QUOTED_DIGITS] if digit == "0" else digit
                raise BadLine(line, "bad_die", value=culprit)
            dice.append(int(digit))
    return dice


def rolls_of(lines: list[LogLine]) -> list[LoggedRoll]:
    """Return the rolls of all the lines. Raises BadLine for a line whose numbers are not rolls."""
    times_is_a_separator = any(_TIMES_AS_SEPARATOR.search(line.text) for line in lines)
    if not times_is_a_separator:
        for line in lines:
            if _TIMES_TWO.search(line.text):
                raise BadLine(line, "times_two")
    rolls = []
    for line in lines:
        rolls += _rolls_of_line(_without_sum(line))
    return rolls


def _without_sum(line: LogLine) -> LogLine:
    """Return a line without the sum at its end. Raises BadLine if that sum is wrong."""
    written_sum = _SUM.search(line.text)
    if not written_sum:
        return line
    before_sum = line._replace(text=line.text[: written_sum.start()])
    if not numbers_in(before_sum.text):
        return line
    if sum(dice_of(before_sum)) != int(written_sum["sum"]):
        raise BadLine(line, "bad_sum")
    return before_sum


def _rolls_of_line(line: LogLine) -> list[LoggedRoll]:
    _check_no_die_stands_alone(line)
    dice = dice_of(line)
    if len(dice) % 2 == 1:
        raise BadLine(line, "odd_die")
    # A label names one turn, so it cannot have several rolls.
    if line.turn is not None and len(dice) > 2:
        raise BadLine(line, "not_a_roll")
    return [
        LoggedRoll(line.number, line.turn, Roll(first, second))
        for first, second in zip(dice[::2], dice[1::2], strict=True)
    ]


def _check_no_die_stands_alone(line: LogLine) -> None:
    """Raise BadLine for a line like "3-5, 2, 6-1, 4", in which a lone die stands between rolls.

    Such a line may have an even number of dice, but every die after the lone die would be paired
    wrongly. We do not know what separates the rolls, so we try each way to split the line.
    """
    splits = [_IN_BRACKETS.findall(line.text)]
    for separator in _ROLL_SEPARATORS:
        splits.append(re.split(separator, line.text))

    all_digits = digit_count(line.text)
    if any(2 * _count_pairs(parts) == all_digits for parts in splits):
        return
    for parts in splits:
        odd_parts = [part for part in parts if digit_count(part) % 2 == 1]
        if odd_parts and _count_pairs(parts) > 1:
            culprit = line._replace(text=odd_parts[0])
            # If the part holds a digit that is no die, this call raises the more exact message.
            dice_of(culprit)
            raise BadLine(culprit, "odd_die")


def _count_pairs(parts: list[str]) -> int:
    """Return how many of the parts hold exactly two digits."""
    return sum(digit_count(part) == 2 for part in parts)
