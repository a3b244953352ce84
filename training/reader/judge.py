"""How well the reader does on saved scans. The committed ones need no data, and take under a minute."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields, replace
from functools import partial
from typing import NamedTuple

from training.benchmarks.accuracy import WORTH_A_LOOK, Outcome, judged_on_reading, outcome_of
from training.reader.cases import COMMITTED, TUNING, Case, load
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
    outcome: Outcome
    loss: float
    work: int


def judge(case: Case, costs: Costs = COSTS) -> Judgement:
    photos = [Entry("photo", scan) for scan in case.scans]
    entry = (as_one_entry(photos, costs) if len(photos) > 1 else photos)[0].answered(case.scene.given)
    entry, reader = judged_on_reading(entry, case.scene), Reader(costs=costs)
    (result,) = score_table([entry], reader=reader)
    outcome, questions = outcome_of(result, case.scene), min(len(result.questions), MAX_QUESTIONS)
    work = reader.read(entry).work
    return Judgement(outcome, LOSSES[outcome] + QUESTION_LOSS * questions + work / WORK_LOSS, work)


def varied(changes: Sequence[str]) -> Costs:
    """From words like `margin=5`."""
    costs = COSTS
    for name, _, value in (change.partition("=") for change in changes):
        costs = replace(costs, **{name: type(getattr(costs, name))(value)})
    return costs


def _summary(name: str, judged: list[tuple[Case, Judgement]]) -> str:
    outcomes = Counter(judgement.outcome for _, judgement in judged)
    counts = ", ".join(f"{outcome} {count}" for outcome, count in outcomes.most_common())
    return f"{name}: {counts}; loss {sum(judgement.loss for _, judgement in judged):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="only these rows of the benchmark")
    parser.add_argument("--tuning", action="store_true", help="use the scans that `training.reader.cases DATA` made")
    names = " ".join(cost.name for cost in fields(Costs))
    parser.add_argument("--cost", action="append", default=[], metavar="NAME=VALUE", help=f"vary one of: {names}")
    options = parser.parse_args()
    cases = [case for case in load(TUNING if options.tuning else COMMITTED) if case.row in (options.rows or [case.row])]
    with ProcessPoolExecutor(initializer=tune_process) as pool:
        judged = list(zip(cases, pool.map(partial(judge, costs=varied(options.cost)), cases), strict=True))
    for row in dict.fromkeys(case.row for case in cases):
        of_row = [(case, judgement) for case, judgement in judged if case.row == row]
        seeds = [str(case.seed) for case, judgement in of_row if judgement.outcome in WORTH_A_LOOK]
        print(_summary(row, of_row) + (f"; see {' '.join(seeds)}" if seeds else ""))
    print(_summary("all", judged))


if __name__ == "__main__":
    main()
