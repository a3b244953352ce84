import json
import pickle
import random

import numpy as np
import pytest
from conftest import SAMPLES, truth

import village
from village.play.word_dice import seeded_roll


def random_game(seed):
    rng, position = random.Random(seed), village.Position()
    while not position.is_over:
        moves = position.legal_moves()
        assert len(set(moves)) == len(moves)
        position = position.play(rng.choice(moves)) if moves else position.roll(rng.randint(1, 6), rng.randint(1, 6))
        yield position


@pytest.mark.parametrize("seed", range(20))
def test_a_random_games_record_scores_its_total(seed):
    *_, end = random_game(seed)
    (sheet,) = village.score(json.loads(json.dumps(end.record())))["sheets"]
    assert (sheet["status"], sheet["total"]) == ("scored", end.total)
    assert pickle.loads(pickle.dumps(end)) == end and len({end, village.Position()}) == 2


def test_advice_has_every_legal_move_the_best_first_and_in_the_end_the_total():
    positions = list(random_game(3))
    for position in positions:
        advice = village.advise(position)
        assert sorted(map(str, (one.move for one in advice))) == sorted(map(str, position.legal_moves()))
        totals = [one.expected_total for one in advice]
        assert totals == sorted(totals, reverse=True) and all(type(total) is float for total in totals)
    assert all(positions[-2].play(one.move).total == one.expected_total for one in village.advise(positions[-2]))


def test_what_is_not_due_or_legal_is_refused_and_changes_nothing():
    start = village.Position()
    rolled, (*_, end) = start.roll(np.int64(3), 5), random_game(0)
    elsewhere = start.roll(1, 1).legal_moves()[0]
    for wrong, words in (
        (lambda: start.play(elsewhere), "A roll is due"),
        (lambda: rolled.play(elsewhere), "not legal"),
        (lambda: rolled.play("B3"), "not legal"),
        (lambda: rolled.roll(1, 2), "No roll is due"),
        (lambda: end.roll(1, 2), "over"),
        (lambda: end.play(elsewhere), "over"),
        (lambda: village.advise(None), "Position"),
        *((lambda die=die: start.roll(die, 2), "not two dice") for die in (0, 7, "3", 3.0, True, None)),
    ):
        with pytest.raises(village.VillageError, match=words):
            wrong()
    assert start == village.Position() and start.legal_moves() == []


def test_a_bot_sees_the_game():
    start = village.Position()
    assert (start.turn, start.rolls, start.groups(), set(start.cells.values())) == (None, (), [], {None})
    move = village.Move("A3", "house")
    assert move in start.roll(3, 5).legal_moves()
    position = start.roll(3, 5).play(move)
    assert (position.cells["A3"], position.cells["A4"], position.points["A3"]) == ("house", None, 2)
    assert (position.turn, position.rolls) == (0, ((3, 5),))

    position = position.play(("B5", "lake"))
    assert position.turn == 0
    position = position.roll(4, 4).play(("A4", "house")).play(["B4", "square"])
    groups = [(group.project, group.cells, group.points) for group in position.groups()]
    assert groups == [("house", ("A3", "A4"), 4), ("lake", ("B5",), 1)]
    assert (position.turn, [position.row_score(row) for row in "ABCDE"]) == (1, [4, 1, 0, 0, 0])


def test_changing_what_a_position_shows_does_not_change_the_position():
    position = village.Position()
    position.cells["A3"], position.points["A3"] = "lake", 9
    assert (position.cells["A3"], position.points["A3"]) == (None, 2)


def test_the_order_of_the_drawings_within_a_turn_makes_no_difference():
    *_, rolled = (position for position in random_game(0) if position.turn == 2)
    rolled = rolled.roll(1, 2)
    house, forest = (next(m for m in rolled.legal_moves() if m.project == name) for name in ("house", "forest"))
    assert len({rolled.play(house).play(forest), rolled.play(forest).play(house)}) == 1


@pytest.mark.parametrize(
    "wrong", [np.array([3, 5]), np.array(["A3", "house"]), np.array([3]), np.True_, None, 2.0, {1}]
)
def test_an_argument_of_the_wrong_type_is_refused_everywhere(wrong):
    start = village.Position()
    rolled = start.roll(3, 5)
    for call, words in (
        (lambda: start.roll(wrong, 2), "not two dice"),
        (lambda: start.roll(2, wrong), "not two dice"),
        (lambda: rolled.play(wrong), "Give a village.Move"),
        (lambda: rolled.play((wrong, "house")), "Give a village.Move"),
        (lambda: rolled.row_score(wrong), "row must be a str"),
        (lambda: village.Move(wrong, "house"), "cell must be a str"),
        (lambda: village.Move("A3", wrong), "project must be a str"),
        (lambda: village.Position.from_record(wrong), "record must be a dict"),
        (lambda: village.advise(wrong), "village.advise: position must be a Position"),
    ):
        with pytest.raises(village.VillageError, match=words):
            call()


@pytest.mark.parametrize("row", ["F", "a", "", "AB"])
def test_a_row_that_does_not_exist_is_refused(row):
    with pytest.raises(village.VillageError, match="no row"):
        village.Position().row_score(row)


@pytest.mark.parametrize("seed", range(12))
def test_every_position_of_a_random_game_comes_back_from_its_record(seed):
    for position in (village.Position(), *random_game(seed)):
        again = village.Position.from_record(json.loads(json.dumps(position.record())))
        assert again == position and hash(again) == hash(position)
        assert (again.legal_moves(), again.total) == (position.legal_moves(), position.total)


def finished_sheet():
    *_, end = random_game(0)
    return end, end.record()["sheets"][0]


def test_a_scored_result_or_one_of_its_sheets_gives_the_position():
    end, sheet = finished_sheet()
    result = village.score(sheet)
    assert village.Position.from_record(result) == village.Position.from_record(result["sheets"][0]) == end


def test_what_the_sheet_leaves_no_choice_about_is_filled_in():
    end, sheet = finished_sheet()
    rolls, turns = sheet["rolls"], sheet["turns"]
    for gap in (
        {"rolls": rolls[1:]},
        {"rolls": [*rolls[:2], None, *rolls[3:]]},
        {"turns": " ".join(turns).replace("5", "?")},
    ):
        position = village.Position.from_record(sheet | gap)
        assert (position.record()["sheets"][0]["turns"], position.total) == (turns, end.total)


def test_written_scores_can_settle_the_order():
    # Either forest may be turn 1's. That turn scores row A: 3 with the forest on A1, and 0 with the forest on E1.
    sheet = {
        "rolls": [[3, 5], [1, 2], [1, 2], *[None] * 7],
        "village": ["F.....", "..H.L.", ".H....", ".H....", "F....."],
        "turns": ["?.....", "..0.0.", ".1....", ".2....", "?....."],
    }
    with pytest.raises(village.VillageError, match="order open"):
        village.Position.from_record(sheet)
    result = village.score(sheet | {"written_scores": [3, 3, *[None] * 7]})
    position = village.Position.from_record(result)
    assert (position.turn, position.total, position.record()["sheets"][0]["turns"][0]) == (2, 6, "1.....")


def test_rolls_after_the_unfinished_turn_are_left_out():
    end, _ = finished_sheet()
    begun = next(position for position in random_game(0) if position.turn == 4)
    assert village.Position.from_record(begun.record()["sheets"][0] | {"rolls": end.rolls}) == begun


def test_a_record_that_gives_no_position_says_why():
    end, sheet = finished_sheet()
    rows, turns = " ".join(sheet["village"]), " ".join(sheet["turns"])
    house = next(name for name, project in end.cells.items() if project == "house")
    for record, words in (
        (sheet | {"turns": None}, "order open"),
        (sheet | {"rolls": [[1, 1]] * 10}, "Turn 0 .* breaks a rule"),
        (sheet | {"turns": turns.replace("5", "6", 1)}, "Turn 5 .* breaks a rule"),
        (sheet | {"village": rows.replace("H", "S"), "turns": turns.replace("5", "?")}, "breaks a rule"),
        (sheet | {"rolls": None, "turns": None}, "no roll for turn 1"),
        (sheet | {"unsure": [[f"{house}=house", f"{house}=lake"]]}, "in doubt"),
        ({"sheets": [sheet, sheet]}, "2 sheets"),
        ({"format": 99, "sheets": [sheet]}, "99"),
        ({}, "record"),
        ({"village": 3}, "village"),
        ({"village": object()}, "JSON"),
        ({"village": ["......"] * 5, "rolls": [[0, 7]] * 10}, "rolls"),
    ):
        with pytest.raises(village.VillageError, match=words):
            village.Position.from_record(record)


def test_score_takes_bytes_a_dict_and_its_own_rolls():
    (sheet,) = village.score((SAMPLES / "turn-numbers.jpg").read_bytes())["sheets"]
    assert (sheet["source"], sheet["total"]) == ("photo 1", 68)
    for rolls in (
        sheet["rolls"],
        np.array(sheet["rolls"]),
        [tuple(roll) for roll in sheet["rolls"][1:]],
        [None, *sheet["rolls"][1:]],
    ):
        typed = {"village": sheet["village"], "turns": sheet["turns"]}
        assert village.score(typed, rolls=rolls)["sheets"][0]["total"] == 68
    assert [one["status"] for one in village.score(b"", {"village": 3}, {})["sheets"]] == ["error"] * 3
    for arguments, options in (([{"village": object()}], {}), ([typed], {"rolls": [(1, 7)] * 10})):
        with pytest.raises(village.VillageError):
            village.score(*arguments, **options)


@pytest.mark.parametrize("left_out", [(), ("turns",), ("turns", "written_scores")])
def test_the_coach_adds_up_on_any_basis_and_says_when_the_order_is_a_guess(cli, record, left_out):
    sheet = village.score(truth("turn-numbers"))["sheets"][0]
    typed = {"village": sheet["village"], "rolls": sheet["rolls"], "turns": sheet["turns"]}
    typed["written_scores"] = sheet["turn_scores"]
    path = record({key: value for key, value in typed.items() if key not in left_out})
    (coached,) = json.loads(cli("score", path, "--coach", "--json").stdout)["sheets"]
    coach, total = coached["coach"], coached["total"] or coached["estimate"]["total"]
    assert coach["par"] + coach["luck"] - coach["lost"] == pytest.approx(total)
    assert [turn["turn"] for turn in coach["turns"]] == list(range(10))
    assert all(bool(turn["better"]) == bool(turn["lost"]) for turn in coach["turns"])
    text = cli("score", path, "--coach", "--html", "report.html").stdout
    assert "A strong player averages" in text and ("judged on the likeliest" in text) == bool(left_out)
    assert path.with_name("report.html").read_text("utf-8").count('class="costly"') == 3


def test_dice_that_were_worked_out_are_coached_too():
    sheet = truth("turn-numbers")
    whole, gappy = (
        village.score({"village": sheet["village"], "turns": sheet["turns"]}, rolls=rolls, coach=True)["sheets"][0]
        for rolls in (sheet["rolls"], [*sheet["rolls"][:3], None, *sheet["rolls"][4:]])
    )
    assert gappy["inferred_rolls"] == [3] and gappy["coach"] == whole["coach"]


def test_a_sheet_that_cannot_be_coached_says_why(cli, record):
    done = cli("score", record({"village": truth("turn-numbers")["village"]}), "--coach", "--json")
    assert "coach" not in json.loads(done.stdout)["sheets"][0] and "nine rolls" in done.stderr


def test_a_seed_gives_everyone_the_same_dice_for_ever(cli, tmp_path):
    for log, seed in (("a.txt", "Zoé  night"), ("b.txt", " zoé Night")):
        for _ in range(10):
            assert cli("roll", "--log", log, "--seed", seed).exit_code == 0
    assert (tmp_path / "a.txt").read_text() == (tmp_path / "b.txt").read_text()
    assert [tuple(seeded_roll("village", turn)) for turn in range(3)] == [(2, 4), (6, 6), (6, 4)]
    assert len({seeded_roll(str(number), 1) for number in range(400)}) == 36


@pytest.mark.parametrize("arguments", [("--seed", " "), ("--seed", "a", 1, 2), ("--seed", "another")])
def test_a_seed_that_does_not_fit_is_refused(cli, tmp_path, arguments):
    cli("roll", "--seed", "village")
    before = (tmp_path / "village-dice.txt").read_text()
    assert cli("roll", *arguments).exit_code == 2 and (tmp_path / "village-dice.txt").read_text() == before
