"""The words about the whole sheet, on the page that a teacher hands back to the player.

A child reads that page on paper, and cannot answer or correct anything. So the page asks no
question, and names no option of the program.
"""

from __future__ import annotations

from collections.abc import Iterator

from village.game.board import CELL_NAMES
from village.game.marks import Field, Mark
from village.game.rules import TURNS
from village.reports import phrases
from village.scoring.findings import Finding, Slip
from village.table.claims import Assurance
from village.table.result import Result
from village.words import Text, listing


def slips_for_paper(result: Result) -> list[Finding]:
    """Return the slips that are sure enough to print, since a printed page cannot be corrected.

    We leave out a slip about a mark that we may have misread. And if the dice do not fit the
    village, we may have the wrong dice, which is no slip by the player.
    """
    assert result.breakdown
    in_question = {question.mark for question in result.doubts if not question.on_order}
    return [
        slip
        for slip in result.breakdown.slips
        if slip.kind is not Slip.DICE and in_question.isdisjoint(_marks_behind(slip))
    ]


def _marks_behind(slip: Finding) -> Iterator[Mark]:
    """Yield the marks whose misreading could by itself have made this slip appear."""
    if slip.cell:
        cell = CELL_NAMES.index(slip.cell)
        yield from (Mark(Field.DRAWING, cell), Mark(Field.TURN, cell))
    for turn in slip.turns:
        yield from (Mark(Field.ROLL, turn), Mark(Field.SCORE, turn))
    if slip.kind in (Slip.SQUARES, Slip.TOTAL):
        yield Mark(Field.SQUARES)
    if slip.kind is Slip.TOTAL:
        yield Mark(Field.TOTAL)
        yield from (Mark(Field.SCORE, turn) for turn in TURNS)


def verdict_for_the_player(result: Result) -> Text:
    """Return praise for a sheet that we found right, and otherwise say how the sheet stands."""
    assert result.game and result.breakdown
    if slips := slips_for_paper(result):
        return Text("report.paper_slips", count=len(slips))
    if result.estimate and not result.doubts:
        return Text("report.paper_estimate")
    if not result.assurance:
        return Text("report.paper_not_checked")
    if None in result.game.scores[1:]:
        return Text("report.praise_built")
    is_recounted = result.assurance is Assurance.COUNTED
    return Text("report.praise_counted" if is_recounted else "report.praise_adds_up")


def deserves_a_star(result: Result) -> bool:
    return bool(result.assurance and result.breakdown and not result.breakdown.slips)


def small_print(result: Result) -> list[Text]:
    """Return the sentences that keep the total from looking surer than it is."""
    assert result.breakdown
    texts = []
    if slips_for_paper(result) and (result.doubts or result.claimants):
        texts.append(Text("report.paper_not_checked"))
    elif result.breakdown.audit_failed and result.assurance:
        texts.append(Text("report.basis_audit_failed"))
    # The sentence says "we took your word", so it must not name a turn that we show as miscounted.
    # That can happen when the player misunderstood how to count.
    trusted = sorted(set(result.trusted_turns) - phrases.miscounted_turns(result))
    if result.breakdown.turns and trusted:
        texts.append(Text("report.turns_trusted", turns=listing(trusted), count=len(trusted)))
    return texts
