"""Rule breaks and miscounts, in a player's words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from village.game.board import CELL_NAMES, Group, Project
from village.game.marks import Game
from village.game.rules import BONUS, SETUP
from village.scoring.search.order_graph import OrderMove, Orders
from village.scoring.search.plans import Fault
from village.scoring.turn_proof import TurnProof
from village.words import Text, listing

# A slip that could be on more cells than this is not worth listing them for.
MAX_OTHERS_NAMED = 6


class Slip(StrEnum):
    """The kinds of finding. Their values are published, as `kind` in a record."""

    # Rule breaks: one for each `Fault` of the search, and a wrong turn number.
    PROJECT = auto()
    FULL_COLUMN = auto()
    BONUS_TWICE = auto()
    COLUMN = auto()
    SETUP_ALIKE = auto()
    NO_BONUS = auto()
    MISSING = auto()
    EXTRA = auto()
    TURN_NUMBER = auto()
    # In place of very many: the dice are not this village's.
    DICE = auto()
    # Miscounts.
    TURN = auto()
    AUDIT = auto()
    SQUARES = auto()
    TOTAL = auto()


@dataclass(frozen=True)
class Finding:
    """A rule break or a miscount, and the cell (like `B4`) or turn that it is about."""

    kind: Slip
    text: Text
    cell: str | None = None
    turn: int | None = None
    # If the sheet does not show which turn was miscounted, `turn` is `None` and these are the likely turns.
    suspects: tuple[int, ...] = ()
    # How many slips this finding stands for, at least.
    count: int = 1

    @property
    def turns(self) -> tuple[int, ...]:
        """The turn that this finding is about, or else the turns that it may be about."""
        return self.suspects if self.turn is None else (self.turn,)

    @property
    def message(self) -> str:
        return self.text.say()


def when(turn: int) -> Text:
    return Text("game.setup") if turn == SETUP else Text("game.turn", turn=turn)


def one(project: Project | None) -> Text:
    """'a house', or 'nothing'."""
    return Text(f"game.a_{project.word}" if project else "game.nothing")


def the(project: Project, count: int) -> Text:
    """'the house', or 'the houses'."""
    return Text(f"game.the_{project.word}s" if count > 1 else f"game.the_{project.word}")


def rule_breaks(game: Game, path: list[OrderMove], orders: Orders) -> Iterator[Finding]:
    """The faults of one order. Where equally good orders blame other cells, the message names those too."""
    own = {move.cell for move in path if _slips(move, game)}
    blamed: dict[Slip, set[int]] = {}
    for move in orders.moves if own else ():
        for slip in _slips(move, game) if move.cell is not None else ():
            blamed.setdefault(slip, set()).add(move.cell or 0)
    for move in path:
        turn, name = move.step.turn, None if move.cell is None else CELL_NAMES[move.cell]
        for slip in _slips(move, game):
            if slip is Slip.TURN_NUMBER:
                text = Text(
                    "game.turn_number", cell=name, written=game.turns[move.cell or 0], turn=turn
                )
            else:
                text = _describe(move)
            others = [CELL_NAMES[cell] for cell in sorted(blamed.get(slip, set()) - own)]
            if 0 < len(others) <= MAX_OTHERS_NAMED:
                text = Text("game.or_elsewhere", text=text, cells=listing(others, "game.or"))
            yield Finding(slip, text, name, turn)
        for cell, project in move.left_over:
            yield Finding(
                Slip.EXTRA,
                Text("game.left_over", cell=CELL_NAMES[cell], drawn=one(project)),
                CELL_NAMES[cell],
            )


def _slips(move: OrderMove, game: Game) -> list[Slip]:
    misnumbered = move.cell is not None and game.turns[move.cell] not in (None, move.step.turn)
    return ([Slip[move.step.fault.name]] if move.step.fault else []) + [
        Slip.TURN_NUMBER
    ] * misnumbered


def _describe(move: OrderMove) -> Text:
    step, task = move.step, move.step.task
    assert step.fault
    key = step.fault.name.lower()
    column = None if task is None or task.column is None else task.column + 1
    if step.fault is Fault.PROJECT and task and not task.project:
        key = "square_as_bonus" if task is BONUS else "square_in_setup"
    elif step.fault is Fault.MISSING and column is None:
        key = "missing_anywhere"
    elif (
        step.fault is Fault.FULL_COLUMN
        and step.cell_class
        and {column, step.cell_class.column + 1} == {1, 6}
    ):
        key = "wrapped"
    return Text(
        f"game.{key}",
        when=when(step.turn),
        cell=None if move.cell is None else CELL_NAMES[move.cell],
        drawn=one(step.project),
        asked=one(task.project) if task and task.project else Text("game.a_project"),
        roll=step.roll,
        column=column,
        allowed=listing([allowed + 1 for allowed in step.allowed] or [column], "game.or"),
    )


def miscount(turn: int, written: int, points: int, groups: Sequence[Group]) -> Finding:
    scoring = [group for group in groups if group.points]
    if not scoring:
        return Finding(
            Slip.TURN, Text("game.miscount_nothing", turn=turn, written=written), turn=turn
        )
    cells: dict[Project, int] = {}
    for group in scoring:
        cells[group.project] = cells.get(group.project, 0) + len(group.cells)
    names = listing(the(project, count) for project, count in cells.items())
    text = Text(
        "game.miscount",
        turn=turn,
        written=written,
        groups=names,
        points=points,
        count=sum(cells.values()),
    )
    return Finding(Slip.TURN, text, turn=turn)


def failed_audit(orders: Orders, proofs: Mapping[int, TurnProof]) -> Iterator[Finding]:
    """Say which written scores are wrong, where no building order gives all of them.

    `orders` are the orders with the fewest miscounts. A turn is named only if no order at all gives its written score.
    Other scores may each be possible, but not together. Those are reported as one finding, such as "turn 3 or 4".
    """
    surely_wrong = [turn for turn, proof in proofs.items() if proof.is_miscounted]
    for turn in surely_wrong:
        possible = listing(sorted(proofs[turn].possible), "game.or")
        text = Text("game.audit_failed", turn=turn, written=proofs[turn].written, possible=possible)
        yield Finding(Slip.AUDIT, text, turn=turn)

    further = sum(move.is_miscounted for move in orders.cheapest()) - len(surely_wrong)
    if further > 0:
        suspects = sorted(
            {move.step.turn for move in orders.moves if move.is_miscounted} - set(surely_wrong)
        )
        turns = listing(suspects, "game.or" if further == 1 else "game.and")
        key = "game.further_audit_failed" if surely_wrong else "game.some_audit_failed"
        yield Finding(
            Slip.AUDIT,
            Text(key, count=further, turns=turns),
            suspects=tuple(suspects),
            count=further,
        )


def wrong_sums(game: Game, squares: int, total_range: tuple[int, int] | None) -> Iterator[Finding]:
    """A miscount that was carried faithfully into the total is reported once, where it was made."""
    if game.squares not in (None, squares):
        yield Finding(
            Slip.SQUARES, Text("game.miscount_squares", written=game.squares, points=squares)
        )
    scores = [score for score in game.scores[1:] if score is not None]
    if game.total is None:
        return
    if len(scores) == len(game.scores) - 1:
        added = sum(scores) + (squares if game.squares is None else game.squares)
        if game.total != added:
            yield Finding(Slip.TOTAL, Text("game.wrong_sum", written=game.total, points=added))
    elif total_range and not total_range[0] <= game.total <= total_range[1]:
        low, high = total_range
        key = "game.wrong_total" if low == high else "game.total_out_of_range"
        yield Finding(Slip.TOTAL, Text(key, written=game.total, low=low, high=high))
