"""What this phone should do next.

A *moment* is what a page shows, such as the latest roll or the podium. A *step* is a button at the
foot of the page, such as "Play again". Each moment has one main step. This module chooses the
moment and the steps, and the templates only show them.

Other modules call only `what_now`. It remembers nothing between requests: its answer follows from
the saved games, the phone, the page's address and the time.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from village.game.marks import Field, Mark
from village.game.rules import TURNS
from village.scoring.findings import when
from village.table.ranking.win_chances import decides_the_winner
from village.table.result import Result
from village.web.at_table import AtTable
from village.web.next_step import Control, NextStep, camera_step, form_step, link_step
from village.web.results.saved_scoring import dice_misfit
from village.words import Text

# The foot of a phone's page has room for this many steps beside the main step.
MAX_OTHER_STEPS = 2


class Moment(StrEnum):
    """The scene that a page shows. The templates compare these values."""

    # The players are gathering, and nothing has been rolled yet.
    READY = auto()
    # The page shows the latest roll, and what to draw for it on paper.
    TURN = auto()
    # The last turn has been rolled, and some sheets are still to come.
    COLLECT = auto()
    # Some sheets have come without a name, and may be those of the players whom we are waiting for.
    NAME_SHEETS = auto()
    # The table's page shows the final ranking.
    PODIUM = auto()
    # The page shows one village and its score so far, during the game.
    TURN_SCORED = auto()
    # A sheet's page shows its total, or what is still needed for a total.
    RESULT = auto()
    # The player draws a turn on the screen.
    DRAW = auto()
    # The photo is so poor that taking it again is less trouble than the questions about it.
    RETAKE = auto()
    # The player answers a question about the sheet.
    QUESTION = auto()
    # The player tries to remember which cells were drawn in which turn. If the total depends on
    # that order and we do not know it, we can only estimate the total. Each answer narrows the
    # estimate.
    RECALL = auto()


class Ask(StrEnum):
    """What the moment QUESTION asks about. The template `sheet.html` compares these values."""

    # Should the sheet move to another game, whose dice it fits?
    OTHER_GAME = auto()
    # Are this sheet and another one two photos of the same paper?
    TWIN = auto()
    # What was the one roll that is missing?
    MISSING_ROLL = auto()
    # The first of the sheet's `doubts`, such as what is drawn in an unclear cell.
    DOUBT = auto()


@dataclass(frozen=True)
class Now:
    """A moment, and the steps that the foot of the page offers."""

    moment: Moment
    # The main step is `None` for DRAW, QUESTION and RECALL. In those moments the main step is a
    # tap on the board or on an answer.
    step: NextStep | None = None
    # At most two other steps are shown as less prominent buttons beside the main step. The menu has
    # all the rest.
    others: tuple[NextStep, ...] = ()
    # This is `None` in every moment but QUESTION.
    ask: Ask | None = None


def what_now(at: AtTable) -> Now:
    """Return the moment and the steps for this phone, on the table's page or on a sheet's page."""
    if at.sheet_id:
        return _at_sheet(at, at.scored.result(at.sheet_id))
    return _at_table(at)


def _at_table(at: AtTable) -> Now:
    if at.screen.to_draw:
        return Now(Moment.DRAW)
    if not at.is_over:
        return _while_rolling(at)
    if at.names.has_sheets_to_name and not (
        at.roll and at.people.still_playing and at.paper.owes_a_photo
    ):
        stop_waiting = _stop_waiting(at, Text("page.thats_everyone"))
        return Now(Moment.NAME_SHEETS, _name_sheets(at), (at.paper.another_sheet, stop_waiting))
    if at.paper.cameras:
        return _while_collecting(at)
    if at.people.awaited and at.ranked:
        # The awaited players are finishing on their own phones, so we have no camera to offer.
        return Now(Moment.COLLECT, _stop_waiting(at, Text("page.go_on_without")))
    if not at.table.sheets:
        return Now(Moment.COLLECT, at.paper.another_sheet)
    if open_question := _open_question(at):
        return Now(Moment.PODIUM, open_question, (_play_again(at),))
    share = link_step(f"{at.url}/share", Text("page.share"), "share")
    return Now(
        Moment.PODIUM, _play_again(at), (share, at.paper.late_camera or at.paper.another_sheet)
    )


def _while_rolling(at: AtTable) -> Now:
    step = _next_roll(at)
    if not at.roll:
        is_on_screen = step.control is Control.ROLL
        use_real_dice = link_step(f"{at.url}?real", Text("page.real_dice"), "dice")
        return Now(Moment.READY, step, (use_real_dice,) if is_on_screen else ())
    # A player on the screen who still had the latest roll to draw would have got the moment DRAW.
    # So this player has drawn it, and now sees their own village.
    moment = Moment.TURN_SCORED if at.screen.own_result else Moment.TURN
    if at.table.onward:
        return Now(moment, step)
    # The setup scores nothing, so we offer a camera only once turn 1 has been rolled.
    others = tuple(at.paper.cameras[:1]) if at.next_turn > 1 else ()
    if at.screen.own_result:
        others += _rub_out(at, at.screen.own_result)
    return Now(moment, step, others)


def _next_roll(at: AtTable) -> NextStep:
    """Return the step by which a game that is not over gets its next roll, on any page."""
    if at.table.onward:
        return _play_again(at)
    turn = at.next_turn
    if at.table.real_dice or at.visit.has("real") or at.dice.were_thrown_unseen:
        # If a paper already has this turn drawn, saving the dice leads back to the sheet's page,
        # which can then show the turn's score.
        query = f"?sheet={at.sheet_id}" if at.sheet_id and at.dice.sheet_ahead else ""
        text = Text("page.save_dice_for", when=when(turn))
        return NextStep(Control.REAL_DICE, f"{at.url}/roll{query}", text, "check")
    text = Text("page.roll_turn", turn=turn) if turn else Text("page.roll_setup")
    return NextStep(Control.ROLL, f"{at.url}/roll?turn={turn}", text, "dice")


def _while_collecting(at: AtTable) -> Now:
    """Return what to do after the last roll, while some paper sheets are still to come."""
    first_camera, *other_cameras = at.paper.cameras
    move_on = _steps_without_the_missing_sheets(at)
    if at.roll and at.people.still_playing:
        return Now(Moment.TURN, first_camera, (*other_cameras[:1], *move_on))
    # In the moment COLLECT, the body of the page lists the other cameras, so they are not steps.
    return Now(Moment.COLLECT, first_camera, move_on)


def _steps_without_the_missing_sheets(at: AtTable) -> tuple[NextStep, ...]:
    if at.table.onward:
        return (_play_again(at),)
    if at.people.awaited and at.ranked and not at.people.still_playing:
        return (_stop_waiting(at, Text("page.thats_everyone")),)
    return ()


def _open_question(at: AtTable) -> NextStep | None:
    """Return a step that settles something which could change the podium, if this phone can."""
    if at.dice.to_check:
        turn = at.dice.to_check[0]
        text = Text("page.check_dice_of", when=when(turn))
        return link_step(f"{at.url}/rolls/{turn}", text, "dice")
    for result in at.sent_results:
        if _holds_up_the_podium(result):
            if result.retake and not result.claimants:
                step = _retake(at, result, Text("page.retake_for", name=result.label))
            else:
                text = Text("page.question_for", name=result.label)
                step = link_step(at.scored.link(result), text, "tap")
            return replace(step, name_picture=at.names.unnamed_picture(result))
    return None


def _holds_up_the_podium(result: Result) -> bool:
    """Return whether the ranking may change when a question about this sheet is answered."""
    # A sheet has claimants if it came twice under different names, and we must ask whose it is.
    if result.claimants:
        return True
    if result.copy_of:
        return False
    if result.keeps_the_winner_open or result.retake:
        return True
    lacks_rolls = bool(result.breakdown and result.breakdown.missing_rolls)
    return lacks_rolls and result.unchecked_total is None


def _at_sheet(at: AtTable, result: Result) -> Now:
    assert result.breakdown and at.sheet_id
    missing_rolls = result.breakdown.missing_rolls
    if at.screen.pauses_between_turns:
        return Now(Moment.TURN_SCORED, _pass_the_phone(at), _rub_out(at, result))
    if at.screen.open_turn(result):
        return Now(Moment.DRAW)
    if result.retake and not at.visit.has("asking"):
        return _poor_photo(at, result)
    if result.may_not_need_its_last_roll:
        return Now(Moment.QUESTION, others=_shortcuts(at, result), ask=Ask.DOUBT)
    if at.fitting_game and (result.set_aside or missing_rolls):
        instead = _give_sheet_dice(at, result) if missing_rolls else _back_to_table(at)
        return Now(Moment.QUESTION, others=(instead,), ask=Ask.OTHER_GAME)
    if at.scored.twins(at.sheet_id):
        return Now(Moment.QUESTION, others=(_back_to_table(at),), ask=Ask.TWIN)
    if at.dice.is_ahead(result) and not at.table.onward:
        # The paper has a turn drawn that the game has no roll for yet. We offer the same step as
        # the table's page does, so the roll goes into the game's list of rolls.
        return Now(Moment.TURN_SCORED, _next_roll(at))
    if len(missing_rolls) == 1:
        return Now(Moment.QUESTION, others=_shortcuts(at, result), ask=Ask.MISSING_ROLL)
    if missing_rolls or dice_misfit(result):
        return _with_a_retake(at, result, _sheet_needing_dice(at, result))
    if result.doubts:
        # Some questions are asked only because first place could depend on the answer. Such a
        # question waits until all the sheets are in, since it may then no longer matter.
        can_wait = result.doubts[0].decides_the_winner and at.people.awaited
        if not can_wait:
            return Now(Moment.QUESTION, others=_shortcuts(at, result), ask=Ask.DOUBT)
    if at.table.playing and result.in_play and not result.set_aside:
        return _sheet_in_play(at, result)
    return _with_a_retake(at, result, _finished_sheet(at, result))


def _poor_photo(at: AtTable, result: Result) -> Now:
    sheet_url = at.scored.link(result)
    keep_photo = link_step(f"{sheet_url}?asking", Text("report.keep_photo"), "tap")
    return Now(Moment.RETAKE, _retake(at, result, Text("page.retake")), (keep_photo,))


def _retake(at: AtTable, result: Result, text: Text) -> NextStep:
    """Return a camera whose photo replaces the sheet's poor photo."""
    in_play_flag = "" if at.is_over else "&in_play"
    return camera_step(f"{at.scored.link(result)}/photo?retake{in_play_flag}", text)


def _with_a_retake(at: AtTable, result: Result, now: Now) -> Now:
    """Add the camera to the other steps, if the page's notes say to take the photo again."""
    if not result.has_a_poor_photo:
        return now
    others = (_retake(at, result, Text("page.retake")), *now.others)
    return replace(now, others=others[:MAX_OTHER_STEPS])


def _shortcuts(at: AtTable, result: Result) -> tuple[NextStep, ...]:
    """Return the steps that may be quicker than answering the questions one at a time."""
    steps = []
    if result.has_a_poor_photo:
        steps.append(_retake(at, result, Text("page.retake")))
    if _typed_scores_would_help(result):
        steps.append(_type_scores(at, result))
    return tuple(steps)


def _typed_scores_would_help(result: Result) -> bool:
    """Whether several scores are in doubt, or a poor photo may have spoilt any that are untyped."""
    if sum(doubt.mark.field is Field.SCORE for doubt in result.doubts) > 1:
        return True
    are_typed = all(Mark(Field.SCORE, turn) in result.entry.answers for turn in TURNS[1:])
    return result.has_a_poor_photo and not result.in_play and not are_typed


def _type_scores(at: AtTable, result: Result) -> NextStep:
    return link_step(f"{at.scored.link(result)}/scores", Text("page.make_exact"), "pencil")


def _sheet_needing_dice(at: AtTable, result: Result) -> Now:
    give_dice = _give_sheet_dice(at, result)
    if dice_misfit(result) and any(at.table.played):
        check_dice = link_step(f"{at.url}/dice", Text("page.check_table_dice"), "dice")
        return Now(Moment.RESULT, check_dice, (give_dice,))
    sheet_url = at.scored.link(result)
    camera = camera_step(f"{sheet_url}/dice/photo", Text("page.photograph_dice"))
    return Now(Moment.RESULT, give_dice, (camera,))


def _sheet_in_play(at: AtTable, result: Result) -> Now:
    breakdown = result.breakdown
    assert breakdown
    if at.saved(result).is_on_screen:
        go_on = _back_to_table(at) if at.is_over else _next_roll(at)
        moment = Moment.TURN_SCORED if breakdown.turns else Moment.RESULT
        return Now(moment, _pass_the_phone(at) or go_on, _rub_out(at, result))

    # The pickers are the buttons for tapping in real dice. On a sheet's page they would leave no
    # room for the photo, so we send the player back to the table's page to use them.
    needs_pickers = at.table.real_dice or at.dice.were_thrown_unseen
    go_on = _back_to_table(at) if at.is_over or needs_pickers else _next_roll(at)
    photo_url = f"{at.scored.link(result)}/photo?in_play"
    photo_is_behind = breakdown.last_turn < at.next_turn - 1 or breakdown.stopped_midway
    if photo_is_behind:
        camera = camera_step(photo_url, Text("page.score_this_turn"))
        return Now(Moment.TURN, camera, (go_on,))
    retake = camera_step(photo_url, Text("page.mended"))
    return Now(Moment.TURN_SCORED, go_on, (retake,))


def _finished_sheet(at: AtTable, result: Result) -> Now:
    """Return what to do with a sheet that has no question left, and no further turn to play."""
    go_on = _pass_the_phone(at)
    if not go_on and at.is_over and at.names.has_sheets_to_name:
        go_on = _name_sheets(at)
    if not go_on:
        go_on = at.paper.cameras[0] if at.paper.cameras else _back_to_table(at)
    if at.saved(result).is_on_screen:
        return Now(Moment.RESULT, go_on, _rub_out(at, result))
    if result.estimate:
        return _estimated_sheet(at, result, go_on)
    sheet_url = at.scored.link(result)
    correct = link_step(f"{sheet_url}?correcting", Text("page.correct"), "pencil")
    if at.paper.cameras:
        return Now(Moment.RESULT, go_on, (correct,))
    return Now(Moment.RESULT, go_on, (correct, at.paper.another_sheet))


def _estimated_sheet(at: AtTable, result: Result, go_on: NextStep) -> Now:
    """Offer the two ways to narrow an estimated total.

    The player can type the scores that they wrote down, or recall the order in which they drew.
    While other sheets are still to be photographed, `go_on` remains the main step, unless the
    player has asked to recall the order.
    """
    sheet_url = at.scored.link(result)
    type_scores = _type_scores(at, result)
    if result.recall:
        wants_to_recall = at.visit.has("recalling")
        if wants_to_recall or (decides_the_winner(result) and not at.paper.cameras):
            return Now(Moment.RECALL, others=(type_scores, go_on))
    if at.paper.cameras:
        return Now(Moment.RESULT, go_on, (type_scores,))
    if result.recall:
        recall = link_step(f"{sheet_url}?recalling", Text("page.from_memory"), "tap")
        return Now(Moment.RESULT, type_scores, (recall, go_on))
    return Now(Moment.RESULT, type_scores, (go_on,))


def _give_sheet_dice(at: AtTable, result: Result) -> NextStep:
    sheet_url = at.scored.link(result)
    return link_step(f"{sheet_url}/dice", Text("page.give_dice"), "dice")


def _name_sheets(at: AtTable) -> NextStep:
    return link_step(at.names.list_url, Text("page.name_sheets"), "pencil")


def _stop_waiting(at: AtTable, text: Text) -> NextStep:
    return form_step(f"{at.url}/players?enough", text, "trophy")


def _pass_the_phone(at: AtTable) -> NextStep | None:
    """Return a link to the sheet that has the next turn to draw on this screen.

    That is usually another player's sheet. A player who is catching up alone gets their own.
    """
    result = at.screen.to_draw
    if not result:
        return None
    turn = at.screen.open_turn(result)
    if turn and at.scored.sheet_id(result) == at.sheet_id:
        text = Text("page.on_to_turn", turn=turn.number)
    else:
        text = Text("page.your_go", name=result.label)
    return link_step(at.scored.link(result), text, "tap")


def _rub_out(at: AtTable, result: Result) -> tuple[NextStep, ...]:
    """Return the step that takes back the last tap, or no step if there is no such tap."""
    url = at.screen.rub_out_url(result)
    if not url:
        return ()
    return (form_step(url, Text("page.rub_out"), "undo"),)


def _back_to_table(at: AtTable) -> NextStep:
    if at.is_over:
        return link_step(at.url, Text("page.see_podium"), "trophy")
    return link_step(at.url, Text("page.back_to_table"), "dice")


def _play_again(at: AtTable) -> NextStep:
    """Return a step that starts the next game, or joins it if somebody has already started it."""
    if at.table.onward:
        return link_step(f"/tables/{at.table.onward}", Text("page.go_onward"), "dice")
    return form_step(f"{at.url}/again", Text("page.play_again"), "dice")
