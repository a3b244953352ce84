"""What `village roll` does: adding a roll to a log, in that log's own style."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from village.disk import write_atomically
from village.formats.dicelog import HEADER, parse_log
from village.formats.dicelog.log_lines import RICH_TEXT
from village.formats.text_decoding import decode
from village.game.marks import Rolls
from village.game.rules import FACES, LAST_TURN, Roll
from village.limits import MAX_LOG_BYTES
from village.play.turn_instructions import instructions, next_turn, reminders, throw
from village.play.word_dice import are_from_seed, seeded_roll
from village.scoring.findings import when
from village.terminal.read_files import read_bytes
from village.words import Text, VillageError

# A line that has something on it besides a comment.
_LINE_WITH_TEXT = re.compile(r"^[^#\n]*\w", re.MULTILINE)
# A line that starts as `village roll` writes it, such as "Turn 3:".
_OUR_LABEL = re.compile(r"^(setup|turn \d):", re.MULTILINE | re.IGNORECASE)


@contextmanager
def _one_at_a_time(folder: Path) -> Iterator[None]:
    """Keep two commands from adding a roll at once. Windows has no such lock.

    We lock the folder and not the log, because writing the log replaces it with a new file.
    """
    if sys.platform == "win32":
        yield
        return
    import fcntl

    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise VillageError(Text("error.unwritable", name=folder, cause=error.strerror)) from None
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def append_roll(log: Path, roll_after: Callable[[Rolls], Roll]) -> tuple[int, Roll]:
    """Add the next roll in the log's own style and encoding, and return its turn and the roll.

    `roll_after` gets the rolls so far, and gives the next. All that the log holds is kept.
    """
    name = str(log)
    with _one_at_a_time(log.parent):
        data = read_bytes(name, MAX_LOG_BYTES) if os.path.lexists(log) else b""
        text, encoding = decode(data, name)
        rolls = parse_log(text, name, unfinished=True)
        turn = next_turn(rolls)
        if turn > LAST_TURN:
            raise VillageError(Text("error.game_over", name=name))
        roll = roll_after(rolls)

        addition = _text_to_add(text, rolls, turn, roll)
        if addition is None or text.lstrip().startswith(RICH_TEXT):
            raise VillageError(Text("error.cannot_append", name=name))
        write_atomically(log, data + addition.encode(encoding))
        return turn, roll


def _text_to_add(text: str, rolls: Rolls, turn: int, roll: Roll) -> str | None:
    """Return text that reads back as this roll and changes no other, or `None` if we find none."""
    newline = "\r\n" if "\r\n" in text else "\n"
    ends_a_line = not text or text.endswith(("\n", "\r"))
    start = "" if ends_a_line else newline
    if not any(rolls) and HEADER not in text:
        start += HEADER + newline

    wanted = (*rolls[:turn], roll, *rolls[turn + 1 :])
    for line in _lines_to_try(text, turn, roll):
        if _reads_as(text + start + line, wanted):
            return start + line + newline
    return None


def _lines_to_try(text: str, turn: int, roll: Roll) -> list[str]:
    """Return the ways to write the roll, with the one that suits this log best first."""
    label = f"Turn {turn}" if turn else "Setup"
    labelled = f"{label}: {roll}"
    if not _LINE_WITH_TEXT.search(text) or _OUR_LABEL.search(text):
        return [labelled]

    # The log is a player's own list or spreadsheet, with or without a column for the turn.
    in_their_style = []
    for separator in "\t;, ":
        if separator in text:
            in_their_style.append(separator.join(map(str, (turn, *roll))))
            in_their_style.append(separator.join(map(str, roll)))
    # Turn 8 has the ninth roll, counting the setup. A log of nine rolls with no labels would later
    # be read as turns 1 to 9, so we prefer to write this roll with its label.
    if turn == LAST_TURN - 1:
        return [labelled, *in_their_style]
    return [*in_their_style, labelled]


def _reads_as(text: str, rolls: Rolls) -> bool:
    try:
        return parse_log(text, "", unfinished=True) == rolls
    except VillageError:
        return False


def roll_turn(log: Path, dice: list[int], seed: str | None = None) -> list[Text]:
    """Record two real dice, or roll if there are none, and return what to tell the players."""
    if dice and (len(dice) != 2 or not all(die in FACES for die in dice)):
        raise VillageError(Text("error.roll_usage"))
    if seed is not None and (dice or not seed.strip()):
        raise VillageError(Text("error.seed_and_dice" if dice else "error.empty_seed"))

    def roll_after(rolls: Rolls) -> Roll:
        if seed is None:
            return Roll(*dice) if dice else throw()
        if not are_from_seed(rolls, seed):
            raise VillageError(Text("error.other_seed", name=log))
        return seeded_roll(seed, next_turn(rolls))

    turn, roll = append_roll(log, roll_after)
    steps = [Text("play.step", text=step) for step in (*instructions(turn, roll), *reminders(turn))]
    return [
        Text("play.rolled", when=when(turn), roll=roll),
        *steps,
        Text("play.over" if turn == LAST_TURN else "play.saved", name=log),
    ]
