"""Decides when a better photo would help a sheet, and when it is less trouble than the questions.

The scanner gives advice on every poor photo, but most poor photos still read right. So we pass its
advice on only if the reading shows that the photo has done harm.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from village.game.marks import Field, Game, Mark
from village.game.rules import DRAWINGS_AFTER, LAST_TURN, SETUP, TURNS
from village.reading.mark_classes import Cover, Shape
from village.reading.scan import PhotoAdvice, Scan
from village.reading.sheet_reading import Answers, Reading
from village.table.entry import Entry
from village.words import Text

# If a poor photo leaves at least this many marks unread, a new photo is less trouble than a
# question about each of them.
MARKS_WORTH_A_RETAKE = 3
# A drawing is visible if its cell has less than this probability of being blank. The limit is low,
# because a cell that has lost its drawing may keep a few specks, or its turn number.
VISIBLE_BLANK_PROBABILITY = 0.05


def retake_advice(entry: Entry, reading: Reading) -> Text | None:
    """Return how to take the sheet's photo again, if we should ask for that in place of answers.

    A person who has begun to answer has chosen to go on with this photo, and is not asked again.
    """
    scan = entry.content
    if not isinstance(scan, Scan) or _has_begun_to_answer(entry.answers):
        return None
    # A question about what a player's own sign means would be the same with any photo.
    unclear_marks = [doubt.mark for doubt in reading.doubts if not doubt.alike]
    if scan.advice is PhotoAdvice.COLOUR:
        if _lost_drawings(scan, reading) >= MARKS_WORTH_A_RETAKE:
            return scan.advice.text
    elif scan.advice and (len(unclear_marks) >= MARKS_WORTH_A_RETAKE or reading.hard_to_read):
        return scan.advice.text

    covers = believable_covers(scan, reading)
    hidden = Counter(covers[mark] for mark in unclear_marks if mark in covers)
    if hidden.total() >= MARKS_WORTH_A_RETAKE:
        commonest_cover, _ = hidden.most_common(1)[0]
        return Text("error.advice_uncover", cover=commonest_cover.text)
    return None


def advice_in_passing(scan: Scan, reading: Reading) -> Text | None:
    """Return the scanner's advice for a note, if the photo may have caused some lesser trouble."""
    if scan.advice is PhotoAdvice.COLOUR:
        return scan.advice.text if _lost_drawings(scan, reading) else None
    breakdown = reading.breakdown
    has_trouble = reading.doubts or breakdown.missing_rolls or breakdown.rule_breaks
    return scan.advice.text if scan.advice and has_trouble else None


def believable_covers(scan: Scan, reading: Reading) -> Mapping[Mark, Cover]:
    """Return what hides each hidden mark, without the things that blur may have made us imagine."""
    covers = scan.views[reading.view_index].covers
    if not (scan.advice and scan.advice.is_for_blur):
        return covers
    return {mark: cover for mark, cover in covers.items() if cover is Cover.EDGE}


def _has_begun_to_answer(answers: Answers) -> bool:
    """Whether a person has settled a single mark. A whole list of dice or scores does not count."""
    counts = Counter(mark.field for mark in answers)
    return any(
        field not in (Field.ROLL, Field.SCORE) or count < LAST_TURN
        for field, count in counts.items()
    )


def _lost_drawings(scan: Scan, reading: Reading) -> int:
    """Return how many of the drawings that the sheet should have cannot be seen in its photo.

    The result is 0 if the sheet makes sense without them. That is so for a game that is still in
    play, and for a player who misunderstood a rule and never drew a bonus.
    """
    breakdown = reading.breakdown
    turns_played = max(breakdown.last_turn, _last_turn_with_a_score(reading.game))
    stops_early = breakdown.last_turn < turns_played
    if breakdown.misunderstandings or not (reading.doubts or breakdown.rule_breaks or stops_early):
        return 0
    drawings = scan.views[reading.view_index].drawings
    visible = sum(
        drawing.probabilities[Shape.BLANK] < VISIBLE_BLANK_PROBABILITY for drawing in drawings
    )
    return max(0, DRAWINGS_AFTER[turns_played] - visible)


def _last_turn_with_a_score(game: Game) -> int:
    return max((turn for turn in TURNS if game.scores[turn] is not None), default=SETUP)
