"""How well the reader does on saved scans. The committed ones need no data, and take under a minute."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields, replace
from functools import partial
from typing import NamedTuple

from training.benchmarks.accuracy import WORTH_A_LOOK, Outcome, judged_on_reading, outcome_of, with_given_dice
from training.reader.cases import COMMITTED, Case, load, saved_batches
from training.simulator.library import Split
from village.reading.costs import COSTS, Costs
from village.table.entry import Entry
from village.table.identity.photo_series import as_one_entry
from village.table.reading_cache import Reader
from village.table.table_scoring import score_table
from village.tuning import tune_process

# How bad each outcome is, beside a sheet that asks.
LOSSES = {
    Outcome.RIGHT: 0,
    Outcome.NAMED: 0,
    Outcome.ASKED: 1,
    Outcome.REFUSED: 2,
    Outcome.AS_SLIPS: 2,
    Outcome.HIDDEN: 5,
    Outcome.MISJUDGED: 10,
    Outcome.ACCUSED: 10,
    Outcome.SILENTLY_WRONG: 30,
}
# Each question adds this much, up to so many; and so much searching adds 1.
QUESTION_LOSS, MAX_QUESTIONS, WORK_LOSS = 0.1, 10, 2_000_000


class Judgement(NamedTuple):
    row: str
    seed: int
    outcome: Outcome
    loss: float
    work: int = 0
    # These two are the reader's own estimates, as `Reading` describes them.
    risk: float = 0.0
    chance_of_error: float = 0.0


def entry_of(case: Case, costs: Costs = COSTS) -> Entry:
    """Returns the case's photos as one entry, with nothing typed beside it."""
    photos = [Entry("photo", scan) for scan in case.scans]
    return (as_one_entry(photos, costs) if len(photos) > 1 else photos)[0]


def judge(case: Case, costs: Costs = COSTS) -> Judgement:
    if not case.scans:
        return Judgement(case.row, case.seed, Outcome.REFUSED, LOSSES[Outcome.REFUSED])
    reader = Reader(costs=costs)
    entry = with_given_dice(entry_of(case, costs), case.scene.given, case.dice_lists, reader)
    entry = judged_on_reading(entry, case.scene)
    (result,) = score_table([entry], reader=reader)
    outcome = outcome_of(result, case.scene)
    reading = reader.read(entry)
    loss = LOSSES[outcome] + QUESTION_LOSS * min(len(result.questions), MAX_QUESTIONS) + reading.work / WORK_LOSS
    return Judgement(case.row, case.seed, outcome, loss, reading.work, reading.risk, reading.chance_of_error)


def varied(changes: Sequence[str]) -> Costs:
    """From words like `max_risk=0.01`."""
    costs = COSTS
    for name, _, value in (change.partition("=") for change in changes):
        costs = replace(costs, **{name: type(getattr(costs, name))(value)})
    return costs


def _summary(name: str, judgements: Sequence[Judgement]) -> str:
    outcomes = Counter(judgement.outcome for judgement in judgements)
    counts = ", ".join(f"{outcome} {count}" for outcome, count in outcomes.most_common())
    return f"{name}: {counts}; loss {sum(judgement.loss for judgement in judgements):.1f}"


def print_rows(judgements: Sequence[Judgement]) -> None:
    for row in dict.fromkeys(judgement.row for judgement in judgements):
        of_row = [judgement for judgement in judgements if judgement.row == row]
        seeds = [str(judgement.seed) for judgement in of_row if judgement.outcome in WORTH_A_LOOK]
        print(_summary(row, of_row) + (f"; see {' '.join(seeds)}" if seeds else ""))
    print(_summary("all", judgements))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="only these rows of the benchmark")
    parser.add_argument("--split", type=Split, help="use the scans of this split, which `training.reader.cases` made")
    names = " ".join(cost.name for cost in fields(Costs))
    parser.add_argument("--cost", action="append", default=[], metavar="NAME=VALUE", help=f"vary one of: {names}")
    options = parser.parse_args()
    judgements: list[Judgement] = []
    with ProcessPoolExecutor(initializer=tune_process) as pool:
        for batch in saved_batches(options.split) if options.split else [COMMITTED]:
            cases = [case for case in load(batch) if not options.rows or case.row in options.rows]
            judgements += pool.map(partial(judge, costs=varied(options.cost)), cases)
    print_rows(judgements)


if __name__ == "__main__":
    main()
