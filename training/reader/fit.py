"""Fit the reader on the saved scans of the tuning split, or show what each of its numbers earns."""

from __future__ import annotations

import argparse
import gc
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from training.reader.cases import Case, load, saved_batches
from training.reader.judge import judge
from training.reader.risk_examples import RiskExample, examples_after_answers, first_examples
from training.simulator.library import Split
from village.reading.costs import COSTS, FITTED, Costs
from village.tuning import tune_process

NEVER = 10**6
# For each number, the value at which it does nothing: no floor, no weighting, no limit, or no such hypothesis.
SWITCHED_OFF = {
    "max_risk": 1.0,
    "wrong_total_weight": 1.0,
    "max_answers_for_thin_risk": NEVER,
    "rival_margin": COSTS.margin,
    "margin": 0.01,
    "blame": 0.0,
    "misunderstanding": NEVER,
    "turn_slip": 7.0,
    "stray_number": NEVER,
    "miscopied_die": 1e-30,
    "max_breaks_of_a_mark": 0,
    "max_illegible_rolls": 0,
    "min_turn_numbers": 1,
    "namings_tried": 1,
    "work": 20 * COSTS.work,
    "beam_width": NEVER,
    "bare_paper": 1.0,
    "under_cover": 0.0,
    "drawing_without_number": 1.0,
    "colour_spread": NEVER,
    "wrong_pen": 1e-30,
    "colour_coded": -NEVER,
    "looseness": 0.0,
    "wrong_count": 0.0,
    "unasked_drawing": 1.0,
    "figure_weight": 1.0,
    "scribble": 1.0,
    "blank_if_unnumbered": 1.0,
    "running_totals": NEVER,
    "squares_counted": NEVER,
    "other_scores": NEVER,
    "other_turns": NEVER,
}
# A value is multiplied or divided by one of these at a time: the second if it is a small probability.
STEP, PROBABILITY_STEP, SMALL = 1.3, 3.0, 0.3
# A step is taken only if it gains more than this, since one or two sheets may change by chance.
MIN_GAIN = 3.0
# A sheet is a close call if it goes wrong, or asks, when we accept only this share of the usual risk.
WARY_RISK_SHARE = 0.1
# The few that take more work than this would take most of the time, and are left out.
MAX_WORK = 60_000
# So many sheets of each row are used besides.
OTHERS_IN_A_ROW = 3

# The risk is fitted on every batch of saved scans, because few sheets are misread. The job `functions` gets an example
# from every mark of a sheet, so this many batches are enough for that job.
BATCHES_FOR_FUNCTIONS = 8
# The jobs `costs` and `ablation` read each sheet many times, so they can afford only this many batches.
BATCHES_FOR_COSTS = 4

_cases: list[Case] = []


@dataclass(frozen=True, kw_only=True)
class _WatchedCosts(Costs):
    """Notes which numbers a reading uses: no other can change it."""

    used: set[str]

    def __getattribute__(self, name: str) -> Any:
        if name in SWITCHED_OFF:
            super().__getattribute__("used").add(name)
        return super().__getattribute__(name)


class _Trial(NamedTuple):
    loss: float
    work: int
    used: set[str]


def _try(costs: Costs, index: int) -> _Trial:
    watched = _WatchedCosts(**asdict(costs), used=set())
    judgement = judge(_cases[index], watched)
    return _Trial(judgement.loss, judgement.work, watched.used)


Run = Callable[[Costs, list[int]], dict[int, _Trial]]


@contextmanager
def _workers(cases: list[Case]) -> Iterator[Run]:
    """They are forked, and so have the cases already."""
    _cases[:] = cases
    gc.freeze()
    with ProcessPoolExecutor(mp_context=get_context("fork"), initializer=tune_process) as pool:
        yield lambda costs, indices: dict(zip(indices, pool.map(partial(_try, costs), indices), strict=True))


def _close_calls(cases: list[Case], run: Run) -> list[int]:
    wary = run(replace(COSTS, max_risk=WARY_RISK_SHARE * COSTS.max_risk), list(range(len(cases))))
    close = {index for index, trial in wary.items() if trial.loss >= 1 and trial.work < MAX_WORK}
    return [index for index, case in enumerate(cases) if index in close or case.seed < OTHERS_IN_A_ROW]


def _with_value(
    name: str, value: float, costs: Costs, now: dict[int, _Trial], run: Run
) -> tuple[float, dict[int, _Trial]]:
    """How much the loss rises, and the sheets that were read again."""
    change: dict[str, Any] = {name: value}
    again = run(replace(costs, **change), [index for index, trial in now.items() if name in trial.used])
    return sum(trial.loss - now[index].loss for index, trial in again.items()), again


def ablate(names: list[str], now: dict[int, _Trial], run: Run) -> None:
    for name in names:
        rise, again = _with_value(name, SWITCHED_OFF[name], COSTS, now, run)
        worse = sum(trial.loss >= now[index].loss + 0.5 for index, trial in again.items())
        better = sum(trial.loss <= now[index].loss - 0.5 for index, trial in again.items())
        print(f"without {name}: loss {rise:+.1f}; {worse} sheets worse, {better} better, of {len(again)}", flush=True)


def descend(names: list[str], now: dict[int, _Trial], run: Run) -> None:
    """One round of coordinate descent. The file is rewritten after each step, so a run may be stopped at any time."""
    costs = COSTS
    for name in names:
        step = PROBABILITY_STEP if getattr(costs, name) < SMALL else STEP
        for factor in (step, 1 / step):
            start = getattr(costs, name)
            while True:
                value = float(f"{getattr(costs, name) * factor:.2g}")
                rise, again = _with_value(name, value, costs, now, run)
                print(f"{name} = {value}: loss {rise:+.1f}", flush=True)
                if rise > -MIN_GAIN:
                    break
                change: dict[str, Any] = {name: value}
                costs, now = replace(costs, **change), now | again
                _write(costs)
            if getattr(costs, name) != start:
                break


def _fitted_names() -> list[str]:
    return list(tomllib.loads((FITTED / "costs.toml").read_text(encoding="utf-8")))


def _write(costs: Costs) -> None:
    lines = ["# Written by training/reader/fit.py. village/reading/costs.py says what each is."]
    lines += [f"{name} = {getattr(costs, name)}" for name in _fitted_names()]
    (FITTED / "costs.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")


ExamplesOf = Callable[[list[Case]], Iterator[RiskExample]]


def _examples_in_batch(examples_of: ExamplesOf, batch: Path) -> list[RiskExample]:
    return list(examples_of([case for case in load(batch) if case.scans]))


def _fit_risk() -> None:
    """Fits the risk twice, because we need a first fit to know which questions the sheets would ask."""
    from training.reader.learn_risk import learn_risk

    examples: list[RiskExample] = []
    for examples_of in (first_examples, examples_after_answers):
        # Each round starts new workers, which load the latest weights. PyTorch does not survive a fork.
        with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=tune_process) as pool:
            for of_batch in pool.map(partial(_examples_in_batch, examples_of), saved_batches(Split.TUNE)):
                examples += of_batch
        learn_risk(examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["functions", "costs", "risk", "ablation"])
    parser.add_argument("names", nargs="*", help="only these numbers")
    parser.add_argument("--every-sheet", action="store_true", help="and not only the close calls: ten times as slow")
    options = parser.parse_args()
    if options.job == "risk":
        _fit_risk()
        return
    batch_count = BATCHES_FOR_FUNCTIONS if options.job == "functions" else BATCHES_FOR_COSTS
    cases = [case for batch in saved_batches(Split.TUNE)[:batch_count] for case in load(batch)]
    if options.job == "functions":
        from training.reader.learn_marks import learn_marks

        learn_marks(cases)
        return
    with _workers(cases) as run:
        now = run(COSTS, list(range(len(cases))) if options.every_sheet else _close_calls(cases, run))
        print(f"{len(now)} of {len(cases)} sheets; loss {sum(trial.loss for trial in now.values()):.1f}", flush=True)
        if options.job == "costs":
            descend(options.names or _fitted_names(), now, run)
        else:
            ablate(options.names or list(SWITCHED_OFF), now, run)


if __name__ == "__main__":
    main()
