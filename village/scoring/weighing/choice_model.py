"""A model of where players choose to draw.

Each cell that a player may draw in has some features, such as the points that a drawing there would
gain in this turn. A *play style* gives a weight to each feature, and a cell with a higher weighted
sum is likelier to be chosen. This is a multinomial logit model. Players differ, so the whole model
is a mixture of several play styles, which `training/fit_play_styles.py` fits to simulated games.
"""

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

# The file with the fitted shares and weights. The names of the features below are its keys.
PLAY_STYLES = Path(__file__).with_name("play_styles.toml")
# The features of a cell for a house, a forest or a lake.
PROJECT_FEATURES = (
    "points",  # The cell's own points.
    "group",  # The points of the whole group that the drawing would be in.
    "alike",  # The number of neighbours that hold the same project.
    "now",  # The points that the drawing would gain in this turn.
    "later",  # The points that the drawing would gain in the later turns, on average.
    "crowd",  # The number of neighbours that hold any drawing.
    "helps",  # The number of neighbouring squares that lack this project.
    "completes",  # The number of neighbouring squares that lack only this project.
    "hinders",  # The number of neighbouring squares that have this project but lack another.
)
# The features of a cell for a square.
SQUARE_FEATURES = (
    "square_points",  # The cell's own points, which a square would waste.
    "square_kinds",  # The number of different basic projects next to the cell.
    "square_scores",  # Whether all three basic projects are next to the cell already.
    "square_possible",  # Whether the empty neighbours leave room for the projects that are lacking.
    "square_room",  # The number of empty neighbours.
)
FEATURES = (*PROJECT_FEATURES, *SQUARE_FEATURES)
# On a 2 or a 12 the player chooses the row, and this value is used instead of a row.
ANY_ROW = len(Row)
# If no row scores, as in the setup, this value is used instead of a row.
NO_ROW = len(Row) + 1


class PlayStyles(NamedTuple):
    # For each play style, the share of players who have that style.
    shares: Array
    # Shape (play styles, features): what one unit of a feature adds to the log-odds of a cell.
    weights: Array


@cache
def play_styles() -> PlayStyles:
    fitted = tomllib.loads(PLAY_STYLES.read_text(encoding="utf-8"))
    weights_by_feature = np.array([fitted[name] for name in FEATURES])
    return PlayStyles(np.array(fitted["share"]), weights_by_feature.T)


def scoring_row(turn: int, roll: Roll | None) -> int:
    """Return the row that scores in a turn, or `ANY_ROW`, or `NO_ROW`."""
    if turn == SETUP or not roll:
        return NO_ROW
    row = active_row(roll)
    return ANY_ROW if row is None else row


class Decisions(NamedTuple):
    """Moments at which a player has a project to draw. Each array has one entry for each moment."""

    # The village so far, as a mask of cells for each project.
    boards: Array
    # The mask of the cells in which the project may go.
    cells: Array
    # The project to draw, as its index in `PROJECTS`.
    projects: Array
    turns: Array
    # The row that scores, as `scoring_row` gives it.
    rows: Array


class Offers(NamedTuple):
    """Every cell that is on offer in some decisions, sorted by decision and then by cell."""

    decision_indices: Array
    cells: Array
    # Shape (offers, features). The features that belong to the other kind of project are zero.
    features: Array


def offers(decisions: Decisions) -> Offers:
    """Return each cell that each decision offers, with the features of that cell."""
    decision_indices, cells = village_masks.each_cell(decisions.cells)
    features = np.zeros((len(cells), len(FEATURES)), np.float32)
    first_square_feature = len(PROJECT_FEATURES)
    is_square = decisions.projects[decision_indices] == SQUARE
    is_basic = ~is_square

    basic_indices = decision_indices[is_basic]
    basic_decisions = Decisions(*(array[basic_indices] for array in decisions))
    features[is_basic, :first_square_feature] = _project_features(basic_decisions, cells[is_basic])

    square_boards = decisions.boards[decision_indices[is_square]]
    features[is_square, first_square_feature:] = _square_features(square_boards, cells[is_square])
    return Offers(decision_indices, cells, features)


def log_probabilities(decision_indices: Array, features: Array, weights: Array) -> Array:
    """Return the log of the chance that each offer is chosen, in shape (offers, play styles).

    This is a softmax over the offers of each decision.
    """
    logits = features @ weights.T.astype(np.float32)
    first_offers = np.flatnonzero(np.diff(decision_indices, prepend=-1))
    # Taking off each decision's largest logit keeps the exponentials from overflowing.
    largest_logits = np.maximum.reduceat(logits, first_offers)
    logits -= largest_logits[decision_indices]
    log_totals = np.log(np.add.reduceat(np.exp(logits), first_offers))
    return np.asarray(logits - log_totals[decision_indices])


def _project_features(decisions: Decisions, cells: Array) -> Array:
    """Return the `PROJECT_FEATURES` of each cell. `decisions` has one entry for each cell."""
    each_offer = np.arange(len(cells))
    cell_bits = village_masks.BITS[cells]
    neighbours = village_masks.AROUND[cells]
    project_before = decisions.boards[each_offer, decisions.projects]
    project_after = project_before | cell_bits

    row_gains = village_masks.row_points(project_after) - village_masks.row_points(project_before)
    gain_in_any_row = row_gains.max(1, initial=0)
    gain_in_no_row = np.zeros(len(cells))
    # The two extra columns have the indices `ANY_ROW` and `NO_ROW`.
    gains = np.column_stack([row_gains, gain_in_any_row, gain_in_no_row])
    gain_now = gains[each_offer, decisions.rows]
    turns_left = LAST_TURN - decisions.turns
    gain_later = row_gains @ np.array(ROW_CHANCES) * turns_left

    group = village_masks.grown(cell_bits, project_after)
    occupied = village_masks.occupied(decisions.boards)
    return np.column_stack(
        [
            np.take(POINTS, cells),
            village_masks.points_of(group),
            np.bitwise_count(project_before & neighbours),
            gain_now,
            gain_later,
            np.bitwise_count(occupied & neighbours),
            *_effects_on_squares(decisions, cells),
        ]
    )


def _effects_on_squares(decisions: Decisions, cells: Array) -> Array:
    """Return the features "helps", "completes" and "hinders", in shape (3, cells)."""
    squares = decisions.boards[:, SQUARE] & village_masks.AROUND[cells]
    # For each basic project, the mask of the cells that have that project beside them.
    beside_project = village_masks.beside(decisions.boards[:, :SQUARE])
    *_, with_two_kinds, with_all_kinds = village_masks.cells_in_at_least(beside_project.T)
    with_this_kind = beside_project[np.arange(len(cells)), decisions.projects]
    helped = squares & ~with_this_kind
    completed = helped & with_two_kinds
    hindered = squares & with_this_kind & ~with_all_kinds
    return np.asarray(np.bitwise_count([helped, completed, hindered]))


def _square_features(boards: Array, cells: Array) -> Array:
    """Return the `SQUARE_FEATURES` of each cell. `boards` has one village for each cell."""
    kinds = village_masks.kinds_beside(boards, cells)
    empty_neighbours = village_masks.AROUND[cells] & ~village_masks.occupied(boards)
    room = np.bitwise_count(empty_neighbours)
    scores_already = kinds == len(BASIC)
    may_score = kinds + room >= len(BASIC)
    return np.column_stack([np.take(POINTS, cells), kinds, scores_already, may_score, room])
