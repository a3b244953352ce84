"""A scored table for a spreadsheet: one row a sheet."""

from __future__ import annotations

import csv
import io

from village.reports import phrases
from village.scoring.rules import TURNS
from village.table.entry import printable
from village.table.result import Result
from village.words import Lang, Text


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula. An apostrophe in front keeps it text."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@＝＋－＠") else text


def table_csv(results: list[Result], lang: Lang, date: str | None = None) -> bytes:
    """UTF-8 with a BOM, which Excel needs for accents; semicolons in French, which French Excel expects."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=";" if lang is Lang.FR else ",", quoting=csv.QUOTE_NONNUMERIC)
    before = ("rank", "player", "source", "status", "total", "lowest", "highest")
    after = ("squares", "remarks", "game", "estimated", "likely_low", "likely_high", "chance", *["date"] * bool(date))
    headings = [*(Text(f"report.{key}") for key in before), *(Text("game.turn", turn=turn) for turn in TURNS[1:])]
    writer.writerow(text.say(lang) for text in [*headings, *(Text(f"report.{key}") for key in after)])
    for result in results:
        breakdown, failure = result.breakdown, result.entry.failure
        remarks = [failure] if failure else [*phrases.remarks(result), *(q.text for q in result.doubts)]
        numbers: list[int | None] = [None] * (len(TURNS) + 3)
        if breakdown:
            remarks += [finding.text for finding in (*breakdown.rule_breaks, *breakdown.miscounts)]
            numbers = [
                breakdown.total,
                *(breakdown.total_range or (None, None)),
                *breakdown.turn_scores,
                breakdown.square_points,
            ]
        status = Text(f"report.status_{result.status}").say(lang)
        row = [
            result.rank,
            result.label,
            result.entry.source,
            status,
            *numbers,
            " ".join(text.say(lang) for text in remarks),
            result.game_number,
            *((result.estimate.total, *result.estimate.likely) if result.estimate else (None,) * 3),
            None if result.chance_to_win is None else round(100 * result.chance_to_win),
            *[date] * bool(date),
        ]
        writer.writerow(map(_inert, row))
    return out.getvalue().encode("utf-8-sig")
