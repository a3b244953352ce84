"""Rule breaks and miscounts, put into words for the player."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from village.game.board import CELL_NAMES, COLUMNS, Group, Project
from village.game.marks import Game
from village.game.rules import BONUS, SETUP
from village.scoring.search.order_graph import OrderMove, Orders
from village.scoring.search.plan_steps import Fault, PlanStep
from village.scoring.turn_proof import TurnProof
from village.words import Text, listing

# A message lists the other cells on which a slip could be. A longer list than this would not help.
MAX_OTHER_CELLS_NAMED = 6


class Slip(StrEnum):
    """The kinds of finding. Their values are published, as `kind` in a record."""

    # Each of these rule breaks is the `Fault` of the search that has the same name.
    PROJECT = auto()
    FULL_COLUMN = auto()
    BONUS_TWICE = auto()
    COLUMN = auto()
    SETUP_ALIKE = auto()
    NO_BONUS = auto()
    MISSING = auto()
    EXTRA = auto()
    # A drawing has a wrong turn number. This counts as a rule break too.
    TURN_NUMBER = auto()
    # The village does not fit the dice at all. `table/claims.py` then reports this one finding in
    # place of the many rule breaks that the wrong dice would cause.
    DICE = auto()

    # The remaining kinds are miscounts. This one is a wrong score for one turn.
    TURN = auto()
    # No building order gives the written scores.
    AUDIT = auto()
    # The points that are written for the squares are wrong.
    SQUARES = auto()
    # The written total is wrong.
    TOTAL = auto()


@dataclass(frozen=True)
class Finding:
    """A rule break or a miscount, and the cell (such as `B4`) or the turn that it is about."""

    kind: Slip
    text: Text
    cell: str | None = None
    turn: int | None = None
    # If the sheet does not show which turn was miscounted, then `turn` is `None`, and these are
    # the likely turns.
    suspects: tuple[int, ...] = ()
    # This finding stands for at least this many slips.
    count: int = 1
    # For a drawing that is misplaced or missing, the columns in which it belonged, counted from 0.
    columns: tuple[int, ...] = ()

    @property
    def turns(self) -> tuple[int, ...]:
        """The turn that this finding is about, or else the turns that it may be about."""
        return self.suspects if self.turn is None else (self.turn,)

    @property
    def message(self) -> str:
        return self.text.say()


def when(turn: int) -> Text:
    """Return the words that name a turn, or the setup."""
    if turn == SETUP:
        return Text("game.setup")
    return Text("game.turn", turn=turn)


def one(project: Project | None) -> Text:
    """Return words such as "a house", or "nothing" if there is no project."""
    if project is None:
        return Text("game.nothing")
    return Text(f"game.a_{project.word}")


def the(project: Project, count: int) -> Text:
    """Return words such as "the house", or "the houses" if there are several."""
    if count > 1:
        return Text(f"game.the_{project.word}s")
    return Text(f"game.the_{project.word}")


def cell_name_of(move: OrderMove) -> str | None:
    """Return the name of the cell that a move builds, or `None` if the move builds no cell."""
    return None if move.cell is None else CELL_NAMES[move.cell]


def rule_breaks(game: Game, path: list[OrderMove], orders: Orders) -> Iterator[Finding]:
    """Yield the rule breaks of `path`, which is one of `orders`.

    Another order may explain the sheet just as well by putting the same kind of slip on another
    cell. The message then names that cell too.
    """
    other_cells = _cells_blamed_by_other_orders(game, path, orders)
    for move in path:
        for slip in _slips_of(move, game):
            text = _describe_slip(slip, move, game)
            names = [CELL_NAMES[cell] for cell in sorted(other_cells.get(slip, ()))]
            if 0 < len(names) <= MAX_OTHER_CELLS_NAMED:
                text = Text("game.or_elsewhere", text=text, cells=listing(names, "game.or"))
            is_about_a_column = slip in (Slip.COLUMN, Slip.FULL_COLUMN, Slip.MISSING)
            columns = tuple(move.step.allowed) if is_about_a_column else ()
            yield Finding(slip, text, cell_name_of(move), move.step.turn, columns=columns)
        for cell, project in move.left_over:
            name = CELL_NAMES[cell]
            text = Text("game.left_over", cell=name, drawn=one(project))
            yield Finding(Slip.EXTRA, text, name)


def _cells_blamed_by_other_orders(
    game: Game, path: list[OrderMove], orders: Orders
) -> dict[Slip, set[int]]:
    """Return, for each kind of slip, the cells that some order blames and `path` does not blame."""
    blamed_by_path = {move.cell for move in path if _slips_of(move, game)}
    if not blamed_by_path:
        return {}
    other_cells: dict[Slip, set[int]] = {}
    for move in orders.moves:
        if move.cell is None or move.cell in blamed_by_path:
            continue
        for slip in _slips_of(move, game):
            other_cells.setdefault(slip, set()).add(move.cell)
    return other_cells


def _slips_of(move: OrderMove, game: Game) -> list[Slip]:
    slips = []
    if move.step.fault:
        slips.append(Slip[move.step.fault.name])
    if move.cell is not None:
        turn_number = game.turns[move.cell]
        if turn_number is not None and turn_number != move.step.turn:
            slips.append(Slip.TURN_NUMBER)
    return slips


def _describe_slip(slip: Slip, move: OrderMove, game: Game) -> Text:
    step = move.step
    cell = cell_name_of(move)
    if slip is Slip.TURN_NUMBER:
        assert move.cell is not None
        return Text("game.turn_number", cell=cell, written=game.turns[move.cell], turn=step.turn)

    task = step.task
    asked = one(task.project) if task and task.project else Text("game.a_project")
    asked_column = _asked_column_number(step)
    allowed_columns = [column + 1 for column in step.allowed]
    return Text(
        f"game.{_message_key(step)}",
        when=when(step.turn),
        cell=cell,
        drawn=one(step.project),
        asked=asked,
        roll=step.roll,
        column=asked_column,
        allowed=listing(allowed_columns or [asked_column], "game.or"),
    )


def _asked_column_number(step: PlanStep) -> int | None:
    """Return the column that the step's task names, counted from 1 as it is on the sheet."""
    if step.task is None or step.task.column is None:
        return None
    return step.task.column + 1


def _message_key(step: PlanStep) -> str:
    """Return the key of the message for a step's fault. A few cases have a message of their own."""
    assert step.fault
    asked_column = _asked_column_number(step)
    if step.fault is Fault.PROJECT and step.task and not step.task.project:
        return "square_as_bonus" if step.task is BONUS else "square_in_setup"
    if step.fault is Fault.MISSING and asked_column is None:
        return "missing_anywhere"
    if step.fault is Fault.FULL_COLUMN and step.cell_class:
        drawn_column = step.cell_class.column + 1
        if {asked_column, drawn_column} == {1, COLUMNS}:
            return "wrapped"
    return step.fault.name.lower()


def miscount(turn: int, written: int, points: int, groups: Sequence[Group]) -> Finding:
    """Return the finding for a turn in which `groups` scored `points`, and not what is written."""
    cell_counts = Counter[Project]()
    for group in groups:
        if group.points:
            cell_counts[group.project] += len(group.cells)

    if cell_counts:
        text = Text(
            "game.miscount",
            turn=turn,
            written=written,
            groups=listing(the(project, count) for project, count in cell_counts.items()),
            points=points,
            count=cell_counts.total(),
        )
    else:
        text = Text("game.miscount_nothing", turn=turn, written=written)
    return Finding(Slip.TURN, text, turn=turn)


def failed_audit(orders: Orders, proofs: Mapping[int, TurnProof]) -> Iterator[Finding]:
    """Say which written scores are wrong, where no building order gives all of them.

    `orders` are the orders with the fewest miscounts. A turn is named only if no order at all gives
    its written score. Other scores may each be possible, but not together. Those scores are
    reported in one finding, such as "turn 3 or 4".
    """
    surely_wrong = [turn for turn, proof in proofs.items() if proof.is_miscounted]
    for turn in surely_wrong:
        proof = proofs[turn]
        possible = listing(sorted(proof.possible), "game.or")
        text = Text("game.audit_failed", turn=turn, written=proof.written, possible=possible)
        yield Finding(Slip.AUDIT, text, turn=turn)

    all_miscounts = sum(move.is_miscounted for move in orders.cheapest())
    further_miscounts = all_miscounts - len(surely_wrong)
    if further_miscounts <= 0:
        return
    miscounted_in_some_order = {move.step.turn for move in orders.moves if move.is_miscounted}
    suspects = sorted(miscounted_in_some_order.difference(surely_wrong))
    text = Text(
        "game.further_audit_failed" if surely_wrong else "game.some_audit_failed",
        count=further_miscounts,
        turns=listing(suspects, "game.or" if further_miscounts == 1 else "game.and"),
    )
    yield Finding(Slip.AUDIT, text, suspects=tuple(suspects), count=further_miscounts)


def wrong_sums(
    game: Game, square_points: int, total_range: tuple[int, int] | None
) -> Iterator[Finding]:
    """Yield a finding if the written squares are wrong, and another if the written total is.

    If all nine scores are written, the total is checked against the player's own numbers. So a
    player who miscounts a turn and then adds up correctly is told only about that turn.
    """
    if game.squares not in (None, square_points):
        text = Text("game.miscount_squares", written=game.squares, points=square_points)
        yield Finding(Slip.SQUARES, text)
    if game.total is None:
        return

    turn_scores = game.scores[1:]
    if None not in turn_scores:
        written_squares = square_points if game.squares is None else game.squares
        written_sum = sum(filter(None, turn_scores)) + written_squares
        if game.total != written_sum:
            text = Text("game.wrong_sum", written=game.total, points=written_sum)
            yield Finding(Slip.TOTAL, text)
    elif total_range:
        low, high = total_range
        if not low <= game.total <= high:
            key = "game.wrong_total" if low == high else "game.total_out_of_range"
            text = Text(key, written=game.total, low=low, high=high)
            yield Finding(Slip.TOTAL, text)
