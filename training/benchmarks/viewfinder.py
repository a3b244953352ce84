"""The viewfinder on simulated video: one sheet, a soft lens, a pile, a game, and a frame's cost."""

from __future__ import annotations

import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mean

import cv2
import numpy as np
from numpy.random import Generator

from training.benchmarks.accuracy import outcome_of
from training.benchmarks.scenes import Scene
from training.benchmarks.serving import Server
from training.benchmarks.timed_inputs import ordinary_photo
from training.simulator import games, video
from training.simulator.camera import photograph
from training.simulator.library import Library, Split
from training.simulator.player import Player
from training.simulator.sheets import BOARDS, played_board, played_sheet, turn_by_turn
from training.workspace import arguments, library
from village.formats.input_entries import entries_of
from village.game.marks import Field, Game
from village.scanner.video.shutter import Shutter
from village.table.table_scoring import score_table

PILE = 25
# A lens that cannot focus blurs by a share of the frame's longer side that lies in this range.
SOFT_LENS_DEFOCUS_SHARES = (0.0018, 0.004)


class Viewfinder:
    """As the page uses the shutter."""

    def __init__(self) -> None:
        self._shutter = Shutter()
        self._held: video.Frame | None = None
        self.seconds: list[float] = []

    def taken(self, frames: Iterable[video.Frame]) -> Iterator[bytes]:
        for frame in frames:
            small, start = frame.small(), time.process_time()
            verdict = self._shutter.judge(small, max(frame.still.whole.shape))
            self.seconds.append(time.process_time() - start)
            self._held = frame if verdict.hold else self._held
            if verdict.take and self._held:
                yield self._held.jpeg()


def _finished(game: Game, board: str, strokes: Library, rng: Generator, split: Split) -> tuple[video.Still, Game]:
    """A photo, and what is written: on our sheet everything, and on a board only the drawings."""
    player = Player(strokes, rng, False)
    if board == "ours":
        return video.Still(photograph(played_sheet(game, player, rng), rng, video.VIDEO)), game
    page = played_board(Game(game.village), player, rng, split, by_hand=board == "ruled")
    return video.Still(photograph(page, rng, video.VIDEO)), Game(game.village)


def one_sheet(data: Path, split: Split, board: str, seed: int, least_defocus: float = 0) -> list[str]:
    rng = split.rng(21, 0, BOARDS.index(board), seed)
    game = games.play(rng)
    still, written = _finished(game, board, library(data, split), rng, split)
    typed = () if board == "ours" else (Field.ROLL, Field.SCORE)
    given = {mark: value for mark, value in game.marks().items() if mark.field in typed}

    def outcome(jpeg: bytes) -> str:
        (result,) = score_table([entries_of(jpeg, "photo.jpg")[0].answered(given)])
        return outcome_of(result, Scene(jpeg, game, written))

    viewfinder = Viewfinder()
    frames = (replace(frame, defocus=max(frame.defocus, least_defocus)) for frame in video.one_sheet(still, rng))
    taken = next(viewfinder.taken(frames), None)
    took_s = len(viewfinder.seconds) / video.FRAMES_A_SECOND
    return [
        f"still: {outcome(still.photo.jpeg)}",
        f"video: {outcome(taken) if taken else 'not taken'}",
        f"taken in under {3 if took_s < 3 else 6 if took_s < 6 else 10} s" if taken else "",
    ]


def soft_lens(data: Path, split: Split, board: str, seed: int) -> list[str]:
    """Film one sheet through a lens that never comes into focus. The still photo stays sharp."""
    least_defocus = split.rng(21, 4, seed).uniform(*SOFT_LENS_DEFOCUS_SHARES)
    return one_sheet(data, split, board, seed, least_defocus)


def pile(data: Path, split: Split, board: str, seed: int) -> list[str]:
    """One game's sheets. Each stays in view for a while after its tick, and one in five is shown a second time."""
    rng = split.rng(21, 1, BOARDS.index(board), seed)
    rolls, camera, viewfinder = games.random_rolls(rng), video.Camera(rng, is_held=True), Viewfinder()
    counts = []
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        table = server.post("/tables").location
        for _ in range(PILE):
            still, _ = _finished(games.play(rng, rolls), board, library(data, split), rng, split)
            before = len(_sheets(server, table))
            for _ in range(1 + (rng.random() < 0.2)):
                shown = chain(camera.sweeping(still, inward=True), camera.looking(still, 8))
                first = next(viewfinder.taken(shown), None)
                leaving = chain(camera.looking(still, rng.uniform(1, 3)), camera.sweeping(still, inward=False))
                for jpeg in filter(None, (first, *viewfinder.taken(leaving))):
                    server.post(f"{table}/sheets?many&pile", jpeg)
            counts.append(len(_sheets(server, table)) - before)
    return [f"sheets taken {count} times" for count in counts] + ["piles exact"] * (counts == [1] * PILE)


def whole_game(data: Path, split: Split, board: str, seed: int) -> list[str]:
    """The dice are given at the table, turn by turn, and nothing is written but the drawings."""
    rng = split.rng(21, 2, BOARDS.index(board), seed)
    game, viewfinder, tally = games.play(rng), Viewfinder(), []
    pages = turn_by_turn(game, Player(library(data, split), rng, False), rng, split, board)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        table = server.post("/tables").location
        address = f"{table}/sheets"
        for turn, (roll, frames) in enumerate(zip(game.rolls, video.whole_game(pages, rng), strict=True)):
            assert roll
            server.post(f"{table}/roll", turn=turn, first=roll.first, second=roll.second)
            for jpeg in viewfinder.taken(frames):
                reply = server.post(f"{address}?in_play&watched", jpeg)
                if reply.status == 200:
                    address = reply.location.partition("?")[0] + "/photo"
                    (sheet,) = _sheets(server, table)
                    tally += [
                        "frames read",
                        *["frames that accused"] * bool(sheet["rule_breaks"] and not sheet["doubts"]),
                    ]
        (sheet,) = _sheets(server, table) or [{"status": "not taken"}]
    outcome = str(sheet["status"])
    if outcome == "scored":
        outcome = "exact" if sheet["total"] == game.total else "WRONG as scored"
    if outcome != "exact":
        print(f"{board} {seed}: {outcome}", flush=True)
    return [*tally, outcome]


def _sheets(server: Server, table: str) -> list[dict[str, object]]:
    reply = server.get(f"{table}/export.json")
    return list(json.loads(reply.body)["sheets"]) if reply.status == 200 else []


def speed(data: Path, split: Split) -> None:
    strokes = library(data, split)
    with tempfile.TemporaryDirectory() as folder:
        photos = [Path(ordinary_photo(Path(folder), seed, strokes)).read_bytes() for seed in range(11)]
    reading = []
    for photo in photos:
        start = time.process_time()
        score_table(entries_of(photo, "photo.jpg"))
        reading.append(time.process_time() - start)
    photo_s = mean(reading[1:])
    print(f"reading a photo: {1000 * photo_s:.0f} ms")
    for board in BOARDS:
        seconds = []
        for seed in range(10):
            rng, viewfinder = split.rng(21, 3, seed), Viewfinder()
            still, _ = _finished(games.play(rng), board, strokes, rng, split)
            next(viewfinder.taken(video.one_sheet(still, rng)), None)
            seconds += viewfinder.seconds
        usual, slow = np.mean(seconds) / photo_s, np.percentile(seconds, 99) / photo_s
        print(f"a frame, {board}: {usual:.3f} of that; 99th percentile {slow:.3f}")


def main() -> None:
    uses = {use.__name__: use for use in (one_sheet, soft_lens, pile, whole_game)}
    parser = arguments(__doc__)
    parser.add_argument("use", choices=[*uses, "speed"])
    parser.add_argument("boards", nargs="*", default=BOARDS, help=f"any of: {' '.join(BOARDS)}")
    parser.add_argument("--count", type=int, default=100, help="sheets, piles or games")
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    options = parser.parse_args()
    # Before OpenCV starts any thread, which a forked worker would wait for without end.
    cv2.setNumThreads(0)
    library(options.data, options.split)
    if options.use == "speed":
        return speed(options.data, options.split)
    with ProcessPoolExecutor() as pool:
        for board in options.boards:
            tallies = pool.map(partial(uses[options.use], options.data, options.split, board), range(options.count))
            counts = Counter(filter(None, chain.from_iterable(tallies)))
            print(f"{board}: {dict(sorted(counts.items()))}", flush=True)


if __name__ == "__main__":
    main()
