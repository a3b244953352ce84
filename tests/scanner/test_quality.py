"""Simulated photos that are shaken, or that have lost their colour."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

import village
from training.simulator import games
from training.simulator.camera import HARD, KITCHEN, photograph
from training.simulator.pens import Pen
from training.simulator.player import Player
from training.simulator.sheets import played_sheet
from village.game.board import PROJECTS
from village.reading.mark_classes import Cover, Shape
from village.reading.scan import PhotoAdvice, Prediction
from village.scanner.locate.find_sheets import by_markers
from village.scanner.locate.located_village import Flat
from village.scanner.quality import advice_for, advice_without_a_grid, check_legible
from village.scanner.recognise.covers import Hidden
from village.words import VillageError

YELLOW = Pen("felt tip", (90, 235, 250), 0.9, 1, 0.05)


@cache
def page(in_yellow=False):
    rng = np.random.default_rng(1)
    game, player = games.play(rng), Player({}, rng, False, "ballpoint")
    if in_yellow:
        player.pens = dict.fromkeys(PROJECTS, YELLOW)
    return played_sheet(games.without_turns(game), player, rng, per_page=1)


@cache
def located_photo(limits=KITCHEN, seed=0):
    image = photograph(page(), np.random.default_rng(seed), limits).image()
    (located,), _ = by_markers(image)
    return image, located.warp


def advice_on(image, warp):
    flat = Flat.of(image, warp)
    return advice_for(flat.colour, flat.ink, warp)


def smeared(image, length_px, degrees):
    kernel = np.zeros((2 * length_px + 1,) * 2, np.float32)
    end = length_px / 2 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    cv2.line(kernel, *(np.rint(length_px + sign * end).astype(int).tolist() for sign in (-1, 1)), 1)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def in_black_and_white(image):
    return Image.fromarray(((cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) > 170) * 255).astype(np.uint8))


@pytest.mark.parametrize("degrees", range(0, 180, 20))
def test_a_smear_is_noticed_in_every_direction(degrees):
    image, warp = located_photo()
    shaken = smeared(image, round(2.5 * warp.px_per_mm), degrees)
    assert advice_on(shaken, warp) is PhotoAdvice.STILL
    assert advice_without_a_grid(shaken) is PhotoAdvice.STILL


def test_a_photo_out_of_focus_is_noticed():
    image, warp = located_photo()
    assert advice_on(cv2.GaussianBlur(image, (0, 0), 0.6 * warp.px_per_mm), warp) is PhotoAdvice.STILL


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("limits", [KITCHEN, HARD])
def test_a_steady_photo_is_not_called_blurred(limits, seed):
    image, warp = located_photo(limits, seed)
    assert advice_on(image, warp) in (None, PhotoAdvice.LIGHT) and advice_without_a_grid(image) is None


@pytest.mark.parametrize("seed", range(3))
def test_a_badly_shaken_photo_is_told_to_hold_still_and_nothing_else(tmp_path, seed):
    photo = photograph(page(), np.random.default_rng(seed), replace(KITCHEN, shake=(0.03, 0.05)))
    (tmp_path / "photo.jpg").write_bytes(photo.jpeg)
    (sheet,) = village.score(tmp_path / "photo.jpg")["sheets"]
    first_words = sheet["message"].partition("photo.jpg")[2] if sheet["status"] == "error" else sheet["notes"][0]
    assert "hold still" in first_words and not sheet["rule_breaks"]
    assert not any(word in first_words for word in ("glare", "pencil", "only a", "part of"))


@pytest.mark.parametrize(("advice", "cause"), [(None, "a pencil hides"), (PhotoAdvice.STILL, "hold still")])
def test_a_refusal_blames_an_object_only_in_a_sharp_photo(advice, cause):
    drawings = [Prediction(tuple(np.eye(len(Shape))[0]))] * 30
    with pytest.raises(VillageError, match=cause):
        check_legible(drawings, [Hidden(0.5, Cover.PENCIL)] * 30, True, "photo.jpg", advice)


def test_a_picture_without_colour_is_noticed():
    image, warp = located_photo()
    assert advice_on(cv2.cvtColor(image[..., 1], cv2.COLOR_GRAY2BGR), warp) is PhotoAdvice.COLOUR


def test_a_scan_that_lost_a_yellow_pen_says_so_and_is_not_dropped_from_its_pile(tmp_path):
    dark, yellow = in_black_and_white(page()), in_black_and_white(page(in_yellow=True))
    dark.save(tmp_path / "pile.tif", append_images=[yellow], save_all=True)
    first, second = village.score(tmp_path / "pile.tif")["sheets"]
    assert first["status"] != "error" and "colour" not in " ".join(first["notes"])
    assert "in colour" in (second["message"] if second["status"] == "error" else second["notes"][0])
