"""What this phone should do next. A page shows one moment of the game, and that moment has one main step."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto

from village.scoring.findings import when
from village.table.ranking.win_chances import decides_the_winner
from village.table.result import Result
from village.web.at_table import AtTable
from village.web.next_step import Control, NextStep
from village.web.results.saved_scoring import dice_misfit
from village.words import Text


class Moment(StrEnum):
    # Of a table.
    READY = auto()
    TURN = auto()
    COLLECT = auto()
    PODIUM = auto()
    # Of a sheet.
    TURN_SCORED = auto()
    RESULT = auto()
    # In these the main step is a tap on the board, or on an answer.
    DRAW = auto()
    QUESTION = auto()
    RECALL = auto()


@dataclass(frozen=True)
class Now:
    moment: Moment
    step: NextStep | None = None
    # At most two, shown quietly beside it. Everything else is in the menu.
    others: tuple[NextStep, ...] = ()


def now_at_table(at: AtTable) -> Now:
    if at.to_draw:
        return Now(Moment.DRAW)
    if not at.over:
        return _in_play(at)
    if wanted := at.cameras:
        moment = Moment.TURN if at.roll and at.still_playing else Moment.COLLECT
        # While sheets are collected, the scene itself has a camera for each of the others.
        next_camera = wanted[1:2] if moment is Moment.TURN else []
        return Now(moment, wanted[0], (*next_camera, *_ways_on(at)))
    if at.awaited and at.ranked:
        # They are finishing on phones of their own.
        return Now(Moment.COLLECT, _stop_waiting(at, Text("page.go_on_without")))
    if not at.table.sheets:
        return Now(Moment.COLLECT, _another_sheet(at))
    if to_settle := _to_settle(at):
        return Now(Moment.PODIUM, to_settle, (_play_again(at),))
    share = NextStep(Control.LINK, f"{at.url}/share", Text("page.share"), "share")
    return Now(Moment.PODIUM, _play_again(at), (share, _another_sheet(at)))


def now_at_sheet(at: AtTable, result: Result, is_offered: bool) -> Now:
    """`is_offered` is whether another game has dice that fit it."""
    here, breakdown = at.found.link(result), result.breakdown
    assert breakdown and at.sheet
    if at.open_turn(result):
        return Now(Moment.DRAW)
    if is_offered and (result.set_aside or breakdown.missing_rolls):
        return Now(
            Moment.QUESTION, None, (_own_dice(here) if breakdown.missing_rolls else _to_table(at),)
        )
    if at.found.twins(at.sheet):
        return Now(Moment.QUESTION, None, (_to_table(at),))
    if len(breakdown.missing_rolls) == 1:
        return Now(Moment.QUESTION)
    if breakdown.missing_rolls or dice_misfit(result):
        return _needing_dice(at, result)
    # Whether first place depends on this sheet is not known until the other sheets are in.
    if result.doubts and not (result.doubts[0].decides_the_winner and at.awaited):
        return Now(Moment.QUESTION)
    if at.table.playing and result.in_play and not result.set_aside:
        return _sheet_in_play(at, result)

    wanted = at.cameras
    step = _pass_the_phone(at) or (wanted[0] if wanted else _to_table(at))
    if at.saved(result).is_on_screen:
        return Now(Moment.RESULT, step, _rub_out(at, result))
    if not result.estimate:
        fix = NextStep(Control.LINK, f"{here}?correcting", Text("page.correct"), "pencil")
        return Now(Moment.RESULT, step, (fix,) if wanted else (fix, _another_sheet(at)))
    scores = NextStep(Control.LINK, f"{here}/scores", Text("page.make_exact"), "pencil")
    if result.recall and (at.visit.has("recalling") or (decides_the_winner(result) and not wanted)):
        return Now(Moment.RECALL, None, (scores, step))
    if wanted:
        return Now(Moment.RESULT, step, (scores,))
    recall = NextStep(Control.LINK, f"{here}?recalling", Text("page.from_memory"), "tap")
    return Now(Moment.RESULT, scores, (recall, step) if result.recall else (step,))


def _in_play(at: AtTable) -> Now:
    moment = Moment.TURN if at.roll else Moment.READY
    if at.table.onward:
        return Now(moment, _play_again(at))
    others = at.cameras[:1] if at.next_turn > 1 else []
    if at.table.real_dice or at.visit.has("real"):
        text = Text("page.save_dice_for", when=when(at.next_turn))
        return Now(
            moment, NextStep(Control.REAL_DICE, f"{at.url}/roll", text, "check"), tuple(others)
        )
    if moment is Moment.READY:
        others = [NextStep(Control.LINK, f"{at.url}?real", Text("page.real_dice"), "dice")]
    return Now(moment, _roll(at), tuple(others))


def _sheet_in_play(at: AtTable, result: Result) -> Now:
    assert result.breakdown
    step = _roll(at) if not (at.over or at.table.real_dice) else _to_table(at)
    if at.saved(result).is_on_screen:
        moment = Moment.TURN_SCORED if result.breakdown.turns else Moment.RESULT
        return Now(moment, _pass_the_phone(at) or step, _rub_out(at, result))
    is_behind = result.breakdown.last_turn < at.next_turn - 1 or result.breakdown.stopped_midway
    text = Text("page.score_this_turn" if is_behind else "page.mended")
    camera = NextStep(Control.CAMERA, f"{at.found.link(result)}/photo?in_play", text, "camera")
    return (
        Now(Moment.TURN, camera, (step,)) if is_behind else Now(Moment.TURN_SCORED, step, (camera,))
    )


def _needing_dice(at: AtTable, result: Result) -> Now:
    here = at.found.link(result)
    own = _own_dice(here)
    if dice_misfit(result) and any(at.table.played):
        return Now(
            Moment.RESULT,
            NextStep(Control.LINK, f"{at.url}/dice", Text("page.check_table_dice"), "dice"),
            (own,),
        )
    return Now(
        Moment.RESULT,
        own,
        (NextStep(Control.CAMERA, f"{here}/dice/photo", Text("page.photograph_dice"), "camera"),),
    )


def _own_dice(sheet_url: str) -> NextStep:
    return NextStep(Control.LINK, f"{sheet_url}/dice", Text("page.give_dice"), "dice")


def _ways_on(at: AtTable) -> list[NextStep]:
    """Without the sheets that are still to come."""
    if at.table.onward:
        return [_play_again(at)]
    if at.awaited and at.ranked and not at.still_playing:
        return [_stop_waiting(at, Text("page.thats_everyone"))]
    return []


def _stop_waiting(at: AtTable, text: Text) -> NextStep:
    return NextStep(Control.FORM, f"{at.url}/players?enough", text, "trophy")


def _to_settle(at: AtTable) -> NextStep | None:
    """What keeps the podium from being the last word, and this phone can answer."""
    for turn in at.dice_to_check:
        return NextStep(
            Control.LINK,
            f"{at.url}/rolls/{turn}",
            Text("page.check_dice_of", when=when(turn)),
            "dice",
        )
    for result in at.sent:
        needs_dice = (
            result.breakdown and result.breakdown.missing_rolls and result.unchecked_total is None
        )
        if result.claimants or (
            (result.keeps_the_winner_open or needs_dice) and not result.copy_of
        ):
            return NextStep(
                Control.LINK,
                at.found.link(result),
                Text("page.question_for", name=result.label),
                "tap",
            )
    return None


def _roll(at: AtTable) -> NextStep:
    text = Text("page.roll_turn", turn=at.next_turn) if at.next_turn else Text("page.roll_setup")
    return NextStep(Control.ROLL, f"{at.url}/roll?turn={at.next_turn}", text, "dice")


def _pass_the_phone(at: AtTable) -> NextStep | None:
    """To another player who draws on this screen."""
    if not at.to_draw:
        return None
    return NextStep(
        Control.LINK, at.found.link(at.to_draw), Text("page.your_go", name=at.to_draw.label), "tap"
    )


def _rub_out(at: AtTable, result: Result) -> tuple[NextStep, ...]:
    url = at.rub_out_url(result)
    return (NextStep(Control.FORM, url, Text("page.rub_out"), "undo"),) if url else ()


def _to_table(at: AtTable) -> NextStep:
    if at.over:
        return NextStep(Control.LINK, at.url, Text("page.see_podium"), "trophy")
    return NextStep(Control.LINK, at.url, Text("page.back_to_table"), "dice")


def _play_again(at: AtTable) -> NextStep:
    if at.table.onward:
        return NextStep(Control.LINK, f"/tables/{at.table.onward}", Text("page.go_onward"), "dice")
    return NextStep(Control.FORM, f"{at.url}/again", Text("page.play_again"), "dice")


def _another_sheet(at: AtTable) -> NextStep:
    return NextStep(
        Control.CAMERA,
        f"{at.url}/sheets" + ("" if at.over else "?in_play"),
        Text("page.add_sheet"),
        "camera",
    )
