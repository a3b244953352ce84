"""The sentences that tell a player what a total rests on. Records and all reports share them."""

from __future__ import annotations

from village.game.marks import Field, Mark
from village.scoring.breakdown import Basis, Breakdown
from village.table.claims import Assurance
from village.table.result import Result
from village.words import Text, listing


def span(bounds: tuple[int, int] | None) -> str:
    """Return a range of points as text: "52–60", or "60" if its ends meet, or "?" if unknown."""
    if bounds is None:
        return "?"
    low, high = bounds
    return str(low) if low == high else f"{low}–{high}"


def basis_texts(result: Result) -> list[Text]:
    """Return sentences on what the total rests on, and on which turns are proved or trusted."""
    breakdown = result.breakdown
    if not breakdown or not breakdown.turns:
        return []
    texts = []
    if basis := _basis_text(result, breakdown):
        texts.append(basis)
    if breakdown.audit_failed and breakdown.total_range:
        texts.append(Text("report.without_scores", range=span(breakdown.total_range)))
    return texts + trust_texts(result)


def trust_texts(result: Result) -> list[Text]:
    """Return sentences on the scores and the worked-out rolls that we take on trust, if any."""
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
    """Return the one sentence that names the total's basis, or `None` if no sentence is true."""
    if breakdown.audit_failed:
        if breakdown.total is None:
            return None
        return Text("report.basis_audit_failed")
    if breakdown.total_range is None:
        return None

    low, high = breakdown.total_range
    if breakdown.total is None or low < high:
        key = "report.basis_open_dice" if breakdown.inferred_rolls else "report.basis_open"
        return Text(key, range=span(breakdown.total_range))

    counts_in_a_wrong_way = any(
        not misunderstanding.breaks_a_rule for misunderstanding in breakdown.misunderstandings
    )
    if breakdown.basis is Basis.WRITTEN and counts_in_a_wrong_way:
        # The usual sentence says that the player's scores fit the village, and these scores do not.
        return None
    if breakdown.basis is Basis.TURNS:
        if result.view and result.view.history:
            return Text("report.basis_photos")
        if not _has_turn_numbers_on_the_sheet(result):
            return Text("report.basis_answers")
    return Text(f"report.basis_{breakdown.basis}")


def _has_turn_numbers_on_the_sheet(result: Result) -> bool:
    """Whether any turn number comes from the sheet itself, and not from a person's answer."""
    if not result.game:
        return False
    return any(
        turn is not None and Mark(Field.TURN, cell) not in result.entry.answers
        for cell, turn in enumerate(result.game.turns)
    )


def remarks(result: Result) -> list[Text]:
    """Return the sheet's notes, after the sentences on what we checked and what we trusted.

    This is for an output, such as a record, that does not show `basis_texts` on their own.
    """
    is_audited = result.breakdown and result.breakdown.basis is Basis.WRITTEN
    texts = basis_texts(result) if is_audited else trust_texts(result)
    return [*texts, *result.notes]


def whose_question(result: Result) -> Text | None:
    """Return the question of whose sheet this is, or `None` unless several players claim it."""
    if not result.claimants:
        return None
    names = [claimant.name for claimant in result.claimants]
    return Text("report.ask_whose", names=listing(names))
