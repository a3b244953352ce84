"""How a command ends: its exit code, and the message that says what went wrong."""

from __future__ import annotations

import io
import sys
from enum import IntEnum

from village.words import Lang, Text


class Exit(IntEnum):
    SCORED = 0
    # Some sheet has the status `review`, `range` or `incomplete`, or the standings need a check.
    NEEDS_A_PERSON = 1
    # An option or a dice log is wrong, or an output cannot be written.
    USAGE = 2
    # Some input gave no sheet. The other inputs are still scored.
    UNREADABLE = 3
    INTERRUPTED = 130


def complain(text: Text, lang: Lang) -> None:
    from village.table.entry import printable

    print(printable(text.say(lang)), file=sys.stderr)


class PrintError(OSError):
    """Standard output could not be written, for example because its disk is full."""


class WatchedOutput(io.TextIOWrapper):
    """Standard output, whose failures can be told from every other OSError."""

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            raise PrintError(*error.args) from error

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            raise PrintError(*error.args) from error
