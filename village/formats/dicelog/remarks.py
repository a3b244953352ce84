"""Refusing a log in which a player may have corrected a roll without replacing it.

A correction goes wrong in one of two ways. In "2 2 (sorry, 3 1)" the readers pass over the correction, and the old roll
stands. In "2 2 -> 3 1" they take the correction for the next roll, and nine rolls become ten.
"""

from __future__ import annotations

import re
from collections import Counter

from village.formats.dicelog.log_lines import DIE_NAMES, BadLine, Found, Logged, LogLine
from village.formats.dicelog.mentions import Mentions, has_a_number, mentions_in
from village.game.marks import Rolls
from village.game.rules import LAST_TURN, Roll

# With these words a player takes back what was written.
_TAKING_BACK = (
    r"sorry|o+ps|whoops|actually|really|rather|instead|meant?|wrong|mistake|typo|misread|correct(?:ion|ed)?|edit|wait"
    r"|should|make that|scratch that|re-?roll(?:ed)?|pardon|desolee?|oups|en fait|plutot|erreur|trompee?|corrigee?"
    r"|rectif\w*|voulais dire|au lieu|relancee?"
)
_TAKES_BACK = re.compile(rf"\b(?:{_TAKING_BACK})\b")
# These words contradict too, but are common enough in a title, as in "Game no 12".
_CONTRADICTS = re.compile(r"\b(?:no|non|not|it was|etait)\b")
# Beside one of these words or signs, even a single number is likely to be a die: "no, the second was 3".
_SPEAKS_OF_A_DIE = re.compile(
    rf"\b(?:{_TAKING_BACK}|{DIE_NAMES}|no|not|non|pas|or|ou|maybe|peut-etre|was|were|etait|etaient|is|est|rolled"
    r"|changed?|die|first|second|1st|2nd|other|premier|deuxieme|autre)\b|[>→]"
)
# These words point to a turn without giving its number, so the remark need not be about the nearest roll.
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|\d(?:st|nd|rd|th)|previous|before|earlier"
    r"|premier|\w+ieme|precedente?|avant)\b"
)
# A printed or exported log may end with the number of its page.
_PAGE_NUMBER = re.compile(r"[12]/[12]")
# A line like "sorry, 3 1", "no 3 1" or "3 1 instead" replaces an earlier roll, and does not add one.
_CORRECTING_LINE = re.compile(
    rf"^\D*\b(?:{_TAKING_BACK})\b\D*\d|^\W*(?:no|non|nope|or|ou)\b[^\d.]*\d\D*\d\D*$"
    r"|\d[ ,]*(?:sorry|pardon|actually|en fait)\W*$|\d\W*(?:correction|instead|i meant?|plutot)\W*$"
)
# Each of these may be the style of a whole log, as in "35 -> 22 -> 61". Beside only a few rolls it marks a correction.
_CORRECTION_SIGNS = (
    # An arrow before dice: "2 2 -> 3 1".
    re.compile(r"[>→⇒➡]\s?\d"),
    # A roll in brackets of its own: "2 2 (3 1)".
    re.compile(r"[(\[]\s?[1-6]\W{0,3}[1-6]\W?[)\]]"),
    # A chat's asterisk, a roll that is struck out, or a comment with no space: "*3 1", "~~2 2~~", "2 2 #31".
    re.compile(r"(?<!\d)\*\d|\d\*$|~\d|\d\s?#\d"),
    # The past tense: "it was 3 1".
    re.compile(r"\b(?:was|etait) \d"),
)


def check_no_roll_is_a_correction(rolls: list[Logged], lines: list[LogLine]) -> None:
    """Raises BadLine if something that was read as a roll may replace an earlier roll.

    Only rolls without a label are at risk. Where every roll has a label, a correction shows as a turn that comes twice.
    """
    unlabelled = Counter(logged.line for logged in rolls if logged.turn is None)
    if not unlabelled:
        return
    rolls_on_line = Counter(logged.line for logged in rolls)
    roll_lines = [line for line in lines if line.number in rolls_on_line]
    suspects = [line for line in roll_lines[1:] if _CORRECTING_LINE.search(line.text)]
    suspects += _lines_with_a_rare_sign(roll_lines, rolls_on_line, unlabelled.total())
    if unlabelled == rolls_on_line:
        suspects += _only_line_with_two_rolls(roll_lines, rolls_on_line)
    suspects += _only_labelled_line(rolls, roll_lines)
    if suspects:
        raise BadLine(min(suspects), "roll_or_correction")


def _lines_with_a_rare_sign(
    roll_lines: list[LogLine], rolls_on_line: Counter[int], roll_count: int
) -> list[LogLine]:
    suspects = []
    for sign in _CORRECTION_SIGNS:
        uses = [(line, use) for line in roll_lines for use in sign.finditer(line.text)]
        is_the_logs_style = 2 * len(uses) >= roll_count
        if not is_the_logs_style:
            suspects += [
                line
                for line, use in uses
                if _may_mark_a_correction(use, line, roll_lines[0], rolls_on_line)
            ]
    return suspects


def _may_mark_a_correction(
    use: re.Match[str], line: LogLine, first_line: LogLine, rolls_on_line: Counter[int]
) -> bool:
    follows_dice = bool(re.search(r"\d\W{0,3}\d", line.text[: use.start()]))
    if follows_dice:
        # If the line gave only one roll, the sign is in a remark or before a sum, as in "6 6 (12)".
        return rolls_on_line[line.number] > 1
    # The first roll of a log has no earlier roll to replace.
    return line != first_line


def _only_line_with_two_rolls(
    roll_lines: list[LogLine], rolls_on_line: Counter[int]
) -> list[LogLine]:
    """In a log with one roll on each line, "2 2 / 3 1" is as likely a correction as a forgotten line break."""
    has_one_extra_roll = rolls_on_line.total() == len(roll_lines) + 1
    if not has_one_extra_roll or len(roll_lines) < LAST_TURN:
        return []
    return [line for line in roll_lines if rolls_on_line[line.number] > 1]


def _only_labelled_line(rolls: list[Logged], roll_lines: list[LogLine]) -> list[LogLine]:
    """In the middle of a bare list, "turn 4: 3 1" may correct the fourth roll as well as follow it."""
    labelled = [logged.line for logged in rolls if logged.turn is not None]
    return [line for line in roll_lines[1:-1] if labelled == [line.number]]


def check_no_remark_is_a_roll(found: Found, rolls: Rolls, lines: list[LogLine]) -> None:
    """Raises BadLine if text that was passed over gives other dice than the roll that it is about."""
    for remark in sorted([*found.remarks, *found.skipped], key=lambda remark: remark.number):
        if (
            found.rolls
            and has_a_number(remark.text)
            and _could_be_another_roll(remark, found.rolls, rolls)
        ):
            raise BadLine(lines[remark.number - 1], "remark_or_roll")


def _could_be_another_roll(remark: LogLine, logged: list[Logged], rolls: Rolls) -> bool:
    mentions = mentions_in(remark.text)
    turns = mentions.turns or ([] if remark.turn is None else [remark.turn])
    is_title = remark.number < logged[0].line
    if is_title and not turns and not _TAKES_BACK.search(remark.text):
        return False
    subjects = _rolls_of_turns(turns, logged, rolls) if turns else _nearest_rolls(remark, logged)
    is_beside_a_roll = any(one.line == remark.number for one in logged)
    if not is_beside_a_roll and _PAGE_NUMBER.fullmatch(remark.text):
        return False
    if _gives_another_pair(mentions, subjects) or _gives_another_die(mentions, subjects):
        return True
    if _SPEAKS_OF_A_DIE.search(remark.text) and mentions.lone_numbers:
        return True
    if is_beside_a_roll and not set(mentions.sums) <= {sum(roll) for roll in subjects}:
        return True
    # On a line of its own, "Max has 54" is a score. It is a roll only in a line like "sorry, 54" or "turn 4 was 54".
    two_digits_are_dice = is_beside_a_roll or bool(turns) or _corrects(remark.text)
    return two_digits_are_dice and _gives_another_two_digit_roll(mentions, subjects)


def _corrects(text: str) -> bool:
    return bool(_TAKES_BACK.search(text) or _CONTRADICTS.search(text))


def _rolls_of_turns(turns: list[int], logged: list[Logged], rolls: Rolls) -> list[Roll]:
    """The roll of the one turn that a remark names. A log may count the setup as turn 1, so its labels come first."""
    if len(set(turns)) > 1:
        return []
    labelled = [one.roll for one in logged if one.turn == turns[0]]
    return labelled or [roll for turn, roll in enumerate(rolls) if roll and turn == turns[0]]


def _nearest_rolls(remark: LogLine, logged: list[Logged]) -> list[Roll]:
    """The rolls that a remark may merely repeat: those on its own line, or else the last roll before it."""
    on_its_line = [one.roll for one in logged if one.line == remark.number]
    points_elsewhere = _POINTS_ELSEWHERE.search(remark.text)
    if not on_its_line:
        return (
            []
            if points_elsewhere
            else [one.roll for one in logged if one.line < remark.number][-1:]
        )
    # In "35 22 61 (sorry, 35)" the remark corrects one roll of the list to the dice of another.
    may_correct_another_roll = _corrects(remark.text) and (points_elsewhere or len(on_its_line) > 1)
    return [] if may_correct_another_roll else on_its_line


def _is_among(pair: Roll, rolls: list[Roll]) -> bool:
    return any(sorted(pair) == sorted(roll) for roll in rolls)


def _gives_another_pair(mentions: Mentions, subjects: list[Roll]) -> bool:
    return any(not _is_among(pair, subjects) for pair in mentions.pairs)


def _gives_another_die(mentions: Mentions, subjects: list[Roll]) -> bool:
    sums = {sum(roll) for roll in subjects}
    dice = {die for roll in subjects for die in roll}
    return not set(mentions.lone_dice) <= dice | sums


def _gives_another_two_digit_roll(mentions: Mentions, subjects: list[Roll]) -> bool:
    sums = {sum(roll) for roll in subjects}
    numbers = [number for number in mentions.two_digit_numbers if number not in sums]
    return any(not _is_among(Roll(*divmod(number, 10)), subjects) for number in numbers)
