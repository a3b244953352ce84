"""How often a wrong total, a wrong winner or a slip that was not made is stated as a fact.

The games are typed, so no reading is involved. They are played by the kinds of simulated player that the choice model
was not fitted on. Every sheet has its turn scores and no turn numbers, unless its part says otherwise.
"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

from numpy.random import Generator

from training.simulator import games, misplayed
from training.simulator.library import Split
from training.simulator.memory import truthful_answer
from training.simulator.strategies import HELD_OUT
from village.game.marks import NO_ROLLS, Game
from village.game.rule_variants import Counting
from village.game.rules import Roll
from village.table.claims import Status
from village.table.entry import Entry, Typed
from village.table.result import Result
from village.table.table_scoring import score_table

PLAYERS_AT_A_TABLE = 3
# A misunderstanding that leaves a `scored` total this far off is counted as a grave error.
GRAVE_POINTS = 5
# The first number of every seed, which no other benchmark uses.
SEED = 40

Player = Callable[[Generator, tuple[Roll, ...]], Game]
# What happened in one trial. Each name is counted once for each time that it is in the list.
Events = list[str]


def _scored(sheets: Sequence[Game]) -> list[Result]:
    return score_table([Entry(f"sheet {number}", Typed(sheet)) for number, sheet in enumerate(sheets)])


def _answered(results: list[Result], truths: Sequence[Game]) -> tuple[list[Result], int]:
    """Answer every question truthfully, one at a time. Returns the last results, and the number of answers."""
    entries, answers = [result.entry for result in results], 0
    while asking := [index for index, result in enumerate(results) if result.doubts]:
        question = results[asking[0]].doubts[0]
        entries[asking[0]] = entries[asking[0]].answered({question.mark: truthful_answer(question, truths[asking[0]])})
        results, answers = score_table(entries), answers + 1
    return results, answers


def right(players: list[Player], rng: Generator) -> Events:
    """A sheet that is counted rightly, on its own."""
    game = players[0](rng, games.random_rolls(rng))
    first = _scored([games.without_turns(game)])
    (last,), answers = _answered(first, [game])
    is_right = last.status is Status.SCORED and last.total == game.total
    return ["asked"] * bool(answers) + ["answers"] * answers + ["not right in the end"] * (not is_right)


def miscount(players: list[Player], rng: Generator) -> Events:
    """One score is off by 1 or 2."""
    game = players[0](rng, games.random_rolls(rng))
    written, turn = games.with_small_miscount(game, rng)
    (first,) = _scored([games.without_turns(written)])
    (last,), answers = _answered([first], [game])
    assert first.breakdown and last.breakdown
    events = {
        # Before the count was weighed, every sheet that passed its audit was `scored`.
        "passes its audit": not first.breakdown.slips and first.total != game.total,
        "passes as scored": first.status is Status.SCORED and first.total != game.total,
        "passes, and is another row's score on a 2 or a 12": first.status is Status.SCORED and _is_legal(written),
        "passes, and its turn is called proved": not (first.breakdown.slips or _is_legal(written))
        and turn not in first.trusted_turns,
        "another turn is named": any(found.turn not in (None, turn) for found in first.breakdown.slips),
        "fails its audit": first.breakdown.audit_failed,
        "fails its audit, and is asked about": first.breakdown.audit_failed and answers > 0,
        "fails its audit, and ends with a wrong total": first.breakdown.audit_failed and last.total != game.total,
    }
    return [event for event, happened in events.items() if happened]


def _is_legal(numbered: Game) -> bool:
    """On a 2 or a 12 the player may choose any row, so a miscount that gives another row's score breaks no rule."""
    breakdown = _scored([numbered])[0].breakdown
    return bool(breakdown and not breakdown.slips)


def misunderstood(players: list[Player], rng: Generator) -> Events:
    """The player counts in one of the wrong ways all game, and that changes at least one score."""
    counting = list(Counting)[rng.integers(len(Counting))]
    game = written = players[0](rng, games.random_rolls(rng))
    while written.scores == game.scores:
        game = players[0](rng, games.random_rolls(rng))
        written = misplayed.counted_wrongly(game, counting)
    (result,) = _scored([games.without_turns(written)])
    assert result.breakdown
    named = [found.kind for found in result.breakdown.misunderstandings]
    error = abs((result.total or 0) - (game.total or 0)) if result.status is Status.SCORED else 0
    events = {
        "named": named == [counting],
        "another is named": bool(named) and named != [counting],
        "scored with a wrong total": error > 0,
        f"scored and {GRAVE_POINTS} or more off": error >= GRAVE_POINTS,
    }
    return [event for event, happened in events.items() if happened]


def table(players: list[Player], rng: Generator) -> Events:
    """A table of three, of whom one makes a small miscount. Every question is answered truthfully."""
    rolls = games.random_rolls(rng)
    truths = [play(rng, rolls) for play in players]
    written = [games.with_small_miscount(truths[0], rng)[0], *truths[1:]]
    first = _scored(list(map(games.without_turns, written)))
    last, answers = _answered(first, truths)
    best = max(truth.total or 0 for truth in truths)
    is_wrong = [result.rank == 1 for result in last] != [truth.total == best for truth in truths]
    events = ["wrong winner, by another row's score on a 2 or a 12" if _is_legal(written[0]) else "wrong winner"]
    events *= is_wrong
    events += ["tables asked"] * bool(answers) + ["answers"] * answers
    return events + ["right sheets asked"] * sum(bool(result.doubts) for result in first[1:])


def incomplete(players: list[Player], rng: Generator) -> Events:
    """A legal game, a third of them with nothing but doubles, with some dice, turn numbers and scores hidden."""
    rolls = games.random_rolls(rng)
    if rng.random() < 1 / 3:
        rolls = tuple(Roll(roll.first, roll.first) for roll in rolls)
    game = players[0](rng, rolls)
    (result,) = _scored([games.partly_hidden(game, rng)])
    assert result.breakdown and game.total is not None
    low, high = result.bounds or (game.total, game.total)
    events = {
        "blamed": bool(result.breakdown.slips),
        "true total outside the range": not low <= game.total <= high,
        "search ran out": bool(result.claims and result.claims.withheld),
    }
    return [event for event, happened in events.items() if happened]


def wrong_column(players: list[Player], rng: Generator) -> Events:
    """Turn numbers and scores but no dice, and one drawing in the wrong column where it looks like another roll."""
    game = None
    while game is None:
        game = games.with_wrong_column(players[0](rng, games.random_rolls(rng)), rng)
    (result,) = _scored([replace(game, rolls=NO_ROLLS)])
    assert result.breakdown
    events = {
        "asked": bool(result.doubts),
        "scored with a wrong total": result.status is Status.SCORED and result.total != game.total,
        "told of a miscount": bool(result.breakdown.miscounts),
    }
    return [event for event, happened in events.items() if happened]


PARTS = {part.__name__: part for part in (right, miscount, misunderstood, table, incomplete, wrong_column)}


def _trial(part: str, split: Split, seed: int) -> tuple[str, Events]:
    """Returns the kind of the first player, and what happened."""
    rng = split.rng(SEED, list(PARTS).index(part), seed)
    names = [list(HELD_OUT)[index] for index in rng.integers(len(HELD_OUT), size=PLAYERS_AT_A_TABLE)]
    return names[0], PARTS[part]([HELD_OUT[name] for name in names], rng)


def _summary(name: str, trials: list[Events]) -> str:
    counts = Counter(event for events in trials for event in events)
    shares = [f"{event} {count} ({count / len(trials):.1%})" for event, count in sorted(counts.items())]
    return f"{name}, {len(trials)} trials: {'; '.join(shares) or 'nothing happened'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=f"any of: {' '.join(PARTS)}")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for part in options.parts:
            trials = list(pool.map(partial(_trial, part, options.split), range(options.games), chunksize=10))
            print(_summary(part, [events for _, events in trials]), flush=True)
            for kind in sorted({kind for kind, _ in trials}):
                print(_summary(f"  {kind}", [events for own, events in trials if own == kind]), flush=True)


if __name__ == "__main__":
    main()
