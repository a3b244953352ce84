"""From the rolls that a reader found to the turn of each."""

from __future__ import annotations

import re

from village.formats.dicelog.log_lines import FACE_WORDS, BadLine, Found, Logged, LogLine
from village.formats.dicelog.roll_text import numbers
from village.game.marks import Rolls
from village.game.rules import LAST_TURN, SETUP, TURNS

_RULED_LINE = re.compile(r"[-=_*~—]{4,}")
_IN_WORDS = re.compile(rf"\b(?:{'|'.join(FACE_WORDS)})\b")


def check_nothing_moved(found: Found) -> None:
    """Ten rolls with one passed over would read as nine, each a turn late. With all ten, no skipped text is a roll."""
    if len(found.rolls) >= len(TURNS) or not found.rolls:
        return
    placed_by_order = any(logged.turn is None for logged in found.rolls)
    no_setup = all(logged.turn for logged in found.rolls)
    for line in sorted(found.skipped, key=lambda line: line.number):
        if line.number > found.rolls[-1].line and _RULED_LINE.fullmatch(line.text):
            continue
        # A tenth turn means that the log counts the setup as its first.
        if line.turn == len(TURNS) or (placed_by_order and line.number >= found.rolls[0].line):
            raise BadLine(line, "not_a_roll")
        if no_setup and line.turn == SETUP and _IN_WORDS.search(line.text):
            raise BadLine(line, "not_a_roll")
        if (
            (placed_by_order or no_setup)
            and line.number <= found.rolls[0].line
            and _could_be_a_roll(line)
        ):
            raise BadLine(line, "title_or_roll")


def _could_be_a_roll(line: LogLine) -> bool:
    has_die_cell = any(
        re.fullmatch(r"[1-6]", cell.strip()) for cell in re.split(r"[,;\t]", line.text)
    )
    return has_die_cell or bool(re.fullmatch(r"[1-6]{2}", "".join(numbers(line.text))))


def by_turn(found: list[Logged], unfinished: bool) -> Rolls:
    turn = SETUP - 1
    if all(logged.turn is None for logged in found):
        if len(found) > len(TURNS) or (len(found) < LAST_TURN and not unfinished):
            raise BadLine(found[: len(TURNS) + 1][-1].line, "roll_count", count=len(found))
        if len(found) == LAST_TURN and not unfinished:
            turn = SETUP
    elif sorted(logged.turn or 0 for logged in found) == [turn + 1 for turn in TURNS]:
        # Ten rolls counted from 1 start with the setup all the same.
        found = [logged._replace(turn=(logged.turn or 0) - 1) for logged in found]
    rolls: dict[int, Logged] = {}
    for logged in found:
        turn = turn + 1 if logged.turn is None else logged.turn
        if turn in rolls or turn > LAST_TURN:
            raise BadLine(logged.line, "turn_twice" if turn in rolls else "turn_beyond", turn=turn)
        rolls[turn] = logged
    for turn in range(1, (max(rolls, default=0) if unfinished else LAST_TURN) + 1):
        if turn not in rolls:
            after = rolls[min((later for later in rolls if later > turn), default=max(rolls))]
            raise BadLine(after.line, "turn_missing", turn=turn)
    return tuple(rolls[turn].roll if turn in rolls else None for turn in TURNS)
