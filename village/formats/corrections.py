"""Corrections like `B4=lake` and `B4@3`, as `--set` takes them and as records and saved tables store them."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from village.game.board import CELL_NAMES, PROJECTS, Project
from village.game.marks import Field, Mark, Value, Window
from village.game.rules import TURNS, Roll
from village.words import Text, VillageError

_DRAWINGS: dict[str, Project | None] = {
    **{word: project for project in PROJECTS for word in (project.word, project.value.lower())},
    **{
        "maison": Project.HOUSE,
        "foret": Project.FOREST,
        "tree": Project.FOREST,
        "arbre": Project.FOREST,
        "lac": Project.LAKE,
    },
    **dict.fromkeys(("empty", "vide", "nothing", "rien", "none", "blank", ".")),
}
_UNKNOWN = ("", "-", "–", "—", "?", ".", "_", "null", "none")
_CORRECTION = re.compile(
    r"(?P<drawing>[a-e][1-6])=(?P<project>[a-z.]+)"
    r"|(?P<turn>[a-e][1-6])@(?:(?P<number>[0-9?])|(?P<earliest>[0-9])[-–](?P<latest>[0-9]))"
    r"|roll(?P<roll>[0-9])=(?:(?P<first>[1-6])[-+,]?(?P<second>[1-6])|\?)"
    r"|(?P<field>score[1-9]|squares|total)=(?P<points>[0-9]{1,3}|\?)"
)
_NAMING = re.compile(
    r"(?:(?P<sheet>.*?):)??\s*(?:player|name|joueur|joueuse|nom)\s*=(?P<name>.*)", re.I | re.S
)
_FORGETTING = re.compile(r"\s*(?:forgot|oubli)\s*=\s*(?P<turn>[0-9])\s*", re.IGNORECASE)


def target(mark: Mark) -> str:
    """A correction without its value."""
    if mark.cell:
        return mark.cell + ("=" if mark.field is Field.DRAWING else "@")
    return f"{mark.field}{'' if mark.turn is None else mark.turn}="


def correction(mark: Mark, value: Value) -> str:
    """What `--set` takes. Saved tables store answers in this form too."""
    if mark.field is Field.DRAWING:
        return target(mark) + (value.word if isinstance(value, Project) else "empty")
    if isinstance(value, Window):
        return f"{target(mark)}{value.first}-{value.last}"
    return target(mark) + (
        "?"
        if value is None
        else f"{value.first}{value.second}"
        if isinstance(value, Roll)
        else str(value)
    )


def forgetting(turn: int) -> str:
    """What `--set` takes for "I don't remember this turn"."""
    return f"forgot={turn}"


def parse_correction(text: str) -> tuple[Mark, Value] | None:
    """`None` if it is not one. Case, spaces and accents do not matter, and projects may be in French."""
    plain = "".join(
        c
        for c in unicodedata.normalize("NFKD", text).lower()
        if not c.isspace() and not unicodedata.combining(c)
    )
    match = _CORRECTION.fullmatch(plain)
    if not match or (match["drawing"] and match["project"] not in _DRAWINGS):
        return None
    if match["drawing"]:
        return Mark(Field.DRAWING, CELL_NAMES.index(match["drawing"].upper())), _DRAWINGS[
            match["project"]
        ]
    if match["turn"]:
        mark = Mark(Field.TURN, CELL_NAMES.index(match["turn"].upper()))
        if match["number"]:
            return mark, _number(match["number"])
        window = Window(int(match["earliest"]), int(match["latest"]))
        return (mark, window) if window.first <= window.last else None
    if match["roll"]:
        roll = Roll(int(match["first"]), int(match["second"])) if match["first"] else None
        return Mark(Field.ROLL, int(match["roll"])), roll
    field = match["field"]
    return Mark(Field.SCORE, int(field[-1])) if field[-1].isdigit() else Mark(
        Field(field)
    ), _number(match["points"])


def parse_roll(text: str) -> Roll | None:
    """Two dice and nothing else, like `35`, `3 + 5`, `3/5` or `⚂⚄`."""
    digits = unicodedata.normalize("NFKC", text).translate(str.maketrans("⚀⚁⚂⚃⚄⚅", "123456"))
    match = re.fullmatch(r"\W*([1-6])(?:\W*|\s*(?:and|et)\s*)([1-6])\W*", digits.lower())
    return Roll(int(match[1]), int(match[2])) if match else None


def _number(text: str) -> int | None:
    return None if text == "?" else int(text)


class SheetAnswers(NamedTuple):
    """Answers for one sheet, as typed. `sheet` is empty if none was named."""

    typed: str
    sheet: str
    answers: dict[Mark, Value]
    player: str | None = None
    forgotten: frozenset[int] = frozenset()


def parse_scores(typed: str) -> SheetAnswers:
    """Nine numbers with anything usual between them. Running totals are told apart when the game is scored."""
    sheet, _, text = typed.rpartition(":")
    text, _, total = unicodedata.normalize("NFKC", text).strip().partition("=")
    words = [
        word.removesuffix(".0")
        for word in _score_words(re.sub(r"(?<=[0-9])\.$", "", text).strip("[]()\"' "))
    ]
    scores = [int(word) if re.fullmatch(r"[0-9]{1,3}", word) else None for word in words]
    strange = [
        word
        for word, score in zip(words, scores, strict=True)
        if score is None and word.lower() not in _UNKNOWN
    ]
    adds_up = not total or total.strip() == str(sum(filter(None, scores)))
    if len(words) != len(TURNS) - 1 or strange or not adds_up:
        raise VillageError(Text("error.bad_scores", text=typed))
    return SheetAnswers(
        typed, sheet, {Mark(Field.SCORE, turn): score for turn, score in enumerate(scores, 1)}
    )


def _score_words(text: str) -> list[str]:
    """An empty field between two commas keeps its place. A dash is an unknown score, unless dashes part the scores."""
    if re.fullmatch(r"[0-9]+(?:\s*[-–—]\s*[0-9]+){8}", text):
        return re.findall(r"[0-9]+", text)
    words = [word.strip("[]()\"'") for word in re.split(r"\s*[,;|/+>→\t]\s*|\s+", text)]
    return words[:-1] if len(words) == len(TURNS) and not words[-1] else words


def parse_set(typed: str) -> SheetAnswers:
    if naming := _NAMING.fullmatch(typed):
        return SheetAnswers(typed, naming["sheet"] or "", {}, " ".join(naming["name"].split()))
    sheet, _, text = typed.rpartition(":")
    if forgotten := _FORGETTING.fullmatch(text):
        return SheetAnswers(typed, sheet, {}, forgotten=frozenset([int(forgotten["turn"])]))
    answer = parse_correction(text)
    if answer is None:
        raise VillageError(Text("error.bad_set", text=typed))
    return SheetAnswers(typed, sheet, dict([answer]))
