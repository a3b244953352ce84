"""One sheet at a table: what was read or typed, and apart from it what a person answered."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field, replace

from village.game.marks import Field, Game, Mark, Rolls
from village.game.rules import TURNS, Roll
from village.limits import MAX_NAME_LENGTH
from village.reading.scan import Scan
from village.reading.sheet_reading import Answers, Doubt, Habit, Overruled
from village.words import Text


@dataclass(frozen=True)
class Typed:
    """A game from a record. Each open doubt stands until its mark is answered, or edited away from its first option."""

    game: Game
    unsure: tuple[Doubt, ...] = ()
    # The source of another photo of the same sheet, if the record names one.
    same_sheet_as: str | None = None
    # True if the record says that its photo was hard to read. That holds for as long as one of its doubts is open.
    hard_to_read: bool = False


@dataclass(frozen=True)
class SettledMarks:
    """What a photo was read as, when nothing on it was in doubt any more. The fields are those of a `Reading`."""

    game: Game
    # The turns whose dice are not the sheet's own, but its table's or another sheet's.
    borrowed_rolls: tuple[int, ...]
    view_index: int
    overruled: tuple[Overruled, ...]
    habits: frozenset[Habit]
    summed_rolls: tuple[int, ...]


@dataclass(frozen=True)
class Settled:
    """How a saved sheet was left. Nobody has given new evidence about this sheet since."""

    # `None` for a sheet that has no photo, and for one from a release that kept no marks.
    marks: SettledMarks | None
    # The total, if the sheet was `scored`.
    total: int | None
    # True if nobody has given new evidence about any other sheet at its table either.
    is_table_unchanged: bool


@dataclass(frozen=True)
class Failure:
    """Why an input gave no sheet."""

    reason: Text


@dataclass(frozen=True)
class Entry:
    source: str
    content: Scan | Typed | Failure
    player: str | None = None
    answers: Answers = field(default_factory=dict)
    # The turns that the player does not remember, which are not asked about again.
    forgotten: frozenset[int] = frozenset()
    # Photos that were given as this sheet's, and are of another.
    strangers: tuple[str, ...] = ()
    # Where players are known by more than their names.
    player_id: str | None = None
    # Which of its file's sheets this is, from 1. `None` if the file has only one.
    place_in_file: int | None = None
    # A photographed sheet gets this when it comes in, and keeps it in every saved result. A typed game has none.
    identity: str | None = None
    settled: Settled | None = None

    @property
    def is_in_a_finished_game(self) -> bool:
        """Whether the sheet was saved as `scored`, and its table has had no new evidence since."""
        if not (self.settled and self.settled.is_table_unchanged):
            return False
        # The first releases saved neither marks nor totals. Their games get no kind of question that is newer.
        return self.settled.total is not None or self.settled.marks is None

    @property
    def failure(self) -> Text | None:
        return self.content.reason if isinstance(self.content, Failure) else None

    def clear_marks(self, view_index: int = 0) -> Answers:
        """What is plainly on the sheet, whatever was answered: at least its clear rolls and scores."""
        if isinstance(self.content, Scan):
            from village.reading.marks.written_numbers import written_on

            return written_on(self.content, view_index).clear
        return self.content.game.marks() if isinstance(self.content, Typed) else {}

    def written_rolls(self) -> Rolls:
        """The dice that are plainly on the sheet, or were given for it."""
        marks = {**self.clear_marks(), **self.answers}
        values = (marks.get(Mark(Field.ROLL, turn)) for turn in TURNS)
        return tuple(value if isinstance(value, Roll) else None for value in values)

    def without_rolls(self) -> Entry:
        """Without the answers about its dice."""
        kept = {mark: value for mark, value in self.answers.items() if mark.field is not Field.ROLL}
        return replace(self, answers=kept)

    def answered(self, answers: Answers) -> Entry:
        """With these answers too, in place of any earlier ones about the same marks."""
        return replace(self, answers={**self.answers, **answers})


def printable(text: str) -> str:
    """Text from a user, without the characters that steer a terminal or cannot be encoded."""
    steering = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
    return "".join(
        "\ufffd" if unicodedata.category(c) in ("Cc", "Cs") or c in steering else c for c in text
    )


def name_key(name: str) -> str:
    """Anna and "anna" are one name."""
    return unicodedata.normalize("NFKC", name).casefold()


def short(name: str) -> str:
    return printable(name[:MAX_NAME_LENGTH])
