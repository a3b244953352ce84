"""Dice that come from a word, so that friends in different places can play the same rolls.

The page and `village roll --seed` both pass the word exactly as it was typed, and only this module
decides which differences between two spellings matter.
"""

from __future__ import annotations

import hashlib
import re

from village.game.marks import Rolls
from village.game.rules import FACES, Roll
from village.table.entry import name_key

# A phone's keyboard curls the apostrophes and quotation marks that a terminal leaves straight.
_STRAIGHTENED = str.maketrans("‘’“”", "''\"\"")
# A word that ends in the number of a game, such as "blue moon 2".
_NUMBERED_WORD = re.compile(r"(?P<word>.+) (?P<number>[1-9][0-9]{0,5})")


def seeded_roll(seed: str, turn: int) -> Roll:
    """Return the roll that a seed, such as "blue moon", gives in a turn.

    Players who share a seed must get the same dice on every machine and in every release, so this
    calculation must never change. Upper or lower case, extra spaces and the shape of an apostrophe
    do not matter. Every other character counts, however long the seed is.
    """
    digest = hashlib.sha256(f"{turn} {_normalised(seed)}".encode(errors="replace")).digest()
    # The digest picks one of the 36 ways in which two dice can fall.
    outcome = int.from_bytes(digest) % (len(FACES) ** 2)
    first, second = divmod(outcome, len(FACES))
    return Roll(FACES[first], FACES[second])


def are_from_seed(rolls: Rolls, seed: str) -> bool:
    """Return whether the seed gives every one of these rolls."""
    return all(roll == seeded_roll(seed, turn) for turn, roll in enumerate(rolls) if roll)


def next_seed(seed: str) -> str:
    """Return the seed of the following game.

    "blue moon" leads to "blue moon 2", and that leads to "blue moon 3". The new seed is an ordinary
    word, so a friend who joins late can simply type it.
    """
    numbered = _NUMBERED_WORD.fullmatch(_normalised(seed))
    if not numbered:
        return f"{seed} 2"
    # We keep the player's own spelling, so that "Blue Moon 2" leads to "Blue Moon 3". If the seed
    # as typed does not end in a plain space and the number, we use the normalised word instead.
    word, _, typed_number = seed.rpartition(" ")
    if typed_number != numbered["number"]:
        word = numbered["word"]
    return f"{word} {int(numbered['number']) + 1}"


def _normalised(seed: str) -> str:
    return " ".join(name_key(seed).translate(_STRAIGHTENED).split())
