"""Decides when a better photo would help a sheet, and when it is less trouble than the questions.

The scanner gives advice on every poor photo, but most poor photos still read right. So we pass its
advice on only if the reading shows that the photo has done harm.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from village.game.marks import Game, Mark
from village.game.rules import DRAWINGS_AFTER, SETUP, TURNS
from village.reading.mark_classes import Cover, Shape
from village.reading.scan import PhotoAdvice, Scan
from village.reading.sheet_reading import Reading, count_single_answers
from village.table.entry import Entry
from village.words import Text

# If a poor photo leaves at least this many marks unread, a new photo is less trouble than a
# question about each of them.
MARKS_WORTH_A_RETAKE = 3
# A drawing is visible if its cell has less than this probability of being blank. The limit is low,
# because a cell whose drawing has vanished from the photo may not look wholly blank: it may still
# show a few specks, or its turn number.
VISIBLE_BLANK_PROBABILITY = 0.05


def retake_advice(entry: Entry, reading: Reading) -> Text | None:
    """Return advice on taking the photo again, if we should show that in place of our questions.

    A person who has begun to answer the questions has chosen to go on with this photo, so we no
    longer ask for a new one.
    """
    scan = entry.content
    if not isinstance(scan, Scan) or count_single_answers(entry.answers):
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

    # Glare or a hard pencil can hide many drawings in a photo that is otherwise good.
    seems_unfinished = reading.breakdown.last_turn < _last_turn_with_a_score(reading.game)
    if seems_unfinished and _lost_drawings(scan, reading) >= MARKS_WORTH_A_RETAKE:
        return Text("error.advice_faint")
    return None


def advice_in_passing(scan: Scan, reading: Reading) -> Text | None:
    """Return the scanner's advice, if the poor photo may have caused any trouble in the reading.

    This advice is shown as a note beside the result, when we do not ask for a new photo.
    """
    if scan.advice is PhotoAdvice.COLOUR:
        return scan.advice.text if _lost_drawings(scan, reading) else None
    breakdown = reading.breakdown
    has_trouble = reading.doubts or breakdown.missing_rolls or breakdown.rule_breaks
    return scan.advice.text if scan.advice and has_trouble else None


def believable_covers(scan: Scan, reading: Reading) -> Mapping[Mark, Cover]:
    """Return what hides each hidden mark, leaving out the covers that we may have imagined.

    In a blurred or tiny photo, a smeared line can look like a pencil, and a faded line like glare.
    So in such a photo we believe only that a mark is beyond the photo's edge.
    """
    covers = scan.views[reading.view_index].covers
    if not (scan.advice and scan.advice.is_for_blur):
        return covers
    return {mark: cover for mark, cover in covers.items() if cover is Cover.EDGE}


def _lost_drawings(scan: Scan, reading: Reading) -> int:
    """Return how many of the drawings that the sheet should have cannot be seen in its photo.

    For example, a black-and-white scan can lose drawings in a pale colour. The result is 0 if the
    sheet makes sense with only the drawings that we see: the game may still be in play, or the
    player may have misunderstood a rule and never drawn a bonus.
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
