"""The message that tells a player about a rule that they had wrong all game.

The player is told about such a rule once, with one turn of their own village as the example. The
search in `search/game_search.py` decides whether there is a misunderstanding at all.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from village.game.board import CELL_NAMES, COLUMNS, Group
from village.game.rule_variants import Building, Counting, Rules
from village.game.rules import BONUS_TURNS, SETUP, dice_tasks
from village.scoring.findings import Finding, Slip, cell_name_of, one, the
from village.scoring.search.order_graph import OrderMove
from village.words import Text, listing

# What each wrong way of building would be called if the player had done it only once.
_AS_A_SLIP = {
    Building.OWN_COLUMN: Slip.COLUMN,
    Building.NO_BONUS: Slip.NO_BONUS,
    Building.WRAPS: Slip.FULL_COLUMN,
    Building.NO_SQUARE: Slip.PROJECT,
}


@dataclass(frozen=True)
class Misunderstanding:
    kind: Building | Counting
    # This finding has the whole message, and the turn and the cell that serve as the example.
    example: Finding

    @property
    def breaks_a_rule(self) -> bool:
        """A village that was only counted wrongly is still a legal village."""
        return isinstance(self.kind, Building)


def describe_misunderstandings(
    rules: Rules, path: list[OrderMove], groups_by_turn: Sequence[Sequence[Group]]
) -> Iterator[Misunderstanding]:
    """Yield a misunderstanding for each way in which `rules` differ from the rulebook.

    `path` is one order that follows `rules`. `groups_by_turn` are the groups that truly score in
    each turn of that order.
    """
    if rules.building:
        yield _about_building(rules.building, path)
    if rules.counting:
        yield _about_counting(rules.counting, path, groups_by_turn)


def _about_building(kind: Building, path: list[OrderMove]) -> Misunderstanding:
    """Describe a wrong way of building. The example is the first move that shows it."""
    telling_moves = (move for move in path if _departs_from_rulebook(kind, move))
    move = next(telling_moves, path[-1])
    step = move.step
    assert step.roll
    first_task, second_task = dice_tasks(step.turn, step.roll)
    cell = cell_name_of(move)
    column = None
    if step.task and step.task.column is not None:
        column = step.task.column + 1
    text = Text(
        f"game.misunderstood_{kind}",
        turn=step.turn,
        roll=step.roll,
        cell=cell,
        drawn=one(step.project),
        column=column,
        first=one(first_task.project),
        second=one(second_task.project),
        first_column=step.roll.second,
        second_column=step.roll.first,
    )
    return Misunderstanding(kind, Finding(_AS_A_SLIP[kind], text, cell, step.turn))


def _departs_from_rulebook(kind: Building, move: OrderMove) -> bool:
    """Return whether a player who knew the rulebook would not have made this move."""
    step = move.step
    task = step.task
    if kind is Building.NO_BONUS:
        return step.turn in BONUS_TURNS and task is None

    # The other misunderstandings show only in a drawing for which a die names the column. A step
    # with a fault is a slip even by the player's own rules, so it would be a poor example.
    if task is None or task.column is None or step.fault:
        return False
    if step.roll is None or step.cell_class is None:
        return False
    if kind is Building.WRAPS:
        columns_away = abs(step.cell_class.column - task.column)
        return columns_away > COLUMNS / 2
    if kind is Building.NO_SQUARE:
        return step.turn != SETUP and step.roll.doubles
    return task not in dice_tasks(step.turn, step.roll)


def _about_counting(
    kind: Counting, path: list[OrderMove], groups_by_turn: Sequence[Sequence[Group]]
) -> Misunderstanding:
    """Describe a wrong way of counting, with the turn that is easiest to check as the example."""

    def effort_to_check(move: OrderMove) -> tuple[bool, int]:
        """Prefer a turn that scores some points, and among those the one with the fewest cells."""
        cell_count = sum(len(group.cells) for group in groups_by_turn[move.step.turn])
        return move.points == 0, cell_count

    telling_moves = [
        move for move in path if move.written == move.counted and move.counted != move.points
    ]
    move = min(telling_moves, key=effort_to_check, default=path[-1])
    turn = move.step.turn
    scoring_groups = [_describe_group(group) for group in groups_by_turn[turn] if group.points]
    example = Text(
        "game.counting_example" if scoring_groups else "game.counting_example_nothing",
        turn=turn,
        groups=listing(scoring_groups or [""]),
        points=move.points,
        written=move.written,
    )
    text = Text(f"game.misunderstood_{kind}", example=example)
    return Misunderstanding(kind, Finding(Slip.TURN, text, turn=turn))


def _describe_group(group: Group) -> Text:
    name = the(group.project, len(group.cells))
    cells = " ".join(CELL_NAMES[cell] for cell in group.cells)
    return Text("game.group_on", name=name, cells=cells, points=group.points)
