"""The coach's advice in words, which every kind of report shares.

The coach splits a total into three parts. *Par* is the total that a strong player expects before
the first roll. *Luck* is what the dice added to that, or took away. The points *lost* are what the
player's own choices cost. A *lesson* is about one of the turns that lost the most.
"""

from __future__ import annotations

from village.analysis.engine.coach import CoachedTurn, Coaching
from village.game.board import Village
from village.reports.phrases import drawn_on
from village.scoring.findings import when
from village.table.result import Result
from village.words import Text, listing


def whole_points(coaching: Coaching) -> tuple[int, int, int]:
    """Return the par, the luck and the points lost, as whole numbers.

    The luck absorbs the rounding errors, so that par + luck - lost is still exactly the total.
    """
    par = round(coaching.par)
    lost = round(coaching.lost)
    luck = coaching.total - par + lost
    return par, luck, lost


def headline(coaching: Coaching) -> list[Text]:
    """Return three sentences: the par, how lucky the dice were, and the points that were lost."""
    par, luck, lost = whole_points(coaching)
    if luck > 0:
        luck_key = "coach.lucky"
    elif luck < 0:
        luck_key = "coach.unlucky"
    else:
        luck_key = "coach.no_luck"
    return [
        Text("coach.par", par=par),
        Text(luck_key, points=abs(luck)),
        Text("coach.lost" if lost else "coach.nothing_lost", points=lost),
    ]


def cost(turn: CoachedTurn) -> Text:
    """Return the heading of a lesson, which says how many points the turn lost: at least one."""
    points = max(1, round(turn.lost))
    return Text("coach.cost", when=when(turn.number), count=points)


def drawings(turn: CoachedTurn, village: Village) -> Text:
    """Return a list of this turn's drawings in `village`, which is `turn.played` or `turn.best`.

    The list has only the drawings in which the two villages differ. If they do not differ, it has
    all the drawings of the turn.
    """
    cells = turn.cells_only_in(village) or turn.new_cells(village)
    return listing(drawn_on(village.cells[cell], cell) for cell in cells)


def lesson(turn: CoachedTurn) -> Text:
    """Return what would have been better in this turn, and why."""
    # If the drawings were the best ones, the player lost points by choosing the wrong row.
    if turn.played == turn.best:
        return Text("coach.other_row", reason=turn.reason)
    return Text(
        "coach.lesson",
        drawn=drawings(turn, turn.played),
        better=drawings(turn, turn.best),
        reason=turn.reason,
    )


def remarks(result: Result) -> list[Text]:
    """Return what follows the lessons: any praise, and a warning if we had to guess the order."""
    assert result.coaching and result.breakdown
    texts = []
    if finest := result.coaching.finest:
        drawn = drawings(finest, finest.played)
        texts.append(Text("coach.praise", when=when(finest.number), drawn=drawn))
    if not result.breakdown.order_is_known:
        texts.append(Text("coach.likeliest_order"))
    return texts
