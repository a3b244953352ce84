"""Doubts that no rival within the margin shows. Each function finds one kind, about the likeliest game."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from math import inf

import numpy as np

from village.game.board import BASIC, CELL_NAMES, CELLS, PROJECTS, SQUARE_POINTS
from village.game.marks import Field, Mark
from village.game.rules import SETUP
from village.reading.candidates import Candidate
from village.reading.mark_classes import Shape
from village.reading.marks.drawing_costs import EMPTY, MEANINGS
from village.reading.marks.likeness import log_odds_alike, nearness
from village.reading.questions.rivals import RivalScorer
from village.reading.sheet_reading import Doubt, Habit
from village.scoring.evidence import BREAK
from village.scoring.findings import Slip


def from_unnamed_signs(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Without dice, only the player can say what a sign of their own means. Each is asked about once."""
    if score(likeliest.game).turns:
        return
    sheet, cells = likeliest.hypothesis.sheet, likeliest.game.village.cells
    drawings = sheet.drawings
    for project in PROJECTS:
        group = [cell for cell in CELLS if cells[cell] is project and drawings.comparable[cell]]
        answered = any(Mark(Field.DRAWING, cell) in sheet.answers for cell in group)
        if (
            group
            and not answered
            and drawings.shapes[group][:, [Shape.SIGN, Shape.LINE]].sum(1).mean() > 0.5
        ):
            typical = group[int(drawings.alike[np.ix_(group, group)].sum(1).argmax())]
            others = tuple(other for other in PROJECTS if other is not project)
            rest = tuple(cell for cell in group if cell != typical)
            yield Doubt(Mark(Field.DRAWING, typical), (project, *others), rest)


def from_clear_ink(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """However much else speaks for it, a drawing is never read against clear ink without asking."""
    for cell, (ink, read) in enumerate(
        zip(likeliest.hypothesis.ink, likeliest.game.village.cells, strict=True)
    ):
        if ink.get(read, inf) > likeliest.hypothesis.sheet.costs.wide_margin:
            yield Doubt(Mark(Field.DRAWING, cell), (read, next(iter(ink))))


def from_setup(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """The dice do not say which projects the setup has. With only its ink to go by, a drawing there must be clearer."""
    game, hypothesis = likeliest.game, likeliest.hypothesis
    if not score(game).turns:
        return
    for cell in game.village.drawn():
        if game.turns[cell] != SETUP and game.windows[cell] != (SETUP, SETUP):
            continue
        mark, read, ink = (
            Mark(Field.DRAWING, cell),
            game.village.cells[cell],
            hypothesis.evidence.drawings[cell],
        )
        for project in BASIC:
            if project is read or ink.get(project, inf) >= hypothesis.sheet.costs.wide_margin:
                continue
            rival = game.with_mark(mark, project)
            if not score.can_afford(rival) or (
                score.slips(rival) <= score.slips(game) and not score.same_total(game, rival)
            ):
                yield Doubt(mark, (read, project))


def from_split_signs(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """Drawings that belong with another project's. One alone shows as a rival, but two can vouch for each other."""
    sheet, cells = likeliest.hypothesis.sheet, likeliest.game.village.cells
    labels = np.array([MEANINGS.index(project) for project in cells])
    groups = nearness(sheet.drawings.distances(labels), sheet.drawings.members(labels))
    alike = log_odds_alike(groups.mean)[:, :EMPTY]
    strays = []
    for cell in likeliest.game.village.drawn():
        other = int(alike[cell].argmax())
        lead = alike[cell, other] - alike[cell, labels[cell]]
        if min(alike[cell, other], lead) > sheet.costs.plainly_alike:
            strays.append(Doubt(Mark(Field.DRAWING, cell), (cells[cell], MEANINGS[other])))
    counts = Counter(stray.options for stray in strays)
    return (stray for stray in strays if counts[stray.options] > 1)


def from_wrong_turn_numbers(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """A sheet has some twenty small digits for us to misread, so a wrong one is never blamed without asking."""
    for found in score(likeliest.game).rule_breaks:
        if found.kind is Slip.TURN_NUMBER and found.cell:
            cell = CELL_NAMES.index(found.cell)
            yield Doubt(Mark(Field.TURN, cell), (likeliest.game.turns[cell], found.turn))


def from_miscounts(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """A miscount that a misreading could explain, with the right number first. Or one that is far off, as written."""
    hypothesis, game, result = likeliest.hypothesis, likeliest.game, score(likeliest.game)
    sheet, kinds = hypothesis.sheet, {found.kind for found in result.miscounts}
    total_is_right = game.total is not None and game.total == result.total
    # A total that adds up the wrong number, and not the right one, shows that it was read as the player meant it.
    if game.total is not None and not total_is_right and Slip.TOTAL not in kinds:
        return
    scores = sheet.scores if Habit.OTHER_SCORES in hypothesis.habits else hypothesis.scores
    suspects = [
        (Mark(Field.SCORE, turn), scores[turn], result.turn_scores[turn - 1])
        for found in result.miscounts
        for turn in found.turns
    ]
    if Slip.SQUARES in kinds:
        suspects.append((Mark(Field.SQUARES), sheet.squares, result.square_points))
    if kinds == {Slip.TOTAL}:
        suspects.append((Mark(Field.TOTAL), sheet.total, result.total))
    # Once the player has confirmed one number that is far off, the others are believed.
    asks_if_far_off = not any(mark in sheet.answers for mark, _, _ in suspects)
    for mark, readings, right in suspects:
        written = game.marks()[mark]
        if right is None or not isinstance(written, int) or mark in sheet.answers:
            continue
        # A square or a carry that was forgotten is 10 points, and yet an ordinary slip.
        in_tens = mark.field is not Field.SCORE and (written - right) % SQUARE_POINTS == 0
        if readings.get(right, inf) < BREAK + sheet.costs.innocent_number or total_is_right:
            yield Doubt(mark, (right, written))
        elif (
            asks_if_far_off and abs(written - right) > sheet.costs.largest_miscount and not in_tens
        ):
            asks_if_far_off = False
            yield Doubt(mark, (written, right))


def from_gaps_in_a_list(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """A gap in a list of scores may be a figure that we missed, or show that the others are out of step."""
    game, listed, result = (
        likeliest.game,
        likeliest.hypothesis.sheet.view.places,
        score(likeliest.game),
    )
    is_listed = any(mark.field is Field.SCORE for mark in listed)
    if not is_listed or result.total is None or result.order_is_known or game.total == result.total:
        return
    for turn, (written, counted) in enumerate(
        zip(game.scores[1:], result.turn_scores, strict=True), 1
    ):
        if written is None and counted is not None:
            yield Doubt(Mark(Field.SCORE, turn), (None, counted))


def from_rubbed_out(likeliest: Candidate, score: RivalScorer) -> Iterator[Doubt]:
    """A drawing that stood through several turns scored in them, so it is not written off without asking."""
    history = likeliest.hypothesis.sheet.view.history
    for gone in history.rubbed_out if history else ():
        now = likeliest.game.village.cells[gone.cell]
        if gone.first_turn < gone.last_turn and now is not gone.project:
            yield Doubt(Mark(Field.DRAWING, gone.cell), (now, gone.project))


# Where two kinds have a doubt about one mark, the earlier one's options are offered.
KINDS = (
    from_clear_ink,
    from_setup,
    from_split_signs,
    from_wrong_turn_numbers,
    from_miscounts,
    from_gaps_in_a_list,
    from_rubbed_out,
)


def unclear_drawings(
    likeliest: Candidate, limit: float, also: frozenset[str | None] = frozenset()
) -> list[Doubt]:
    """Those with another reading that costs less than `limit` more, and those `also` named. The least clear first."""
    found = []
    for cell, ink in enumerate(likeliest.hypothesis.evidence.drawings):
        read = likeliest.game.village.cells[cell]
        others = [project for project in ink if project is not read]
        if others:
            lead = ink[others[0]] - ink.get(read, inf)
            if lead < limit or CELL_NAMES[cell] in also:
                found.append((lead, Doubt(Mark(Field.DRAWING, cell), (read, others[0]))))
    return [doubt for _, doubt in sorted(found, key=lambda pair: pair[0])]
