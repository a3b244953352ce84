"""Shows what each threshold of risk costs in questions and in wrong results, and whether the risk is calibrated.

It reads the saved scans that `python -m training.reader.cases DATA --split test` makes.
"""

from __future__ import annotations

import argparse
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from training.benchmarks.accuracy import Outcome
from training.benchmarks.risk_chart import CurvePoint, chart
from training.reader.cases import Case, load, saved_batches
from training.reader.judge import Judgement, judge, print_rows
from training.simulator.library import Split
from village.reading.costs import COSTS
from village.tuning import tune_process

THRESHOLDS = sorted({0.002, 0.005, 0.01, 0.05, 0.1, 0.2, 0.5, 1.0, COSTS.max_risk})
# The calibration table has a row for each band between two of these chances of error.
BAND_EDGES = (0.0, 0.001, 0.005, 0.02, 0.1, 0.5, 1.0)
WRONG_OUTCOMES = (Outcome.SILENTLY_WRONG, Outcome.ACCUSED, Outcome.MISJUDGED, Outcome.HIDDEN)
# Before we had the risk, hand-written conditions decided when to ask. These are the figures of that reader, which is
# commit 2b564e9, on the same sheets of the test split.
BY_HAND_WRITTEN_CONDITIONS = CurvePoint(asked_share=571 / 5380, wrong_totals=1, accusations=4)


class Measured(NamedTuple):
    """How one sheet fares with the usual threshold, and how it would fare if no risk ever made us ask."""

    as_usual: Judgement
    if_never_asked: Outcome
    has_a_slip: bool

    @property
    def is_wrong(self) -> bool:
        return self.if_never_asked in WRONG_OUTCOMES

    def outcome_at(self, threshold: float) -> Outcome:
        return Outcome.ASKED if self.as_usual.risk > threshold else self.if_never_asked


def measure(case: Case) -> Measured:
    as_usual = judge(case)
    if_never_asked = as_usual.outcome
    if as_usual.risk > COSTS.max_risk:
        if_never_asked = judge(case, replace(COSTS, max_risk=1.0)).outcome
    has_a_slip = bool(case.scene.slipped or case.scene.misunderstood)
    return Measured(as_usual, if_never_asked, has_a_slip)


def curve(sheets: Sequence[Measured]) -> dict[float, CurvePoint]:
    """Returns a point for each threshold. Only rightly played and rightly counted sheets count."""
    right_sheets = [sheet for sheet in sheets if not sheet.has_a_slip]
    points = {}
    for threshold in THRESHOLDS:
        outcomes = Counter(sheet.outcome_at(threshold) for sheet in right_sheets)
        points[threshold] = CurvePoint(
            asked_share=outcomes[Outcome.ASKED] / len(right_sheets),
            wrong_totals=outcomes[Outcome.SILENTLY_WRONG],
            accusations=outcomes[Outcome.ACCUSED] + outcomes[Outcome.MISJUDGED],
        )
    return points


def print_calibration(sheets: Sequence[Measured]) -> None:
    """Compares how many sheets the reader expects to be wrong with how many would be, had we not asked.

    Only sheets with no slip count, because a slip can also be missed on a sheet that was read perfectly.
    """
    bands: dict[int, list[Measured]] = defaultdict(list)
    for sheet in sheets:
        if not sheet.has_a_slip:
            bands[bisect(BAND_EDGES[1:-1], sheet.as_usual.chance_of_error)].append(sheet)
    print("| chance of error | sheets | expected to be wrong | wrong |\n|---|---|---|---|")
    for index, (low, high) in enumerate(pairwise(BAND_EDGES)):
        band = bands[index]
        expected = sum(sheet.as_usual.chance_of_error for sheet in band)
        print(f"| {low:.1%} to {high:.1%} | {len(band)} | {expected:.1f} | {sum(sheet.is_wrong for sheet in band)} |")


def report(sheets: Sequence[Measured], picture: Path | None) -> None:
    print_rows([sheet.as_usual for sheet in sheets])
    points = curve(sheets)
    print("| threshold | sheets that ask | wrong totals | accusations |\n|---|---|---|---|")
    for threshold, point in points.items():
        print(f"| {threshold:.1%} | {point.asked_share:.1%} | {point.wrong_totals} | {point.accusations} |")
    print_calibration(sheets)
    if picture:
        picture.write_bytes(chart(points, COSTS.max_risk, BY_HAND_WRITTEN_CONDITIONS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` to choose a threshold")
    parser.add_argument("--picture", type=Path, help="also draw the curve in this PNG file")
    options = parser.parse_args()
    sheets: list[Measured] = []
    with ProcessPoolExecutor(initializer=tune_process) as pool:
        for batch in saved_batches(options.split):
            sheets += pool.map(measure, load(batch))
    report(sheets, options.picture)


if __name__ == "__main__":
    main()
