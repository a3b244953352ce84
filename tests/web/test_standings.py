"""The standings over the games that a person ticks."""

import csv
from dataclasses import replace

from rooms import Paper, id_of
from tables import ROLLS, game_of, table_of, table_with

from training.simulator import games
from village.game.board import BASIC, CELL_NAMES


def week(room, seed, names=("Anna", "Ben")):
    """Returns the table's id, and each player's total."""
    rolls = game_of(seed).rolls
    papers = [Paper(game_of(10 * seed + number, rolls), name) for number, name in enumerate(names)]
    table = room.upload("/sheets?many", *papers)
    return id_of(table), {paper.name: paper.game.total for paper in papers}


def rows_of(room, address):
    text = room.get(address.replace("/standings", "/standings.csv")).text
    return {row[1]: row for row in list(csv.reader(text.splitlines()))[1:]}


def test_the_ticked_games_are_added_up_with_a_column_each_and_the_oldest_first(room):
    (first, one), _, (third, three) = week(room, 1), week(room, 2), week(room, 3, ("Anna", "=Cleo"))
    address = room.post("/standings", **{f"game-{third}": "on", f"game-{first}": "on"}).location
    words = room.words(address)
    assert f"Anna {one['Anna'] + three['Anna']} {one['Anna']} {three['Anna']} " in words
    assert f"Ben {one['Ben']} {one['Ben']} – " in words and "Game 3" not in words
    rows = rows_of(room, address)
    assert rows["Anna"][4:9] == [str(one["Anna"] + three["Anna"]), str(one["Anna"]), "0", str(three["Anna"]), "0"]
    assert "=Cleo" not in rows and len(rows) == 3
    assert "Game 3" in room.words("/standings?games=all")
    assert room.get(f"{address}&choosing").text.count(" checked>") == 2


def test_no_ticked_game_is_refused_and_a_deleted_game_is_left_out(room):
    (first, _), (second, totals) = week(room, 1), week(room, 2)
    assert room.post("/standings").status == 422
    room.post(f"/tables/{first}/delete")
    assert rows_of(room, f"/standings?games={first}-{second}")["Anna"][4] == str(totals["Anna"])
    assert "Tick the games" in room.words(f"/standings?games={first}")


def test_miscounts_estimates_and_unnamed_sheets_are_shown(room):
    right, vague, unnamed = (game_of(seed, ROLLS) for seed in range(3))
    miscounted = replace(
        right, scores=(*right.scores[:4], right.scores[4] + 5, *right.scores[5:]), total=right.total + 5
    )
    table = table_with(room)
    for name, game in (("Anna", miscounted), ("Ben", games.without_scores(games.without_turns(vague))), ("", unnamed)):
        room.post(room.upload(f"{table}/sheets", game) + "/name", player=name)
    words = room.words("/standings?games=all")
    assert f"{right.total} (1)" in words and "Ben ≈" in words and "Game 1 has a sheet with no name" in words


def test_one_paper_in_two_games_counts_once_and_the_standings_say_so(room):
    paper = Paper(game_of(1, ROLLS), "Anna")
    for _ in range(2):
        room.upload(f"{table_with(room)}/sheets", paper)
    assert rows_of(room, "/standings?games=all")["Anna"][2:5] == ["1", "0", str(paper.game.total)]
    assert "counts only there" in room.words("/standings?games=all")


def test_an_average_of_a_half_is_rounded_up(room):
    played = [game_of(seed) for seed in range(40)]
    first, second = next((a, b) for a in played for b in played if (a.total + b.total) % 4 == 1)
    for game in (first, second):
        room.upload("/sheets", Paper(game, "Anna"))
    assert f"Average {(first.total + second.total + 1) // 2} " in room.words(f"/players/{room.players()['Anna']}")


def test_french_elides_before_a_name_with_a_vowel(room):
    sheet = room.upload("/sheets", Paper(game_of(1), "Élodie"))
    assert "Les parties d’Élodie" in room.request("GET", sheet, accept_language="fr").text
    assert room.names(table_of(sheet)) == ["Élodie"]


def test_a_total_with_a_rule_break_is_to_check_and_not_an_estimate(room):
    game = games.without_scores(game_of(1, ROLLS))
    cell = next(cell for cell in game.cells_numbered(1) if game.village.cells[cell] in BASIC)
    other = next(project for project in BASIC if project is not game.village.cells[cell])
    table = table_with(room)
    sheet = room.upload(f"{table}/sheets", game).partition("?")[0]
    room.post(f"{sheet}/name", player="Anna")
    room.post(f"{sheet}/answers", set=f"{CELL_NAMES[cell]}={other.word}")
    ((_, total),) = room.totals(table)
    assert f"{total} points · To check" in room.words("/") and f"{total}?" in room.words("/games")
    assert "≈" not in room.words("/") + room.words("/games")
