from hypothesis import given
from hypothesis import strategies as st

from village.reports.standings_phrases import points_of, total_in_game
from village.table.ranking.standings import GameScore, standings


def exact(total, is_win=False):
    return GameScore(total, is_exact=True, is_win=is_win)


def test_the_most_points_lead_and_equal_points_share_a_rank():
    first = [("Anna", exact(40)), ("Ben", exact(50, is_win=True)), ("Cleo", exact(45))]
    second = [("Anna", exact(10)), ("Cleo", exact(30, is_win=True))]
    lines = standings([first, second])
    assert [(line.rank, line.player, line.games, line.wins, line.points) for line in lines] == [
        (1, "Cleo", 2, 1, 75),
        (2, "Ben", 1, 1, 50),
        (2, "Anna", 2, 0, 50),
    ]
    assert lines[1].scores == (exact(50, is_win=True), None)


def test_a_game_alone_is_no_win_but_a_sheet_without_a_player_is_an_opponent():
    (anna,) = standings([[("Anna", exact(50, is_win=True))], [("Anna", exact(40, is_win=True)), (None, exact(3))]])
    assert [score.is_win for score in anna.scores] == [False, True]


def test_of_two_sheets_in_one_game_the_better_counts_and_is_marked():
    (anna,) = standings([[("Anna", exact(40)), ("Anna", exact(50))]])
    assert (anna.games, points_of(anna)) == (1, "50?")


def test_estimates_and_totals_in_question_are_marked_in_their_games_and_in_the_sum():
    scores = [exact(40), GameScore(30, False, is_estimate=True), GameScore(20, False), GameScore(None, False)]
    (anna,) = standings([*([("Anna", score)] for score in scores), []])
    assert list(map(total_in_game, anna.scores)) == ["40", "≈30", "20?", "?", "–"]
    assert (points_of(anna), anna.games, anna.best) == ("≈90?", 3, exact(40))


def test_an_average_rounds_a_half_up():
    lines = standings([[("Anna", exact(68)), ("Ben", exact(71))], [("Anna", exact(69)), ("Ben", exact(72))]])
    assert [line.average for line in lines] == [72, 69]


@given(st.lists(st.dictionaries(st.sampled_from("ABCDE"), st.integers(0, 9)), max_size=5))
def test_no_point_is_lost_and_a_rank_counts_the_players_ahead(games):
    lines = standings([[(player, exact(total)) for player, total in game.items()] for game in games])
    assert sum(line.points for line in lines) == sum(sum(game.values()) for game in games)
    for line in lines:
        assert [score and score.total for score in line.scores] == [game.get(line.player) for game in games]
        assert line.rank == 1 + sum(other.points > line.points for other in lines)
