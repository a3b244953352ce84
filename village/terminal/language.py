"""Which language the terminal speaks."""

from __future__ import annotations

import locale
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from village.words import Lang

# POSIX systems name the language of messages in the first of these variables that is set.
LANGUAGE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


class Languages(NamedTuple):
    """The languages of one command's output."""

    # For the terminal, where a person reads it.
    text: Lang
    # For files and JSON, which a script may read, and which must not differ between computers.
    files: Lang


def languages(chosen: Lang | None) -> Languages:
    """Return the languages to use. `chosen` is `--lang`, which sets both if it is given."""
    return Languages(text=chosen or system_language(), files=chosen or Lang.EN)


def system_language() -> Lang:
    """Return the user's language if we have it, and otherwise English."""
    settings = (os.environ.get(variable) for variable in LANGUAGE_VARIABLES)
    # Windows sets none of the variables. Its locale has a name such as "French_France".
    preferences = next(filter(None, settings), None) or locale.setlocale(locale.LC_CTYPE)
    # LANGUAGE may list several languages, as in "de:fr:en".
    for preference in preferences.lower().split(":"):
        for lang in Lang:
            if re.match(rf"{lang}(?![a-z])|{lang.english_name}", preference):
                return lang
    return Lang.EN


def language_of_help(arguments: Sequence[str]) -> Lang:
    """Return the language for `--help`.

    The help texts are needed before the arguments are parsed, so we look for `--lang` ourselves.
    """
    chosen = re.search(rf"--lang[ =]({'|'.join(Lang)})\b", " ".join(arguments), re.IGNORECASE)
    return Lang(chosen[1].lower()) if chosen else system_language()
