"""What to draw and what to say, so that a child can see a slip without reading a list of cells.

`templates/slips.html` draws these pictures, on the web page and on the pages to hand back.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from village.game.board import CELL_NAMES, COLUMNS, POINTS, Group, Row, TownSquare, Village
from village.game.rules import SETUP, Task, active_row, dice_tasks
from village.reports import phrases
from village.reports.feedback.closing_words import slips_for_paper
from village.scoring import findings
from village.scoring.breakdown import Turn
from village.scoring.findings import Finding, Slip
from village.table.claims import with_only_cells
from village.table.result import Result
from village.words import Text

# The width of a cell, in SVG units, in the villages that `templates/pictures.html` draws.
CELL_UNITS = 60
# The key of each message about a misunderstood rule starts with this.
MISUNDERSTANDING_KEYS = "game.misunderstood_"
# A printed page has room for three rows of four pictures. Any further slips are told in words.
MAX_PICTURES_ON_A_PAGE = 12
# With these rule breaks, it helps to see what the dice asked for.
SLIPS_AGAINST_THE_DICE = (Slip.PROJECT, Slip.COLUMN, Slip.FULL_COLUMN, Slip.MISSING, Slip.EXTRA)


@dataclass(frozen=True)
class SlipPicture:
    """One slip. The fields that do not apply to its kind are empty."""

    sentence: Text | None
    # The village to draw, or `None` if a picture would show nothing, as for a wrong sum.
    village: Village | None = None
    turn: Turn | None = None
    # For a miscounted turn: the row that scored, and the groups that reach into it.
    row: Row | None = None
    groups: Sequence[Group] = ()
    # The score that the player wrote for this turn.
    written: int | None = None
    # The drawings that we count in this turn, but that may have been built later.
    guessed_cells: Sequence[int] = ()
    # A warning, if those drawings, the groups' points or the turn's roll are a guess.
    caveat: Text | None = None
    # For miscounted squares: every square of the village.
    squares: Sequence[TownSquare] = ()
    # For a rule break: the drawings in question, the columns in which a drawing belonged, and what
    # the dice asked for.
    ringed_cells: Sequence[int] = ()
    columns: Sequence[int] = ()
    tasks: Sequence[Task] = ()

    @property
    def explains_a_rule(self) -> bool:
        """Whether the sentence is about a rule that the player misunderstood all game."""
        return bool(self.sentence and self.sentence.key.startswith(MISUNDERSTANDING_KEYS))

    @property
    def scoring_groups(self) -> list[Group]:
        return [group for group in self.groups if group.points]

    @property
    def row_was_chosen(self) -> bool:
        """Whether the dice add up to 2 or 12, so that they name no row."""
        roll = self.turn.roll if self.turn else None
        return self.row is not None and roll is not None and active_row(roll) is None

    @property
    def points(self) -> int:
        return sum(part.points for part in self.groups or self.squares)

    @property
    def bright_cells(self) -> set[int]:
        """The cells that the slip is about. The other drawings are pale."""
        cells = set(self.ringed_cells)
        for group in self.groups:
            cells.update(group.cells)
        if self.squares and self.village:
            cells.update(self.village.drawn())
        return cells


def slip_picture(result: Result, finding: Finding) -> SlipPicture:
    """Return the picture of one of `result.breakdown.slips`."""
    assert result.game and result.breakdown
    breakdown = result.breakdown
    if finding.kind is Slip.SQUARES and breakdown.squares:
        sentence = Text(
            "report.missed_squares", written=result.game.squares, points=breakdown.square_points
        )
        return SlipPicture(sentence, result.game.village, squares=breakdown.squares)

    turn = breakdown.turns[finding.turn] if finding.turn is not None else None
    if finding.kind in (Slip.TURN, Slip.AUDIT):
        if turn and turn.row is not None:
            picture = _counted_turn(result, turn)
            return replace(picture, sentence=_about_a_count(picture, finding))
    elif turn or finding.cell:
        return _rule_break(result, finding, turn)
    return SlipPicture(finding.text)


def all_slip_pictures(result: Result) -> list[SlipPicture]:
    """Return the pictures for paper: each slip, and each turn that a misunderstanding spoilt.

    A player who misunderstood how to count gets several turns wrong in the same way. One picture's
    sentence explains the rule, and the pictures of the other turns have no sentence.
    """
    assert result.breakdown
    pictures = [slip_picture(result, finding) for finding in slips_for_paper(result)]
    if any(picture.explains_a_rule for picture in pictures):
        counts = [slip for slip in result.breakdown.slips if slip.kind in (Slip.TURN, Slip.AUDIT)]
        further_turns = phrases.miscounted_turns(result) - {slip.turn for slip in counts}
        for number in sorted(further_turns):
            pictures.append(_counted_turn(result, result.breakdown.turns[number]))
    return pictures


def _village_after(result: Result, turn: Turn) -> Village:
    assert result.game and result.breakdown
    turns_so_far = result.breakdown.turns[: turn.number + 1]
    cells = [cell for played in turns_so_far for cell in played.built]
    return with_only_cells(result.game.village, cells)


def _counted_turn(result: Result, turn: Turn) -> SlipPicture:
    assert result.game
    guesses = phrases.guesses_in(result, turn)
    is_a_guess = guesses.groups or guesses.counted_cells or guesses.roll or turn.points is None
    return SlipPicture(
        sentence=None,
        village=_village_after(result, turn),
        turn=turn,
        row=turn.row,
        groups=turn.groups,
        written=result.game.scores[turn.number],
        guessed_cells=guesses.counted_cells,
        caveat=Text("report.picture_is_a_guess") if is_a_guess else None,
    )


def _about_a_count(picture: SlipPicture, finding: Finding) -> Text:
    """Return one friendly sentence about a miscounted turn."""
    if finding.text.key.startswith(MISUNDERSTANDING_KEYS):
        # This message usually ends with an example that lists cells. We point to the picture.
        example = Text("report.see_the_turn", turn=finding.turn)
        return Text(finding.text.key, example=example)
    if picture.caveat or picture.written is None:
        # We do not know the groups for certain, so we cannot say which of them was missed.
        return finding.text
    key, missed = _what_was_missed(picture, picture.written)
    return Text(
        f"report.missed_{key}",
        turn=finding.turn,
        written=picture.written,
        points=picture.points,
        group=missed and findings.the(missed.project, len(missed.cells)),
    )


def _what_was_missed(picture: SlipPicture, written: int) -> tuple[str, Group | None]:
    """Return the most helpful hint, and the group that the hint names, if it names one.

    The hint is the end of a message's key: "a_group" stands for `report.missed_a_group`.

    We cannot know how a player counted. So each hint states a fact that accounts for the
    difference, and is true however the slip came about.
    """
    if not picture.scoring_groups:
        return "nothing_scores", None
    # These are the scores that two common mistakes would give: counting only the cells in the row,
    # and counting a whole group again for each of its cells in the row.
    row_cells_only = 0
    group_for_each_cell = 0
    for group in picture.groups:
        in_row = [cell for cell in group.cells if cell // COLUMNS == picture.row]
        row_cells_only += sum(POINTS[cell] for cell in in_row)
        group_for_each_cell += group.points * len(in_row)

    lacking = picture.points - written
    worth_the_lack = [group for group in picture.groups if group.points == lacking]
    if written == row_cells_only:
        return "outside_the_row", None
    if len(worth_the_lack) == 1:
        return "a_group", worth_the_lack[0]
    if written == group_for_each_cell:
        return "only_once", None
    return ("too_few" if lacking > 0 else "too_many"), None


def _rule_break(result: Result, finding: Finding, turn: Turn | None) -> SlipPicture:
    """Return the picture of a slip in building.

    If the building order is a guess, we draw the finished village, because we do not know
    what the village looked like after this turn.
    """
    assert result.game and result.breakdown
    village = result.game.village
    ringed_cells: Sequence[int] = ()
    if turn and result.breakdown.order_is_known:
        village = _village_after(result, turn)
        ringed_cells = turn.built
    if finding.cell:
        ringed_cells = [CELL_NAMES.index(finding.cell)]

    tasks: Sequence[Task] = ()
    has_real_dice = turn and turn.number not in (SETUP, *result.inferred_rolls)
    if turn and turn.roll and has_real_dice and finding.kind in SLIPS_AGAINST_THE_DICE:
        tasks = dice_tasks(turn.number, turn.roll)
    return SlipPicture(
        finding.text, village, turn, ringed_cells=ringed_cells, columns=finding.columns, tasks=tasks
    )


def outline_of(cells: Sequence[int]) -> str:
    """Return an SVG path along the sides of a group that border on no other cell of the group."""
    places = {divmod(cell, COLUMNS) for cell in cells}
    sides = []
    for row, column in sorted(places):
        left, top = column * CELL_UNITS, row * CELL_UNITS
        if (row - 1, column) not in places:
            sides.append(f"M{left} {top}h{CELL_UNITS}")
        if (row + 1, column) not in places:
            sides.append(f"M{left} {top + CELL_UNITS}h{CELL_UNITS}")
        if (row, column - 1) not in places:
            sides.append(f"M{left} {top}v{CELL_UNITS}")
        if (row, column + 1) not in places:
            sides.append(f"M{left + CELL_UNITS} {top}v{CELL_UNITS}")
    return "".join(sides)
