"""The engine on dice that it never saw: its totals, its expectations, the coach's luck, and the coach's time."""

from __future__ import annotations

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from training.benchmarks.timed_inputs import ordinary_photo
from training.simulator import games
from training.simulator.library import Split
from training.simulator.strategies import FITTED, HELD_OUT
from village.analysis.engine import move_choice
from village.analysis.engine.coach import coach
from village.analysis.hindsight.best_change import legal_total
from village.array_type import Array
from village.formats.input_entries import entries_of
from village.game.board import Village
from village.game.game_state import GameState
from village.game.marks import Game
from village.game.rules import ALL_ROLLS, LAST_TURN
from village.play.computer_player import Strength, played_on
from village.table.add_coaching import with_coach
from village.table.table_scoring import score_table

KINDS = FITTED | HELD_OUT


def _with_error(values: Array) -> str:
    return f"{values.mean():.2f} ± {values.std(ddof=1) / np.sqrt(len(values)):.2f}"


def _computers_game(split: Split, strength: Strength, seed: int) -> list[float]:
    """What it expects after each turn, and so last its total; then its luck."""
    game = played_on(Game(Village(), games.random_rolls(split.rng(22, seed))), strength, str(seed))
    if strength is not Strength.STRONG:
        return [legal_total(game) or 0]
    coached = coach(game)
    return [*(coached.par + np.cumsum([turn.luck - turn.lost for turn in coached.turns])), coached.luck]


def strength(pool: ProcessPoolExecutor, split: Split, count: int) -> None:
    for weaker in (Strength.EASY, Strength.MEDIUM):
        totals = np.array(list(pool.map(partial(_computers_game, split, weaker), range(count // 4))))
        print(f"{weaker}: {_with_error(totals)} in {len(totals)} games")
    table = np.array(list(pool.map(partial(_computers_game, split, Strength.STRONG), range(count), chunksize=20)))
    expected, totals, luck = table[:, :LAST_TURN], table[:, LAST_TURN], table[:, -1]
    print(
        f"strong: {_with_error(totals)}, worst {totals.min():.0f}; par {move_choice.par():.2f};",
        f"luck {_with_error(luck)}",
    )
    made = np.broadcast_to(totals[:, None], expected.shape)
    for tenth in np.array_split(np.argsort(expected, axis=None), 10):
        said, was = expected.flat[tenth].mean(), made.flat[tenth].mean()
        print(f"expected {said:.2f}, made {was:.2f}: {was - said:+.2f}")


def _luck(split: Split, kind: str, seed: int) -> float:
    rng = split.rng(22, 1, list(KINDS).index(kind), seed)
    return coach(KINDS[kind](rng, games.random_rolls(rng))).luck


def luck(pool: ProcessPoolExecutor, split: Split, count: int) -> None:
    for kind in KINDS:
        found = np.array(list(pool.map(partial(_luck, split, kind), range(count), chunksize=20)))
        print(f"{kind}: mean luck {_with_error(found)}", flush=True)


def _last_turns(split: Split, seed: int) -> list[float]:
    """The network's error after turn 8, and what its choice in turn 8 loses, against the exact solution."""
    rng = split.rng(22, 2, seed)
    position = GameState(games.random_rolls(rng))
    carelessness = rng.choice([0, 3])
    while position.turn < LAST_TURN - 1:
        position = move_choice.play_turn(position, carelessness, rng)
    found = move_choice.turn_outcomes(position)
    exact = []
    for way in range(len(found.values)):
        after = move_choice.state_after(position, found, way)
        best = [
            move_choice.turn_outcomes(replace(after, rolls=(*after.rolls[:-1], roll))).values.max()
            for roll in ALL_ROLLS
        ]
        exact.append(found.turn_scores[way] + np.average(best, weights=[roll.ways for roll in ALL_ROLLS]))
    chosen = int(found.values.argmax())
    return [found.values[chosen] - exact[chosen], max(exact) - exact[chosen]]


def last_turns(pool: ProcessPoolExecutor, split: Split, count: int) -> None:
    errors, losses = np.array(list(pool.map(partial(_last_turns, split), range(count // 10)))).T
    print(f"error: {_with_error(errors)}, in size {np.abs(errors).mean():.2f}, at worst {np.abs(errors).max():.2f}")
    print(f"lost by its choice: {_with_error(losses)}, at worst {losses.max():.2f}")


def speed(pool: ProcessPoolExecutor, split: Split, count: int) -> None:
    """In one process, after its first sheet."""
    reading, coaching = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(31):
            photo = Path(ordinary_photo(Path(folder), seed, {})).read_bytes()
            start = time.process_time()
            (result,) = score_table(entries_of(photo, "photo.jpg"))
            read = time.process_time()
            if with_coach(result).coaching and seed:
                reading.append(read - start)
                coaching.append(time.process_time() - read)
    usual, worst = np.mean(coaching) / np.mean(reading), max(coaching) / np.mean(reading)
    print(f"coaching {len(coaching)} sheets: {usual:.2f} of the mean time to read a photo, at worst {worst:.2f}")


def main() -> None:
    parts = {part.__name__: part for part in (strength, luck, last_turns, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        parts[options.part](pool, options.split, options.games)


if __name__ == "__main__":
    main()
