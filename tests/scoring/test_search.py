import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import village
from training.simulator.games import (
    counted,
    play,
    random_rolls,
    with_small_miscount,
    with_wrong_project,
    without_scores,
    without_turns,
)
from village.game.board import CELL_NAMES, CELLS, PROJECTS, Project, Village
from village.game.game_state import Illegal, check_game
from village.game.marks import Field, Game, Mark
from village.game.rules import ALL_ROLLS, Roll, active_row
from village.scoring.breakdown import Basis, score_game
from village.scoring.evidence import Evidence
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GAME_WORK, cheapest_orders, cheapest_plans

# Scored by an independent implementation of the rules.
SHARED_GAMES = Path(__file__).parent.with_name("games.json")
games = st.integers(0, 10**6).map(lambda seed: play(np.random.default_rng(seed)))


def game_of(rolls, village, turns):
    numbers = tuple(int(turn) if turn.isdigit() else None for turn in turns.replace(" ", ""))
    return Game(Village.parse(village), tuple(Roll(int(a), int(b)) for a, b in rolls.split()), numbers)


# Column 1 fills up in turn 4, so turn 7's forest goes to column 2. Turn 5 is doubles, and a sum of 12.
GAME = game_of(
    "12 13 14 15 16 66 45 21 35 46", "HFHHHH LHFFHL HF.LLS FLH..H L..F..", "001234 178665 27.985 336..9 4..9.."
)


def edit(game, **cells):
    """Each keyword is a cell, with its new drawing and turn like "L3", or "." to empty it."""
    for name, text in cells.items():
        cell = CELL_NAMES.index(name)
        game = game.with_mark(Mark(Field.DRAWING, cell), None if text == "." else Project(text[0]))
        game = game.with_mark(Mark(Field.TURN, cell), None if text == "." else int(text[1]))
    return game


def test_a_legal_game_with_turn_numbers():
    result = score_game(GAME)
    assert (result.basis, result.rule_breaks, result.order_is_known) == (Basis.TURNS, (), True)
    assert result.turn_scores == counted(GAME).scores[1:]
    assert result.total == counted(GAME).total


@pytest.mark.parametrize(
    ("cells", "kind", "cell", "turn", "words"),
    [
        ({"A4": "L2"}, "project", "A4", 2, "A4 is a lake, but the roll 1 + 4 asks for a house"),
        ({"A3": ".", "E2": "H1"}, "column", "E2", 1, "belongs in column 3"),
        ({"C2": ".", "E3": "F7"}, "full_column", "E3", 7, "column 1 was full"),
        ({"E4": "H9"}, "bonus_twice", "E4", 9, "a house again"),
        ({"D2": "."}, "no_bonus", None, 3, "the bonus was not drawn"),
        ({"A5": "."}, "missing", None, 3, "a house is missing from column 5"),
        ({"E5": "L4"}, "extra", "E5", 4, "did not ask for"),
        ({"A2": "H0"}, "setup_alike", "A2", 0, "must differ"),
        ({"A6": "H3"}, "turn_number", "A6", 4, "numbered 3, but it fits turn 4"),
    ],
)
def test_a_slip_is_named_by_cell_and_turn(cells, kind, cell, turn, words):
    (found,) = score_game(edit(GAME, **cells)).rule_breaks
    assert (found.kind, found.cell, found.turn) == (kind, cell, turn)
    assert words in found.message


def test_on_12_the_best_row_counts_unless_another_rows_score_is_written():
    assert score_game(GAME).turn_scores[4] == 10
    result = score_game(GAME.with_mark(Mark(Field.SCORE, 5), 2))
    assert (result.turn_scores[4], result.miscounts) == (2, ())
    result = score_game(GAME.with_mark(Mark(Field.SCORE, 5), 6))
    assert (result.turn_scores[4], [found.turn for found in result.miscounts]) == (10, [5])


def test_miscounts_name_the_groups_and_the_sums():
    game = replace(counted(GAME).with_mark(Mark(Field.SCORE, 1), 7), squares=20, total=1)
    assert [found.message for found in score_game(game).miscounts] == [
        "Turn 1: you wrote 7, the houses make 5.",
        "Squares: you wrote 20, they make 0.",
        f"Total: you wrote 1, your scores add up to {sum(game.scores[1:]) + 20}.",
    ]


def test_a_failed_audit_gives_each_impossible_score_and_what_its_turn_could_make():
    game = without_turns(replace(counted(GAME), total=None)).with_mark(Mark(Field.SCORE, 9), 40)
    result = score_game(game.with_mark(Mark(Field.SCORE, 2), 30))
    assert result.audit_failed
    assert [found.turn for found in result.miscounts] == [2, 9]
    assert "can only make" in result.miscounts[0].message
    assert GAME.turns[result.question] in result.turns_by_cell[result.question]
    assert result.turns_by_cell == score_game(without_turns(GAME)).turns_by_cell


@pytest.mark.parametrize("last", range(9))
@pytest.mark.parametrize("later_rolls", [True, False])
def test_an_unfinished_game_is_scored_as_far_as_it_goes(last, later_rolls):
    game = edit(GAME, **{CELL_NAMES[c]: "." for c in GAME.village.drawn() if GAME.turns[c] > last})
    if not later_rolls:
        game = replace(game, rolls=game.rolls[: last + 1] + (None,) * (9 - last))
    result = score_game(game)
    assert (result.last_turn, result.rule_breaks) == (last, ())
    assert result.turn_scores == counted(GAME).scores[1 : last + 1] + (None,) * (9 - last)


def test_three_forgotten_bonuses_are_not_an_unfinished_game():
    result = score_game(edit(GAME, D2=".", D3=".", E4="."))
    assert (result.last_turn, [found.kind for found in result.slips]) == (9, ["no_bonus"])


def test_a_drawing_that_goes_round_the_edge_is_named_by_cell_and_turn():
    (found,) = score_game(edit(GAME, C2=".", E6="F7")).misunderstandings
    assert (found.kind, found.example.cell, found.example.turn) == ("wraps", "E6", 7)


@settings(max_examples=25)
@given(games, st.randoms())
def test_any_mix_of_true_evidence_keeps_the_true_total_in_range(game, random):
    turns = tuple(turn if random.random() < 0.3 else None for turn in game.turns)
    scores = tuple(score if random.random() < 0.3 else None for score in game.scores)
    result = score_game(replace(game, turns=turns, scores=scores))
    assert result.total_range[0] <= game.total <= result.total_range[1]
    assert (result.rule_breaks, result.miscounts) == ((), ())


@settings(max_examples=20)
@given(games)
def test_the_order_that_the_search_finds_replays_through_the_plain_rules(game):
    result = score_game(without_turns(game))
    built = {cell: turn.number for turn in result.turns for cell in turn.built}
    replayed = replace(game, turns=tuple(map(built.get, CELLS)))
    assert result.total == game.total
    assert not score_game(replayed).rule_breaks
    offers = check_game(replayed).offers
    assert all(points in offer for points, offer in zip(result.turn_scores, offers, strict=True))
    # On 2 and 12 a lesser row may give the written score, where the plain rules take the best.
    for roll, plain, found in zip(game.rolls[1:], counted(replayed).scores[1:], result.turn_scores, strict=True):
        assert plain == found or (active_row(roll) is None and plain > found)


@settings(max_examples=12)
@given(games, st.randoms())
def test_any_order_in_the_searchs_graph_is_legal_and_scores_as_played_forward(game, random):
    bare = without_scores(without_turns(game))
    evidence, budget = Evidence.of(bare), Budget(GAME_WORK)
    orders = cheapest_orders(evidence, cheapest_plans(evidence, budget), budget)
    for path in orders.cheapest_through(random.sample(orders.moves, 8)):
        built = {move.cell: move.step.turn for move in path}
        end = check_game(replace(bare, turns=tuple(map(built.get, CELLS))))
        assert end.turn_scores == tuple(move.points for move in path if move.step.task is None)[1:]


@settings(max_examples=60)
@given(games, st.randoms())
def test_the_search_and_the_plain_rules_agree_on_what_is_legal(game, random):
    a, b = (Mark(Field.TURN, cell) for cell in random.sample(game.village.drawn(), 2))
    swapped = without_scores(game).with_mark(a, game.turns[b.at]).with_mark(b, game.turns[a.at])
    assert isinstance(check_game(swapped), Illegal) == bool(score_game(swapped).rule_breaks)


@settings(max_examples=10)
@given(games)
def test_answering_the_questions_ends_on_the_true_total(game):
    asked = without_scores(without_turns(game))
    while (result := score_game(asked)).total is None:
        assert asked.turns[result.question] is None
        asked = asked.with_mark(Mark(Field.TURN, result.question), game.turns[result.question])
    assert result.total == game.total


@settings(max_examples=30)
@given(games, st.integers(0, 99))
def test_a_wrong_project_is_scored_as_drawn(game, seed):
    wrong, cell = with_wrong_project(game, np.random.default_rng(seed))
    result = score_game(wrong)
    assert [found.cell for found in result.rule_breaks] == [CELL_NAMES[cell]]
    assert result.total == wrong.total


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([*PROJECTS, None]), min_size=30, max_size=30),
    st.lists(st.sampled_from([*ALL_ROLLS, None]), min_size=10, max_size=10),
    st.lists(st.none() | st.integers(0, 9), min_size=30, max_size=30),
    st.lists(st.none() | st.integers(0, 40), min_size=9, max_size=9),
)
def test_any_village_at_all_gets_a_breakdown_with_every_drawing_in_it(cells, rolls, turns, scores):
    game = Game(Village(tuple(cells)), tuple(rolls), tuple(turns), (None, *scores))
    result = score_game(game)
    assert result.missing_rolls or sorted(cell for turn in result.turns for cell in turn.built) == game.village.drawn()


def test_another_games_dice_break_many_rules():
    assert len(score_game(replace(GAME, rolls=random_rolls(np.random.default_rng(1)))).rule_breaks) > 4


def test_independently_scored_games(record):
    expected = json.loads(SHARED_GAMES.read_text())["sheets"]
    numbered = village.score(SHARED_GAMES, separate=True)["sheets"]
    bare = village.score(record(*({**sheet, "turns": None} for sheet in expected)), separate=True)["sheets"]
    for sheet, with_turns, without in zip(expected, numbered, bare, strict=True):
        assert [with_turns[key] for key in ("turn_scores", "squares", "total")] == [
            sheet[key] for key in ("turn_scores", "squares", "total")
        ]
        assert without["total_range"] == sheet["range_without_turns"]


@pytest.mark.parametrize("seed", range(4))
def test_a_budget_that_runs_out_in_the_audit_is_never_passed_off_as_the_whole_answer(seed):
    rng = np.random.default_rng(seed)
    game, _ = with_small_miscount(play(rng), rng)
    game = replace(without_turns(game), scores=(None, 40, *game.scores[2:]))
    spent = Budget(0)
    whole = score_game(game, spent)
    assert whole.exhaustive and whole.audit_failed
    cut_short = [score_game(game, max_work=spent.spent * tenths // 10) for tenths in (1, 4, 6, 8, 10, 20, 40)]
    assert not cut_short[0].exhaustive
    for result in cut_short:
        if result.exhaustive and result.total_range:
            assert repr(result) == repr(whole)
        elif result.exhaustive:
            # The budget ran out only in the search for the range, which also finds each cell's possible turns.
            assert not result.are_cell_turns_complete
            completed = replace(
                result, total_range=whole.total_range, turns_by_cell=whole.turns_by_cell, are_cell_turns_complete=True
            )
            assert repr(completed) == repr(whole)
