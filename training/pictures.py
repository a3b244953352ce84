"""Remake the README's pictures from simulated photos, by driving the page in Chromium."""

from __future__ import annotations

import io
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

import numpy as np
import pypdfium2
from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

from training.benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS, Server
from training.simulator import games
from training.simulator.camera import KITCHEN, photograph
from training.simulator.player import Player
from training.simulator.sheets import played_sheet
from village.game.marks import Game
from village.game.rules import TURNS

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SCREEN = (390, 664)
UPRIGHT = replace(KITCHEN, any_way_up=False, tilt_degrees=10, shadow=0.15, fill=(0.9, 0.95))
GAP = 16
FIRST_MS, TURN_MS, LAST_MS = 1600, 800, 3000


def photo_of(game: Game, seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    page = played_sheet(game, Player({}, rng, messy=False, kind="ballpoint"), rng, 9, per_page=1)
    return photograph(page, rng, UPRIGHT).jpeg


def screenshot(page: Page) -> Image.Image:
    page.wait_for_load_state("load")
    page.wait_for_selector("[aria-disabled]", state="detached")
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def turn_by_turn(page: Page) -> list[Image.Image]:
    """The setup, each turn, and the squares."""
    screens = []
    for step in range(len(TURNS) + 1):
        page.locator(".stepper input").fill(str(step))
        page.locator(".stepper input").blur()
        screens.append(screenshot(page))
    return screens


def save_animation(photo: bytes, screens: list[Image.Image]) -> None:
    """The photo on the left, and on the right each screen in turn."""
    paper = ImageOps.contain(Image.open(io.BytesIO(photo)), (2 * SCREEN[0], SCREEN[1]))
    frames = []
    for screen in screens:
        frame = Image.new("RGB", (paper.width + GAP + SCREEN[0], SCREEN[1]), "white")
        frame.paste(paper)
        frame.paste(screen.resize(SCREEN, Image.Resampling.LANCZOS), (paper.width + GAP, 0))
        frames.append(frame)
    durations = [FIRST_MS, *[TURN_MS] * (len(frames) - 2), LAST_MS]
    frames[0].save(IMAGES / "photo-to-score.webp", save_all=True, append_images=frames[1:], duration=durations)


def save_small(image: Image.Image, name: str) -> None:
    image.quantize(method=Image.Quantize.FASTOCTREE).save(IMAGES / name, optimize=True)


def send(server: Server, page: Page, table: str, player: str, photo: bytes) -> None:
    """Send a player's photo from this phone, which then shows the sheet."""
    guest = re.search(rf'id="guest-(\w+)"><bdi>{player}</bdi>', server.get(f"{table}/players").text)
    assert guest
    address = f"{server.url}{table}/sheets?player_id={guest[1]}"
    reply = page.request.post(address, data=photo, headers={"X-Village": "1"})
    page.goto(urljoin(address, reply.json()["location"]))


def play(server: Server, page: Page) -> None:
    rolls = games.random_rolls(np.random.default_rng(11))
    photos = {
        name: photo_of(games.play(np.random.default_rng(seed), rolls), seed)
        for seed, name in enumerate(("Anna", "Ben", "Chloé"), 1)
    }
    table = server.post("/tables").location
    for name in photos:
        server.post(f"{table}/players", player=name)
    for turn in TURNS:
        server.post(f"{table}/roll", turn=turn)
        server.post(f"{table}/rolls/{turn}", first=rolls[turn].first, second=rolls[turn].second)
        if turn == 4:
            page.goto(server.url + table)
            save_small(screenshot(page), "page-turn.png")
    page.goto(server.url + table)
    last_turn = screenshot(page)
    for name, photo in photos.items():
        send(server, page, table, name, photo)
        if name == "Anna":
            save_animation(photo, [last_turn, *turn_by_turn(page)])
    page.goto(server.url + table)
    save_small(screenshot(page), "page-podium.png")
    page.goto(f"{server.url}/learn?stage=row&tapped=B3")
    save_small(screenshot(page), "page-lesson.png")
    blank = pypdfium2.PdfDocument(server.get("/sheet.pdf").body)[0]
    save_small(blank.render(scale=1.4).to_pil().convert("RGB"), "sheet.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
        page = browser.new_page(
            viewport={"width": SCREEN[0], "height": SCREEN[1]}, device_scale_factor=1.5, reduced_motion="reduce"
        )
        play(server, page)


if __name__ == "__main__":
    main()
