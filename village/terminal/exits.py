"""How a command ends: its exit code, and the message that says what went wrong."""

from __future__ import annotations

import sys
from enum import IntEnum

from village.words import Lang, Text


class Exit(IntEnum):
    SCORED = 0
    NEEDS_A_PERSON = 1
    USAGE = 2
    UNREADABLE = 3
    INTERRUPTED = 130


def complain(text: Text, lang: Lang) -> None:
    from village.table.entry import printable

    print(printable(text.say(lang)), file=sys.stderr)
