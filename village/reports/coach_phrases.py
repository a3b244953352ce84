"""What the coach says, for every report."""

from __future__ import annotations

from village.analysis.engine.coach import CoachedTurn, Coaching
from village.game.board import CELL_NAMES, Village
from village.scoring.findings import one, when
from village.table.result import Result
from village.words import Text, listing


def whole_points(coaching: Coaching) -> tuple[int, int, int]:
    """Par, luck and points lost. Luck takes up the rounding, so that they still give the total."""
    par, lost = round(coaching.par), round(coaching.lost)
    return par, coaching.total - par + lost, lost


def headline(coaching: Coaching) -> list[Text]:
    par, luck, lost = whole_points(coaching)
    dice = "coach.lucky" if luck > 0 else "coach.unlucky" if luck < 0 else "coach.no_luck"
    return [
        Text("coach.par", par=par),
        Text(dice, points=abs(luck)),
        Text("coach.lost" if lost else "coach.nothing_lost", points=lost),
    ]


def cost(turn: CoachedTurn) -> Text:
    return Text("coach.cost", when=when(turn.number), count=max(1, round(turn.lost)))


def drawings(turn: CoachedTurn, village: Village) -> Text:
    """Those of the player's village, or of the best, that the other lacks."""
    cells = turn.cells_only_in(village) or turn.new_cells(village)
    return listing(
        Text("report.drawn_on", project=one(village.cells[cell]), cell=CELL_NAMES[cell])
        for cell in cells
    )


def lesson(turn: CoachedTurn) -> Text:
    if turn.played == turn.best:
        return Text("coach.other_row", reason=turn.reason)
    return Text(
        "coach.lesson",
        drawn=drawings(turn, turn.played),
        better=drawings(turn, turn.best),
        reason=turn.reason,
    )


def remarks(result: Result) -> list[Text]:
    """After the lessons: any praise, and what it all rests on."""
    assert result.coaching and result.breakdown
    finest, texts = result.coaching.finest, []
    if finest:
        texts.append(
            Text("coach.praise", when=when(finest.number), drawn=drawings(finest, finest.played))
        )
    if not result.breakdown.order_is_known:
        texts.append(Text("coach.likeliest_order"))
    return texts
