"""CSV files for a spreadsheet: the scores, with a row for each sheet, and the standings.

Each file carries a checksum of itself. The command line uses the checksum to avoid overwriting a
file that somebody has edited since we wrote it.
"""

from __future__ import annotations

import csv
import io
import re
import zlib

from village.game.rules import TURNS
from village.reports import phrases
from village.table import basis_notes
from village.table.entry import printable
from village.table.ranking.pile_standings import PileStandings
from village.table.result import Result
from village.words import Lang, Text

# The checksum goes in a cell of the first row under the headings. While we calculate the checksum,
# that cell holds this placeholder.
BLANK_CHECKSUM = "#00000000"
# French Excel expects semicolons between the cells.
DELIMITERS = {Lang.EN: ",", Lang.FR: ";"}
# A spreadsheet may run text that starts with one of these signs, or with its full-width form.
FORMULA_SIGNS = tuple("=+-@＝＋－＠")
# The setup is turn 0. It scores nothing, so it has no column.
SCORING_TURNS = TURNS[1:]
# The keys of the headings with which the standings start. The columns of the games follow them.
FIRST_STANDINGS_COLUMNS = ("rank", "player", "games_column", "wins_column", "points")


def table_csv(results: list[Result], lang: Lang, date: str | None = None) -> bytes:
    rows = []
    for result in results:
        row = _score_cells(result, lang)
        if date:
            row.append(date)
        row += _written_cells(result, lang)
        row.append(BLANK_CHECKSUM if result is results[0] else None)
        row += _trust_cells(result, lang)
        rows.append(row)
    return _csv_file(_all_headings(has_date=bool(date)), rows, lang)


def standings_csv(pile: PileStandings, lang: Lang) -> bytes:
    """Return the standings, with a row for each player.

    The totals stay plain numbers, so that a spreadsheet can calculate with them. Two columns at the
    end list the games whose totals are estimated, or are still to be checked.
    """
    headings = _headings(*FIRST_STANDINGS_COLUMNS)
    for game in pile.game_numbers:
        headings.append(Text("report.total_in_game", game=game))
        headings.append(Text("report.slips_in_game", game=game))
    headings += _headings("estimated_games", "games_to_check", "check")

    rows = []
    for line in pile.lines:
        row: list[object] = [line.rank, line.player, line.games, line.wins, line.points]
        estimated = []
        to_check = []
        for game, score in zip(pile.game_numbers, line.scores, strict=True):
            row += [score.total, score.slips] if score else [None, None]
            if score and score.is_estimate:
                estimated.append(str(game))
            if score and score.is_to_be_checked:
                to_check.append(str(game))
        row += [" ".join(estimated), " ".join(to_check)]
        row.append(BLANK_CHECKSUM if line is pile.lines[0] else None)
        rows.append(row)
    return _csv_file(headings, rows, lang)


def _csv_file(headings: list[Text], rows: list[list[object]], lang: Lang) -> bytes:
    """Return the file in UTF-8 with a byte order mark, which Excel needs to show accents."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=DELIMITERS[lang], quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(heading.say(lang) for heading in headings)
    writer.writerows(map(_without_formula, row) for row in rows)
    return _with_checksum(out.getvalue()).encode("utf-8-sig")


def holds_standings(data: bytes) -> bool:
    """Return whether a CSV file of ours has the standings, and not the scores of sheets."""
    text = data.decode("utf-8-sig", errors="replace")
    for lang, delimiter in DELIMITERS.items():
        cells = [f'"{heading.say(lang)}"' for heading in _headings(*FIRST_STANDINGS_COLUMNS)]
        if text.startswith(delimiter.join(cells)):
            return True
    return False


def is_as_written(data: bytes) -> bool:
    """Return whether `data` is a CSV file that we wrote, and that nobody has changed since."""
    text = data.decode("utf-8-sig", errors="replace")
    checksum = _checksum_cell(text)
    if checksum is None:
        return False
    return checksum[1] == _checksum(_with_cell_replaced(text, checksum, BLANK_CHECKSUM))


def _all_headings(has_date: bool) -> list[Text]:
    """Return the headings in the same order as the cells of each row."""
    headings = _headings("rank", "player", "source", "status", "total", "lowest", "highest")
    headings += [Text("game.turn", turn=turn) for turn in SCORING_TURNS]
    headings += _headings("squares", "remarks", "game")
    headings += _headings("estimated", "likely_low", "likely_high", "chance")
    if has_date:
        headings += _headings("date")
    headings += [Text("report.written_in", turn=turn) for turn in SCORING_TURNS]
    headings += _headings("written_squares", "written_total", "own_total")
    headings += _headings("miscounts", "misunderstood", "check")
    headings += _headings("assurance", "proved_turns", "trusted_turns")
    return headings


def _headings(*keys: str) -> list[Text]:
    return [Text(f"report.{key}") for key in keys]


def _score_cells(result: Result, lang: Lang) -> list[object]:
    """Return the cells that say whose sheet this is, and how we scored it."""
    return [
        result.rank,
        result.label,
        result.entry.source,
        Text(f"report.status_{result.status}").say(lang),
        *_points_cells(result),
        " ".join(remark.say(lang) for remark in _remarks(result)),
        result.game_number,
        *_estimate_cells(result),
    ]


def _points_cells(result: Result) -> list[int | None]:
    """Return the total, the lowest and highest total, each turn's points, and the squares."""
    breakdown = result.breakdown
    if not breakdown:
        return [None] * (len(SCORING_TURNS) + 4)
    lowest, highest = breakdown.total_range or (None, None)
    return [
        breakdown.total,
        lowest,
        highest,
        *breakdown.turn_scores,
        breakdown.square_points,
    ]


def _remarks(result: Result) -> list[Text]:
    if result.entry.failure:
        remarks = [result.entry.failure]
    else:
        remarks = [*basis_notes.remarks(result), *phrases.question_texts(result)]
    if result.breakdown:
        remarks += [slip.text for slip in result.breakdown.slips]
    return remarks


def _estimate_cells(result: Result) -> list[int | None]:
    """Return the estimated total, its likely low and high, and the chance to win in percent."""
    percent = None
    if result.chance_to_win is not None:
        percent = round(100 * result.chance_to_win)
    if not result.estimate:
        return [None, None, None, percent]
    return [result.estimate.total, *result.estimate.likely, percent]


def _written_cells(result: Result, lang: Lang) -> list[object]:
    """Return the numbers that the player wrote, and then the mistakes that we found in them.

    The count of miscounts is blank, rather than 0, if there was nothing that we could check.
    """
    game = result.game
    breakdown = result.breakdown
    if not (game and breakdown):
        return [None] * (len(SCORING_TURNS) + 5)

    miscounts = None
    written_numbers = (*game.scores, game.squares, game.total)
    if breakdown.turns and any(number is not None for number in written_numbers):
        # A miscount without a turn is a wrong sum, or a wrong score in a turn that we cannot name.
        without_a_turn = sum(slip.count for slip in breakdown.miscounts if not slip.turn)
        miscounts = len(phrases.miscounted_turns(result)) + without_a_turn
    misunderstood = ", ".join(
        Text(f"report.slip_{misunderstanding.kind}").say(lang)
        for misunderstanding in breakdown.misunderstandings
    )
    return [
        *game.scores[1:],
        game.squares,
        game.total,
        result.own_total,
        miscounts,
        misunderstood,
    ]


def _trust_cells(result: Result, lang: Lang) -> list[object]:
    """Return how far we checked the total, the proved turns, and the turns taken on trust.

    Spaces separate the turns, because a spreadsheet reads "3-5" as a date and "3,5" as a number.
    """
    return [
        phrases.status_text(result).say(lang) if result.assurance else None,
        " ".join(map(str, result.proved_turns)),
        " ".join(map(str, result.trusted_turns)),
    ]


def _without_formula(cell: object) -> object:
    """Return the cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    if text.lstrip().startswith(FORMULA_SIGNS):
        return f"'{text}"
    return text


def _with_checksum(text: str) -> str:
    """Return the file with its checksum in place of the placeholder."""
    placeholder = _checksum_cell(text)
    if placeholder is None:
        return text
    return _with_cell_replaced(text, placeholder, _checksum(text))


def _checksum_cell(text: str) -> re.Match[str] | None:
    """Find the checksum, or its placeholder, in the first row under the headings.

    A player's name could look just like a checksum. In that row every name comes before the
    checksum, so we take the row's last match.
    """
    headings_and_first_row = "\r\n".join(text.split("\r\n", 2)[:2])
    matches = list(re.finditer(r'"(#[0-9a-f]{8})"', headings_and_first_row))
    return matches[-1] if matches else None


def _with_cell_replaced(text: str, cell: re.Match[str], content: str) -> str:
    return text[: cell.start(1)] + content + text[cell.end(1) :]


def _checksum(text: str) -> str:
    return f"#{zlib.crc32(text.encode()):08x}"
