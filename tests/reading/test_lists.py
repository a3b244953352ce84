"""Finding the dice and the scores among figures that are laid out as text, with no network."""

import pytest
from made_up import embedding, in_one_hand, probabilities, scan_of
from tables import game_of

from village.game.marks import Field, Mark
from village.reading.lists.list_finder import dice_and_scores, dice_lists
from village.reading.lists.word_grouping import FoundFigure
from village.reading.village_resemblance import may_be_figures

DICE = "35 22 61 44 12 56 33 41 25 63"
SCORES = "0 3 5 2 11 7 12 9 14"
LAYOUTS = {
    "a line a turn": """
        3-5
        2-2  0
        6-1  3
        4-4  5
        1-2  2
        5-6  11
        3-3  7
        4-1  12
        2-5  9
        6-3  14
             10
             73""",
    "two blocks, with labels": """
        0  3 5        5  5 6  11
        1  2 2  0     6  3 3  7
        2  6 1  3     7  4 1  12
        3  4 4  5     8  2 5  9
        4  1 2  2     9  6 3  14""",
    "rows, with the setup as turn 1": """
        1    2    3    4    5    6    7    8    9    10
        3+5  2+2  6+1  4+4  1+2  5+6  3+3  4+1  2+5  6+3
        0    0    3    5    2    11   7    12   9    14""",
    "run on": """
        35 = 0  22 = 0  61 = 3  44 = 5
        12 = 2  56 = 11  33 = 7  41 = 12
        25 = 9  63 = 14""",
    "apart": """
        35 22 61 44 12
        56 33 41 25 63


        0   3   5
        2   11  7
        12  9   14""",
    "one die above the other": """
        3   2   6   4   1   5   3   4   2   6
        5   2   1   4   2   6   3   1   5   3


            0   3   5   2   11  7   12  9   14""",
}


def figures(text):
    return [
        FoundFigure(0.7 * column, 1.7 * row, 0.6, 1.0, tuple(probabilities("digits", sign.replace("-", "/"))))
        for row, line in enumerate(text.splitlines())
        for column, sign in enumerate(line)
        if sign != " "
    ]


def texts(listed, field):
    return " ".join(word.text for mark, word in sorted(listed.words.items()) if mark.field is field)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_dice_and_the_scores_are_offered(layout):
    offered = [(texts(one, Field.ROLL), texts(one, Field.SCORE)) for one in dice_and_scores(figures(LAYOUTS[layout]))]
    assert (DICE, SCORES) in offered


def test_the_total_is_picked_out():
    assert texts(dice_and_scores(figures(LAYOUTS["a line a turn"]))[0], Field.TOTAL) == "73"


def test_columns_are_offered_both_down_and_across():
    offered = [
        texts(listed, Field.ROLL) for listed in dice_lists(figures("35   22\n61   44\n12   56\n33   41\n25   63"))
    ]
    assert DICE in offered and "35 61 12 33 25 22 44 56 41 63" in offered


def test_nine_rolls_are_turns_one_to_nine():
    likeliest, *_ = dice_lists(figures(DICE[3:].replace(" ", "\n")))
    assert [mark.at for mark in likeliest.words] == list(range(1, 10))


@pytest.mark.parametrize("text", ["", "7", "1  2  3  4  5  6  7  8  9", "25/12/2026\n\n\n      18 30"])
def test_labels_a_date_or_nothing_are_no_list(text):
    assert not dice_lists(figures(text)) and not dice_and_scores(figures(text))[0].words


def test_a_stray_digit_beside_a_score_may_be_the_one_meant():
    column = "\n".join("8 6" if score == "2" else score for score in SCORES.split())
    offered = [listed.figures.get(Mark(Field.SCORE, 4), ()) for listed in dice_and_scores(figures(column))]
    figure = next(number[0] for number in offered if len(number) == 1)
    assert min(figure.probabilities[8], figure.probabilities[6]) > 0.1


def test_a_grid_of_many_digits_may_be_a_table_but_four_signs_are_a_village():
    game = game_of(1)
    village = in_one_hand(game, shapes="****")
    table = in_one_hand(game, shapes="****")
    table.looks["drawings"] = [seen and embedding(cell % 10, cell) for cell, seen in enumerate(table.looks["drawings"])]
    assert may_be_figures(scan_of(table).views[0]) and not may_be_figures(scan_of(village).views[0])
