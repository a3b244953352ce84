"""The ways to read a turn's written score, given what the village really scores in that turn.

The score may be right, or its box may be empty, or the player may have miscounted.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from village.scoring.evidence import Evidence
from village.scoring.search.bitboard import row_scores

# A small miscount is likelier than a large one. For each point by which the written score is off,
# the cost rises by this share of `Evidence.miscount`.
MISCOUNT_FACTOR_PER_POINT = 0.02
# However far off the written score is, it costs at most this many times `Evidence.miscount`.
MAX_MISCOUNT_FACTOR = 1.2


class TurnScore(NamedTuple):
    """The score of one turn. These are the fields of `OrderMove` that follow `cell`, in order."""

    points: int
    written: int | None
    counted: int
    is_of_a_worse_row: bool = False


# One way to read a turn's score, as (cost of the reading, score). The search unpacks these in its
# innermost loop, where a plain tuple is quicker than a class.
ScoreReading = tuple[float, TurnScore]
# The only reading of a step that scores nothing, such as a drawing or the close of the setup.
NOT_SCORED = [(0.0, TurnScore(0, None, 0))]


class ScoreReader:
    """Lists the readings of a turn's score, and shares them among villages that score alike."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._counting = evidence.rules.counting
        self._cache: dict[tuple[int, ...], list[ScoreReading]] = {}

    def readings(self, board: int, turn: int, rows: tuple[int, ...]) -> list[ScoreReading]:
        """Return the readings for a turn that ends with this village and offers these rows."""
        counted_by_row = row_scores(board, rows, self._counting)
        key = (turn, *counted_by_row)
        readings = self._cache.get(key)
        if readings is None:
            written_costs = self._evidence.scores[turn]
            readings = _readings(counted_by_row, written_costs, self._evidence.miscount)
            self._cache[key] = readings
        if not self._counting:
            return readings

        # The player counts wrongly, so the true points are counted again by the rulebook. A row
        # that was chosen by a wrong count is not held against the player: the best row scores.
        points = max(row_scores(board, rows))
        return [
            (cost, TurnScore(points, score.written, score.counted, score.is_of_a_worse_row))
            for cost, score in readings
        ]


def _readings(
    counted_by_row: list[int], written_costs: Mapping[int | None, float], miscount_cost: float
) -> list[ScoreReading]:
    best = max(counted_by_row)
    nothing_written = TurnScore(best, None, best)
    if not written_costs:
        return [(0.0, nothing_written)]

    # The player may have written the right score for any of the rows on offer.
    readings = []
    for points in set(counted_by_row):
        if points in written_costs:
            score = TurnScore(points, points, points, is_of_a_worse_row=points < best)
            readings.append((written_costs[points], score))

    # The box may be empty.
    if None in written_costs:
        readings.append((written_costs[None], nothing_written))

    # If no row gives the likeliest reading of the number, the player may have miscounted.
    likeliest = min(written_costs, key=written_costs.__getitem__)
    if likeliest is not None and likeliest not in counted_by_row:
        points_off = abs(likeliest - best)
        factor = min(MAX_MISCOUNT_FACTOR, 1 + MISCOUNT_FACTOR_PER_POINT * points_off)
        readings.append((miscount_cost * factor, TurnScore(best, likeliest, best)))
    return readings
