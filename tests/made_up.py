"""Made-up probabilities and embeddings, so that reading can be tested with no network."""

from dataclasses import dataclass, field

import numpy as np

from village.formats.saved_scan import scan_from_json
from village.game.board import CELL_NAMES
from village.game.rules import TURNS
from village.table.entry import Entry
from village.table.table_scoring import score_table

# A letter for each class. `X` is a cross, `/` a line or a stroke, and `*` a sign of the player's own.
CLASSES = {"drawings": "HFLS.?X/*", "digits": "0123456789.?/+="}


@dataclass
class Marks:
    """One way up of a sheet, in the form in which tables save it."""

    drawings: list
    digits: dict
    cost: float = 0.0
    looks: dict = field(default_factory=dict)
    colours: list | None = None
    covers: dict = field(default_factory=dict)


def probabilities(kind, letter, rival=None, share=0.0):
    row = np.full(len(CLASSES[kind]), 1e-8)
    row[CLASSES[kind].index(letter)] = 1 - share
    if rival:
        row[CLASSES[kind].index(rival)] = share
    return row.tolist()


def embedding(sign, version=0):
    """Versions of one sign point nearly the same way, and those of different signs do not."""
    vector = np.eye(64)[sign] + np.random.default_rng([sign, version]).normal(0, 0.035, 64)
    return (vector / np.linalg.norm(vector)).tolist()


def letters_of(game):
    """What is in each field of the layout, with `.` for a blank box."""
    numbers = {f"turn.{name}": (turn, 1) for name, turn in zip(CELL_NAMES, game.turns, strict=True)}
    for turn, roll in enumerate(game.rolls):
        numbers |= {f"die.{turn}.{die + 1}": (roll[die] if roll else None, 1) for die in (0, 1)}
    numbers |= {f"score.{turn}": (score, 2) for turn, score in enumerate(game.scores) if turn}
    numbers |= {"squares": (game.squares, 2), "total": (game.total, 3)}
    return {name: ("" if n is None else str(n)).rjust(width, ".") for name, (n, width) in numbers.items()}


def seen(game):
    drawings = [probabilities("drawings", project.value if project else ".") for project in game.village.cells]
    digits = {name: [probabilities("digits", letter) for letter in text] for name, text in letters_of(game).items()}
    return Marks(drawings, digits)


def in_one_hand(game, shapes="HFLS", unused="."):
    """With embeddings. `shapes` is what the network takes the four projects for, and `unused` the empty cells."""
    marks, cells = seen(game), str(game.village).replace(" ", "")
    taken_for = dict(zip("HFLS.", shapes + unused, strict=True))
    marks.drawings = [probabilities("drawings", taken_for[letter]) for letter in cells]
    marks.looks["drawings"] = [
        None if taken_for[letter] == "." else embedding("HFLS.".index(letter), cell)
        for cell, letter in enumerate(cells)
    ]
    for version, (name, text) in enumerate(letters_of(game).items()):
        marks.looks[name] = [embedding(10 + int(digit), version) if digit.isdigit() else None for digit in text]
    return marks


def scan_of(*ways_up, is_our_layout=True):
    saved = {"ways_up": [vars(marks) for marks in ways_up], "own_sheet": is_our_layout, "advice": None}
    return scan_from_json(saved, [None] * len(ways_up))


def scored(*marks, answers=None):
    """These tests are about reading, so the player remembers no turn and is asked only about marks."""
    entries = [Entry("photo", scan_of(one), answers=dict(answers or {}), forgotten=frozenset(TURNS)) for one in marks]
    return score_table(entries)
