import json
import pickle
import random

import numpy as np
import pytest
from conftest import SAMPLES, truth

import village
from village.play.turn_instructions import seeded_roll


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
