"""What a total rests on, in words. The record and every report share these sentences."""

from __future__ import annotations

from village.game.marks import Field, Mark
from village.scoring.breakdown import Basis, Breakdown
from village.table.claims import Assurance
from village.table.result import Result
from village.words import Text, listing


def span(bounds: tuple[int, int] | None) -> str:
    return (
        "?"
        if bounds is None
        else str(bounds[0])
        if bounds[0] == bounds[1]
        else f"{bounds[0]}–{bounds[1]}"
    )


def basis_texts(result: Result) -> list[Text]:
    """What the total rests on, and which of its turns are proved or taken on trust."""
    breakdown = result.breakdown
    if not breakdown or not breakdown.turns:
        return []
    texts = [_basis_text(result, breakdown)]
    if breakdown.audit_failed and breakdown.total_range:
        texts.append(Text("report.without_scores", range=span(breakdown.total_range)))
    return [*filter(None, texts), *trust_texts(result)]


def trust_texts(result: Result) -> list[Text]:
    """Empty if every turn is proved."""
    if not (result.game and result.breakdown and result.breakdown.turns):
        return []
    texts = []
    if trusted := result.trusted_turns:
        if proved := result.proved_turns:
            texts.append(Text("report.turns_proved", turns=listing(proved), count=len(proved)))
        texts.append(Text("report.turns_trusted", turns=listing(trusted), count=len(trusted)))
    if result.assurance is Assurance.WORKED_OUT:
        unchecked = [
            turn for turn in result.breakdown.inferred_rolls if result.game.scores[turn] is None
        ]
        texts.append(Text("report.unchecked_rolls", turns=listing(unchecked), count=len(unchecked)))
    return texts


def _basis_text(result: Result, breakdown: Breakdown) -> Text | None:
    if breakdown.audit_failed:
        return Text("report.basis_audit_failed") if breakdown.total is not None else None
    if breakdown.total_range is None:
        return None
    if breakdown.total is None or breakdown.total_range[0] < breakdown.total_range[1]:
        key = "report.basis_open_dice" if breakdown.inferred_rolls else "report.basis_open"
        return Text(key, range=span(breakdown.total_range))
    if breakdown.basis is Basis.WRITTEN and not all(
        found.breaks_a_rule for found in breakdown.misunderstandings
    ):
        return None
    if breakdown.basis is Basis.TURNS and result.view and result.view.history:
        return Text("report.basis_photos")
    if breakdown.basis is Basis.TURNS and not _has_own_turn_numbers(result):
        return Text("report.basis_answers")
    return Text(f"report.basis_{breakdown.basis}")


def _has_own_turn_numbers(result: Result) -> bool:
    """Whether any is on the sheet, and was not only given as an answer."""
    turns = enumerate(result.game.turns if result.game else ())
    return any(
        turn is not None and Mark(Field.TURN, cell) not in result.entry.answers
        for cell, turn in turns
    )


def remarks(result: Result) -> list[Text]:
    """The notes, for a report that does not otherwise say what its totals rest on."""
    is_audited = result.breakdown and result.breakdown.basis is Basis.WRITTEN
    return [*(basis_texts(result) if is_audited else trust_texts(result)), *result.notes]


def whose_question(result: Result) -> Text | None:
    names = [claimant.name for claimant in result.claimants]
    return Text("report.ask_whose", names=listing(names)) if names else None
