"""How near the best village found comes to that of a far longer search, and how long it takes."""

import argparse
from time import perf_counter

from training.simulator import games
from training.simulator.library import Split
from village.analysis.hindsight.best_change import legal_total
from village.analysis.hindsight.best_village import BEAM_WIDTH_VILLAGES, best_game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--effort", type=int, default=100, help="how many times wider the long search is")
    options = parser.parse_args()
    sums = [0, 0]
    for seed in range(options.games):
        rolls = games.random_rolls(Split.TEST.rng(5, seed))
        for place, width in enumerate((BEAM_WIDTH_VILLAGES, BEAM_WIDTH_VILLAGES * options.effort)):
            started = perf_counter()
            total = legal_total(best_game(rolls, width))
            assert total is not None
            sums[place] += total
            print(f"{total} in {perf_counter() - started:.2f} s", end="\n" if place else "; long search ", flush=True)
    print(f"{sums[0]} of {sums[1]} points: {1 - sums[0] / sums[1]:.2%} short")


if __name__ == "__main__":
    main()
