"""Where players draw: a mixture of multinomial logit models, one for each play style, over what a cell offers."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC, POINTS, Row
from village.game.rules import LAST_TURN, ROW_CHANCES, SETUP, Roll, active_row
from village.game.village_masks import SQUARE

PLAY_STYLES = Path(__file__).with_name("play_styles.toml")
FOR_PROJECTS = (
    "points",
    "group",
    "alike",
    "now",
    "later",
    "crowd",
    "helps",
    "completes",
    "hinders",
)
FOR_SQUARES = ("square_points", "square_kinds", "square_scores", "square_possible", "square_room")
FEATURES = (*FOR_PROJECTS, *FOR_SQUARES)
# In place of a row: the player chooses one, or nothing scores.
ANY_ROW, NO_ROW = len(Row), len(Row) + 1


class PlayStyles(NamedTuple):
    shares: Array
    # (play styles, features): the log-odds of a cell for each unit of each feature.
    weights: Array


@cache
def play_styles() -> PlayStyles:
    fitted = tomllib.loads(PLAY_STYLES.read_text(encoding="utf-8"))
    return PlayStyles(np.array(fitted["share"]), np.array([fitted[name] for name in FEATURES]).T)


def scoring_row(turn: int, roll: Roll | None) -> int:
    if turn == SETUP or not roll:
        return NO_ROW
    row = active_row(roll)
    return ANY_ROW if row is None else row


class Decisions(NamedTuple):
    """Moments at which a player has a project to draw, one in each row of these arrays."""

    boards: Array
    # The mask of the cells that it may go in.
    cells: Array
    projects: Array
    turns: Array
    rows: Array


def offers(decisions: Decisions) -> tuple[Array, Array, Array]:
    """For each cell of each decision, in order: the decision's index, the cell, and its features."""
    index, cells = village_masks.each_cell(decisions.cells)
    features = np.zeros((len(cells), len(FEATURES)), np.float32)
    square = decisions.projects[index] == SQUARE
    basic = Decisions(*(column[index[~square]] for column in decisions))
    features[~square, : len(FOR_PROJECTS)] = _for_projects(basic, cells[~square])
    features[square, len(FOR_PROJECTS) :] = _for_squares(
        decisions.boards[index[square]], cells[square]
    )
    return index, cells, features


def log_probabilities(index: Array, features: Array, weights: Array) -> Array:
    """(offers, play styles): the logarithm of the chance that each cell is the one chosen."""
    logits, starts = (
        features @ weights.T.astype(np.float32),
        np.flatnonzero(np.diff(index, prepend=-1)),
    )
    logits -= np.maximum.reduceat(logits, starts)[index]
    return np.asarray(logits - np.log(np.add.reduceat(np.exp(logits), starts))[index])


def _for_projects(at: Decisions, cells: Array) -> Array:
    places, bits, around = (
        np.arange(len(cells)),
        village_masks.BITS[cells],
        village_masks.AROUND[cells],
    )
    own = at.boards[places, at.projects]
    gains = village_masks.row_points(own | bits) - village_masks.row_points(own)
    gain_now = np.column_stack([gains, gains.max(1, initial=0), np.zeros(len(cells))])[
        places, at.rows
    ]
    gain_later = gains @ np.array(ROW_CHANCES) * (LAST_TURN - at.turns)
    group = village_masks.points_of(village_masks.grown(bits, own | bits))
    alike, crowd = (
        np.bitwise_count(own & around),
        np.bitwise_count(village_masks.occupied(at.boards) & around),
    )
    return np.column_stack(
        [np.take(POINTS, cells), group, alike, gain_now, gain_later, crowd, *_to_squares(at, cells)]
    )


def _to_squares(at: Decisions, cells: Array) -> Array:
    """For how many squares beside it a drawing is a project they lack, the last they lack, or one they have."""
    squares = at.boards[:, SQUARE] & village_masks.AROUND[cells]
    # For each basic project, the cells that have it beside them.
    beside_project = village_masks.beside(at.boards[:, :SQUARE])
    *_, with_two_kinds, with_all_kinds = village_masks.cells_in_at_least(beside_project.T)
    with_this_kind = beside_project[np.arange(len(cells)), at.projects]
    helped = squares & ~with_this_kind
    hindered = squares & with_this_kind & ~with_all_kinds
    return np.asarray(np.bitwise_count([helped, helped & with_two_kinds, hindered]))


def _for_squares(boards: Array, cells: Array) -> Array:
    kinds = village_masks.kinds_beside(boards, cells)
    room = np.bitwise_count(village_masks.AROUND[cells] & ~village_masks.occupied(boards))
    return np.column_stack(
        [np.take(POINTS, cells), kinds, kinds == len(BASIC), kinds + room >= len(BASIC), room]
    )
