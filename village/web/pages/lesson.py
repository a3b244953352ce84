"""How to play: one turn of an example village, for the reader to tap through. Its address holds all that was tapped."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum, auto
from urllib.parse import urlencode

from starlette.responses import Response

from village.game.board import CELL_NAMES, COLUMNS, Group, Project, TownSquare, Village
from village.game.game_state import GameState
from village.sheet import taught_rules
from village.web.site import Visit


class LessonStage(StrEnum):
    GOAL = auto()
    BUILD = auto()
    GROUP = auto()
    ROW = auto()
    SQUARE = auto()
    WIN = auto()


STAGES = tuple(LessonStage)
START = GameState(
    (taught_rules.EXAMPLE_ROLL,) * (taught_rules.EXAMPLE_TURN + 1),
    taught_rules.EXAMPLE_START,
    taught_rules.EXAMPLE_TURN,
)


@dataclass(frozen=True)
class Lesson:
    stage: LessonStage
    # The cells that the reader built on, and the one that they last tapped to see what it is worth.
    built: tuple[int, ...] = ()
    tapped: int | None = None

    @property
    def position(self) -> GameState:
        position = START
        for cell in self.built:
            position = position.play(
                next(move for move in position.legal_moves() if move.cell == cell)
            )
        return position

    @property
    def village(self) -> Village:
        if self.stage is LessonStage.SQUARE and self.tapped is not None:
            return self.position.village.with_drawing(self.tapped, Project.SQUARE)
        return self.position.village

    @property
    def moves(self) -> dict[int, Project]:
        """Those of one die, so that each is learnt by itself."""
        moves = self.position.legal_moves()
        return {move.cell: move.project for move in moves if move.task == moves[0].task}

    @property
    def targets(self) -> dict[int, Lesson]:
        """Where a tap on each cell leads."""
        cells = self.position.village.cells
        if self.stage is LessonStage.BUILD:
            return {cell: replace(self, built=(*self.built, cell)) for cell in self.moves}
        tappable = {
            LessonStage.GROUP: [cell for cell, project in enumerate(cells) if project],
            LessonStage.ROW: [] if self.found_the_row else range(len(cells)),
            LessonStage.SQUARE: [cell for cell, project in enumerate(cells) if not project],
        }
        return {cell: replace(self, tapped=cell) for cell in tappable.get(self.stage, ())}

    @property
    def found_the_row(self) -> bool:
        return (
            self.stage is LessonStage.ROW
            and self.tapped is not None
            and self.tapped // COLUMNS == taught_rules.EXAMPLE_ROW
        )

    @property
    def groups(self) -> list[Group]:
        """Those to light up."""
        if self.found_the_row:
            return taught_rules.scoring_groups(self.village, taught_rules.EXAMPLE_ROW)
        return [
            group
            for group in self.village.groups()
            if self.stage is LessonStage.GROUP and self.tapped in group.cells
        ]

    @property
    def square(self) -> TownSquare | None:
        return next(iter(self.village.squares()), None)

    @property
    def is_done(self) -> bool:
        """Whether the reader has done what this stage asks."""
        done = {
            LessonStage.BUILD: not self.moves,
            LessonStage.GROUP: bool(self.groups),
            LessonStage.ROW: self.found_the_row,
            LessonStage.SQUARE: bool(self.square),
        }
        return done.get(self.stage, True)

    @property
    def following(self) -> Lesson:
        return Lesson(STAGES[STAGES.index(self.stage) + 1], self.built)

    @property
    def url(self) -> str:
        tapped = "" if self.tapped is None else CELL_NAMES[self.tapped]
        fields = {
            "stage": self.stage,
            "built": "-".join(CELL_NAMES[cell] for cell in self.built),
            "tapped": tapped,
        }
        return "/learn?" + urlencode({name: value for name, value in fields.items() if value})


def _lesson_at(form: dict[str, str]) -> Lesson:
    """Anything in the address that no tap could have given is left out."""
    stage = next((stage for stage in LessonStage if stage == form.get("stage")), LessonStage.GOAL)
    cells = {name: cell for cell, name in enumerate(CELL_NAMES)}
    lesson = Lesson(LessonStage.BUILD)
    for name in form.get("built", "").split("-")[: len(taught_rules.EXAMPLE_BUILT)]:
        lesson = lesson.targets.get(cells.get(name, -1), lesson)
    if STAGES.index(stage) > STAGES.index(LessonStage.BUILD) and not lesson.is_done:
        lesson = replace(lesson, built=tuple(taught_rules.EXAMPLE_BUILT))
    lesson = replace(lesson, stage=stage)
    return lesson.targets.get(cells.get(form.get("tapped", ""), -1), lesson)


def lesson(visit: Visit) -> Response:
    return visit.page("lesson.html", lesson=_lesson_at(visit.form), stages=STAGES)
