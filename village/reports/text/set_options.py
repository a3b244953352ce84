"""Answers written as `--set` options, which a user can paste into a shell as they are."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Sequence

from village.formats.corrections import correction, forgetting
from village.table.entry import Entry, printable
from village.table.result import Result

# cmd.exe or PowerShell acts on these characters even inside quotes. An "=" in a sheet's name
# could also be taken for the start of the answer.
_RISKY_IN_A_NAME = re.compile('["$%!`^=“”„]')
# Every shell takes a word of these characters as it is.
_PLAIN_WORD = re.compile(r"[\w.=:-]+", re.ASCII)


def set_option(answer: str) -> str:
    answer = printable(answer)
    if sys.platform != "win32":
        return f"--set {shlex.quote(answer)}"
    if _PLAIN_WORD.fullmatch(answer):
        return f"--set {answer}"
    # cmd.exe knows only double quotes, and no way of escaping works in both cmd.exe and PowerShell.
    # So we drop the risky characters from the value. Only the name in `player=NAME` can have any.
    head, equals, value = answer.partition("=")
    return f'--set "{head}{equals}{_RISKY_IN_A_NAME.sub("", value)}"'


def sheet_prefix(name: str, sheet_number: int) -> str:
    """Return what goes before an answer about one of several sheets, such as "Anna:".

    A sheet whose name is not safe in every shell is called by its number among the sheets.
    """
    return f"{sheet_number if _RISKY_IN_A_NAME.search(name) else name}:"


def options_for_answers(before: Sequence[Result], after: Sequence[Result]) -> list[str]:
    """Return a `--set` option for each answer that is in `after` and was not yet in `before`."""
    options = []
    for number, (earlier, later) in enumerate(zip(before, after, strict=True), 1):
        # We use the file label and not the player's name, because an answer may change that name.
        prefix = sheet_prefix(later.file_label, number) if len(after) > 1 else ""
        answers = _new_answers(earlier.entry, later.entry)
        options += [set_option(prefix + answer) for answer in answers]
    return options


def _new_answers(earlier: Entry, later: Entry) -> list[str]:
    answers = [
        correction(mark, value)
        for mark, value in later.answers.items()
        if (mark, value) not in earlier.answers.items()
    ]
    answers += map(forgetting, sorted(later.forgotten - earlier.forgotten))
    if later.player != earlier.player:
        answers.append(f"player={later.player}")
    return answers
