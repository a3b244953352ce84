"""Every moment of the page, set up through the server's routes. Each function returns its address, for one phone."""

from dataclasses import replace
from functools import cache
from urllib.parse import urlencode

import numpy as np
from conftest import SAMPLES, truth
from tables import PHOTO, ROLLS, camera_for, during_play, game_of, log_of, photo_of, table_of, table_with, tapped_in

from training.simulator.misplayed import misplayed
from village.game.board import CELL_NAMES
from village.game.rule_variants import Counting

MOMENTS = {}


class Phone:
    """Used like a `Server`, with one phone's cookie."""

    def __init__(self, server, name):
        self.server, self.cookie = server, f"phone-for-{name}"

    def post(self, path, body=b"", **form):
        headers = {"X_Village": "1", "Cookie": f"village_phone={self.cookie}"}
        return self.server.request("POST", path, body or urlencode(form).encode(), **headers)


def moment(make):
    MOMENTS[make.__name__.replace("_", "-")] = make
    return make


def sample(name):
    return (SAMPLES / f"{name}.jpg").read_bytes()


def party(phone, turns=10):
    table = table_with(phone, ROLLS[:turns]) if turns else phone.post("/tables").location
    for name in ("Anna", "Ben", "Chloé"):
        phone.post(f"{table}/players", player=name)
    return table


def rolled_here(phone, turns):
    """The samples' dice, at a table that rolls on the screen."""
    table = phone.post("/tables").location
    for turn in range(turns):
        phone.post(f"{table}/roll", turn=turn)
    phone.post(f"{table}/dice", **{f"roll{turn}": log_of([ROLLS[turn]]) for turn in range(turns)})
    return table


def drawn_on_screen(phone, table, drawings):
    """The first drawings of a game on the samples' dice. Returns the sheet."""
    phone.post(f"{table}/screen?only_me")
    page = phone.server.get(table, Cookie=f"village_phone={phone.cookie}").text
    sheet = page.partition('id="draw" method="post" action="')[2].partition("/draw")[0]
    game, left = game_of(1, ROLLS), drawings
    cells = sorted(game.village.drawn(), key=game.turns.__getitem__)
    while left:
        # Within a turn, the bonus is accepted only after the dice.
        for cell in cells[:3]:
            drawing = f"{CELL_NAMES[cell]}={game.village.cells[cell].word}"
            if phone.post(f"{sheet}/draw?turn={game.turns[cell]}", set=drawing).status == 200:
                cells.remove(cell)
                break
        left -= 1
    return sheet


@cache
def misunderstood_photo():
    return photo_of(misplayed(Counting.ROW_ONLY, np.random.default_rng(1))[1])


for name, address in {
    "home": "/",
    "print": "/print",
    "ruling": "/ruling",
    "rules": "/rules",
    "your-name": "/name",
    "copy": "/village",
    "same-dice": "/same-dice?seed=village",
    "gone": "/tables/none",
    **{f"lesson-{stage}": f"/learn?stage={stage}" for stage in ("goal", "build", "group", "row", "square", "win")},
    "lesson-a-group": "/learn?stage=group&tapped=C3",
    "lesson-the-row": "/learn?stage=row&tapped=B3",
    "lesson-a-square": "/learn?stage=square&tapped=D3",
}.items():
    MOMENTS[name] = lambda phone, address=address: address


@moment
def ready(phone):
    return party(phone, turns=0)


@moment
def ready_on_screen(phone):
    table = phone.post("/screen").location
    return phone.post(f"{table}/players", player="Ben", on_screen=1).location


@moment
def ready_with_real_dice(phone):
    return ready(phone) + "?real"


@moment
def setup(phone):
    return rolled_here(phone, 1)


@moment
def bonus_turn(phone):
    return rolled_here(phone, 4)


@moment
def turn(phone):
    return rolled_here(phone, 5)


@moment
def real_dice(phone):
    return table_with(phone, ROLLS[:4])


@moment
def late_dice(phone):
    return table_with(phone, ROLLS[:4]) + "?late=3&first=2&second=6"


@moment
def turn_scored(phone):
    return phone.post(f"{rolled_here(phone, 6)}/sheets?mine&in_play", during_play(2)[1][5]).location


@moment
def turn_to_score(phone):
    return phone.post(f"{rolled_here(phone, 5)}/sheets?mine&in_play", during_play(1)[1][2]).location


@moment
def last_turn(phone):
    return party(phone)


@moment
def result_then_next_sheet(phone):
    return phone.post(camera_for(phone.server, party(phone), "Anna"), PHOTO).location


@moment
def collect(phone):
    return table_of(result_then_next_sheet(phone))


@moment
def still_drawing(phone):
    table, other = table_with(phone), Phone(phone.server, "another")
    other.post(f"{table}/name", player="Ben")
    other.post(f"{table}/screen")
    return table_of(phone.post(f"{table}/sheets?mine", PHOTO).location)


@moment
def podium(phone):
    table = collect(phone)
    phone.post(camera_for(phone.server, table, "Ben"), sample("written-scores"))
    phone.post(camera_for(phone.server, table, "Chloé"), sample("miscount-no-dice"))
    return table


@moment
def podium_of_a_class(phone):
    table = table_with(phone)
    phone.post(f"{table}/sheets?many", PHOTO)
    for seed in range(4):
        tapped_in(phone, table, game_of(seed + 5, ROLLS).village)
    return table


@moment
def names(phone):
    return podium_of_a_class(phone) + "/names"


@moment
def pile_to_name(phone):
    return table_of(phone.post(f"{party(phone)}/sheets", PHOTO).location)


@moment
def pick_a_player(phone):
    return phone.post(f"{collect(phone)}/sheets", sample("written-scores")).location + "/whose"


@moment
def print_for_players(phone):
    return "/print?game=" + ready(phone).rpartition("/")[2]


@moment
def who_is_playing(phone):
    table = ready(phone)
    phone.post(f"{table}/name", player="Élodie")
    return table


@moment
def standings(phone):
    return "/standings?games=" + podium(phone).rpartition("/")[2]


@moment
def tick_games(phone):
    return standings(phone) + "&choosing"


@moment
def delete_a_game(phone):
    return podium(phone) + "/delete"


@moment
def share(phone):
    return podium(phone) + "/share"


@moment
def next_game(phone):
    return phone.post(f"{podium(phone)}/again").location


@moment
def result(phone):
    return phone.post("/sheets?mine", PHOTO).location


@moment
def miscount(phone):
    return phone.post(f"{table_with(phone)}/sheets", sample("miscount-no-dice")).location


@moment
def misunderstanding(phone):
    return phone.post("/sheets", misunderstood_photo()).location


@moment
def adds_up(phone):
    return phone.post("/sheets?mine", sample("written-scores")).location


@moment
def was_it_there(phone):
    """Two players have the same total, so first place depends on the turns that are taken on trust."""
    table, game = table_with(phone), truth("other-board")
    scores = {f"score{turn}": score for turn, score in enumerate(game["written_scores"], 1)}
    phone.post(tapped_in(phone, table, game["village"]) + "/scores", **scores)
    return phone.post(tapped_in(phone, table, game["village"]) + "/scores", **scores).location


@moment
def whose_sheet(phone):
    return phone.post(camera_for(phone.server, collect(phone), "Ben"), PHOTO).location


@moment
def needs_dice(phone):
    return phone.post(
        "/village", A1="H", **{name: "HFL"[cell % 3] for cell, name in enumerate(CELL_NAMES[7:29])}
    ).location


@moment
def ten_rolls(phone):
    return needs_dice(phone) + "/dice"


@moment
def estimate(phone):
    return phone.post(f"{table_with(phone)}/sheets?mine", sample("other-board")).location


@moment
def scores(phone):
    return estimate(phone) + "/scores"


@moment
def recall(phone):
    return estimate(phone) + "?recalling"


@moment
def question(phone):
    game = game_of(1, ROLLS)
    sheet = phone.post("/sheets", photo_of(game)).location
    miscopied = replace(game_of(2, ROLLS), rolls=(*ROLLS[:4], ROLLS[4]._replace(first=6), *ROLLS[5:]))
    phone.post(f"{table_of(sheet)}/sheets", photo_of(miscopied))
    return sheet


@moment
def twin(phone):
    return phone.post(f"{table_of(result(phone))}/sheets", PHOTO).location


@moment
def correct(phone):
    return result(phone) + "?correcting"


@moment
def correct_a_cell(phone):
    return result(phone) + "/marks/drawing-0"


@moment
def correct_a_score(phone):
    return result(phone) + "/marks/score-4"


@moment
def correct_a_roll(phone):
    return table_with(phone) + "/rolls/9"


@moment
def delete(phone):
    return result(phone) + "/delete"


@moment
def no_pencil(phone):
    return party(phone, turns=0) + "/screen"


@moment
def draw_setup(phone):
    return table_of(drawn_on_screen(phone, rolled_here(phone, 1), 0))


@moment
def draw_turn(phone):
    return table_of(drawn_on_screen(phone, rolled_here(phone, 6), 11))


@moment
def hint(phone):
    sheet = drawn_on_screen(phone, rolled_here(phone, 7), 15)
    return phone.post(f"{sheet}/hint").location


@moment
def choose_the_computer(phone):
    return party(phone, turns=0) + "/computer"


@moment
def against_the_computer(phone):
    return phone.post(rolled_here(phone, 5) + "/computer", strength="medium").location


@moment
def draw_bonus(phone):
    return table_of(drawn_on_screen(phone, rolled_here(phone, 7), 15))


@moment
def drawn_turn(phone):
    return drawn_on_screen(phone, rolled_here(phone, 6), 13)


@moment
def drawn_turn_with_real_dice(phone):
    table = phone.post(f"{table_with(phone, ROLLS[:6])}/computer", strength="strong").location
    return drawn_on_screen(phone, table, 13)


@moment
def own_village_with_real_dice(phone):
    return table_of(drawn_turn_with_real_dice(phone))


@moment
def correction(phone):
    return phone.post(f"{own_village_with_real_dice(phone)}/rolls/3", first=2, second=6).location


@moment
def replayed(phone):
    return phone.post(f"{own_village_with_real_dice(phone)}/rolls/3", first=2, second=6, choice="replay").location


@moment
def drawn_before_its_dice(phone):
    return phone.post(f"{table_with(phone, ROLLS[:5])}/sheets?mine&in_play", during_play(2)[1][5]).location


@moment
def pencil(phone):
    return drawn_turn(phone) + "/pencil"


@moment
def ready_with_a_word(phone):
    table = phone.post("/tables", seed="l’été des quatre saisons").location
    phone.post(f"{table}/players", player="Ben")
    return phone.post(f"{table}/screen?only_me").location
