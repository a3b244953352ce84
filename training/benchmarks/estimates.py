"""How near the estimate comes for villages with only drawings and dice, played by simulated players."""

from __future__ import annotations

import argparse
from collections import defaultdict
from statistics import mean, median
from typing import NamedTuple

from training.simulator import games
from training.simulator.library import Split
from training.simulator.strategies import FITTED, HELD_OUT
from village.game.marks import Game
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table

KINDS = FITTED | HELD_OUT
PLAYERS_AT_A_TABLE = 3
CHANCE_BANDS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


class Trial(NamedTuple):
    kind: str
    error: int
    held: bool
    width: int
    legal_width: int
    chance: float
    won: bool


def table(split: Split, seed: int) -> list[Trial]:
    rng = split.rng(4, seed)
    rolls, kinds = (
        games.random_rolls(rng),
        [list(KINDS)[index] for index in rng.integers(len(KINDS), size=PLAYERS_AT_A_TABLE)],
    )
    played = [KINDS[kind](rng, rolls) for kind in kinds]
    totals = [game.total or 0 for game in played]
    results = score_table([Entry("sheet", Typed(Game(game.village, rolls))) for game in played])
    trials = []
    for kind, total, result in zip(kinds, totals, results, strict=True):
        if result.estimate and result.bounds:
            (low, high), legal = result.estimate.likely, result.bounds[1] - result.bounds[0]
            error, chance = abs(result.estimate.total - total), result.chance_to_win or 0
            trials.append(Trial(kind, error, low <= total <= high, high - low, legal, chance, total == max(totals)))
    return trials


def summary(name: str, trials: list[Trial]) -> str:
    _, errors, held, widths, legal, _, _ = zip(*trials, strict=True)
    ranges = f"range holds {mean(held):.1%}, median width {median(widths)} (legal range {median(legal)})"
    return f"{name}, {len(trials)} games: mean error {mean(errors):.2f}, {ranges}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=900)
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    options = parser.parse_args()
    trials = [trial for seed in range(options.games // PLAYERS_AT_A_TABLE) for trial in table(options.split, seed)]
    for name, kinds in {"all": KINDS, "fitted": FITTED, "held out": HELD_OUT, **{k: [k] for k in KINDS}}.items():
        print(summary(name, [trial for trial in trials if trial.kind in kinds]))
    bands = defaultdict(list)
    for trial in trials:
        bands[next(band for band in CHANCE_BANDS if trial.chance <= band)].append(trial)
    for band, own in sorted(bands.items()):
        said, won = mean(trial.chance for trial in own), mean(trial.won for trial in own)
        print(f"chance up to {band:.0%}, {len(own)} games: {said:.1%} on average, won {won:.1%}")


if __name__ == "__main__":
    main()
