"""The rolls in a piece of text that should hold nothing else."""

from __future__ import annotations

import re

from village.formats.dicelog.log_lines import BadLine, Logged, LogLine
from village.game.rules import FACES, Roll

_SUM = re.compile(r"(?:=|(?<=\d)\s*\((?=\d+\)))\s*([0-9]{1,2})\W*$")
# "4x2" may be two 4s, or a 4 and a 2.
_TIMES = re.compile(r"(?<!\d)(?:2\s?[x×*]\s?[13-6]|[13-6]\s?[x×*]\s?2)(?!\d)")
_ANY_TIMES = re.compile(r"(?<!\d)[13-6]\s?[x×*]\s?[13-6](?!\d)")


def numbers(text: str) -> list[str]:
    """A spreadsheet may write 3 as 3.0, 3,00, 3.00E+00 or 03."""
    whole = re.sub(r"(?<=\d)(?:(?:\.0+|,00)(?:e\+?0+)?|e\+?0+)(?!\d)", "", text)
    return [number.lstrip("0") or "0" for number in re.findall(r"[0-9]+", whole)]


def digit_count(text: str) -> int:
    return len("".join(numbers(text)))


def dice_of(line: LogLine) -> list[int]:
    dice: list[int] = []
    for number in numbers(line.text):
        if len(number) % 2 == 0 and len(dice) % 2:
            raise BadLine(line, "odd_die")
        for digit in number:
            if int(digit) not in FACES:
                raise BadLine(line, "bad_die", value=digit if digit != "0" else number[:12])
            dice.append(int(digit))
    return dice


def rolls_of(lines: list[LogLine]) -> list[Logged]:
    """Raises BadLine for any that holds something else."""
    # In a log that writes "3x5", the sign only parts the dice.
    if not any(_ANY_TIMES.search(line.text) for line in lines):
        for line in (line for line in lines if _TIMES.search(line.text)):
            raise BadLine(line, "times_two")
    return [logged for line in lines for logged in _rolls(_without_sum(line))]


def _without_sum(line: LogLine) -> LogLine:
    summed = _SUM.search(line.text)
    if not summed or not numbers(line.text[: summed.start()]):
        return line
    before = line._replace(text=line.text[: summed.start()])
    if sum(dice_of(before)) != int(summed[1]):
        raise BadLine(line, "bad_sum")
    return before


def _rolls(line: LogLine) -> list[Logged]:
    _check_parts_are_whole(line)
    dice = dice_of(line)
    if len(dice) % 2:
        raise BadLine(line, "odd_die")
    if line.turn is not None and len(dice) > 2:
        raise BadLine(line, "not_a_roll")
    return [
        Logged(line.number, line.turn, Roll(*dice[at : at + 2])) for at in range(0, len(dice), 2)
    ]


def _check_parts_are_whole(line: LogLine) -> None:
    """Where something parts the rolls, a lone die between two of them would pair every later die wrongly."""
    bracketed = re.findall(r"[(\[]([^()\[\]]*)[)\]]", line.text)
    ways = [bracketed, *(re.split(gap, line.text) for gap in (r"[,;|/]", r"[,;|]", ";", r"\s+"))]
    counted = [[(part, digit_count(part)) for part in parts if numbers(part)] for parts in ways]
    if any(
        sum(2 * (count == 2) for _, count in parts) == digit_count(line.text) for parts in counted
    ):
        return
    for parts in counted:
        odd = [line._replace(text=part) for part, count in parts if count % 2]
        if odd and sum(count == 2 for _, count in parts) > 1:
            dice_of(odd[0])
            raise BadLine(odd[0], "odd_die")
