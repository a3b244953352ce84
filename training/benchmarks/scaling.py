"""What ten times the games, sheets or saved evenings cost, as ratios within one run. Run it on an idle machine."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import mean, median

from training.benchmarks.serving import Server
from training.simulator import games
from training.simulator.library import Split
from village.formats.json_record_writer import record
from village.game.board import CELL_NAMES
from village.game.marks import NO_ROLLS, Game
from village.reports.as_csv import standings_csv
from village.reports.as_html import report_html
from village.reports.as_text import brief_text, table_text
from village.table.entry import Entry, Typed
from village.table.ranking.pile_standings import pile_standings
from village.table.table_scoring import score_table
from village.tuning import tune_process
from village.words import Lang

FEW, MANY = 20, 200
PLAYERS = ("Anna", "Ben", "Chloé")
GAMES_AN_EVENING = 2


def seconds_of(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def report(name: str, few: float, many: float) -> None:
    print(f"{name}: {few:.3f} s, and {many:.3f} s for ten times as many: {many / few:.1f} times", flush=True)


def one_game(seed: int, sheets: int) -> list[Game]:
    """Only every third sheet has the dice, and every other one has scores in place of turn numbers."""
    rng = Split.TEST.rng(6, seed)
    rolls = games.random_rolls(rng)
    played = [games.play(rng, rolls) for _ in range(sheets)]
    written = [games.without_turns(game) if (seed + number) % 2 else game for number, game in enumerate(played)]
    return [replace(game, rolls=NO_ROLLS) if number % 3 else game for number, game in enumerate(written)]


def in_one_call(name: str, make: Callable[[int, int], list[Game]]) -> None:
    """The small call is timed on ten different inputs, so that as many sheets are behind each figure."""

    def timed(first_seed: int, count: int) -> float:
        entries = [Entry(f"sheet {number}", Typed(game)) for number, game in enumerate(make(first_seed, count))]
        return seconds_of(partial(score_table, entries))

    report(name, sum(timed(MANY + FEW * part, FEW) for part in range(10)) / 10, timed(0, MANY))


def many_games(first_seed: int, count: int) -> list[Game]:
    return [sheet for seed in range(first_seed, first_seed + count) for sheet in one_game(seed, len(PLAYERS))]


def rounds_to_standings() -> None:
    """A club's named rounds, from typed sheets to every output that holds the standings.

    This takes the processor's time, which other programs on the machine disturb less.
    """

    def timed(first_seed: int, count: int) -> tuple[float, float]:
        sheets = zip(many_games(first_seed, count), cycle(PLAYERS))
        entries = [Entry(f"sheet {number}", Typed(game), player) for number, (game, player) in enumerate(sheets)]
        start = time.process_time()
        results = score_table(entries)
        scored = time.process_time()
        record(results, Lang.EN)
        table_text(results, Lang.EN)
        brief_text(results, Lang.EN)
        standings_csv(pile_standings(results), Lang.EN)
        report_html(results, Lang.EN)
        end = time.process_time()
        return end - start, end - scored

    # The first call compiles the templates. Its seeds are new, so it leaves nothing in a cache for the others.
    timed(4 * MANY, 2)
    few = [timed(2 * MANY + FEW * part, FEW) for part in range(10)]
    many = timed(3 * MANY, MANY)
    for index, name in enumerate(("from sheets to standings and pages", "the reports alone")):
        report(f"{FEW} named games, {name}", mean(times[index] for times in few), many[index])


def add_evening(server: Server, sheets: list[Game]) -> tuple[str, str]:
    """Returns the addresses of its last table and its last sheet."""
    table = sheet = ""
    for _ in range(GAMES_AN_EVENING):
        table = server.post(f"{table}/again" if table else "/tables").location
        server.post(f"{table}/dice", log="\n".join(map(str, sheets[0].rolls)))
        for player, game in zip(PLAYERS, sheets, strict=True):
            cells = dict(zip(CELL_NAMES, "".join(str(game.village).split()), strict=True))
            sheet = server.post(f"{table}/village", b"", **cells).location
            server.post(f"{sheet}/name", player=player)
    return table, sheet


def saved_evenings(folder: Path) -> None:
    sheets, saved, times = one_game(0, len(PLAYERS)), 0, dict[str, list[float]]()
    with Server(folder) as server:
        for evenings in (FEW, MANY):
            for _ in range(evenings - saved):
                table, sheet = add_evening(server, sheets)
            saved = evenings
            work: dict[str, Callable[[], object]] = {
                "the home page": partial(server.get, "/"),
                "all games": partial(server.get, "/games"),
                "a table": partial(server.get, table),
                "a sheet": partial(server.get, sheet),
                "a change": partial(server.post, f"{table}/again"),
            }
            for name, request in work.items():
                times.setdefault(name, []).append(seconds_of(request, repeats=15))
    for name, (few, many) in times.items():
        report(f"{FEW} saved evenings, {name}", few, many)


def main() -> None:
    tune_process()
    in_one_call(f"{FEW} games in one call", many_games)
    in_one_call(f"{FEW} sheets of one game", one_game)
    rounds_to_standings()
    with tempfile.TemporaryDirectory() as folder:
        saved_evenings(Path(folder))


if __name__ == "__main__":
    main()
