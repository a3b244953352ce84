"""Refusing a log in which a player may have corrected a roll without replacing it.

A correction goes wrong in one of two ways. In "2 2 (sorry, 3 1)" the readers pass over the
correction, and the old roll stands. In "2 2 -> 3 1" the readers take the correction for the next
roll, and nine rolls become ten.
"""

from __future__ import annotations

import re
from collections import Counter

from village.formats.dicelog.log_lines import BadLine, LogContents, LoggedRoll, LogLine
from village.formats.dicelog.mentions import Mentions, has_a_number, mentions_in
from village.formats.dicelog.words_for_turns_and_dice import DIE_NAMES
from village.game.marks import Rolls
from village.game.rules import LAST_TURN, Roll

# With these words a player takes back what was written: "sorry", "oops", "I meant", "en fait".
_TAKING_BACK = (
    r"sorry|o+ps|whoops|actually|really|rather|instead|meant?|wrong|mistake|typo|misread"
    r"|correct(?:ion|ed)?|edit|wait|should|make that|scratch that|re-?roll(?:ed)?"
    r"|pardon|desolee?|oups|en fait|plutot|erreur|trompee?|corrigee?"
    r"|rectif\w*|voulais dire|au lieu|relancee?"
)
_TAKES_BACK = re.compile(rf"\b(?:{_TAKING_BACK})\b")
# These words contradict too, but they are also common in a title, as in "game no 12".
_CONTRADICTS = re.compile(r"\b(?:no|non|not|it was|etait)\b")
# Beside one of these words or an arrow, even a single number is likely to be a die, as in
# "no, the second was 3".
_SPEAKS_OF_A_DIE = re.compile(
    rf"\b(?:{_TAKING_BACK}|{DIE_NAMES}|no|not|non|pas|or|ou|maybe|peut-etre"
    r"|was|were|etait|etaient|is|est|rolled|changed?"
    r"|die|first|second|1st|2nd|other|premier|deuxieme|autre)\b|[>→]"
)
# These words point to a turn without giving its number, as in "the fourth was 5 6". The remark
# then need not be about the nearest roll.
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|\d(?:st|nd|rd|th)"
    r"|previous|before|earlier|premier|\w+ieme|precedente?|avant)\b"
)
# A printed or exported log may end with the number of its page, such as "1/2".
_PAGE_NUMBER = re.compile(r"[12]/[12]")
# A line that replaces an earlier roll, and does not add a roll.
_CORRECTING_LINE = re.compile(
    # "sorry, 3 1"
    rf"^\D*\b(?:{_TAKING_BACK})\b\D*\d"
    # "no 3 1", "or 31"
    r"|^\W*(?:no|non|nope|or|ou)\b[^\d.]*\d\D*\d\D*$"
    # "3 1, sorry"
    r"|\d[ ,]*(?:sorry|pardon|actually|en fait)\W*$"
    # "3 1 instead", "3 1 (correction)"
    r"|\d\W*(?:correction|instead|i meant?|plutot)\W*$"
)
# Each of these signs may be the style of a whole log, as in "35 -> 22 -> 61". A sign that stands
# beside only a few rolls marks a correction.
_CORRECTION_SIGNS = (
    # An arrow before dice: "2 2 -> 3 1".
    re.compile(r"[>→⇒➡]\s?\d"),
    # A roll in brackets of its own: "2 2 (3 1)".
    re.compile(r"[(\[]\s?[1-6]\W{0,3}[1-6]\W?[)\]]"),
    # The asterisk with which people correct a chat message, a roll that is struck out, or a comment
    # with no space: "*3 1", "~~2 2~~", "2 2 #31".
    re.compile(r"(?<!\d)\*\d|\d\*$|~\d|\d\s?#\d"),
    # The past tense: "it was 3 1".
    re.compile(r"\b(?:was|etait) \d"),
)


def check_no_roll_is_a_correction(logged_rolls: list[LoggedRoll], lines: list[LogLine]) -> None:
    """Raise BadLine if something that was read as a roll may replace an earlier roll.

    Only rolls without a label are at risk. If every roll has a label, a correction shows as a turn
    that comes twice.
    """
    unlabelled_count = sum(logged.turn is None for logged in logged_rolls)
    if unlabelled_count == 0:
        return
    rolls_on_line = Counter(logged.line for logged in logged_rolls)
    roll_lines = [line for line in lines if line.number in rolls_on_line]

    suspects = [line for line in roll_lines[1:] if _CORRECTING_LINE.search(line.text)]
    suspects += _lines_with_a_rare_sign(roll_lines, rolls_on_line, unlabelled_count)
    if unlabelled_count == len(logged_rolls):
        suspects += _only_line_with_two_rolls(roll_lines, rolls_on_line)
    suspects += _only_labelled_line(logged_rolls, roll_lines)
    if suspects:
        earliest_suspect = min(suspects)
        raise BadLine(earliest_suspect, "roll_or_correction")


def _lines_with_a_rare_sign(
    roll_lines: list[LogLine], rolls_on_line: Counter[int], roll_count: int
) -> list[LogLine]:
    """Return the lines on which one of the `_CORRECTION_SIGNS` may mark a correction."""
    suspects = []
    for sign in _CORRECTION_SIGNS:
        use_count = sum(len(sign.findall(line.text)) for line in roll_lines)
        is_the_logs_style = 2 * use_count >= roll_count
        if is_the_logs_style:
            continue
        for line in roll_lines:
            for use in sign.finditer(line.text):
                if _may_mark_a_correction(use, line, roll_lines[0], rolls_on_line):
                    suspects.append(line)
    return suspects


def _may_mark_a_correction(
    use: re.Match[str], line: LogLine, first_line: LogLine, rolls_on_line: Counter[int]
) -> bool:
    before_sign = line.text[: use.start()]
    follows_dice = re.search(r"\d\W{0,3}\d", before_sign)
    if follows_dice:
        # If the line gave only one roll, the sign is in a remark or before a sum, as in "6 6 (12)".
        return rolls_on_line[line.number] > 1
    # The first roll of a log has no earlier roll to replace.
    return line != first_line


def _only_line_with_two_rolls(
    roll_lines: list[LogLine], rolls_on_line: Counter[int]
) -> list[LogLine]:
    """Return the line with two rolls, if every other line of a whole game has one roll.

    In such a log, "2 2 / 3 1" is as likely a correction as a forgotten line break.
    """
    has_one_extra_roll = rolls_on_line.total() == len(roll_lines) + 1
    if not has_one_extra_roll or len(roll_lines) < LAST_TURN:
        return []
    return [line for line in roll_lines if rolls_on_line[line.number] > 1]


def _only_labelled_line(logged_rolls: list[LoggedRoll], roll_lines: list[LogLine]) -> list[LogLine]:
    """Return the line of the log's only labelled roll, if it is in the middle of a bare list.

    There, "turn 4: 3 1" is as likely to correct the roll above it as to follow that roll.
    """
    labelled_line_numbers = [logged.line for logged in logged_rolls if logged.turn is not None]
    return [line for line in roll_lines[1:-1] if labelled_line_numbers == [line.number]]


def check_no_remark_is_a_roll(contents: LogContents, rolls: Rolls, lines: list[LogLine]) -> None:
    """Raise BadLine if a remark or a skipped line names dice that differ from the logged roll.

    For example, "2 2 (sorry, 3 1)" is refused, because the remark is about the roll 2 2.
    """
    if not contents.rolls:
        return
    passed_over = [*contents.remarks, *contents.skipped]
    for remark in sorted(passed_over, key=lambda remark: remark.number):
        if has_a_number(remark.text) and _could_be_another_roll(remark, contents.rolls, rolls):
            whole_line = lines[remark.number - 1]
            raise BadLine(whole_line, "remark_or_roll")


def _could_be_another_roll(remark: LogLine, logged_rolls: list[LoggedRoll], rolls: Rolls) -> bool:
    mentions = mentions_in(remark.text)
    turns = mentions.turns
    if not turns and remark.turn is not None:
        turns = [remark.turn]

    is_title = remark.number < logged_rolls[0].line
    if is_title and not turns and not _TAKES_BACK.search(remark.text):
        return False
    is_beside_a_roll = any(logged.line == remark.number for logged in logged_rolls)
    if not is_beside_a_roll and _PAGE_NUMBER.fullmatch(remark.text):
        return False

    # The subjects are the rolls that the remark is about. A remark that only repeats their dice is
    # harmless.
    if turns:
        subjects = _roll_of_named_turn(turns, logged_rolls, rolls)
    else:
        subjects = _nearest_rolls(remark, logged_rolls)

    if _gives_another_pair(mentions, subjects) or _gives_another_die(mentions, subjects):
        return True
    if _SPEAKS_OF_A_DIE.search(remark.text) and mentions.lone_numbers:
        return True
    if is_beside_a_roll and not _sums_of(subjects).issuperset(mentions.sums):
        return True
    # On a line of its own, the number in "max has 54" is a score. Such a number is a roll only in
    # a line like "sorry, 54" or "turn 4 was 54".
    two_digits_are_dice = is_beside_a_roll or bool(turns) or _corrects(remark.text)
    return two_digits_are_dice and _gives_another_two_digit_roll(mentions, subjects)


def _corrects(text: str) -> bool:
    return bool(_TAKES_BACK.search(text) or _CONTRADICTS.search(text))


def _roll_of_named_turn(
    turns: list[int], logged_rolls: list[LoggedRoll], rolls: Rolls
) -> list[Roll]:
    """Return the roll of the turn that a remark names, or no roll if it names several turns.

    A log may count the setup as turn 1, so the log's own labels are tried before the game's turns.
    """
    if len(set(turns)) > 1:
        return []
    named_turn = turns[0]
    labelled = [logged.roll for logged in logged_rolls if logged.turn == named_turn]
    if labelled:
        return labelled
    return [roll for turn, roll in enumerate(rolls) if roll and turn == named_turn]


def _nearest_rolls(remark: LogLine, logged_rolls: list[LoggedRoll]) -> list[Roll]:
    """Return the rolls on the remark's own line, or else the last roll before the remark.

    Returns an empty list if we cannot tell which roll the remark is about, as in
    "the fourth was 5 6". Any dice in the remark then count as a possible correction.
    """
    on_its_line = [logged.roll for logged in logged_rolls if logged.line == remark.number]
    points_elsewhere = _POINTS_ELSEWHERE.search(remark.text)
    if on_its_line:
        # In "35 22 61 (sorry, 35)" the 35 matches the first roll, but the player may mean that the
        # 61 was really a 35.
        if _corrects(remark.text) and (points_elsewhere or len(on_its_line) > 1):
            return []
        return on_its_line
    if points_elsewhere:
        return []
    earlier_rolls = [logged.roll for logged in logged_rolls if logged.line < remark.number]
    return earlier_rolls[-1:]


def _sums_of(rolls: list[Roll]) -> set[int]:
    return {sum(roll) for roll in rolls}


def _is_among(pair: Roll, rolls: list[Roll]) -> bool:
    return any(sorted(pair) == sorted(roll) for roll in rolls)


def _gives_another_pair(mentions: Mentions, subjects: list[Roll]) -> bool:
    return any(not _is_among(pair, subjects) for pair in mentions.pairs)


def _gives_another_die(mentions: Mentions, subjects: list[Roll]) -> bool:
    dice_and_sums = _sums_of(subjects)
    for roll in subjects:
        dice_and_sums.update(roll)
    return not dice_and_sums.issuperset(mentions.lone_dice)


def _gives_another_two_digit_roll(mentions: Mentions, subjects: list[Roll]) -> bool:
    sums = _sums_of(subjects)
    for number in mentions.two_digit_numbers:
        first, second = divmod(number, 10)
        if number not in sums and not _is_among(Roll(first, second), subjects):
            return True
    return False
