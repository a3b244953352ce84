"""Why one way to play a turn is better than another, in the game's words: the largest difference that can be seen."""

from __future__ import annotations

from collections.abc import Iterator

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
from village.scoring.findings import one
from village.words import Text, listing

# A difference in points, and what to say of it.
Reason = tuple[float, Text]
# A smaller difference than this explains nothing.
WORTH_SAYING = 0.4


def reason_for(played: GameState, best: GameState, score: int) -> Text:
    """Both are at the end of one turn, in which the player scored `score`."""
    turns_left = LAST_TURN + 1 - best.turn
    reasons = [
        *_groups(played.village, best.village, turns_left),
        *_squares(played.village, best.village, turns_left),
    ]
    if best.turn_scores:
        more = best.turn_scores[-1] - score
        reasons.append((more, Text("coach.scores_more", count=more)))
    points, text = max(reasons, key=lambda reason: reason[0], default=(0, None))
    if text and points >= WORTH_SAYING:
        return text
    if saved := played.bonuses_used - best.bonuses_used:
        return Text("coach.saves_bonus", project=one(next(iter(saved))))
    return Text("coach.more_room")


def _groups(played: Village, best: Village, turns_left: int) -> Iterator[Reason]:
    for project in BASIC:
        theirs, better = (
            [group for group in village.groups() if group.project is project]
            for village in (played, best)
        )
        gain = turns_left * (sum(map(_mean_score, better)) - sum(map(_mean_score, theirs)))
        elsewhere = {
            cell for group in better for cell in group.cells if played.cells[cell] is not project
        }
        if not (changed := [group for group in better if elsewhere.intersection(group.cells)]):
            continue
        group, them = max(changed, key=_mean_score), Text(f"game.the_{project.word}s")
        # What the player made of the same drawings.
        parts = [other for other in theirs if set(other.cells) & set(group.cells)]
        reached = [
            row
            for row in Row
            if group.touches(row) and not any(part.touches(row) for part in parts)
        ]
        new_rows = [row.name for row in reached if not any(other.touches(row) for other in theirs)]
        if len(parts) > 1 or (parts and len(group.cells) > len(parts[0].cells) and not new_rows):
            yield gain, Text("coach.joins", projects=them, count=group.points)
        elif parts and new_rows:
            yield (
                gain,
                Text("coach.reaches", projects=them, rows=listing(new_rows), count=len(new_rows)),
            )
        else:
            cells = listing(CELL_NAMES[cell] for cell in group.cells if cell in elsewhere)
            yield gain, Text("coach.richer", projects=them, cells=cells)


def _mean_score(group: Group) -> float:
    return group.points * sum(ROW_CHANCES[row] for row in Row if group.touches(row))


def _squares(played: Village, best: Village, turns_left: int) -> Iterator[Reason]:
    theirs = {square.cell: square for square in played.squares()}
    # The square of this turn's doubles may be in another cell.
    moved = next(
        (square for cell, square in theirs.items() if best.cells[cell] is not Project.SQUARE), None
    )
    for square in best.squares():
        other = theirs.get(square.cell) or moved
        assert other
        hope, other_hope = _hope(square, best, turns_left), _hope(other, played, turns_left)
        cell, lacking = (
            CELL_NAMES[square.cell],
            [one(project) for project in BASIC if project not in square.neighbours],
        )
        gained = [one(project) for project in square.neighbours if project not in other.neighbours]
        if not lacking:
            yield hope - other_hope, Text("coach.completes_square", cell=cell)
        elif not other_hope:
            yield hope, Text("coach.leaves_square", cell=cell, projects=listing(lacking))
        elif gained:
            yield hope - other_hope, Text("coach.helps_square", cell=cell, projects=listing(gained))


def _hope(square: TownSquare, village: Village, turns_left: int) -> float:
    room = sum(village.cells[cell] is None for cell in NEIGHBOURS[square.cell]) if turns_left else 0
    return (
        SQUARE_HOPES[len(square.neighbours)] if len(square.neighbours) + room >= len(BASIC) else 0
    )
