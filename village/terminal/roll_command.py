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
from village.play.turn_instructions import instructions, next_turn, reminders, seeded_roll, throw
from village.scoring.findings import when
from village.terminal.read_files import read_bytes
from village.words import Text, VillageError


@contextmanager
def _one_at_a_time(folder: Path) -> Iterator[None]:
    """The folder is locked, because writing replaces the file. Windows has no such lock."""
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
    """Add the next roll in the log's own style and encoding, keeping all that it holds. Returns its turn too."""
    name = str(log)
    with _one_at_a_time(log.parent):
        data = read_bytes(name, MAX_LOG_BYTES) if os.path.lexists(log) else b""
        text, encoding = decode(data, name)
        rolls = parse_log(text, name, unfinished=True)
        turn = next_turn(rolls)
        if turn > LAST_TURN:
            raise VillageError(Text("error.game_over", name=name))
        roll = roll_after(rolls)
        newline = "\r\n" if "\r\n" in text else "\n"
        start = "" if not text or text.endswith(("\n", "\r")) else newline
        lines = [f"{f'Turn {turn}' if turn else 'Setup'}: {roll}"]
        if not any(rolls) and HEADER not in text:
            start += HEADER + newline
        if re.search(r"(?m)^[^#\n]*\w", text) and not re.search(r"(?im)^(setup|turn \d):", text):
            in_style = [
                gap.join(map(str, row))
                for gap in "\t;, "
                if gap in text
                for row in ((turn, *roll), roll)
            ]
            # Nine rolls with no label would be taken for turns 1 to 9, so the ninth gets one if it can.
            lines = lines + in_style if turn == LAST_TURN - 1 else in_style + lines
        # Only a line that reads back as this roll, and changes no other, is written.
        wanted = (*rolls[:turn], roll, *rolls[turn + 1 :])
        line = next((line for line in lines if _reads_as(text + start + line, wanted)), None)
        if line is None or text.lstrip().startswith(RICH_TEXT):
            raise VillageError(Text("error.cannot_append", name=name))
        write_atomically(log, data + (start + line + newline).encode(encoding))
        return turn, roll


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
        if any(roll and roll != seeded_roll(seed, turn) for turn, roll in enumerate(rolls)):
            raise VillageError(Text("error.other_seed", name=log))
        return seeded_roll(seed, next_turn(rolls))

    turn, roll = append_roll(log, roll_after)
    steps = [Text("play.step", text=step) for step in (*instructions(turn, roll), *reminders(turn))]
    return [
        Text("play.rolled", when=when(turn), roll=roll),
        *steps,
        Text("play.over" if turn == LAST_TURN else "play.saved", name=log),
    ]
