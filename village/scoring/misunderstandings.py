"""A rule that a player had wrong all game, said once, with one turn of their own village as the example."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from village.game.board import CELL_NAMES, COLUMNS, Group
from village.game.rule_variants import Building, Counting, Rules
from village.game.rules import BONUS_TURNS, SETUP, dice_tasks
from village.scoring.findings import Finding, Slip, one, the
from village.scoring.search.order_graph import OrderMove
from village.words import Text, listing

# What each would be called if it had happened only once.
_AS_A_SLIP = {
    Building.OWN_COLUMN: Slip.COLUMN,
    Building.NO_BONUS: Slip.NO_BONUS,
    Building.WRAPS: Slip.FULL_COLUMN,
    Building.NO_SQUARE: Slip.PROJECT,
}


@dataclass(frozen=True)
class Misunderstanding:
    kind: Building | Counting
    # Its example's turn and cell, with all that is said of it.
    example: Finding

    @property
    def breaks_a_rule(self) -> bool:
        """A village that was only counted wrongly is still a legal one."""
        return isinstance(self.kind, Building)


def misunderstandings(
    rules: Rules, path: list[OrderMove], groups: Sequence[Sequence[Group]]
) -> Iterator[Misunderstanding]:
    """For one order that follows `rules`. `groups` are those that truly score in each turn."""
    if rules.building:
        yield _about_building(rules.building, path)
    if rules.counting:
        yield _about_counting(rules.counting, path, groups)


def _about_building(kind: Building, path: list[OrderMove]) -> Misunderstanding:
    move = next((move for move in path if _shows(kind, move)), path[-1])
    turn, roll, task = move.step.turn, move.step.roll, move.step.task
    assert roll
    first, second = dice_tasks(turn, roll)
    cell = None if move.cell is None else CELL_NAMES[move.cell]
    text = Text(
        f"game.misunderstood_{kind}",
        turn=turn,
        roll=roll,
        cell=cell,
        drawn=one(move.step.project),
        column=task and task.column is not None and task.column + 1,
        first=one(first.project),
        second=one(second.project),
        first_column=roll.second,
        second_column=roll.first,
    )
    return Misunderstanding(kind, Finding(_AS_A_SLIP[kind], text, cell, turn))


def _shows(kind: Building, move: OrderMove) -> bool:
    """Whether this step would not have been made so by the rulebook."""
    step, task = move.step, move.step.task
    if kind is Building.NO_BONUS:
        return step.turn in BONUS_TURNS and task is None
    if not (task and step.roll and step.cell_class) or task.column is None or step.fault:
        return False
    if kind is Building.WRAPS:
        return 2 * abs(step.cell_class.column - task.column) > COLUMNS
    if kind is Building.NO_SQUARE:
        return step.turn != SETUP and step.roll.doubles
    return task not in dice_tasks(step.turn, step.roll)


def _about_counting(
    kind: Counting, path: list[OrderMove], groups: Sequence[Sequence[Group]]
) -> Misunderstanding:
    """The example is the turn with the fewest cells to look at, of those that score."""
    telling = [move for move in path if move.written == move.counted != move.points] or path[-1:]
    move = min(
        telling,
        key=lambda move: (
            not move.points,
            sum(len(group.cells) for group in groups[move.step.turn]),
        ),
    )
    turn = move.step.turn
    scoring = [_named(group) for group in groups[turn] if group.points]
    key = "game.counting_example" if scoring else "game.counting_example_nothing"
    example = Text(
        key, turn=turn, groups=listing(scoring or [""]), points=move.points, written=move.written
    )
    return Misunderstanding(
        kind, Finding(Slip.TURN, Text(f"game.misunderstood_{kind}", example=example), turn=turn)
    )


def _named(group: Group) -> Text:
    name = the(group.project, len(group.cells))
    cells = " ".join(CELL_NAMES[cell] for cell in group.cells)
    return Text("game.group_on", name=name, cells=cells, points=group.points)
