"""Several games in one call, and the standings over them."""

import csv
import json
import re
import shlex

import numpy as np
import pytest

import village
from training.simulator import games
from village.game.board import in_rows

RNG = np.random.default_rng(21)
ROLLS = [games.random_rolls(RNG) for _ in range(3)]
ANNA = [games.play(RNG, rolls) for rolls in ROLLS]
BEN = [games.play(RNG, rolls) for rolls in ROLLS]
BEN_AS_WRITTEN = [BEN[0], games.with_small_miscount(BEN[1], RNG)[0], BEN[2]]
CLEO = games.play(RNG, ROLLS[2])


def as_sheet(name, game):
    turns = in_rows("".join("." if turn is None else str(turn) for turn in game.turns))
    village_rows = str(game.village).split()
    return {
        "player": name,
        "rolls": game.rolls,
        "village": village_rows,
        "turns": turns,
        "written_scores": game.scores[1:],
    }


@pytest.fixture
def rounds(record):
    sheets = [[as_sheet("Anna", anna), as_sheet("Ben", ben)] for anna, ben in zip(ANNA, BEN_AS_WRITTEN, strict=True)]
    sheets[2].append(as_sheet("=Cleo", CLEO))
    return [record(*played, name=f"round{number}.json") for number, played in enumerate(sheets, 1)]


def standings_of(result):
    return {line["player"]: line for line in json.loads(result.stdout)["standings"]}


def test_the_record_adds_the_rounds_up_and_scores_again_the_same(cli, rounds, tmp_path):
    result = cli("score", *rounds, "--json")
    lines = standings_of(result)
    totals = {
        "Anna": [game.total for game in ANNA],
        "Ben": [game.total for game in BEN],
        "=Cleo": [None, None, CLEO.total],
    }
    best = [max(filter(None, game)) for game in zip(*totals.values(), strict=True)]
    assert list(lines) == sorted(totals, key=lambda name: -sum(filter(None, totals[name])))
    for name, line in lines.items():
        assert (line["totals"], line["points"]) == (totals[name], sum(filter(None, totals[name])))
        assert line["wins"] == sum(total == top for total, top in zip(totals[name], best, strict=True))
    assert (lines["Ben"]["slips"], lines["=Cleo"]["slips"], lines["=Cleo"]["games"]) == ([0, 1, 0], [None, None, 0], 1)
    assert village.score(*rounds)["standings"] == list(lines.values())
    (tmp_path / "all.json").write_text(result.stdout)
    assert cli("score", "all.json", "--json").stdout == result.stdout


def test_one_game_has_no_standings_in_its_record_but_can_be_written_as_standings(cli, rounds, tmp_path):
    assert "standings" not in json.loads(cli("score", rounds[0], "--json", "--standings", "s.csv").stdout)
    assert len((tmp_path / "s.csv").read_text("utf-8-sig").splitlines()) == 3


def test_one_name_stays_one_name_in_every_output(cli, rounds, tmp_path):
    text = cli("score", *rounds, "--csv", "sheets.csv", "--html", "report.html").stdout
    rows = csv.DictReader((tmp_path / "sheets.csv").read_text("utf-8-sig").splitlines())
    assert [row["Player"] for row in rows].count("Anna") == 3
    assert "Anna (game 2)" in text and "Standings" in text and "round1.json#" not in text
    report = (tmp_path / "report.html").read_text("utf-8")
    assert report.count("<h1><bdi>Anna</bdi></h1>") == 3 and 'id="standings"' in report
    assert report.count('class="race"') == 3, "each game has a chart of its own"


def test_the_brief_report_is_a_line_for_each_player(cli, rounds):
    text = cli("score", *rounds, "--brief").stdout
    assert re.search(rf"{BEN[0].total} +{BEN[1].total} \(1\) +{BEN[2].total} +Ben\n", text)
    assert (text.count("Anna"), len(text.splitlines())) == (1, 7)


def test_the_spreadsheet_has_a_row_for_each_player_and_two_columns_for_each_game(cli, rounds, tmp_path):
    cli("score", *rounds, "--standings", "standings.csv")
    header, *rows = csv.reader((tmp_path / "standings.csv").read_text("utf-8-sig").splitlines())
    assert header[:7] == ["Rank", "Player", "Games", "Wins", "Points", "Total, game 1", "Slips, game 1"]
    by_name = {row[1]: row for row in rows}
    assert by_name["Ben"][5:11] == [str(BEN[0].total), "0", str(BEN[1].total), "1", str(BEN[2].total), "0"]
    assert by_name["'=Cleo"][5:11] == ["", "", "", "", str(CLEO.total), "0"]


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_standings_replace_only_unedited_standings(cli, rounds, tmp_path, lang):
    for _ in range(2):
        assert cli("score", *rounds, "--standings", "s.csv", "--csv", "c.csv", "--lang", lang).exit_code == 0
    assert cli("score", *rounds, "--standings", "c.csv").exit_code == 2
    assert cli("score", *rounds, "--csv", "s.csv").exit_code == 2
    assert cli("score", *rounds, "--standings", rounds[0]).exit_code == 2
    edited = (tmp_path / "s.csv").read_bytes().replace(b"Anna", b"Anna B")
    (tmp_path / "s.csv").write_bytes(edited)
    assert cli("score", *rounds, "--standings", "s.csv").exit_code == 2
    assert (tmp_path / "s.csv").read_bytes() == edited


def test_a_sheet_without_a_name_counts_under_its_files_name(cli, record, tmp_path):
    for number, folder in enumerate(("round1", "round2")):
        (tmp_path / folder).mkdir()
        record(as_sheet(None, ANNA[number]), name=f"{folder}/anna.json")
        record(as_sheet("Ben" if number else None, BEN[number]), name=f"{folder}/ben.json")
    lines = standings_of(cli("score", "round1", "round2", "--json"))
    assert {name: line["games"] for name, line in lines.items()} == {"anna": 2, "Ben": 2}


def test_the_same_place_in_two_files_is_not_the_same_player(cli, record, tmp_path):
    for number, folder in enumerate(("week1", "week2")):
        (tmp_path / folder).mkdir()
        record(as_sheet(None, ANNA[number]), as_sheet(None, BEN[number]), name=f"{folder}/scan.json")
    assert "standings" not in json.loads(cli("score", "week1", "week2", "--json").stdout)


def test_a_name_twice_in_one_game_is_pointed_out(cli, rounds):
    done = cli("score", *rounds, "--set", "round1.json#2:player=Anna", "--brief")
    text = done.stdout
    assert (done.exit_code, cli("score", *rounds).exit_code) == (1, 0)
    assert "Anna has 2 sheets in game 1" in text and f"{max(ANNA[0].total, BEN[0].total)}?" in text


def test_a_name_twice_in_a_single_game_needs_a_person_only_for_standings(cli, record):
    game = record(as_sheet("Anna", ANNA[0]), as_sheet("Anna", BEN[0]))
    with_standings = cli("score", game, "--standings", "standings.csv")
    assert (cli("score", game).exit_code, with_standings.exit_code) == (0, 1)
    assert "Anna has 2 sheets in game 1" in with_standings.stderr


@pytest.mark.parametrize("name", ["Anna", "O'Neil; $(true)", "nom=Zoé", "a:b #2"])
def test_a_printed_option_settles_the_right_sheet_of_a_player_in_several_games(cli, record, name):
    unsure = {"unsure": [[f"score1={ANNA[1].scores[1]}", "score1=77"]]}
    game = record(as_sheet(name, ANNA[0]), as_sheet(name, ANNA[1]) | unsure)
    option = re.findall(r"--set .*", cli("score", game).stdout)[1]
    sheets = json.loads(cli("score", game, *shlex.split(option), "--json").stdout)["sheets"]
    assert [(sheet["player"], sheet["written_scores"][0]) for sheet in sheets] == [
        (name, ANNA[0].scores[1]),
        (name, 77),
    ]
