"""The village: its cells, their points, the projects drawn in them, and what they score."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum

# The rows are named A to E, from the top.
ROWS = 5
# The columns are named 1 to 6, like the faces of a die. In the code they count from 0.
COLUMNS = 6
# In the code, a cell is its index in reading order: A1 is 0, A2 is 1, and E6 is 29.
CELLS = range(ROWS * COLUMNS)
# The name that players use for each cell, such as "B4".
CELL_NAMES = tuple(f"{row}{column}" for row in "ABCDE" for column in range(1, COLUMNS + 1))
# The points that are printed in each cell.
POINTS = (
    *(3, 0, 2, 2, 0, 3),
    *(0, 1, 0, 0, 1, 0),
    *(2, 0, 1, 1, 0, 2),
    *(0, 1, 0, 0, 1, 0),
    *(3, 0, 2, 2, 0, 3),
)
# What a square scores at the end of the game, if a house, a forest and a lake are all next to it.
SQUARE_POINTS = 10


def _neighbours_of(cell: int) -> tuple[int, ...]:
    row, column = divmod(cell, COLUMNS)
    neighbours = []
    if row > 0:
        neighbours.append(cell - COLUMNS)
    if column > 0:
        neighbours.append(cell - 1)
    if column < COLUMNS - 1:
        neighbours.append(cell + 1)
    if row < ROWS - 1:
        neighbours.append(cell + COLUMNS)
    return tuple(neighbours)


# For each cell, the cells that share a side with it. Cells that touch at a corner do not count.
NEIGHBOURS = tuple(map(_neighbours_of, CELLS))


class Project(Enum):
    """What a player can draw in a cell. The value is the project's letter in a game record."""

    HOUSE = "H"
    FOREST = "F"
    LAKE = "L"
    SQUARE = "S"

    # Enum's own hash is written in Python and is slow. The search in `scoring/` hashes projects
    # hundreds of thousands of times, so we use the built-in hash.
    __hash__ = object.__hash__

    @property
    def word(self) -> str:
        """The project's name in lower case, such as "house". Records and message keys use it."""
        return self.name.lower()


# Arrays that have an axis of projects use this order.
PROJECTS = tuple(Project)
# The basic projects, which are the projects that form groups. The die faces 1, 2 and 3 name them in
# this order, and so do the faces 4, 5 and 6.
BASIC = (Project.HOUSE, Project.FOREST, Project.LAKE)


class Row(IntEnum):
    A = 0
    B = 1
    C = 2
    D = 3
    E = 4


# The sums of the two dice that make each row score. On 2 and 12 the player chooses the row.
ROW_SUMS = {
    Row.A: (3, 4),
    Row.B: (5, 6),
    Row.C: (7,),
    Row.D: (8, 9),
    Row.E: (10, 11),
}


@dataclass(frozen=True)
class Group:
    """Cells that hold the same basic project and are joined side to side. One cell is enough."""

    project: Project
    cells: tuple[int, ...]

    @property
    def points(self) -> int:
        return sum(POINTS[cell] for cell in self.cells)

    def touches(self, row: Row) -> bool:
        return any(cell // COLUMNS == row for cell in self.cells)


@dataclass(frozen=True)
class TownSquare:
    """A square that is drawn in the village."""

    cell: int
    # The basic projects that are next to the square. Each project is listed only once.
    neighbours: tuple[Project, ...]

    @property
    def points(self) -> int:
        return SQUARE_POINTS if len(self.neighbours) == len(BASIC) else 0


@dataclass(frozen=True)
class Village:
    """What is drawn in each of the 30 cells. An empty cell holds `None`."""

    cells: tuple[Project | None, ...] = (None,) * len(CELLS)

    @classmethod
    def parse(cls, text: str) -> Village:
        """Return the village that is written like "..FF.. ...FL. ...F.. ...... ......".

        Each of the five words is a row of six characters: H, F, L, S, or a dot for an empty cell.
        Any other text raises ValueError.
        """
        rows = text.split()
        if [len(row) for row in rows] != [COLUMNS] * ROWS:
            raise ValueError(f"a village is five rows of six cells, not {text!r}")
        letters = "".join(rows)
        return cls(tuple(None if letter == "." else Project(letter) for letter in letters))

    def __str__(self) -> str:
        letters = "".join(project.value if project else "." for project in self.cells)
        return " ".join(in_rows(letters))

    def drawn(self) -> list[int]:
        """Return the cells that hold a drawing, in reading order."""
        return [cell for cell in CELLS if self.cells[cell]]

    def with_drawing(self, cell: int, project: Project | None) -> Village:
        """Return a copy with `project` in the cell. `None` empties the cell."""
        cells = list(self.cells)
        cells[cell] = project
        return Village(tuple(cells))

    def room(self) -> tuple[int, ...]:
        """Return the number of empty cells in each column."""
        return tuple(self.cells[column::COLUMNS].count(None) for column in range(COLUMNS))

    def groups(self) -> Iterator[Group]:
        """Yield every group, in the reading order of the groups' first cells."""
        already_grouped: set[int] = set()
        for start, project in enumerate(self.cells):
            if project is None or project is Project.SQUARE or start in already_grouped:
                continue
            # This is a flood fill: the loop also visits the cells that it appends.
            members = [start]
            for cell in members:
                for neighbour in NEIGHBOURS[cell]:
                    if self.cells[neighbour] is project and neighbour not in members:
                        members.append(neighbour)
            already_grouped.update(members)
            yield Group(project, tuple(sorted(members)))

    def squares(self) -> tuple[TownSquare, ...]:
        """Return every square in reading order, whether it scores or not."""
        squares = []
        for cell in CELLS:
            if self.cells[cell] is Project.SQUARE:
                around = [self.cells[neighbour] for neighbour in NEIGHBOURS[cell]]
                neighbours = tuple(project for project in BASIC if project in around)
                squares.append(TownSquare(cell, neighbours))
        return tuple(squares)


def in_rows(letters: str) -> list[str]:
    """Split thirty letters, one for each cell, into five rows of six letters."""
    return [letters[start : start + COLUMNS] for start in range(0, len(CELLS), COLUMNS)]


def score_row(village: Village, row: Row) -> int:
    """Return the points of every group that reaches into the row, counting each group once."""
    return sum(group.points for group in village.groups() if group.touches(row))


def score_squares(village: Village) -> int:
    return sum(square.points for square in village.squares())
