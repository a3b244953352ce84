"""Tables and simulated photos for the page's tests, set up through the server's own routes."""

import json
import re
from dataclasses import replace
from functools import cache, reduce

import numpy as np
from conftest import SAMPLES, truth

from training.simulator import games, sheets
from training.simulator.camera import photograph
from training.simulator.library import Split
from training.simulator.lists import Layout, WrittenList, scrap
from training.simulator.player import Player
from village.game.board import CELL_NAMES
from village.game.marks import Field, Mark
from village.game.rules import Roll

# The dice of every sample sheet.
ROLLS = tuple(Roll(*roll) for roll in truth("turn-numbers")["rolls"])
PHOTO = (SAMPLES / "turn-numbers.jpg").read_bytes()


def table_of(sheet):
    return sheet.partition("/sheets")[0]


def exported(server, path):
    return json.loads(server.get(table_of(path) + "/export.json").body)["sheets"]


def log_of(rolls):
    return " ".join(f"{first}{second}" for first, second in rolls)


def table_with(server, rolls=ROLLS):
    table = server.post("/tables").location
    for turn, (first, second) in enumerate(rolls):
        server.post(f"{table}/roll", turn=turn, first=first, second=second)
    return table


def camera_for(server, table, name):
    """The address to which the page sends a photo of this player's sheet. A new name is first added to the table."""

    def listed():
        return re.search(rf'id="guest-(\w+)"><bdi>{name}</bdi>', server.get(f"{table}/players").text)

    if not listed():
        server.post(f"{table}/players", player=name)
    return f"{table}/sheets?player_id={listed()[1]}"


def tap(server, sheet, drawing):
    """Draw something like `B4=lake` on the screen, in the turn that the sheet's page shows."""
    turn = re.search(r"/draw\?turn=(\d)", server.get(sheet).text)
    return server.post(f"{sheet}/draw?turn={turn[1]}", set=drawing)


def type_dice(server, table, rolls):
    return server.post(f"{table}/dice", log=log_of(rolls)).location


def rolls_at(server, table):
    return re.findall(r'name="was\d" value="(\d\d)"', server.get(f"{table}/dice").text)


def tapped_in(server, table, village, **form):
    cells = dict(
        zip(CELL_NAMES, "".join(str(village).split() if not isinstance(village, list) else village), strict=True)
    )
    return server.post(f"{table}/village", **cells, **form).location


def last_change(server, table):
    """The address that undoes or redoes it."""
    return re.search(r'action="([^"?]*/changes/\d+/\w+)', server.get(table).text)[1]


def game_of(seed, rolls=None):
    return games.play(np.random.default_rng(seed), rolls)


def after_turn(game, last):
    later = (Mark(Field.DRAWING, cell) for cell in game.village.drawn() if game.turns[cell] > last)
    game = reduce(lambda game, mark: game.with_mark(mark, None), later, game)
    return replace(game, scores=game.scores[: last + 1] + (None,) * (9 - last), squares=None, total=None)


def photo_of(game, seed=2):
    rng = np.random.default_rng(seed)
    return photograph(sheets.played_sheet(game, Player({}, rng, False, kind="ballpoint"), rng), rng).jpeg


@cache
def during_play(seed, board="ours"):
    """A game on the samples' dice, and a photo of it after the setup and each turn, with only the drawings."""
    game, rng = game_of(seed, ROLLS), np.random.default_rng(seed)
    pages = sheets.turn_by_turn(game, Player({}, rng, False, kind="ballpoint"), rng, Split.TUNE, board)
    pages = [stages[-1] for stages in pages][1:]
    return game, [photograph(page, rng).jpeg for page in pages]


@cache
def with_lists():
    """A game, a photo of a board with its dice and scores beside it, and a photo of only its dice."""
    rng = np.random.default_rng(3)
    game, player = games.play(rng), Player({}, rng, False, "ballpoint")
    both = WrittenList(game, Layout("lines-2", "-", "", ruled=False), rng)
    board = sheets.board_with_lists(games.without_turns(game), [both], player, rng, Split.TUNE)
    dice = scrap(WrittenList(games.without_scores(game), Layout("lines", " ", "{})", ruled=False), rng), player, rng)
    return game, photograph(board, rng).jpeg, photograph(dice, rng).jpeg
