"""A sheet that comes twice is ranked once, and a copied village is somebody else's."""

import json
import shutil
import subprocess
import sys

import numpy as np
from conftest import SAMPLES
from tables import ROLLS, game_of, photo_of

from training.simulator import sheets
from training.simulator.camera import photograph
from training.simulator.player import Player


def ranks(cli, *arguments):
    return [sheet["rank"] for sheet in json.loads(cli("score", "--json", *arguments).stdout)["sheets"]]


def test_two_photos_of_one_sheet_are_ranked_once_but_its_village_in_another_hand_is_ranked_too(cli, tmp_path):
    game, rng = game_of(1, ROLLS), np.random.default_rng(0)
    page = sheets.played_sheet(game, Player({}, rng, False, kind="ballpoint"), rng)
    for name, photo in (("a", photograph(page, rng).jpeg), ("b", photograph(page, rng).jpeg), ("c", photo_of(game, 5))):
        (tmp_path / f"{name}.jpg").write_bytes(photo)
    assert ranks(cli, "a.jpg", "b.jpg", "c.jpg") == [1, None, 1]
    assert "same sheet as a.jpg" in cli("score", "a.jpg", "b.jpg").stdout


def test_a_result_saved_among_its_photos_is_not_ranked_again(cli, tmp_path):
    (night := tmp_path / "night").mkdir()
    for name in ("turn-numbers.jpg", "miscount-no-dice.jpg"):
        shutil.copy(SAMPLES / name, night)
    with (night / "results.json").open("wb") as results:
        subprocess.run([sys.executable, "-m", "village", "score", "night", "--json"], stdout=results, cwd=tmp_path)
    assert [sheet["rank"] for sheet in json.loads((night / "results.json").read_bytes())["sheets"]] == [2, 1]
    assert sorted(filter(None, ranks(cli, "night"))) == [1, 2]
