"""Reading and writing corrections, such as `B4=lake` (a drawing) and `B4@3` (a turn number).

A person types corrections after `--set`. Records and saved tables store answers in the same form,
so a spelling that is accepted once must be accepted for ever.
"""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from village.game.board import CELL_NAMES, PROJECTS, Project
from village.game.marks import Field, Mark, Value, Window
from village.game.rules import LAST_TURN, Roll
from village.words import Text, VillageError

# The words that may follow "B4=". `None` stands for an empty cell.
_DRAWING_OF_WORD: dict[str, Project | None] = {
    **{project.word: project for project in PROJECTS},
    **{project.value.lower(): project for project in PROJECTS},
    "maison": Project.HOUSE,
    "foret": Project.FOREST,
    "tree": Project.FOREST,
    "arbre": Project.FOREST,
    "lac": Project.LAKE,
    "empty": None,
    "vide": None,
    "nothing": None,
    "rien": None,
    "none": None,
    "blank": None,
    ".": None,
}

# The next four patterns are matched against text in lower case, without spaces or accents.
# A drawing: "b4=lake", "b4=l", "b4=.".
_DRAWING = re.compile(r"(?P<cell>[a-e][1-6])=(?P<word>[a-z.]+)")
# The turn of a drawing, or the range of turns in which it was drawn: "b4@3", "b4@?", "b4@2-5".
_TURN = re.compile(r"(?P<cell>[a-e][1-6])@(?:(?P<turn>[0-9?])|(?P<first>[0-9])[-–](?P<last>[0-9]))")
# The roll of a turn: "roll3=25", "roll3=2+5", "roll3=?".
_ROLL = re.compile(r"roll(?P<turn>[0-9])=(?:(?P<first>[1-6])[-+,]?(?P<second>[1-6])|\?)")
# Points that the player wrote: "score3=12", "squares=10", "total=?".
_POINTS = re.compile(r"(?:score(?P<turn>[1-9])|(?P<field>squares|total))=(?P<points>[0-9]{1,3}|\?)")

# The player's name, with or without a sheet before it: "player=Anna", "anna.jpg:nom=Zoé".
_PLAYER_NAME = re.compile(
    r"(?:(?P<sheet>.*?):)??\s*(?:player|name|joueur|joueuse|nom)\s*=(?P<name>.*)",
    re.IGNORECASE | re.DOTALL,
)
# A turn that the player does not remember: "forgot=4", "oubli = 4".
_FORGOTTEN_TURN = re.compile(r"\s*(?:forgot|oubli)\s*=\s*(?P<turn>[0-9])\s*", re.IGNORECASE)
# Two dice and nothing else: "35", "(3, 5)", "3 and 5".
_TWO_DICE = re.compile(r"\W*([1-6])(?:\W*|\s*(?:and|et)\s*)([1-6])\W*")

# In a list of scores, each of these stands for a score that is not known.
_UNKNOWN_SCORE_WORDS = ("", "-", "–", "—", "?", ".", "_", "null", "none")
# Nine numbers with only dashes between them: "3-0-5-6-4-9-8-12-7".
_SCORES_BETWEEN_DASHES = re.compile(r"[0-9]+(?:\s*[-–—]\s*[0-9]+){8}")
# What else may stand between two scores: "3, 5", "3+5", "3 → 5", "3 5".
_SCORE_SEPARATOR = re.compile(r"\s*[,;|/+>→\t]\s*|\s+")
# A list that is pasted from a program may have these around it, or around each score.
_BRACKETS_AND_QUOTES = "[]()\"'"


class SheetAnswers(NamedTuple):
    """What one `--set` or `--scores` option says about one sheet."""

    # The option's value as it was typed, for messages.
    typed: str
    # The text before the colon that names the sheet. It is empty if no sheet was named.
    sheet: str
    answers: dict[Mark, Value]
    player: str | None = None
    # The turns that the player does not remember.
    forgotten: frozenset[int] = frozenset()


def target(mark: Mark) -> str:
    """Return the part of a correction that comes before the value: `B4=`, `B4@` or `score3=`."""
    if mark.field is Field.DRAWING:
        return f"{mark.cell}="
    if mark.field is Field.TURN:
        return f"{mark.cell}@"
    if mark.turn is None:
        return f"{mark.field}="
    return f"{mark.field}{mark.turn}="


def correction(mark: Mark, value: Value) -> str:
    """Return the correction that gives a mark this value. `parse_correction` reads it back."""
    return target(mark) + _value_text(mark, value)


def _value_text(mark: Mark, value: Value) -> str:
    if mark.field is Field.DRAWING:
        return value.word if isinstance(value, Project) else "empty"
    if value is None:
        return "?"
    if isinstance(value, Window):
        return f"{value.first}-{value.last}"
    if isinstance(value, Roll):
        return f"{value.first}{value.second}"
    return str(value)


def forgetting(turn: int) -> str:
    """Return what `--set` takes for "I don't remember this turn"."""
    return f"forgot={turn}"


def parse_correction(text: str) -> tuple[Mark, Value] | None:
    """Return the mark and the value that a correction gives, or `None` if the text is not one.

    Case, spaces and accents do not matter, and a drawing may be named in French.
    """
    text = _simplified(text)
    if match := _DRAWING.fullmatch(text):
        return _drawing_answer(match)
    if match := _TURN.fullmatch(text):
        return _turn_answer(match)
    if match := _ROLL.fullmatch(text):
        return _roll_answer(match)
    if match := _POINTS.fullmatch(text):
        return _points_answer(match)
    return None


def _simplified(text: str) -> str:
    """Return the text in lower case, without spaces or accents."""
    decomposed = unicodedata.normalize("NFKD", text).lower()
    return "".join(
        char for char in decomposed if not char.isspace() and not unicodedata.combining(char)
    )


def _drawing_answer(match: re.Match[str]) -> tuple[Mark, Value] | None:
    if match["word"] not in _DRAWING_OF_WORD:
        return None
    cell = CELL_NAMES.index(match["cell"].upper())
    return Mark(Field.DRAWING, cell), _DRAWING_OF_WORD[match["word"]]


def _turn_answer(match: re.Match[str]) -> tuple[Mark, Value] | None:
    cell = CELL_NAMES.index(match["cell"].upper())
    mark = Mark(Field.TURN, cell)
    if match["turn"]:
        return mark, _number_or_unknown(match["turn"])
    window = Window(int(match["first"]), int(match["last"]))
    if window.first > window.last:
        return None
    return mark, window


def _roll_answer(match: re.Match[str]) -> tuple[Mark, Value]:
    mark = Mark(Field.ROLL, int(match["turn"]))
    if not match["first"]:
        return mark, None
    return mark, Roll(int(match["first"]), int(match["second"]))


def _points_answer(match: re.Match[str]) -> tuple[Mark, Value]:
    points = _number_or_unknown(match["points"])
    if match["turn"]:
        return Mark(Field.SCORE, int(match["turn"])), points
    return Mark(Field(match["field"])), points


def _number_or_unknown(text: str) -> int | None:
    return None if text == "?" else int(text)


def parse_roll(text: str) -> Roll | None:
    """Return the roll in a text like `35`, `3 + 5`, `3/5` or `⚂⚄`, or `None` for any other text."""
    text = unicodedata.normalize("NFKC", text)
    text = text.translate(str.maketrans("⚀⚁⚂⚃⚄⚅", "123456"))
    dice = _TWO_DICE.fullmatch(text.lower())
    if not dice:
        return None
    return Roll(int(dice[1]), int(dice[2]))


def parse_scores(typed: str) -> SheetAnswers:
    """Read the value of `--scores`, which is nine numbers with any usual separator between them.

    The list may end with its sum, as in `3+0+5+6+4+9+8+12+7=54`. The numbers may also be running
    totals, which are recognised later, when the game is scored. Raises VillageError.
    """
    bad_scores = VillageError(Text("error.bad_scores", text=typed))
    sheet, _, text = typed.rpartition(":")
    text = unicodedata.normalize("NFKC", text).strip()
    text, _, total = text.partition("=")

    scores: list[int | None] = []
    for word in _score_words(text):
        # A spreadsheet may write 3 as "3.0".
        word = word.removesuffix(".0")
        if re.fullmatch(r"[0-9]{1,3}", word):
            scores.append(int(word))
        elif word.lower() in _UNKNOWN_SCORE_WORDS:
            scores.append(None)
        else:
            raise bad_scores
    if len(scores) != LAST_TURN:
        raise bad_scores
    known_sum = sum(score for score in scores if score is not None)
    if total and total.strip() != str(known_sum):
        raise bad_scores
    return SheetAnswers(
        typed, sheet, {Mark(Field.SCORE, turn): score for turn, score in enumerate(scores, 1)}
    )


def _score_words(text: str) -> list[str]:
    """Split a list of scores into a word for each turn.

    An empty field between two commas keeps its place. A dash is an unknown score, unless dashes
    are what separates the scores.
    """
    without_full_stop = re.sub(r"(?<=[0-9])\.$", "", text)
    text = without_full_stop.strip(_BRACKETS_AND_QUOTES + " ")
    if _SCORES_BETWEEN_DASHES.fullmatch(text):
        return re.findall(r"[0-9]+", text)
    words = [word.strip(_BRACKETS_AND_QUOTES) for word in _SCORE_SEPARATOR.split(text)]
    # A comma after the ninth score leaves an empty tenth word.
    if len(words) == LAST_TURN + 1 and not words[-1]:
        words.pop()
    return words


def parse_set(typed: str) -> SheetAnswers:
    """Read the value of `--set`: a correction, a player's name or a forgotten turn.

    The value may start with the name of a sheet, as in `anna.jpg:B4=lake`. Raises VillageError.
    """
    if naming := _PLAYER_NAME.fullmatch(typed):
        player = " ".join(naming["name"].split())
        return SheetAnswers(typed, naming["sheet"] or "", {}, player)
    sheet, _, text = typed.rpartition(":")
    if forgotten := _FORGOTTEN_TURN.fullmatch(text):
        turn = int(forgotten["turn"])
        return SheetAnswers(typed, sheet, {}, forgotten=frozenset([turn]))
    answer = parse_correction(text)
    if answer is None:
        raise VillageError(Text("error.bad_set", text=typed))
    mark, value = answer
    return SheetAnswers(typed, sheet, {mark: value})
