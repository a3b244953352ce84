"""The rows of the accuracy benchmark: each makes a photo from a seed, with the game that it shows."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator import games, slips
from training.simulator.camera import HARD, KITCHEN, Conditions, photograph
from training.simulator.habits import EVERYDAY, UNTRAINED, Habit
from training.simulator.library import Library, Split
from training.simulator.lists import Layout, WrittenList, scrap
from training.simulator.misplayed import misplayed
from training.simulator.player import Player
from training.simulator.printer import USUAL_PRINTING, Printing
from training.simulator.real_cells import RealCells, on_a_plain_grid, on_our_sheet, real_cells
from training.simulator.ruled_boards import table_board
from training.simulator.sheets import BOARDS, board_with_lists, played_board, played_on, played_sheet, turn_by_turn
from village.array_type import Array
from village.game.marks import NO_ROLLS, Field, Game, Mark, Value
from village.game.rule_variants import Building, Counting
from village.game.rules import FACES, LAST_TURN, TURNS, Roll

# Habits that show only in the scores, and those that show only in the turn numbers.
IN_SCORES = {
    Habit.ZERO_SLASH,
    Habit.RUNNING,
    Habit.ONE_BOX,
    Habit.STRUCK,
    Habit.SQUARES_COUNT,
    Habit.ACROSS_BOXES,
    Habit.BLANK_ZERO,
    Habit.SUMS,
}
IN_TURN_NUMBERS = {Habit.TURN_INSIDE, Habit.TURN_CORNER}
FIRST_MISUNDERSTANDINGS = (
    Counting.ROW_ONLY,
    Counting.DIAGONALS,
    Building.OWN_COLUMN,
    Building.NO_BONUS,
    Building.WRAPS,
)
# The habits that make marks hardest to read.
DIFFICULT_HABITS = (Habit.HASTY, Habit.PICTURES, Habit.SLOPPY, Habit.SIGNS, Habit.SMALL, Habit.SMUDGED, Habit.UNEVEN)
LOOSELY_FRAMED = replace(KITCHEN, fill=(0.55, 0.97))


@dataclass(frozen=True)
class Scene:
    jpeg: bytes
    # The game in full, and the part of it that is on the paper.
    truth: Game
    written: Game
    # What is typed beside the photo.
    given: dict[Mark, Value] = field(default_factory=dict)
    # True if the player broke a rule or miscounted.
    slipped: bool = False
    # The set that its real cells are from, if it has any.
    source: str = ""
    # Photos of the same sheet, taken during play.
    earlier: tuple[bytes, ...] = ()
    # A photo of a list of the dice, which is given in place of typed ones.
    dice_photo: bytes = b""
    # The kind of misunderstanding that the player has, if any.
    misunderstood: str = ""

    @property
    def has_no_total(self) -> bool:
        """Whether the game is unfinished, or nothing but its drawings and dice is known."""
        is_bare = self.written == Game(self.written.village, self.written.rolls) and not self.given
        return is_bare or self.truth.total is None


class Setting(NamedTuple):
    library: Library
    rng: Generator
    split: Split
    printing: Printing = USUAL_PRINTING
    # Whether lists are written in haste.
    in_haste: bool = False


def _own(at: Setting, truth: Game, written: Game, *habits: Habit, limits: Conditions = KITCHEN) -> Scene:
    page = played_sheet(
        written, Player(at.library, at.rng, limits.hard, habits=frozenset(habits)), at.rng, printing=at.printing
    )
    return Scene(photograph(page, at.rng, limits).jpeg, truth, written)


def _numbered(at: Setting, game: Game, *habits: Habit, limits: Conditions = KITCHEN) -> Scene:
    """Turn numbers and dice. Half of the players write their scores too."""
    return _own(at, game, games.without_scores(game) if at.rng.random() < 0.5 else game, *habits, limits=limits)


def kitchen(at: Setting) -> Scene:
    """Our sheet with turn numbers and dice, in any pen and any way up, under a lamp and the phone's shadow."""
    return _numbered(at, games.play(at.rng))


def hard(at: Setting) -> Scene:
    """A sheet like those of `kitchen`, in a small and strongly tilted photo with folds, glare, shadow or blur."""
    return _numbered(at, games.play(at.rng), limits=HARD)


def written(at: Setting) -> Scene:
    """Our sheet as the rulebook has it filled in: dice, scores, squares and total, but no turn numbers."""
    game = games.play(at.rng)
    return _own(at, game, games.without_turns(game))


def _shows(game: Game, habits: tuple[Habit, ...]) -> bool:
    needs_zero = bool({Habit.ZERO_SLASH, Habit.BLANK_ZERO} & set(habits))
    return (0 in game.scores or not needs_zero) and (bool(game.squares) or Habit.SQUARES_COUNT not in habits)


def with_habits(at: Setting, *habits: Habit) -> Scene:
    """A game in which they show. A third of the sheets have no turn numbers, where the habit allows."""
    game = games.play(at.rng)
    while not _shows(game, habits):
        game = games.play(at.rng)
    if set(habits) & {Habit.TALLIES, Habit.ROMAN_TURNS}:
        return _own(at, game, game, *habits)
    if at.rng.random() < 1 / 3 and not set(habits) & IN_TURN_NUMBERS:
        return _own(at, game, games.without_turns(game), *habits)
    return _own(at, game, game, *habits) if set(habits) & IN_SCORES else _numbered(at, game, *habits)


def ink(at: Setting) -> Scene:
    """Our sheet with real scanned pen laid in as pixels. One player in five draws lakes as waves."""
    return with_habits(at, Habit.REAL_INK, *[Habit.WAVES] * (at.rng.random() < 0.2))


def slip(at: Setting, *habits: Habit) -> Scene:
    game, _ = games.with_wrong_project(games.play(at.rng), at.rng, bonus_turns=True)
    return replace(_numbered(at, game, *habits), slipped=True)


def _troubled(at: Setting, truth: Game, shown: Game) -> Scene:
    """Our sheet with two difficulties at once, and in a hard photo half of the time.

    The other rows are seldom misread, so they have few examples of what a misreading looks like.
    """
    habits = [DIFFICULT_HABITS[index] for index in at.rng.choice(len(DIFFICULT_HABITS), 2, replace=False)]
    return _own(at, truth, shown, *habits, limits=HARD if at.rng.random() < 0.5 else KITCHEN)


def troubled(at: Setting) -> Scene:
    game = games.play(at.rng)
    shown = (game, games.without_turns(game), games.without_scores(game))[at.rng.integers(3)]
    return _troubled(at, game, shown)


def any_slip(at: Setting) -> Scene:
    """A slip of any kind, on a troubled sheet half of the time."""
    game = slips.with_any_slip(games.play(at.rng), at.rng)
    shown = (game, games.without_turns(game), games.without_scores(game))[at.rng.integers(3)]
    truth = replace(game, total=games.counted(game).total)
    made = _troubled(at, truth, shown) if at.rng.random() < 0.5 else _own(at, truth, shown)
    return replace(made, slipped=True)


def unchecked(at: Setting) -> Scene:
    """A troubled sheet that has no total to find, since it has only drawings and perhaps dice, or is unfinished."""
    game = games.play(at.rng)
    if at.rng.random() < 0.5:
        return _troubled(at, game, Game(game.village, game.rolls if at.rng.random() < 0.5 else NO_ROLLS))
    game = games.stopped_after(game, int(at.rng.integers(1, LAST_TURN)))
    return _troubled(at, game, game if at.rng.random() < 0.5 else games.without_turns(game))


def miscount(at: Setting, numbered: bool) -> Scene:
    game = games.play(at.rng)
    miscounted, _ = games.with_small_miscount(game, at.rng)
    truth = replace(miscounted, total=game.total)
    return replace(_own(at, truth, miscounted if numbered else games.without_turns(miscounted)), slipped=True)


def partly_numbered(at: Setting, share: float) -> Scene:
    """Scores are written, and only this share of the turn numbers."""
    game = games.play(at.rng)
    return _own(at, game, replace(game, turns=tuple(turn if at.rng.random() < share else None for turn in game.turns)))


def miscopied_die(at: Setting) -> Scene:
    game, turn = games.play(at.rng), int(at.rng.integers(1, len(TURNS)))
    first, second = game.rolls[turn] or (0, 0)
    return _own(at, game, game.with_mark(Mark(Field.ROLL, turn), Roll(first % len(FACES) + 1, second)))


def board(at: Setting, by_hand: bool, numbered: bool = False) -> Scene:
    """The dice are typed; so are the scores, unless the board has turn numbers."""
    rng = at.rng
    game, tough = games.play(rng), rng.random() < 0.3
    habits = frozenset([Habit.TURN_INSIDE] if numbered and rng.random() < 0.25 else [])
    shown = Game(game.village, turns=game.turns) if numbered else Game(game.village)
    page = played_board(shown, Player(at.library, rng, tough, habits=habits), rng, at.split, by_hand)
    return _with_typing(photograph(page, rng, HARD if tough else LOOSELY_FRAMED).jpeg, game, shown)


def _with_typing(jpeg: bytes, game: Game, shown: Game) -> Scene:
    typed = (Field.ROLL,) if any(shown.turns) else (Field.ROLL, Field.SCORE)
    return Scene(jpeg, game, shown, {mark: value for mark, value in game.marks().items() if mark.field in typed})


def of_real_cells(at: Setting, lay_out: Callable[[RealCells, Generator], Array]) -> Scene:
    game = games.play(at.rng)
    while not (real := real_cells(at.library, game.village, at.rng)):
        game = games.play(at.rng)
    jpeg = cv2.imencode(".jpg", lay_out(real, at.rng), [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
    return replace(_with_typing(jpeg, game, Game(game.village)), source=real.page.split("/")[0])


def real_cells_on_our_sheet(at: Setting) -> Scene:
    return of_real_cells(at, partial(on_our_sheet, printing=at.printing))


def labels_in_cells(at: Setting) -> Scene:
    game, player = games.play(at.rng), Player(at.library, at.rng, False)
    shown = Game(game.village)
    page = played_on(table_board(player, at.rng, at.split, 130), shown, player, at.rng)
    return _with_typing(photograph(page, at.rng, LOOSELY_FRAMED).jpeg, game, shown)


def over_lines(at: Setting) -> Scene:
    """Two in three are on our sheet, and the rest on other boards."""
    if at.rng.random() < 2 / 3:
        return with_habits(at, Habit.OVER_LINES)
    game, player = games.play(at.rng), Player(at.library, at.rng, False, habits=frozenset([Habit.OVER_LINES]))
    shown = Game(game.village)
    page = played_board(shown, player, at.rng, at.split, by_hand=at.rng.random() < 0.5)
    return _with_typing(photograph(page, at.rng, LOOSELY_FRAMED).jpeg, game, shown)


def ghosts(at: Setting) -> Scene:
    """Markers on a wiped sheet. A third have no turn numbers and a third no scores, over the ghosts of both."""
    game, player = games.play(at.rng), Player(at.library, at.rng, False, "felt tip", frozenset([Habit.GHOSTS]))
    shown = (game, games.without_turns(game), games.without_scores(game))[at.rng.integers(3)]
    return Scene(photograph(played_sheet(shown, player, at.rng, printing=at.printing), at.rng).jpeg, game, shown)


def objects(at: Setting) -> Scene:
    """One thing lies on the village. Everything is written down."""
    game = games.play(at.rng)
    page = played_sheet(game, Player(at.library, at.rng, False), at.rng, objects=1, printing=at.printing)
    return Scene(photograph(page, at.rng).jpeg, game, game)


def during_play(at: Setting, kind: str) -> Scene:
    """Only drawings, photographed after the setup and after each turn, from a new angle each time."""
    game, player = games.play(at.rng), Player(at.library, at.rng, False)
    conditions = KITCHEN if kind == "ours" else LOOSELY_FRAMED
    turns = turn_by_turn(game, player, at.rng, at.split, kind, at.printing)
    pages = (stages[-1] for stages in islice(turns, 1, None))
    *earlier, last = (photograph(page, at.rng, conditions).jpeg for page in pages)
    dice = {mark: value for mark, value in game.marks().items() if mark.field is Field.ROLL}
    return Scene(last, game, Game(game.village), dice, earlier=tuple(earlier))


def _writer(at: Setting) -> Player:
    """A quarter write in real scanned pen, where there is any, unless the row is about haste."""
    if at.in_haste:
        return Player(at.library, at.rng, False, habits=frozenset([Habit.HASTY]))
    in_real_ink = at.rng.random() < 0.25 and bool(at.library)
    return Player(at.library, at.rng, False, habits=frozenset([Habit.REAL_INK] * in_real_ink))


def listed(at: Setting) -> Scene:
    """Dice and scores beside a board, in one list or in two. A quarter of the boards have turn numbers too."""
    rng, game = at.rng, games.play(at.rng)
    parts = [game] if rng.random() < 0.75 else [games.without_scores(game), replace(game, rolls=NO_ROLLS)]
    lists = [WrittenList(part, Layout.pick(rng, at.split), rng) for part in parts]
    shown = game if rng.random() < 0.25 else games.without_turns(game)
    return Scene(photograph(board_with_lists(shown, lists, _writer(at), rng, at.split), rng).jpeg, game, shown)


def score_row(at: Setting) -> Scene:
    """A row of boxes, or one time in five a column of them. The dice are typed."""
    rng, game = at.rng, games.play(at.rng)
    layout = replace(Layout.pick(rng, at.split, ("rows", "rows", "rows", "rows-2", "lines")), ruled=True)
    shown = replace(games.without_turns(game), rolls=NO_ROLLS)
    page = board_with_lists(shown, [WrittenList(shown, layout, rng)], _writer(at), rng, at.split)
    dice = {mark: value for mark, value in game.marks().items() if mark.field is Field.ROLL}
    return Scene(photograph(page, rng).jpeg, game, shown, dice)


def dice_list(at: Setting) -> Scene:
    """Our sheet with turn numbers or else scores, and a second photo of its dice on a scrap of paper."""
    rng, game = at.rng, games.play(at.rng)
    shown = games.without_scores(game) if rng.random() < 0.5 else games.without_turns(game)
    dice = WrittenList(games.without_scores(game), Layout.pick(rng, at.split), rng)
    photo = photograph(scrap(dice, _writer(at), rng), rng, LOOSELY_FRAMED).jpeg
    return replace(_own(at, game, replace(shown, rolls=NO_ROLLS)), dice_photo=photo)


def hasty_lists(at: Setting) -> Scene:
    """A scene of `listed`, `score_row` or `dice_list`, whose list is written in haste."""
    make = (listed, score_row, dice_list)[at.rng.integers(3)]
    return make(at._replace(in_haste=True))


def no_dice(at: Setting) -> Scene:
    game = games.play(at.rng)
    return _own(at, game, replace(game, rolls=NO_ROLLS))


def cut_off(at: Setting) -> Scene:
    """The photo's edge, straight across the page, runs somewhere through the dice and scores."""
    game = games.play(at.rng)
    page = played_sheet(game, Player(at.library, at.rng, False), at.rng, per_page=1, printing=at.printing)
    photo = photograph(page, at.rng, replace(KITCHEN, any_way_up=False))
    edge_px = photo.where(np.array([page.shape[1::-1]]) * (0.5, at.rng.uniform(0.68, 0.82)))[0, 1]
    return Scene(cv2.imencode(".jpg", photo.image()[: int(edge_px)])[1].tobytes(), game, game)


def with_everything(at: Setting, habit: Habit) -> Scene:
    game = games.play(at.rng)
    return _own(at, game, game, habit)


def misunderstood(at: Setting, kind: Building | Counting, numbered: bool = True) -> Scene:
    truth, written = misplayed(kind, at.rng)
    return replace(_own(at, truth, written if numbered else games.without_turns(written)), misunderstood=kind)


def unnumbered_misunderstanding(at: Setting) -> Scene:
    return misunderstood(at, FIRST_MISUNDERSTANDINGS[at.rng.integers(len(FIRST_MISUNDERSTANDINGS))], numbered=False)


class Row(NamedTuple):
    make: Callable[[Setting], Scene]
    sheets: int


def _habit_row(habit: Habit, sheets: int) -> Row:
    return Row(lambda at: with_habits(at, habit), sheets)


ROWS = {
    "real-grid": Row(partial(of_real_cells, lay_out=on_a_plain_grid), 200),
    "real-sheet": Row(real_cells_on_our_sheet, 200),
    "ink": Row(ink, 300),
    "kitchen": Row(kitchen, 300),
    "hard": Row(hard, 300),
    "written": Row(written, 300),
    "signs": _habit_row(Habit.SIGNS, 300),
    "sloppy": _habit_row(Habit.SLOPPY, 100),
    "hasty": _habit_row(Habit.HASTY, 200),
    "hasty-lists": Row(hasty_lists, 150),
    "pictures": _habit_row(Habit.PICTURES, 200),
    "numbered-boards": Row(lambda at: board(at, by_hand=at.rng.random() < 1 / 3, numbered=True), 300),
    "boards": Row(partial(board, by_hand=False), 200),
    "ruled": Row(partial(board, by_hand=True), 100),
    "ghosts": Row(ghosts, 100),
    "labels-in-cells": Row(labels_in_cells, 100),
    "over-lines": Row(over_lines, 100),
    "objects": Row(objects, 100),
    "listed": Row(listed, 200),
    "score-row": Row(score_row, 200),
    "dice-list": Row(dice_list, 200),
    "no-dice": Row(no_dice, 200),
    "cut-off": Row(cut_off, 50),
    "dice-sums": Row(partial(with_everything, habit=Habit.DICE_SUMS), 50),
    "turns-from-one": Row(partial(with_everything, habit=Habit.TURNS_FROM_ONE), 50),
    "sums": _habit_row(Habit.SUMS, 50),
    **{
        kind.replace("_", "-"): Row(partial(misunderstood, kind=kind), 200 if kind in FIRST_MISUNDERSTANDINGS else 30)
        for kind in (*Building, *Counting)
    },
    "misunderstood-audited": Row(unnumbered_misunderstanding, 100),
    "slip": Row(slip, 300),
    "slip-in-signs": Row(lambda at: slip(at, Habit.SIGNS), 100),
    "miscount": Row(partial(miscount, numbered=True), 100),
    "miscount-audited": Row(partial(miscount, numbered=False), 200),
    **{str(habit): _habit_row(habit, 50) for habit in EVERYDAY},
    **{str(habit): _habit_row(habit, 30) for habit in UNTRAINED},
}
# The reader is also fitted on these, so that no cost is fitted away for want of a player who needs it.
MORE_ROWS = {
    **{f"during-play-{kind}": Row(partial(during_play, kind=kind), 30) for kind in BOARDS},
    **{str(habit): _habit_row(habit, 30) for habit in (Habit.LEFT_ALIGNED, Habit.PADDED, Habit.OVERWRITTEN)},
    "most-numbered": Row(partial(partly_numbered, share=0.8), 40),
    "few-numbered": Row(partial(partly_numbered, share=0.15), 30),
    "miscopied-die": Row(miscopied_die, 30),
    "troubled": Row(troubled, 480),
    "any-slip": Row(any_slip, 560),
    "unchecked": Row(unchecked, 200),
}
# These rows are made of public handwriting, and have no procedural stand-in.
NEEDS_DATA = ("real-grid", "real-sheet", "ink")


def scene(row: str, seed: int, library: Library, split: Split, printing: Printing = USUAL_PRINTING) -> Scene:
    rng = split.rng(7, zlib.crc32(row.encode()), seed)
    return (ROWS | MORE_ROWS)[row].make(Setting(library, rng, split, printing))
