"""A scored table for a spreadsheet: one row a sheet."""

from __future__ import annotations

import csv
import io
import re
import zlib

from village.game.rules import TURNS
from village.reports import phrases
from village.table import basis_notes
from village.table.entry import printable
from village.table.result import Result
from village.words import Lang, Text

# The first row has a checksum of the file, worked out with this in its place.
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
    headings = [
        *_headings("rank", "player", "source", "status", "total", "lowest", "highest"),
        *(Text("game.turn", turn=turn) for turn in TURNS[1:]),
        *_headings(
            "squares", "remarks", "game", "estimated", "likely_low", "likely_high", "chance"
        ),
        *_headings("date") * bool(date),
        *(Text("report.written_in", turn=turn) for turn in TURNS[1:]),
        *_headings(
            "written_squares", "written_total", "own_total", "miscounts", "misunderstood", "check"
        ),
        *_headings("assurance", "proved_turns", "trusted_turns"),
    ]
    writer.writerow(heading.say(lang) for heading in headings)
    for result in results:
        check = BLANK_CHECK if result is results[0] else None
        row = [
            *_score(result, lang),
            *[date] * bool(date),
            *_own_count(result, lang),
            check,
            *_trust(result, lang),
        ]
        writer.writerow(map(_inert, row))
    text = out.getvalue()
    # A player's name could look like the blank checksum, so we fill in the last one, which is ours.
    before, blank, after = text.rpartition(f'"{BLANK_CHECK}"')
    return ((before + f'"{_check_of(text)}"' + after) if blank else text).encode("utf-8-sig")


def _headings(*keys: str) -> list[Text]:
    return [Text(f"report.{key}") for key in keys]


def _score(result: Result, lang: Lang) -> list[object]:
    breakdown, failure = result.breakdown, result.entry.failure
    remarks = (
        [failure] if failure else [*basis_notes.remarks(result), *phrases.question_texts(result)]
    )
    numbers: list[int | None] = [None] * (len(TURNS) + 3)
    if breakdown:
        remarks += [finding.text for finding in breakdown.slips]
        numbers = [
            breakdown.total,
            *(breakdown.total_range or (None, None)),
            *breakdown.turn_scores,
            breakdown.square_points,
        ]
    return [
        result.rank,
        result.label,
        result.entry.source,
        Text(f"report.status_{result.status}").say(lang),
        *numbers,
        " ".join(text.say(lang) for text in remarks),
        result.game_number,
        *((result.estimate.total, *result.estimate.likely) if result.estimate else (None,) * 3),
        None if result.chance_to_win is None else round(100 * result.chance_to_win),
    ]


def _own_count(result: Result, lang: Lang) -> list[object]:
    """What the player wrote, and how much of it is wrong. That is left blank where nothing was checked."""
    game, breakdown = result.game, result.breakdown
    if not (game and breakdown):
        return [None] * (len(TURNS) + 4)
    wrong = len(phrases.miscounted_turns(result)) + sum(
        found.count for found in breakdown.miscounts if not found.turn
    )
    is_checked = breakdown.turns and any(
        number is not None for number in (*game.scores, game.squares, game.total)
    )
    misunderstood = ", ".join(
        Text(f"report.slip_{found.kind}").say(lang) for found in breakdown.misunderstandings
    )
    return [
        *game.scores[1:],
        game.squares,
        game.total,
        game.own_total,
        wrong if is_checked else None,
        misunderstood,
    ]


def _trust(result: Result, lang: Lang) -> list[object]:
    """The turns are parted by spaces, since a spreadsheet would take "3-5" for a date and "3,5" for a number."""
    assurance = phrases.status_text(result).say(lang) if result.assurance else None
    return [
        assurance,
        *(" ".join(map(str, turns)) for turns in (result.proved_turns, result.trusted_turns)),
    ]


def _check_of(text: str) -> str:
    return f"#{zlib.crc32(text.encode()):08x}"


def is_as_written(data: bytes) -> bool:
    """Whether this is a CSV of ours, with nothing added or changed since."""
    text = data.decode("utf-8-sig", errors="replace")
    if found := list(re.finditer(r'"(#[0-9a-f]{8})"', text)):
        check = found[-1]
        return check[1] == _check_of(text[: check.start(1)] + BLANK_CHECK + text[check.end(1) :])
    return False
