"""Writing a game record: the JSON edge on the way out."""

from __future__ import annotations

import json
import re
from typing import Any

from village.companion.entry import Result
from village.companion.questions import correction
from village.companion.record import RECORD_FORMAT
from village.scoring.board import CELL_NAMES, in_rows
from village.scoring.breakdown import Basis, Breakdown
from village.scoring.findings import Finding
from village.scoring.game import Game
from village.words import Lang, Text


def record(results: list[Result], lang: Lang) -> dict[str, Any]:
    return {"format": RECORD_FORMAT, "sheets": [_sheet(result, lang) for result in results]}


def dumps(value: dict[str, Any]) -> str:
    """Indented, with each list of numbers or cells on one line, so that it is easy to edit."""
    text = json.dumps(value, indent=1)
    item = r'(?:-?\d+|null|"[\w.?]{1,6}"|\[[\d, ]+\])'
    for _ in range(2):
        text = re.sub(
            rf"\[\n\s*({item}(?:,\n\s*{item})*)\n\s*\]", lambda found: f"[{' '.join(found[1].split())}]", text
        )
    return text + "\n"


def turn_letters(game: Game, breakdown: Breakdown) -> str:
    """A missing turn number is filled in only where the evidence fixes it, so that rescoring changes nothing."""
    deduced = (
        breakdown.basis is Basis.TURNS
        and breakdown.exhaustive
        and not (breakdown.rule_breaks or breakdown.miscounts)
        and not breakdown.missing_rolls
    )
    letters = ""
    for cell, (project, turn) in enumerate(zip(game.village.cells, game.turns, strict=True)):
        options = breakdown.turns_by_cell.get(cell, ())
        if turn is None and deduced and len(options) == 1:
            turn = options[0]
        letters += "." if project is None else "?" if turn is None else str(turn)
    return letters


def _sheet(result: Result, lang: Lang) -> dict[str, Any]:
    entry, game, breakdown = result.entry, result.game, result.breakdown
    sheet: dict[str, Any] = {"source": entry.source, "player": entry.player}
    if game is None or breakdown is None:
        assert isinstance(entry.content, Text)
        sheet |= {"status": result.status.value, "message": entry.content.say(lang)}
        unknown = dict.fromkeys(("basis", "turn_scores", "squares", "total", "total_range", "rank"))
        return sheet | unknown | {"doubts": [], "rule_breaks": [], "miscounts": [], "notes": []}

    def finding(found: Finding) -> dict[str, Any]:
        return {"kind": found.kind, "cell": found.cell, "turn": found.turn, "message": found.text.say(lang)}

    doubts = [
        {
            "kind": question.mark.field.value,
            "cell": question.mark.cell,
            "turn": question.mark.turn,
            "message": question.text.say(lang),
            "options": [correction(question.mark, option) for option in question.options],
        }
        for question in result.questions
    ]
    return sheet | {
        "rolls": [roll and list(roll) for roll in game.rolls],
        "village": str(game.village).split(),
        "turns": in_rows(turn_letters(game, breakdown)),
        "written_scores": list(game.scores[1:]),
        "written_squares": game.squares,
        "written_total": game.total,
        "unsure": [doubt["options"] for doubt, q in zip(doubts, result.questions, strict=True) if not q.on_order],
        "status": result.status.value,
        "basis": breakdown.basis.value,
        "turn_scores": list(breakdown.turn_scores),
        "squares": breakdown.square_points,
        "total": breakdown.total,
        "total_range": breakdown.total_range and list(breakdown.total_range),
        "rank": result.rank,
        "doubts": doubts,
        "rule_breaks": [finding(found) for found in breakdown.rule_breaks],
        "miscounts": [finding(found) for found in breakdown.miscounts],
        "notes": [note.say(lang) for note in result.notes],
        "breakdown": _turns(breakdown) if breakdown.order_is_known else None,
    }


def _turns(breakdown: Breakdown) -> list[dict[str, Any]]:
    return [
        {
            "turn": turn.number,
            "row": None if turn.row is None else turn.row.name,
            "built": [CELL_NAMES[cell] for cell in turn.built],
            "groups": [
                {
                    "project": group.project.word,
                    "cells": [CELL_NAMES[cell] for cell in group.cells],
                    "points": group.points,
                }
                for group in turn.groups
            ],
        }
        for turn in breakdown.turns
    ]
