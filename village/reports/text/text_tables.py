"""The tables of the text report: the ranking, the standings, and one game turn by turn."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import wrap

from village.game.marks import Game
from village.game.rules import active_row
from village.reports import phrases, standings_phrases
from village.reports.text.text_layout import TableRow, in_columns, table_lines
from village.scoring.breakdown import Breakdown, Turn
from village.table.basis_notes import span
from village.table.ranking.pile_standings import PileStandings
from village.table.ranking.standings import GameScore
from village.table.result import Result
from village.words import Lang, Text

# The column of scoring groups wraps at this width, so that the table fits an 80-column terminal.
GROUPS_WIDTH_CHARS = 28
# The column of groups is narrower if the table also has the column "possible" or "assurance".
NARROW_GROUPS_WIDTH_CHARS = 22
# The standings of more games than this go on in a further table, so that no line gets too long.
MAX_GAME_COLUMNS = 5


def ranking_table(results: list[Result], lang: Lang) -> Iterator[str]:
    rows = [_ranking_row(result, lang) for result in phrases.by_rank(results)]
    return table_lines(_ranking_columns(results), rows, lang)


def _ranking_columns(results: list[Result]) -> list[str]:
    """Return the keys of the columns. A column is left out if no sheet has any use for it."""
    keys = []
    if phrases.in_games(results):
        keys.append("game")
    keys += ["rank", "total"]
    if any(result.estimate for result in results):
        keys.append("estimated")
        if len(results) > 1:
            keys.append("chance")
    if any(result.unchecked_total is not None for result in results):
        keys.append("own_total")
    keys.append("status")
    if any(result.trusted_turns for result in results):
        keys.append("trusted_turns")
    if any(map(phrases.slips_in_short, results)):
        keys.append("slips")
    keys.append("player")
    return keys


def _ranking_row(result: Result, lang: Lang) -> TableRow:
    estimated = ""
    if result.estimate:
        estimated = f"{result.estimate.total} ({span(result.estimate.likely)})"
    chance = phrases.chance_of(result)
    own_total = result.unchecked_total
    return {
        "game": [str(result.game_number or "-")],
        "rank": [str(result.rank or "-")],
        "total": [phrases.total_of(result)],
        "estimated": [estimated],
        "chance": [chance.say(lang) if chance else ""],
        "own_total": ["" if own_total is None else str(own_total)],
        "status": [phrases.status_text(result).say(lang)],
        "trusted_turns": [phrases.turns_in_short(result.trusted_turns)],
        "slips": [", ".join(text.say(lang) for text in phrases.slips_in_short(result))],
        "player": [result.label],
    }


def standings_table(pile: PileStandings, lang: Lang) -> Iterator[str]:
    """Yield the standings, with a column for each game.

    The names come last, because a terminal shows the letters of some alphabets twice as wide.
    """
    for start in range(0, len(pile.game_numbers), MAX_GAME_COLUMNS):
        games = slice(start, start + MAX_GAME_COLUMNS)
        headings = [Text(f"report.{key}") for key in ("rank", "points", "wins_column")]
        headings += [Text("report.game_number", game=game) for game in pile.game_numbers[games]]
        headings.append(Text("report.player"))
        rows = []
        for line in pile.lines:
            if start and not any(line.scores[games]):
                continue
            sums = [str(line.rank), standings_phrases.points_of(line), str(line.wins)]
            rows.append([*sums, *map(_game_cell, line.scores[games]), line.player])
        are_numeric = [index < 3 for index in range(len(headings))]
        if start:
            yield ""
        yield from in_columns([heading.say(lang) for heading in headings], rows, are_numeric)


def _game_cell(score: GameScore | None) -> str:
    total = standings_phrases.total_in_game(score)
    return f"{total} ({score.slips})" if score and score.slips else total


def played_turns_table(result: Result, lang: Lang) -> Iterator[str]:
    """Yield the player's game turn by turn.

    A question mark follows each thing that the sheet does not prove. If the table has any such
    guess, a line above the table explains the question mark.
    """
    shown = result.shown
    assert result.game and shown and result.breakdown
    shows_order = phrases.shows_an_order(shown)
    keys = _played_turn_columns(result, shows_order)
    groups_width = GROUPS_WIDTH_CHARS
    if "assurance" in keys or "possible" in keys:
        groups_width = NARROW_GROUPS_WIDTH_CHARS

    rows = []
    has_guesses = False
    # If the total is an estimate, `shown` follows the likeliest building order, while
    # `result.breakdown` covers every order that fits. Otherwise the two are the same.
    for turn, turn_in_any_order in zip(shown.turns, result.breakdown.turns, strict=False):
        guesses = phrases.guesses_in(result, turn)
        if guesses.roll or (shows_order and any(guesses)):
            has_guesses = True
        row = _turn_row(result.game, turn, guesses, groups_width, lang)
        row |= _checking_cells(result, turn_in_any_order, lang)
        # On a sum of 2 or 12 the player chooses the row. Unless we show a building order, we cannot
        # say which row the player chose, so the table shows a star.
        player_chose_row = turn.roll and active_row(turn.roll) is None
        if player_chose_row and not shows_order and row["row"]:
            row["row"] = ["*"]
        if result.estimate and turn.number and turn_in_any_order.points is None:
            row["points"] = [f"≈{turn.points}"]
        rows.append(row)

    if has_guesses:
        yield Text("report.guess_sign").say(lang)
    yield from table_lines(keys, rows, lang)


def _played_turn_columns(result: Result, shows_order: bool) -> list[str]:
    assert result.game and result.breakdown
    keys = ["turn", "roll", "row"]
    if shows_order:
        keys += ["built", "groups"]
    keys.append("points")
    if result.estimate:
        keys.append("possible")
    if any(score is not None for score in result.game.scores):
        keys.append("written")
    if result.breakdown.trusted_turns:
        keys.append("assurance")
    return keys


def _checking_cells(result: Result, turn: Turn, lang: Lang) -> TableRow:
    """Return what the turn could have scored, what the player wrote, and whether that is proved."""
    assert result.game
    written = result.game.scores[turn.number]
    check = phrases.check_of(result, turn.number)
    return {
        "possible": [span(turn.points_range)] if turn.number else [],
        "written": [] if written is None else [str(written)],
        "assurance": [check.say(lang)] if check else [],
    }


def best_turns_table(game: Game, breakdown: Breakdown, lang: Lang) -> Iterator[str]:
    """Return the turns of the best game that hindsight found. Such a game holds no guesses."""
    rows = [
        _turn_row(game, turn, phrases.NO_GUESSES, GROUPS_WIDTH_CHARS, lang)
        for turn in breakdown.turns
    ]
    return table_lines(list(rows[0]), rows, lang)


def _turn_row(
    game: Game, turn: Turn, guesses: phrases.Guesses, groups_width: int, lang: Lang
) -> TableRow:
    """Return the cells that the player's table of turns and hindsight's table have in common."""
    built_lines = []
    for cell in turn.built:
        drawing = phrases.built_text(game.village, [cell], lang)
        built_lines.append(phrases.mark_guess(drawing, cell in guesses.cells))

    group_lines = []
    for group in turn.groups:
        if group.points:
            text = phrases.group_text(group, guesses).say(lang)
            group_lines += wrap(text, groups_width, subsequent_indent="  ")

    return {
        "turn": [str(turn.number)],
        "roll": [phrases.mark_guess(str(turn.roll or "?"), guesses.roll)],
        "row": [] if turn.row is None else [turn.row.name],
        "built": built_lines,
        "groups": group_lines,
        "points": [span(turn.points_range)] if turn.number else [],
    }
