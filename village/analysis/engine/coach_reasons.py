"""Why the engine's way to play a turn is better than the player's, in the words of the game.

The engine's network gives only a number. So we compare the two villages by rules of thumb, and name
the visible difference that is worth most, such as "it joins the forests".
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from village.game.board import (
    BASIC,
    CELL_NAMES,
    NEIGHBOURS,
    Group,
    Project,
    Row,
    TownSquare,
    Village,
)
from village.game.game_state import GameState
from village.game.rules import LAST_TURN, ROW_CHANCES, SQUARE_HOPES
from village.scoring import findings
from village.words import Text, listing

# A difference that is worth less than this is too small to explain a loss.
MIN_REASON_POINTS = 0.4


class _Reason(NamedTuple):
    """One visible difference between the two villages."""

    # Roughly how much the engine's village gains by the difference.
    points: float
    text: Text


def reason_for(played: GameState, best: GameState, score: int) -> Text:
    """Return the main reason why `best` is better than `played`.

    Both states are at the end of the same turn. `score` is what the player scored in that turn.
    """
    turns_left = LAST_TURN + 1 - best.turn
    reasons = [
        *_group_reasons(played.village, best.village, turns_left),
        *_square_reasons(played.village, best.village, turns_left),
    ]
    if best.turn_scores:
        extra_points = best.turn_scores[-1] - score
        reasons.append(_Reason(extra_points, Text("coach.scores_more", count=extra_points)))
    strongest = max(reasons, key=lambda reason: reason.points, default=None)
    if strongest and strongest.points >= MIN_REASON_POINTS:
        return strongest.text

    saved_bonuses = played.bonuses_used - best.bonuses_used
    if saved_bonuses:
        project = next(iter(saved_bonuses))
        return Text("coach.saves_bonus", project=findings.one(project))
    return Text("coach.more_room")


def _group_reasons(played: Village, best: Village, turns_left: int) -> Iterator[_Reason]:
    """Yield a reason for each project that the engine drew in a cell where the player did not."""
    for project in BASIC:
        played_groups = _groups_of(played, project)
        best_groups = _groups_of(best, project)
        changed_groups = [group for group in best_groups if _cells_not_played(group, played)]
        if not changed_groups:
            continue
        best_mean = sum(map(_mean_turn_score, best_groups))
        played_mean = sum(map(_mean_turn_score, played_groups))
        group = max(changed_groups, key=_mean_turn_score)
        yield _Reason(
            points=turns_left * (best_mean - played_mean),
            text=_why_group_is_better(group, played_groups, played),
        )


def _why_group_is_better(group: Group, played_groups: list[Group], played: Village) -> Text:
    """Say how one of the engine's groups improves on the player's groups of the same project."""
    projects = Text(f"game.the_{group.project.word}s")
    # The parts are the player's groups that share a cell with the engine's group.
    group_cells = set(group.cells)
    parts = [other for other in played_groups if group_cells.intersection(other.cells)]
    new_rows = []
    for row in Row:
        player_reached_row = any(other.touches(row) for other in played_groups)
        if group.touches(row) and not player_reached_row:
            new_rows.append(row.name)
    joins_parts = len(parts) > 1
    extends_one_part = len(parts) == 1 and len(group.cells) > len(parts[0].cells)
    if joins_parts or (extends_one_part and not new_rows):
        return Text("coach.joins", projects=projects, count=group.points)
    if parts and new_rows:
        return Text("coach.reaches", projects=projects, rows=listing(new_rows), count=len(new_rows))
    cells = listing(CELL_NAMES[cell] for cell in _cells_not_played(group, played))
    return Text("coach.richer", projects=projects, cells=cells)


def _groups_of(village: Village, project: Project) -> list[Group]:
    return [group for group in village.groups() if group.project is project]


def _cells_not_played(group: Group, played: Village) -> list[int]:
    """Return the cells of the engine's group in which the player did not draw the same project."""
    return [cell for cell in group.cells if played.cells[cell] is not group.project]


def _mean_turn_score(group: Group) -> float:
    """Return what the group scores in an average turn. Sums of 2 and 12 are left out."""
    chance_to_score = sum(ROW_CHANCES[row] for row in Row if group.touches(row))
    return group.points * chance_to_score


def _square_reasons(played: Village, best: Village, turns_left: int) -> Iterator[_Reason]:
    """Compare each of the engine's squares with the player's, and yield how it may be better."""
    played_squares = {square.cell: square for square in played.squares()}
    # If this turn's roll was doubles, the player may have drawn its square in another cell.
    drawn_elsewhere = [
        square for square in played.squares() if best.cells[square.cell] is not Project.SQUARE
    ]
    for square in best.squares():
        played_square = played_squares.get(square.cell) or drawn_elsewhere[0]
        best_hope = _hoped_points(square, best, turns_left)
        played_hope = _hoped_points(played_square, played, turns_left)
        gain = best_hope - played_hope

        cell = CELL_NAMES[square.cell]
        lacking = [project for project in BASIC if project not in square.neighbours]
        gained = [
            project for project in square.neighbours if project not in played_square.neighbours
        ]
        if not lacking:
            yield _Reason(gain, Text("coach.completes_square", cell=cell))
        elif not played_hope:
            yield _Reason(gain, Text("coach.leaves_square", cell=cell, projects=_named(lacking)))
        elif gained:
            yield _Reason(gain, Text("coach.helps_square", cell=cell, projects=_named(gained)))


def _named(projects: list[Project]) -> Text:
    """Return words such as "a house and a lake"."""
    return listing(map(findings.one, projects))


def _hoped_points(square: TownSquare, village: Village, turns_left: int) -> float:
    """Return the points that we expect from a square, or 0 if the square can no longer score."""
    kinds_beside = len(square.neighbours)
    room = 0
    if turns_left:
        around = [village.cells[cell] for cell in NEIGHBOURS[square.cell]]
        room = around.count(None)
    if kinds_beside + room < len(BASIC):
        return 0
    return SQUARE_HOPES[kinds_beside]
