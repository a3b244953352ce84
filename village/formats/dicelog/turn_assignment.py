"""Giving a turn to each roll that a reader found. A log is refused if we would have to guess."""

from __future__ import annotations

import re

from village.formats.dicelog.log_lines import BadLine, LogContents, LoggedRoll, LogLine
from village.formats.dicelog.roll_text import numbers_in
from village.formats.dicelog.words_for_turns_and_dice import FACE_WORDS
from village.game.marks import Rolls
from village.game.rules import LAST_TURN, SETUP, TURNS

# A line that is drawn across the page: "-----", "====".
_RULED_LINE = re.compile(r"[-=_*~—]{4,}")
# A die that is written as a word: "three", "cinq".
_DIE_IN_WORDS = re.compile(rf"\b(?:{'|'.join(FACE_WORDS)})\b")


def check_no_roll_was_skipped(contents: LogContents) -> None:
    """Raise BadLine if some skipped text might be a roll.

    A log may leave out the setup and hold nine rolls. So if we skipped one of ten rolls, the log
    would still be read, with some of its rolls in the wrong turns. If all ten rolls were found,
    none of the skipped text can be a roll.
    """
    rolls = contents.rolls
    if not rolls or len(rolls) >= len(TURNS):
        return
    first_roll_line = rolls[0].line
    last_roll_line = rolls[-1].line
    has_unlabelled_roll = any(logged.turn is None for logged in rolls)
    has_labels_but_no_setup = all(logged.turn not in (None, SETUP) for logged in rolls)
    setup_may_be_skipped = has_unlabelled_roll or has_labels_but_no_setup

    for line in sorted(contents.skipped, key=lambda line: line.number):
        if line.number > last_roll_line and _RULED_LINE.fullmatch(line.text):
            continue
        # A label for turn 10 means that the log counts the setup as turn 1. The skipped text is
        # then the roll of the last turn.
        if line.turn == len(TURNS):
            raise BadLine(line, "not_a_roll")
        if has_unlabelled_roll and line.number >= first_roll_line:
            raise BadLine(line, "not_a_roll")
        # For example, "setup: three and five".
        if has_labels_but_no_setup and line.turn == SETUP and _DIE_IN_WORDS.search(line.text):
            raise BadLine(line, "not_a_roll")
        if setup_may_be_skipped and line.number <= first_roll_line and _could_be_a_roll(line):
            raise BadLine(line, "title_or_roll")


def _could_be_a_roll(line: LogLine) -> bool:
    """Whether a skipped line that looks like a title might really be a roll.

    It might if one of its cells is a single die, as in "oops, 3", or if its only digits are two
    dice, as in "game 35".
    """
    for cell in re.split(r"[,;\t]", line.text):
        if re.fullmatch(r"[1-6]", cell.strip()):
            return True
    digits = "".join(numbers_in(line.text))
    return bool(re.fullmatch(r"[1-6]{2}", digits))


def rolls_by_turn(logged_rolls: list[LoggedRoll], unfinished: bool) -> Rolls:
    """Return the roll of each turn. A roll with no label belongs to the turn after the last roll.

    Raises BadLine if a turn comes twice, is missing, or is beyond the end of the game. The setup
    may always be missing, and the last turns may be missing if `unfinished` is true.
    """
    next_turn = SETUP
    if all(logged.turn is None for logged in logged_rolls):
        next_turn = _first_turn_of_bare_list(logged_rolls, unfinished)
    elif _counts_setup_as_turn_1(logged_rolls):
        logged_rolls = [logged._replace(turn=(logged.turn or 0) - 1) for logged in logged_rolls]

    by_turn: dict[int, LoggedRoll] = {}
    for logged in logged_rolls:
        turn = next_turn if logged.turn is None else logged.turn
        if turn in by_turn:
            raise BadLine(logged.line, "turn_twice", turn=turn)
        if turn > LAST_TURN:
            raise BadLine(logged.line, "turn_beyond", turn=turn)
        by_turn[turn] = logged
        next_turn = turn + 1

    _check_no_turn_is_missing(by_turn, unfinished)
    return tuple(by_turn[turn].roll if turn in by_turn else None for turn in TURNS)


def _first_turn_of_bare_list(logged_rolls: list[LoggedRoll], unfinished: bool) -> int:
    """A finished list of nine rolls starts with turn 1. Any other list starts with the setup."""
    count = len(logged_rolls)
    if count > len(TURNS):
        first_extra_roll = logged_rolls[len(TURNS)]
        raise BadLine(first_extra_roll.line, "roll_count", count=count)
    if unfinished or count == len(TURNS):
        return SETUP
    if count < LAST_TURN:
        raise BadLine(logged_rolls[-1].line, "roll_count", count=count)
    return SETUP + 1


def _counts_setup_as_turn_1(logged_rolls: list[LoggedRoll]) -> bool:
    """Whether the labels run from 1 to 10, where the game's turns run from 0 to 9."""
    labels = sorted(logged.turn or 0 for logged in logged_rolls)
    return labels == [turn + 1 for turn in TURNS]


def _check_no_turn_is_missing(by_turn: dict[int, LoggedRoll], unfinished: bool) -> None:
    last_logged_turn = max(by_turn, default=SETUP)
    last_needed_turn = last_logged_turn if unfinished else LAST_TURN
    for turn in range(1, last_needed_turn + 1):
        if turn not in by_turn:
            # The message points to the roll after the gap or, if there is none, to the last roll.
            later_turns = [later for later in by_turn if later > turn]
            turn_to_show = min(later_turns, default=last_logged_turn)
            raise BadLine(by_turn[turn_to_show].line, "turn_missing", turn=turn)
