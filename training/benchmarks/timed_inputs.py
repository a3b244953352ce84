"""What the speed benchmark times: ordinary photos, and the most awkward photos and typed games that we can make."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from numpy.random import Generator

from training.simulator import games
from training.simulator.camera import KITCHEN, photograph
from training.simulator.habits import EVERYDAY, Habit
from training.simulator.library import Library, Split
from training.simulator.lists import Layout, WrittenList
from training.simulator.player import Player
from training.simulator.ruled_boards import table_board
from training.simulator.sheets import board_with_lists, played_board, played_on, played_sheet
from training.simulator.strokes import scribble
from village.array_type import Array
from village.formats.json_record_writer import record
from village.game.board import BASIC
from village.game.marks import Field, Game, Mark
from village.game.rules import FACES, SETUP, TURNS, Roll
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table
from village.words import Lang

# Twelve megapixels, in a file of 1 to 2 MB.
AS_PHONES_SAVE = replace(KITCHEN, long_side_px=(4000, 4000), quality=(86, 90))
PAGE_PX_PER_MM = 11
# Of ordinary players, the share who have a habit or signs of their own, and who draw a wrong project.
HABIT_SHARE, SLIP_SHARE = 0.3, 0.1


def _saved(page: Array, path: Path, rng: Generator) -> str:
    path.write_bytes(photograph(page, rng, AS_PHONES_SAVE).jpeg)
    return str(path)


def _typed(game: Game) -> list[str]:
    return ["--rolls", " ".join(map(str, game.rolls)), "--scores", " ".join(map(str, game.scores[1:]))]


class OrdinarySheet(NamedTuple):
    """What an ordinary player writes on our sheet."""

    game: Game
    habits: frozenset[Habit]
    has_slip: bool
    # A sheet without turn numbers has only its written scores, which takes a longer search.
    has_turn_numbers: bool
    # The generator that chose all this, and that goes on to draw and photograph the sheet.
    rng: Generator

    @property
    def is_clean(self) -> bool:
        return not self.habits and not self.has_slip


def ordinary_sheet(seed: int) -> OrdinarySheet:
    rng = Split.TEST.rng(3, seed)
    game, choices = games.play(rng), [*EVERYDAY, Habit.SIGNS]
    has_slip = rng.random() < SLIP_SHARE
    if has_slip:
        game, _ = games.with_wrong_project(game, rng)
    habits = frozenset([choices[rng.integers(len(choices))]] if rng.random() < HABIT_SHARE else [])
    return OrdinarySheet(game, habits, has_slip, has_turn_numbers=seed % 2 == 0, rng=rng)


def ordinary_photo(folder: Path, seed: int, library: Library) -> str:
    """Photograph `ordinary_sheet(seed)`, and return the photo's path."""
    sheet = ordinary_sheet(seed)
    player = Player(library, sheet.rng, messy=False, habits=sheet.habits)
    written = sheet.game if sheet.has_turn_numbers else games.without_turns(sheet.game)
    page = played_sheet(written, player, sheet.rng, PAGE_PX_PER_MM)
    return _saved(page, folder / f"sheet-{seed}.jpg", sheet.rng)


def board_photo(folder: Path, seed: int, library: Library) -> list[str]:
    """The arguments that score a printed board."""
    rng = Split.TEST.rng(3, seed)
    game = games.play(rng)
    page = played_board(Game(game.village), Player(library, rng, messy=False), rng, Split.TEST, by_hand=False)
    return [_saved(page, folder / f"board-{seed}.jpg", rng), *_typed(game)]


def _with_wrong_projects(game: Game, count: int, rng: Generator) -> Game:
    for cell in rng.choice(game.village.drawn(), count, replace=False).tolist():
        others = [project for project in BASIC if project is not game.village.cells[cell]]
        game = game.with_mark(Mark(Field.DRAWING, cell), others[rng.integers(len(others))])
    return game


def awkward_photos(folder: Path, seed: int, library: Library) -> Iterator[tuple[str, list[str]]]:
    """Each kind's name, and the arguments that score it."""
    rng = Split.TEST.rng(4, seed)
    game, scribbler = games.play(rng), Player(library, rng, messy=True)
    scribbler.motifs = {key: replace(motif, make=lambda: scribble(rng)) for key, motif in scribbler.motifs.items()}
    wiper = Player(library, rng, False, "felt tip", frozenset([Habit.GHOSTS]))
    signer = Player(library, rng, True, habits=frozenset([Habit.SIGNS]))
    slipped = games.without_turns(_with_wrong_projects(game, 3, rng))
    pages = {
        "scribbles for drawings": played_sheet(games.without_turns(game), scribbler, rng),
        "ghosts and three slips": played_sheet(slipped, wiper, rng),
        "own signs and three slips": played_sheet(slipped, signer, rng),
    }
    for number, (name, page) in enumerate(pages.items()):
        yield name, [_saved(page, folder / f"awkward-{number}.jpg", rng)]
    table = played_on(table_board(signer, rng, Split.TEST, 130), Game(slipped.village), signer, rng)
    yield "own signs and three slips, in a table", [_saved(table, folder / "table.jpg", rng), *_typed(game)]
    listed = WrittenList(game, Layout.pick(rng, Split.TEST), rng)
    hasty = Player(library, rng, False, habits=frozenset([Habit.HASTY]))
    page = board_with_lists(games.without_turns(game), [listed], hasty, rng, Split.TEST)
    yield "a hasty list beside a board", [_saved(page, folder / "listed.jpg", rng)]


def awkward_games(folder: Path, seed: int) -> Iterator[tuple[str, list[str]]]:
    """Likewise. None has turn numbers or the setup's roll, so that as many orders as can be are open."""
    rng = Split.TEST.rng(5, seed)
    doubles = tuple(Roll(die, die) for die in rng.choice(FACES, len(TURNS)).tolist())
    game, with_squares = (games.without_turns(games.play(rng, rolls)) for rolls in (None, doubles))
    rising = (None, *range(3, 30, 3))
    kinds = {
        "a legal game": games.without_scores(game),
        "nothing but doubles": games.without_scores(with_squares),
        "two wrong projects": games.without_scores(_with_wrong_projects(game, 2, rng)),
        "three wrong projects, and wrong scores that rise": replace(_with_wrong_projects(game, 3, rng), scores=rising),
    }
    for name, kind in kinds.items():
        typed = Typed(kind.with_mark(Mark(Field.ROLL, SETUP), None))
        path = folder / "awkward.json"
        path.write_text(json.dumps(record(score_table([Entry("typed", typed)]), Lang.EN)), encoding="utf-8")
        yield name, [str(path)]
