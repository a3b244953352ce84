"""Estimates, photos taken during play, hindsight and the brief report, on the command line."""

import json

import pytest
from conftest import SAMPLES, truth
from tables import PHOTO, ROLLS, during_play, log_of

BOARD = {"village": truth("other-board")["village"], "rolls": ROLLS}


def sheets(result):
    return json.loads(result.stdout)["sheets"]


def test_an_estimate_fills_neither_the_total_nor_the_rank(cli, record):
    twins = record({**BOARD, "player": "Anna"}, {**BOARD, "player": "Ben"})
    result = cli("score", twins, "--json")
    for sheet in sheets(result):
        assert (sheet["status"], sheet["total"], sheet["rank"]) == ("range", None, None)
        assert list(sheet["estimate"]) == ["total", "likely", "chance_to_win"]
        assert 0.5 < sheet["estimate"]["chance_to_win"] < 0.7, "a tie is a win for both"
    assert result.exit_code == 1 and "It depends on which drawing came first" in cli("score", twins).stdout


def test_a_winner_may_be_certain_while_the_totals_are_not(cli, record):
    game = record({**BOARD, "player": "Anna"}, {**truth("turn-numbers"), "player": "Ben"})
    assert "Ben has won, whichever drawing came first" in cli("score", game).stdout
    assert [
        sheet["estimate"] and sheet["estimate"]["chance_to_win"] for sheet in sheets(cli("score", game, "--json"))
    ] == [0, None]


def test_photos_of_one_sheet_give_one_result_that_scores_again_alike(cli, tmp_path):
    game, photos = during_play(1)
    for turn, photo in enumerate(photos):
        (tmp_path / f"{turn * 7 % 10}.jpg").write_bytes(photo)
    (sheet,) = sheets(cli("score", ".", "--same-sheet", "--rolls", log_of(ROLLS), "--json"))
    assert (sheet["status"], sheet["total"]) == ("scored", game.total)
    fewer = cli("score", "3.jpg", "5.jpg", "--same-sheet", "--rolls", log_of(ROLLS), "--json")
    (tmp_path / "fewer.json").write_text(fewer.stdout)
    assert sheets(cli("score", "fewer.json", "--json"))[0]["total_range"] == sheets(fewer)[0]["total_range"]


def test_hindsight_is_a_legal_game_and_never_below_a_player(cli, record, monkeypatch):
    from village.analysis.hindsight import best_village

    table = record(truth("turn-numbers"), BOARD)
    assert "You made 68. These dice allowed" in cli("score", table, "--hindsight").stdout
    found = sheets(cli("score", table, "--hindsight", "--json"))[1]["hindsight"]
    (again,) = sheets(cli("score", record({**found, "rolls": ROLLS}, name="best.json"), "--json"))
    assert (again["status"], again["total"]) == ("scored", found["total"])
    monkeypatch.setattr(best_village, "best_game", lambda rolls: during_play(2)[0])
    assert [sheet["hindsight"]["total"] for sheet in sheets(cli("score", table, "--hindsight", "--json"))] == [68, 68]


def test_brief_prints_the_ranking_with_the_names_given(cli):
    photos = (SAMPLES / "turn-numbers.jpg", SAMPLES / "miscount-no-dice.jpg")
    text = cli("score", *photos, "--brief", "--set", "turn-numbers.jpg:player=Anna").stdout
    assert text.index("Anna") < text.index("miscount-no-dice.jpg")
    assert "1 miscount" in text and len(text.splitlines()) == 4


def test_too_many_photos_of_one_sheet_are_refused_before_any_is_scanned(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("village.terminal.inputs.load", lambda *_, **__: pytest.fail("a photo was scanned"))
    for number in range(100):
        (tmp_path / f"{number}.jpg").write_bytes(PHOTO)
    result = cli("score", ".", "--same-sheet")
    assert (result.exit_code, "100" in result.stderr) == (2, True)


@pytest.mark.parametrize(("squares", "miscounts"), [(10, []), (1, []), (2, ["squares", "total"])])
def test_typed_squares_may_be_their_points_or_how_many_score(cli, squares, miscounts):
    done = cli("score", SAMPLES / "turn-numbers.json", "--set", f"squares={squares}", "--json")
    (sheet,) = json.loads(done.stdout)["sheets"]
    assert (sheet["total"], [miscount["kind"] for miscount in sheet["miscounts"]]) == (68, miscounts)
