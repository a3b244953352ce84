"""Finding the dice that a remark mentions, in digits or in words, in English or French.

The text comes from `clean_lines`, so it is in lower case and has no accents.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from village.formats.dicelog.log_lines import DOUBLED
from village.formats.dicelog.words_for_turns_and_dice import DIE_NAMES, SETUP_WORDS, TURN_WORDS
from village.game.rules import SETUP, Roll

# A number after one of these words is not a die, as in "score: 33" or "column 4".
NAMES_A_NUMBER = (
    r"scores?|scored|marque|points?|pts?|totals?|totaux|sums?|sommes?|bonus|won|wins?|gagne"
    r"|games?|parties?|jeu|tables?|players?|joueurs?|pages?|number|numero"
    r"|columns?|colonnes?|cols?|rows?|lignes?|cells?|cases?|dates?"
)
# What players draw. A number beside one of these words is a count or a column, as in "2 lakes" or
# "lake in 3".
_PROJECTS = r"houses?|forests?|trees?|lakes?|squares?|maisons?|forets?|arbres?|lacs?|places?"
# A number before one of these words is a count, a duration or a date, as in "12 points" or
# "14 march".
_UNITS = (
    r"points?|pts?|players?|joueurs?|cells?|cases?|times|fois|turns|rounds|tours|rolls|lancers"
    r"|dice|des|in a row|left|more|ahead|behind|min|minutes?|seconds|secondes|hours?|heures?"
    r"|jan(?:uary|vier)?|feb(?:ruary)?|fevrier|mar(?:ch|s)?|a[pv]ril|ma[iy]|june|juin|july|juillet"
    r"|august|aout|(?:sept|oct|nov|dec)(?:[eo]m?b(?:er|re))?"
)
# Each of these patterns matches numbers that are clearly something other than dice.
_NOT_DICE = (
    # The time of day, or a day and a month: "20:15", "12/03".
    r"\b(?:\d\d?:\d\d(?::\d\d)?|\d\d/\d\d?|\d/\d\d)(?:/\d+)?\b",
    # A count with its unit: "12 points", "2 lakes". In "3 1 lake", the two numbers stay a pair.
    rf"(?<!\b\d[ +-])\b\d+(?:[.,]\d+)?\s?(?:{_UNITS}|{_PROJECTS})\b",
    # A number, a match's result or a list after its name: "scored 12", "won 3-2",
    # "scores: 3 5 2 4", "total so far 21".
    rf"\b(?:{NAMES_A_NUMBER}|{_PROJECTS}|turns|rounds|tours|manches|beat \w+)\W{{0,4}}"
    r"(?:(?:is|was|of|in|with|so far|est|de|en|avec)\W{1,3})?"
    r"\d+(?:(?:[\s,;+-]{1,3}\d+){3,}|(?:\s?[-–/+]\s?| (?:and|et|to|of|sur) )\d+)?",
    # The name of a die or of a cell: "die 2", "b4".
    rf"\b(?:{DIE_NAMES}|[a-z]\d)\b",
)
# The words for the faces of a die, from 1 to 6. The French "as" (ace) is missing here, because it
# is also a common word. `_IDIOMS` decides when it is a die.
_FACE_WORDS = ("one|un|ace", "two|deux", "three|trois", "four|quatre", "five|cinq", "sixe?")
# Each item is a pattern and its replacement. The replacements are made before any word is turned
# into a digit. Most of them keep "one", "un" and "as" from becoming a 1 where they are ordinary
# words, as they usually are.
_IDIOMS = (
    (r"\bsnake eyes\b", "1 1"),
    (r"\bboxcars\b", "6 6"),
    # "Nice one" and "the second one" mention no die, but "the one and the three" does.
    (
        r"\b(no|nice|good|bad|big|this|that|the|last|next|first|second|other|wrong|which)"
        r" one\b(?! (?:and|et)\b)",
        r"\1",
    ),
    # "one of them", "one was a 3"
    (r"\bone (?=of\b|die\b|is\b|was\b)", ""),
    # "As" is a die in "un as", "paire d'as" and "as et trois", but not in "tu as vu".
    (r"(?:(?<=\bun )|(?<=\bdeux )|(?<=\bet )|(?<=\bd['’]))as\b|\bas(?= et\b)", "ace"),
    # "Un" is an article in "un lac" and "un 3", but it is a die in "un et trois".
    (r"\bun (?!et\b)(?=\w)", "a "),
)
# "Two 3s", "a pair of 3s", "both were 3" and "deux 3" all mean the roll 3 3.
_TWO_OF_A_FACE = re.compile(
    r"\b(?:two|pair of|paire d\W?e?|both(?: dice)?(?: were| are)?|deux(?: fois)?)"
    r" ?([1-6])'?s?\b(?! ?(?:and|et)\b)"
)
# A turn that a remark names: "turn 4", "t4", "the setup".
_TURN = re.compile(rf"\b(?:(?:{TURN_WORDS}|t|r) ?(?:#|no\.?|n°)? ?(\d)\b|(?:{SETUP_WORDS})\b)")
# In "roll 3 1" the first number is a die, and not the number of a turn.
_ROLL_BEFORE_DICE = re.compile(
    r"\b(?:roll|throw|lancer|jet)(?= [1-6](?:\W{1,3}| and | et )[1-6]\b(?!\W{1,3}\d))"
)
# What may stand between the two dice of a roll: "3 1", "3-1", "3x1", "3 and a 1".
_BETWEEN_DICE = rf"(?:[\W{DOUBLED}]{{1,4}}| ?x ?|,? (?:and|et|plus|then|puis|with|avec) (?:an? )?)"
# Numbers that follow one another, with the article if there is one: "3-1", "a 3 and a 1".
_RUN_OF_NUMBERS = re.compile(
    rf"\b(?P<article>an? )?(?P<numbers>\d+(?:{_BETWEEN_DICE}\d+)*)(?:'?s)?\b"
)
# A run of at least this many numbers is taken for a list of scores if any of its numbers cannot be
# dice. An example is "3 5 2 7", because no die shows a 7.
MIN_SCORES_IN_A_LIST = 4
# A digit or a word for a die: "3", "threes", "snake eyes". A remark without any mentions no dice.
_ANY_NUMBER = re.compile(rf"\d|\b(?:{'|'.join(_FACE_WORDS)}|as|snake eyes|boxcar)s?\b")
# The sum of the dice, where a remark calls it that: "sum 8", "somme : 8".
_SUM = re.compile(r"\b(?:sum|somme)\W{0,3}(\d\d?)\b")


@dataclass(frozen=True)
class Mentions:
    """Everything in one remark that could be dice, and the turns that the remark names."""

    turns: list[int]
    # The numbers that the remark calls a sum, as in "sum 8".
    sums: list[int]
    # Two dice that are written apart, as in "3 1" or "three and one".
    pairs: list[Roll] = field(default_factory=list)
    # Numbers such as "31", which could as well be a score.
    two_digit_numbers: list[int] = field(default_factory=list)
    # Every number from 1 to 6 that stands alone.
    lone_numbers: list[int] = field(default_factory=list)
    # The lone numbers that have an article, as in "a 3", which is how people speak of a die.
    lone_dice: list[int] = field(default_factory=list)


def has_a_number(remark: str) -> bool:
    """Whether a remark has a digit or a word for a die.

    Most remarks have neither, so callers use this quick test to avoid the slower `mentions_in`.
    """
    return bool(_ANY_NUMBER.search(remark))


def mentions_in(remark: str) -> Mentions:
    text = _ROLL_BEFORE_DICE.sub("", _in_digits(remark))
    mentions = Mentions(
        turns=[int(turn[1] or SETUP) for turn in _TURN.finditer(text)],
        sums=[int(number) for number in _SUM.findall(text)],
    )
    for run in _RUN_OF_NUMBERS.finditer(_without_other_numbers(text)):
        _add_run(mentions, run)
    return mentions


def _add_run(mentions: Mentions, run: re.Match[str]) -> None:
    """Add to `mentions` the dice that one run of numbers may hold."""
    numbers = re.findall(r"\d+", run["numbers"])
    possible_dice = [number for number in numbers if re.fullmatch(r"[1-6]{1,2}", number)]
    if possible_dice != numbers and len(numbers) >= MIN_SCORES_IN_A_LIST:
        return
    dice = []
    for number in possible_dice:
        if len(number) == 1:
            dice.append(int(number))
        else:
            mentions.two_digit_numbers.append(int(number))
    for first, second in zip(dice[::2], dice[1::2], strict=False):
        mentions.pairs.append(Roll(first, second))
    if len(dice) % 2 == 1:
        mentions.lone_numbers.append(dice[-1])
        if run["article"]:
            mentions.lone_dice.append(dice[-1])


def _in_digits(text: str) -> str:
    """Return the text with each die in digits. For example, "three and one" becomes "3 and 1"."""
    for idiom, meaning in _IDIOMS:
        text = re.sub(idiom, meaning, text)
    # In "two threes" and "deux trois" the first word counts the dice. So the second word becomes a
    # digit first, and `_TWO_OF_A_FACE` is applied before "two" and "deux" become digits too.
    for face, words in enumerate(_FACE_WORDS, 1):
        text = re.sub(rf"\b(?:{words})s\b", f"{face}s", text)
        text = re.sub(rf"(?<=\bdeux )(?:{words})\b", str(face), text)
    text = _TWO_OF_A_FACE.sub(r"\1 \1", text)
    for face, words in enumerate(_FACE_WORDS, 1):
        text = re.sub(rf"\b(?:{words})\b", str(face), text)
    return text


def _without_other_numbers(text: str) -> str:
    """Replace each number that is not a die with a word.

    The word keeps the numbers on either side of it from being taken for a pair.
    """
    text = _TURN.sub(" something ", text)
    for pattern in _NOT_DICE:
        text = re.sub(pattern, " something ", text)
    return text
