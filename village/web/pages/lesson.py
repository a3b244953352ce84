"""The page "How to play", on which the reader taps through one turn of an example village.

The server saves nothing about a lesson. Each tap is a link, whose address holds all earlier taps.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum, auto
from urllib.parse import urlencode

from starlette.responses import Response

from village.game.board import CELL_NAMES, CELLS, COLUMNS, Group, Project, TownSquare, Village
from village.game.game_state import GameState
from village.sheet import taught_rules
from village.web.site import Visit


class LessonStage(StrEnum):
    """The stages, in the order of teaching. Addresses and the template use the values."""

    # The reader learns the aim of the game, and which dice build what.
    GOAL = auto()
    # The reader draws the two projects of the example roll.
    BUILD = auto()
    # The reader taps a drawing, to see its group and the group's points.
    GROUP = auto()
    # The reader finds the row that the roll scores.
    ROW = auto()
    # The reader places a town square, to see whether it scores.
    SQUARE = auto()
    # The reader learns the remaining rules, and how the game is won.
    WIN = auto()


STAGES = tuple(LessonStage)
# A `GameState` needs a roll for every turn so far. The lesson plays only one turn, so we repeat
# that turn's roll for the earlier turns.
START = GameState(
    (taught_rules.EXAMPLE_ROLL,) * (taught_rules.EXAMPLE_TURN + 1),
    taught_rules.EXAMPLE_START,
    taught_rules.EXAMPLE_TURN,
)


@dataclass(frozen=True)
class Lesson:
    """How far the reader has come. The template `lesson.html` uses most of these properties."""

    stage: LessonStage
    # These are the cells that the reader built on in the stage BUILD, in order.
    built: tuple[int, ...] = ()
    # This is the cell that the reader last tapped in one of the later stages.
    tapped: int | None = None

    @property
    def position(self) -> GameState:
        """The example game, after the drawings that the reader has built."""
        position = START
        for cell in self.built:
            move = next(move for move in position.legal_moves() if move.cell == cell)
            position = position.play(move)
        return position

    @property
    def village(self) -> Village:
        """The village to show, with the town square that the reader is trying out."""
        village = self.position.village
        if self.stage is LessonStage.SQUARE and self.tapped is not None:
            return village.with_drawing(self.tapped, Project.SQUARE)
        return village

    @property
    def moves(self) -> dict[int, Project]:
        """The cells that may be built on next, each with its project.

        A roll asks for two drawings. We offer the cells for only one drawing at a time, so that the
        reader learns each by itself.
        """
        moves = self.position.legal_moves()
        return {move.cell: move.project for move in moves if move.task == moves[0].task}

    @property
    def targets(self) -> dict[int, Lesson]:
        """The cells that can be tapped, each with the lesson that the tap leads to."""
        if self.stage is LessonStage.BUILD:
            return {cell: replace(self, built=(*self.built, cell)) for cell in self.moves}
        projects = self.position.village.cells
        if self.stage is LessonStage.GROUP:
            tappable = [cell for cell in CELLS if projects[cell]]
        elif self.stage is LessonStage.ROW and not self.found_the_row:
            tappable = list(CELLS)
        elif self.stage is LessonStage.SQUARE:
            tappable = [cell for cell in CELLS if not projects[cell]]
        else:
            tappable = []
        return {cell: replace(self, tapped=cell) for cell in tappable}

    @property
    def found_the_row(self) -> bool:
        if self.stage is not LessonStage.ROW or self.tapped is None:
            return False
        return self.tapped // COLUMNS == taught_rules.EXAMPLE_ROW

    @property
    def groups(self) -> list[Group]:
        """The groups to light up: the group that was tapped, or all that score in the row."""
        if self.found_the_row:
            return taught_rules.scoring_groups(self.village, taught_rules.EXAMPLE_ROW)
        if self.stage is LessonStage.GROUP:
            return [group for group in self.village.groups() if self.tapped in group.cells]
        return []

    @property
    def square(self) -> TownSquare | None:
        """The town square that the reader has placed, if any."""
        return next(iter(self.village.squares()), None)

    @property
    def is_done(self) -> bool:
        """Whether the reader has done what this stage asks. Some stages ask for nothing."""
        if self.stage is LessonStage.BUILD:
            return not self.moves
        if self.stage is LessonStage.GROUP:
            return bool(self.groups)
        if self.stage is LessonStage.ROW:
            return self.found_the_row
        if self.stage is LessonStage.SQUARE:
            return bool(self.square)
        return True

    @property
    def following(self) -> Lesson:
        """The beginning of the next stage. The last stage has no next stage."""
        next_stage = STAGES[STAGES.index(self.stage) + 1]
        return Lesson(next_stage, self.built)

    @property
    def url(self) -> str:
        """The address of this lesson, such as `/learn?stage=group&built=B4-B2&tapped=A1`."""
        fields = {"stage": self.stage.value}
        if self.built:
            fields["built"] = "-".join(CELL_NAMES[cell] for cell in self.built)
        if self.tapped is not None:
            fields["tapped"] = CELL_NAMES[self.tapped]
        return "/learn?" + urlencode(fields)

    def after_tap(self, cell_name: str) -> Lesson:
        """Return the lesson after a tap on a cell like `B4`. An impossible tap changes nothing."""
        if cell_name not in CELL_NAMES:
            return self
        return self.targets.get(CELL_NAMES.index(cell_name), self)


def lesson(visit: Visit) -> Response:
    return visit.page("lesson.html", lesson=_lesson_at(visit.form), stages=STAGES)


def _lesson_at(form: dict[str, str]) -> Lesson:
    """Return the lesson that an address describes.

    We replay the taps in the address, and so ignore whatever no real tap could have put there.
    """
    stage_name = form.get("stage", "")
    stage = LessonStage(stage_name) if stage_name in STAGES else LessonStage.GOAL

    building = Lesson(LessonStage.BUILD)
    cell_names = form.get("built", "").split("-")
    for cell_name in cell_names[: len(taught_rules.EXAMPLE_BUILT)]:
        building = building.after_tap(cell_name)

    built = building.built
    is_past_building = STAGES.index(stage) > STAGES.index(LessonStage.BUILD)
    if is_past_building and not building.is_done:
        # The reader skipped the building, so we show the drawings of the worked example.
        built = tuple(taught_rules.EXAMPLE_BUILT)
    return Lesson(stage, built).after_tap(form.get("tapped", ""))
