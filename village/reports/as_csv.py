"""A scored table for a spreadsheet: one row a sheet."""

from __future__ import annotations

import csv
import io
import re
import zlib

from village.reports import phrases
from village.scoring.rules import TURNS
from village.table.entry import printable
from village.table.result import Result
from village.words import Lang, Text

# The first row ends with a checksum of the file, worked out with this in its place.
BLANK_CHECK = "#00000000"
DELIMITERS = {Lang.EN: ",", Lang.FR: ";"}


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula. An apostrophe in front keeps it text."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@＝＋－＠") else text


def table_csv(results: list[Result], lang: Lang, date: str | None = None) -> bytes:
    """UTF-8 with a BOM, which Excel needs for accents; semicolons in French, which French Excel expects."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=DELIMITERS[lang], quoting=csv.QUOTE_NONNUMERIC)
    before = ("rank", "player", "source", "status", "total", "lowest", "highest")
    after = ["squares", "remarks", "game", "estimated", "likely_low", "likely_high", "chance"]
    after += ["date", "check"] if date else ["check"]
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
            BLANK_CHECK if result is results[0] else None,
        ]
        writer.writerow(map(_inert, row))
    text = out.getvalue()
    return text.replace(f'"{BLANK_CHECK}"\r\n', f'"{_check_of(text)}"\r\n').encode("utf-8-sig")


def _check_of(text: str) -> str:
    return f"#{zlib.crc32(text.encode()):08x}"


def is_as_written(data: bytes) -> bool:
    """Whether this is a CSV of ours, with nothing added or changed since."""
    text = data.decode("utf-8-sig", errors="replace")
    if found := re.search(r'"(#[0-9a-f]{8})"\r\n', text):
        return found[1] == _check_of(text.replace(found[1], BLANK_CHECK))
    # Earlier releases wrote no check, so only the form of each row can tell.
    return any(_has_our_form(text, lang) for lang in Lang)


def _has_our_form(text: str, lang: Lang) -> bool:
    delimiter = DELIMITERS[lang]
    headings = text.partition("\r\n")[0].split(delimiter)
    *first, check = ('"' + Text(f"report.{key}").say(lang) + '"' for key in ("rank", "player", "source", "check"))
    if headings[:3] != first or check in headings:
        return False
    cell = r'(?:"(?:[^"]|"")*+"|\d+)'
    return bool(re.fullmatch(f"(?:{cell}(?:{delimiter}{cell}){{{len(headings) - 1}}}\r\n)+", text))
