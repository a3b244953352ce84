"""The village: its cells, their points, the projects drawn in them, and what they score."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum

ROWS, COLUMNS = 5, 6
# A cell is its index in reading order: A1 is 0, E6 is 29.
CELLS = range(ROWS * COLUMNS)
CELL_NAMES = tuple(f"{row}{column}" for row in "ABCDE" for column in range(1, COLUMNS + 1))
POINTS = tuple(
    int(digit) for row in ("302203", "010010", "201102", "010010", "302203") for digit in row
)
NEIGHBOURS = tuple(
    tuple(
        other for other in CELLS if abs(other // COLUMNS - row) + abs(other % COLUMNS - column) == 1
    )
    for row in range(ROWS)
    for column in range(COLUMNS)
)
SQUARE_POINTS = 10


class Project(Enum):
    HOUSE = "H"
    FOREST = "F"
    LAKE = "L"
    SQUARE = "S"

    # Enum's own hash is written in Python, and the search takes it by the hundred thousand.
    __hash__ = object.__hash__

    @property
    def word(self) -> str:
        return self.name.lower()


PROJECTS = tuple(Project)
BASIC = (Project.HOUSE, Project.FOREST, Project.LAKE)


class Row(IntEnum):
    A = 0
    B = 1
    C = 2
    D = 3
    E = 4


ROW_SUMS = {Row.A: (3, 4), Row.B: (5, 6), Row.C: (7,), Row.D: (8, 9), Row.E: (10, 11)}


@dataclass(frozen=True)
class Group:
    """Orthogonally connected cells with the same basic project."""

    project: Project
    cells: tuple[int, ...]

    @property
    def points(self) -> int:
        return sum(POINTS[cell] for cell in self.cells)

    def touches(self, row: Row) -> bool:
        return any(cell // COLUMNS == row for cell in self.cells)


@dataclass(frozen=True)
class TownSquare:
    """A square, and the basic projects next to it."""

    cell: int
    neighbours: tuple[Project, ...]

    @property
    def points(self) -> int:
        return SQUARE_POINTS if len(self.neighbours) == len(BASIC) else 0


@dataclass(frozen=True)
class Village:
    """What is drawn in each of the 30 cells; `None` is an empty cell."""

    cells: tuple[Project | None, ...] = (None,) * len(CELLS)

    @classmethod
    def parse(cls, text: str) -> Village:
        """From five words of six of `H F L S .`. Raises ValueError on anything else."""
        rows = text.split()
        if [len(row) for row in rows] != [COLUMNS] * ROWS:
            raise ValueError(f"a village is five rows of six cells, not {text!r}")
        return cls(tuple(None if letter == "." else Project(letter) for letter in "".join(rows)))

    def __str__(self) -> str:
        return " ".join(
            in_rows("".join(project.value if project else "." for project in self.cells))
        )

    def drawn(self) -> list[int]:
        return [cell for cell in CELLS if self.cells[cell]]

    def with_drawing(self, cell: int, project: Project | None) -> Village:
        return Village((*self.cells[:cell], project, *self.cells[cell + 1 :]))

    def room(self) -> tuple[int, ...]:
        """The number of empty cells in each column."""
        return tuple(self.cells[column::COLUMNS].count(None) for column in range(COLUMNS))

    def groups(self) -> Iterator[Group]:
        seen: set[int] = set()
        for start, project in enumerate(self.cells):
            if project is None or project is Project.SQUARE or start in seen:
                continue
            cells = [start]
            for cell in cells:
                cells += [
                    other
                    for other in NEIGHBOURS[cell]
                    if self.cells[other] is project and other not in cells
                ]
            seen.update(cells)
            yield Group(project, tuple(sorted(cells)))

    def squares(self) -> tuple[TownSquare, ...]:
        return tuple(
            TownSquare(
                cell,
                tuple(
                    p for p in BASIC if any(self.cells[other] is p for other in NEIGHBOURS[cell])
                ),
            )
            for cell in CELLS
            if self.cells[cell] is Project.SQUARE
        )


def in_rows(letters: str) -> list[str]:
    """Thirty letters as five strings of six."""
    return [letters[start : start + COLUMNS] for start in range(0, len(CELLS), COLUMNS)]


def score_row(village: Village, row: Row) -> int:
    """Points of every group that reaches into the row, each group once."""
    return sum(group.points for group in village.groups() if group.touches(row))


def score_squares(village: Village) -> int:
    return sum(square.points for square in village.squares())
