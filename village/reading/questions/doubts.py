"""Finds the doubts about the likeliest game that no rival within the margin would reveal.

Each `from_...` function looks for one kind of doubt. They all take the same two arguments, so that
reconstruct.py can call them in a loop.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from village.game.board import BASIC, CELL_NAMES, CELLS, PROJECTS, SQUARE_POINTS
from village.game.marks import Field, Game, Mark
from village.game.rules import SETUP
from village.reading.candidates import Candidate
from village.reading.costs import Costs
from village.reading.mark_classes import Shape
from village.reading.marks.drawing_costs import EMPTY, MEANINGS, Drawings
from village.reading.marks.likeness import log_odds_alike, nearness
from village.reading.questions.rivals import RivalScorer
from village.reading.sheet_reading import Doubt, Habit, NumberCosts, cheapest
from village.scoring.breakdown import Breakdown
from village.scoring.evidence import BREAK
from village.scoring.findings import Slip


def from_unnamed_signs(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields one doubt for each sign of the player's own, on a sheet that has no dice.

    Without dice, only the player can say what such a sign means. We ask about the most typical
    drawing of the sign, and the answer settles the other drawings too.
    """
    if score(likeliest.game).turns:
        return
    sheet = likeliest.hypothesis.sheet
    drawings = sheet.drawings
    cells = likeliest.game.village.cells
    comparable_cells = [cell for cell in CELLS if drawings.comparable[cell]]
    for project in PROJECTS:
        group = [cell for cell in comparable_cells if cells[cell] is project]
        if not group or not _is_own_sign(group, drawings):
            continue
        marks = [Mark(Field.DRAWING, cell) for cell in group]
        if any(mark in sheet.answers for mark in marks):
            continue
        typical_cell = _most_typical(group, drawings)
        other_projects = [other for other in PROJECTS if other is not project]
        yield Doubt(
            mark=Mark(Field.DRAWING, typical_cell),
            options=(project, *other_projects),
            alike=tuple(cell for cell in group if cell != typical_cell),
        )


def _is_own_sign(group: list[int], drawings: Drawings) -> bool:
    """Returns whether these cells mostly hold a line or a sign of the player's own."""
    shapes = drawings.shapes[group]
    probabilities = shapes[:, Shape.SIGN] + shapes[:, Shape.LINE]
    return bool(probabilities.mean() > 0.5)


def _most_typical(group: list[int], drawings: Drawings) -> int:
    """Returns the cell whose drawing is most like the whole group."""
    alike = drawings.alike[np.ix_(group, group)]
    index = int(alike.sum(1).argmax())
    return group[index]


def from_clear_ink(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields a doubt for each drawing that was read against clear ink.

    We never do that without asking, however strongly the rest of the sheet supports the reading.
    """
    hypothesis = likeliest.hypothesis
    for cell, project in enumerate(likeliest.game.village.cells):
        ink = hypothesis.ink[cell]
        if ink.get(project, inf) > hypothesis.sheet.costs.wide_margin:
            yield Doubt(Mark(Field.DRAWING, cell), (project, cheapest(ink)))


def from_setup(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields a doubt for each setup drawing that may be another project, with another total.

    The dice do not say which projects the setup has. We have only the ink to go by, so the ink of a
    setup drawing must be clearer than the ink of other drawings.
    """
    game = likeliest.game
    if not score(game).turns:
        return
    hypothesis = likeliest.hypothesis
    wide_margin = hypothesis.sheet.costs.wide_margin
    for cell in game.village.drawn():
        is_setup_by_number = game.turns[cell] == SETUP
        is_setup_by_photos = game.windows[cell] == (SETUP, SETUP)
        if not is_setup_by_number and not is_setup_by_photos:
            continue
        mark = Mark(Field.DRAWING, cell)
        project = game.village.cells[cell]
        readings = hypothesis.evidence.drawings[cell]
        for other in BASIC:
            if other is project or readings.get(other, inf) >= wide_margin:
                continue
            if _may_change_the_total(game, game.with_mark(mark, other), score):
                yield Doubt(mark, (project, other))


def _may_change_the_total(game: Game, rival: Game, score: RivalScorer) -> bool:
    """Returns whether the rival has another total and no more slips, or is too costly to score."""
    if not score.can_afford(rival):
        return True
    if score.slips(rival) > score.slips(game):
        return False
    return not score.same_total(game, rival)


def from_split_signs(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields doubts where several drawings of one project clearly look like another project.

    A single stray drawing shows up as a rival game. But two stray drawings that look alike support
    each other's reading, so the search may find no rival for either of them.
    """
    sheet = likeliest.hypothesis.sheet
    village = likeliest.game.village
    labels = np.array([MEANINGS.index(project) for project in village.cells])
    groups = nearness(sheet.drawings.distances(labels), sheet.drawings.members(labels))
    # (cells, projects): the log-odds that a cell has the same sign as a project's other drawings.
    alike = log_odds_alike(groups.mean)[:, :EMPTY]
    strays = []
    for cell in village.drawn():
        nearest_label = int(alike[cell].argmax())
        like_nearest = alike[cell, nearest_label]
        lead_over_own = like_nearest - alike[cell, labels[cell]]
        # A stray clearly looks like another project, and clearly more so than like its own.
        if min(like_nearest, lead_over_own) > sheet.costs.plainly_alike:
            options = village.cells[cell], MEANINGS[nearest_label]
            strays.append(Doubt(Mark(Field.DRAWING, cell), options))
    counts = Counter(stray.options for stray in strays)
    return (stray for stray in strays if counts[stray.options] > 1)


def from_wrong_turn_numbers(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields a doubt for each turn number that breaks a rule.

    A sheet has some twenty small digits that we could misread, so we always ask before blaming.
    """
    game = likeliest.game
    for finding in score(game).rule_breaks:
        if finding.kind is Slip.TURN_NUMBER and finding.cell:
            cell = CELL_NAMES.index(finding.cell)
            yield Doubt(Mark(Field.TURN, cell), (game.turns[cell], finding.turn))


class _Miscount(NamedTuple):
    """A written number that seems to be wrong."""

    mark: Mark
    readings: NumberCosts
    # The number that the player should have written, if we know it.
    right: int | None


def from_miscounts(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields doubts about numbers that seem to be miscounted, but that we may have misread.

    If the ink could be the right number, or the written total is right, the right number is the
    first option. Otherwise we ask only about a number that is far off, with the written number as
    the first option.
    """
    game = likeliest.game
    sheet = likeliest.hypothesis.sheet
    breakdown = score(game)
    has_total = game.total is not None
    is_total_right = has_total and game.total == breakdown.total
    is_total_misadded = any(finding.kind is Slip.TOTAL for finding in breakdown.miscounts)
    if has_total and not is_total_right and not is_total_misadded:
        # The written total is the sum of the wrong numbers as we read them. So we did not misread
        # them, and the player really miscounted.
        return

    miscounts = _miscounts(likeliest, breakdown)
    # We ask about only one number that is far off. Once the player has confirmed a wrong number,
    # we believe the other wrong numbers too.
    may_ask_if_far_off = not any(miscount.mark in sheet.answers for miscount in miscounts)
    for mark, readings, right in miscounts:
        written = game.marks()[mark]
        if right in (None, written) or not isinstance(written, int) or mark in sheet.answers:
            continue
        may_be_misread = readings.get(right, inf) < BREAK + sheet.costs.innocent_number
        if may_be_misread or is_total_right:
            yield Doubt(mark, (right, written))
        elif may_ask_if_far_off and _is_far_off(mark, written - right, sheet.costs):
            may_ask_if_far_off = False
            yield Doubt(mark, (written, right))


def _miscounts(likeliest: Candidate, breakdown: Breakdown) -> list[_Miscount]:
    """Returns the wrong numbers. The total is included only if no other number is wrong."""
    hypothesis = likeliest.hypothesis
    sheet = hypothesis.sheet
    scores = sheet.scores if Habit.OTHER_SCORES in hypothesis.habits else hypothesis.scores
    miscounts = []
    for finding in breakdown.miscounts:
        for turn in finding.turns:
            right = breakdown.turn_scores[turn - 1]
            miscounts.append(_Miscount(Mark(Field.SCORE, turn), scores[turn], right))
    kinds = {finding.kind for finding in breakdown.miscounts}
    if Slip.SQUARES in kinds:
        miscounts.append(_Miscount(Mark(Field.SQUARES), sheet.squares, breakdown.square_points))
    if kinds == {Slip.TOTAL}:
        miscounts.append(_Miscount(Mark(Field.TOTAL), sheet.total, breakdown.total))
    return miscounts


def _is_far_off(mark: Mark, error: int, costs: Costs) -> bool:
    """Returns whether a number is wrong by more than an ordinary slip would explain."""
    if mark.field is not Field.SCORE and error % SQUARE_POINTS == 0:
        # Forgetting a square or a carry makes an error of 10 points, but it is an ordinary slip.
        return False
    return abs(error) > costs.largest_miscount


def from_an_unclear_total(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields a doubt for each score that we may have misread together with the written total.

    Without turn numbers, the written total is our main check on the scores. But a total that may
    be 52 or 57 cannot check a score that may be 1 or 6, because either pair adds up. Such a score
    must have clearer ink than usual.
    """
    game = likeliest.game
    if game.total is None or score(game).order_is_known:
        return
    hypothesis = likeliest.hypothesis
    sheet = hypothesis.sheet
    for other_total, total_cost in sheet.total.items():
        if other_total is None or other_total == game.total or total_cost >= sheet.costs.margin:
            continue
        for turn, written in enumerate(game.scores):
            if written is None:
                continue
            other_score = written + other_total - game.total
            score_cost = hypothesis.scores[turn].get(other_score, inf)
            if total_cost + score_cost >= sheet.costs.wide_margin:
                continue
            mark = Mark(Field.SCORE, turn)
            rival = replace(game.with_mark(mark, other_score), total=other_total)
            if _may_change_the_total(game, rival, score):
                yield Doubt(mark, (written, other_score))


def from_gaps_in_a_list(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields a doubt for each gap in a handwritten list of scores, if the total rests on the list.

    A gap may be a figure that we missed. It may also mean that we matched the other scores to the
    wrong turns.
    """
    game = likeliest.game
    breakdown = score(game)
    listed_marks = likeliest.hypothesis.sheet.view.places
    if not any(mark.field is Field.SCORE for mark in listed_marks):
        return
    if breakdown.total is None or breakdown.order_is_known or game.total == breakdown.total:
        return
    scores = zip(game.scores[1:], breakdown.turn_scores, strict=True)
    for turn, (written, counted) in enumerate(scores, start=1):
        if written is None and counted is not None:
            yield Doubt(Mark(Field.SCORE, turn), (None, counted))


def from_rubbed_out(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Yields a doubt for each drawing that stood through several turns and was then rubbed out.

    Such a drawing may have scored in those turns, so we do not ignore it without asking.
    """
    history = likeliest.hypothesis.sheet.view.history
    if not history:
        return
    for old in history.rubbed_out:
        project = likeliest.game.village.cells[old.cell]
        if old.first_turn < old.last_turn and project is not old.project:
            yield Doubt(Mark(Field.DRAWING, old.cell), (project, old.project))


# The order matters. If two kinds raise a doubt about the same mark, the player is offered the
# options of the earlier kind.
KINDS = (
    from_clear_ink,
    from_setup,
    from_split_signs,
    from_wrong_turn_numbers,
    from_miscounts,
    from_an_unclear_total,
    from_gaps_in_a_list,
    from_rubbed_out,
)


def unclear_drawings(
    likeliest: Candidate, margin: float, also_cells: frozenset[str | None] = frozenset()
) -> list[Doubt]:
    """Returns a doubt for each unclear drawing, with the least clear drawing first.

    A drawing is unclear if another reading costs less than `margin` more than the chosen reading.
    The cells named in `also_cells`, such as "B4", are included if they have any other reading.
    """
    lead_by_doubt = {}
    for cell, readings in enumerate(likeliest.hypothesis.evidence.drawings):
        project = likeliest.game.village.cells[cell]
        others = [other for other in readings if other is not project]
        if not others:
            continue
        runner_up = others[0]
        lead = readings[runner_up] - readings.get(project, inf)
        if lead < margin or CELL_NAMES[cell] in also_cells:
            doubt = Doubt(Mark(Field.DRAWING, cell), (project, runner_up))
            lead_by_doubt[doubt] = lead
    return sorted(lead_by_doubt, key=lead_by_doubt.__getitem__)
