"""What a page that is handed back says about the whole sheet.

A child reads that page on paper, and cannot answer or correct anything. So the page asks no
question, and names no option of the program.
"""

from __future__ import annotations

from village.reports import phrases
from village.scoring.findings import Slip
from village.table.claims import Assurance
from village.table.result import Result
from village.words import Text, listing


def verdict_for_the_player(result: Result) -> Text:
    """Return praise for a sheet that we found right, and otherwise say how the sheet stands."""
    assert result.game and result.breakdown
    slips = [slip for slip in result.breakdown.slips if slip.kind is not Slip.DICE]
    if slips:
        return Text("report.paper_slips", count=len(slips))
    if result.estimate and not result.doubts:
        return Text("report.paper_estimate")
    if not result.assurance:
        return Text("report.paper_not_checked")
    if result.assurance is not Assurance.COUNTED or None in result.game.scores[1:]:
        has_a_count = None not in result.game.scores[1:]
        return Text("report.praise_adds_up" if has_a_count else "report.praise_built")
    return Text("report.praise_counted")


def deserves_a_star(result: Result) -> bool:
    return bool(result.assurance and result.breakdown and not result.breakdown.slips)


def small_print(result: Result) -> list[Text]:
    """Return the sentences that keep the total from looking surer than it is."""
    assert result.breakdown
    texts = []
    if result.breakdown.slips and (result.doubts or result.claimants):
        texts.append(Text("report.paper_not_checked"))
    if result.breakdown.audit_failed and result.total is not None:
        texts.append(Text("report.basis_audit_failed"))
    # A score that follows from a misunderstanding is trusted only for the order that it shows.
    trusted = sorted(set(result.trusted_turns) - phrases.miscounted_turns(result))
    if result.breakdown.turns and trusted:
        texts.append(Text("report.turns_trusted", turns=listing(trusted), count=len(trusted)))
    return texts
