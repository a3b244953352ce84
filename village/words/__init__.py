"""Everything the product says, in English and French.

A `Text` is a message that is not yet in a language. Its key, `topic.name`, points into `topic.toml` beside this file.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any

__all__: list[str] = []


class Lang(StrEnum):
    EN = "en"
    FR = "fr"


_SINGULAR = {Lang.EN: ("1",), Lang.FR: ("0", "1")}


@cache
def catalogue(topic: str) -> dict[str, dict[str, Any]]:
    """The wordings of one topic, by name and then by language.

    Under `page` are any that the web page has instead, and under `one` any for a `count` that is singular.
    """
    return tomllib.loads(Path(__file__).with_name(f"{topic}.toml").read_text(encoding="utf-8"))


class Text:
    """A message and the values that fill it in. A value may be a `Text` itself."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def say(self, lang: Lang = Lang.EN, on_page: bool = False) -> str:
        topic, name = self.key.split(".")
        values = {
            key: value.say(lang, on_page) if isinstance(value, Text) else value
            for key, value in self.values.items()
        }
        wordings = catalogue(topic)[name]
        if on_page:
            wordings = wordings.get("page", wordings)
        if str(values.get("count")) in _SINGULAR[lang]:
            wordings = wordings.get("one", wordings)
        return str(wordings[lang]).format(**values)

    def __repr__(self) -> str:
        return f"Text({self.say()!r})"


def listing(items: Iterable[object], last: str = "game.and") -> Text:
    """'a, b and c', from one item or more. `last` is the key of the final link."""
    first, *rest = items
    text = Text("game.plain", text=first)
    for count, item in enumerate(rest, 1):
        text = Text(last if count == len(rest) else "game.comma", a=text, b=item)
    return text


def unbroken(said: str) -> str:
    """For text that is set in lines. French has spaces around some punctuation, where a line must not break."""
    return re.sub(r" (?=[:;?!»%])|(?<=«) ", "\N{NO-BREAK SPACE}", said)


class Cause(Enum):
    """The kinds of error that the code tells apart."""

    BAD_INPUT = auto()
    # An unplayed sheet or a bare page, which is no failure if the same file holds a played sheet.
    NOTHING_THERE = auto()
    # Saved tables from a later release.
    NEWER = auto()


class VillageError(Exception):
    """Bad input. The message names the file, the cause and the next step."""

    def __init__(self, text: Text, cause: Cause = Cause.BAD_INPUT) -> None:
        super().__init__(text)
        self.text, self.cause = text, cause

    def __str__(self) -> str:
        return self.text.say()
