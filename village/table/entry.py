"""One sheet as it comes to a table, before it is scored.

An entry keeps what was scanned or typed apart from what a person answered later. An answer can
therefore be changed or taken back without losing what the sheet says.
"""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field, replace

from village.game.marks import Field, Game, Mark, Rolls
from village.game.rules import TURNS, Roll
from village.limits import MAX_NAME_LENGTH
from village.reading.scan import Scan
from village.reading.sheet_reading import Answers, Doubt, Habit, Overruled
from village.words import Text

# These characters change the direction of the text after them, so they could scramble a report.
DIRECTION_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
# Control characters (Cc) can steer a terminal, and lone surrogates (Cs) cannot be encoded.
UNPRINTABLE_CATEGORIES = ("Cc", "Cs")


@dataclass(frozen=True)
class Typed:
    """A game that comes as values and not as a photo, such as a game from a saved record."""

    game: Game
    # The doubts that the record left open. A doubt is dropped when a person answers it. It is also
    # dropped if the record was edited so that the mark no longer has the doubt's first option,
    # which is the value that we read.
    unsure: tuple[Doubt, ...] = ()
    # The source of another photo of the same sheet, if the record names such a photo.
    same_sheet_as: str | None = None
    # True if the record says that its photo was hard to read. The sheet counts as hard to read for
    # as long as any of its doubts is open.
    hard_to_read: bool = False


@dataclass(frozen=True)
class SettledMarks:
    """What a photo was read as, once nothing on the sheet was in doubt any more.

    Apart from `borrowed_rolls`, each field is copied from the `Reading` field of the same name.
    """

    game: Game
    # The turns whose dice came from the table or from another sheet, and not from this sheet.
    borrowed_rolls: tuple[int, ...]
    view_index: int
    overruled: tuple[Overruled, ...]
    habits: frozenset[Habit]
    summed_rolls: tuple[int, ...]


@dataclass(frozen=True)
class Settled:
    """What a sheet of a saved table was last scored as, so that an upgrade does not change it.

    An entry has this only while nobody has given new evidence about the sheet. New evidence is a
    change to the sheet's photos, village or answers, or to the table's dice. A name is no evidence.
    """

    # This is `None` if the sheet has no photo, or if it was saved by an early release that did not
    # store marks.
    marks: SettledMarks | None
    # The sheet's total, or `None` if its status was not `scored`.
    total: int | None
    # True if nobody has given new evidence about any other sheet at the table either.
    is_table_unchanged: bool


@dataclass(frozen=True)
class Failure:
    """Why an input gave no sheet."""

    reason: Text


@dataclass(frozen=True)
class Entry:
    """One sheet to score, or one input that gave no sheet."""

    # Where the sheet came from. On the command line, this is the path of its file.
    source: str
    content: Scan | Typed | Failure
    player: str | None = None
    answers: Answers = field(default_factory=dict)
    # The turns that the player does not remember. We do not ask about these turns again.
    forgotten: frozenset[int] = frozenset()
    # The sources of photos that were given as photos of this sheet, but show another sheet.
    strangers: tuple[str, ...] = ()
    # The web page gives each player an id, which tells apart two players of the same name.
    player_id: str | None = None
    # The sheet's number within its file, counted from 1, or `None` if the file has only one sheet.
    place_in_file: int | None = None
    # An id by which we recognise the sheet if it comes again, for example in a record. Every sheet
    # in a photo has an id, and so has every sheet on the web page. A record keeps the id, but a
    # record that a person wrote, or that an early release wrote, has none.
    identity: str | None = None
    settled: Settled | None = None
    # The table's rolls as this sheet followed them, if it followed a roll that was later changed.
    # The sheet is scored with these rolls, and is still ranked in the table's game.
    followed_rolls: Rolls | None = None
    # The player took this many hints while playing on the screen.
    hints: int = 0

    @property
    def is_in_a_finished_game(self) -> bool:
        """Whether the sheet was saved as `scored`, and its table has had no new evidence since."""
        if not (self.settled and self.settled.is_table_unchanged):
            return False
        # The first releases saved neither marks nor totals. Their sheets count as finished too, so
        # that we do not reopen their games with a kind of question that was added later.
        return self.settled.total is not None or self.settled.marks is None

    @property
    def failure(self) -> Text | None:
        return self.content.reason if isinstance(self.content, Failure) else None

    @property
    def printed_name(self) -> str | None:
        """The name in the code on the paper. The caller decides whether it names the player."""
        return self.content.printed_name if isinstance(self.content, Scan) else None

    def clear_marks(self, view_index: int = 0) -> Answers:
        """Return the marks that are clear on the sheet itself, ignoring any answers.

        For a photo, these are the rolls and scores whose ink is clear. For a typed game, these are
        all of its marks.
        """
        if isinstance(self.content, Scan):
            from village.reading.marks.written_numbers import written_on

            return written_on(self.content, view_index).clear
        if isinstance(self.content, Typed):
            return self.content.game.marks()
        return {}

    def written_rolls(self) -> Rolls:
        """Return the rolls that are clear on the sheet, or that a person gave for the sheet."""
        marks = {**self.clear_marks(), **self.answers}
        values = (marks.get(Mark(Field.ROLL, turn)) for turn in TURNS)
        return tuple(value if isinstance(value, Roll) else None for value in values)

    def without_rolls(self) -> Entry:
        """Return this entry without the answers about its dice."""
        other_answers = {
            mark: value for mark, value in self.answers.items() if mark.field is not Field.ROLL
        }
        return replace(self, answers=other_answers)

    def answered(self, answers: Answers) -> Entry:
        """Return this entry with more answers, which replace earlier answers for the same marks."""
        return replace(self, answers={**self.answers, **answers})


def printable(text: str) -> str:
    """Return a user's text with a placeholder for each character that is unsafe to print."""
    return "".join(
        "\N{REPLACEMENT CHARACTER}" if _is_unsafe_to_print(character) else character
        for character in text
    )


def _is_unsafe_to_print(character: str) -> bool:
    category = unicodedata.category(character)
    return category in UNPRINTABLE_CATEGORIES or character in DIRECTION_CONTROLS


def name_key(name: str) -> str:
    """Return the form in which names are compared, so that "Anna" and "anna" are the same name."""
    return unicodedata.normalize("NFKC", name).casefold()


def short(name: str) -> str:
    """Return a name that is cut to the longest length that we allow, and is safe to print."""
    return printable(name[:MAX_NAME_LENGTH])
