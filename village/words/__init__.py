"""Everything that the product says, in English and French.

Code makes a `Text`, which is a message that is not yet in a language, and an output turns it into
a string with `say`. A text's key is `topic.name`. For example, `Text("game.turn", turn=3)` is the
wording `turn` in `game.toml`, beside this file, and gives "Turn 3" or "Tour 3".
"""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any

__all__: list[str] = []


class Lang(StrEnum):
    EN = "en"
    FR = "fr"

    @property
    def english_name(self) -> str:
        """The name by which Windows knows this language, in lower case."""
        return {Lang.EN: "english", Lang.FR: "french"}[self]


# The counts that take the singular. French says "0 point" where English says "0 points".
_SINGULAR = {Lang.EN: ("1",), Lang.FR: ("0", "1")}
# The French words "de" and "que" lose their "e" before a name that starts with a vowel.
_ELIDABLE_BEFORE_A_NAME = re.compile(r"\b(?P<stem>[Dd]|[Qq]u)e \{(?P<field>names?|player)\}")
_FRENCH_VOWELS = tuple("aeiouæœ")


@cache
def catalogue(topic: str) -> dict[str, dict[str, Any]]:
    """Return the wordings of one topic, by name and then by language.

    Besides its languages, a name may have two variants. `page` is the wording for the web page.
    `one` is the wording for when the text's `count` value takes the singular. For example,
    `slip_miscounts.en` is "{count} miscounts", and `slip_miscounts.one.en` is "{count} miscount".
    """
    return tomllib.loads(Path(__file__).with_name(f"{topic}.toml").read_text(encoding="utf-8"))


class Text:
    """A message and the values that fill it in. A value may be a `Text` itself."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def say(self, lang: Lang = Lang.EN, on_page: bool = False) -> str:
        """Return the message in this language. `on_page` picks the web page's wording, if any."""
        topic, name = self.key.split(".")
        values = {}
        for key, value in self.values.items():
            values[key] = value.say(lang, on_page) if isinstance(value, Text) else value
        wordings = catalogue(topic)[name]
        if on_page:
            wordings = wordings.get("page", wordings)
        if str(values.get("count")) in _SINGULAR[lang]:
            wordings = wordings.get("one", wordings)
        wording = str(wordings[lang])
        if lang is Lang.FR:
            wording = _with_elisions(wording, values)
        return wording.format(**values)

    def __repr__(self) -> str:
        return f"Text({self.say()!r})"


def _with_elisions(wording: str, values: dict[str, object]) -> str:
    """Return a French wording in which "de {name}" is "d’{name}" if the name is like Élodie.

    A name that starts with H or Y is left alone, because only its sound could tell.
    """

    def elided(match: re.Match[str]) -> str:
        name = unicodedata.normalize("NFD", str(values[match["field"]]))
        if not name.lower().startswith(_FRENCH_VOWELS):
            return match[0]
        return f"{match['stem']}’{{{match['field']}}}"

    return _ELIDABLE_BEFORE_A_NAME.sub(elided, wording)


def day_in_words(iso_date: str, lang: Lang) -> str:
    """Return a date such as "2026-12-31" in the order that the language's readers expect.

    English readers disagree on that order, so they get the date as it is.
    """
    if lang is Lang.FR:
        return "/".join(reversed(iso_date.split("-")))
    return iso_date


def listing(items: Iterable[object], last: str = "game.and") -> Text:
    """Join one or more items as "a, b and c". With `last="game.or"`, that is "a, b or c"."""
    first, *rest = items
    text = Text("game.plain", text=first)
    for count, item in enumerate(rest, 1):
        text = Text(last if count == len(rest) else "game.comma", a=text, b=item)
    return text


def unbroken(said: str) -> str:
    """Make the spaces that French has around punctuation unbreakable.

    Otherwise a page or a PDF could start a line with the question mark of "Prêt ?".
    """
    return re.sub(r" (?=[:;?!»%])|(?<=«) ", "\N{NO-BREAK SPACE}", said)


class Cause(Enum):
    """The kinds of error that the code tells apart."""

    BAD_INPUT = auto()
    # The picture shows an unplayed sheet or a bare page. That is no failure if the same file also
    # holds a played sheet.
    NOTHING_THERE = auto()
    # The sheet looks unplayed, but the picture may have lost a pale pen. That is no failure if the
    # same page also holds a played sheet.
    PERHAPS_NOTHING_THERE = auto()
    # The saved tables are from a later release than this one.
    NEWER = auto()


class VillageError(Exception):
    """Bad input. The message names the file, the cause and the next step."""

    def __init__(self, text: Text, cause: Cause = Cause.BAD_INPUT) -> None:
        super().__init__(text)
        self.text, self.cause = text, cause

    def __str__(self) -> str:
        return self.text.say()
