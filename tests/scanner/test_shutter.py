from dataclasses import replace

import cv2
import numpy as np
import pytest
from videos import finished, from_above

from training.simulator import games, sheets, video
from training.simulator.camera import photograph
from training.simulator.library import Split
from training.simulator.player import Player
from village.scanner.video import tracking
from village.scanner.video.shutter import LONGEST_WAIT_FRAMES, PATIENT_FRAMES, Hint, Shutter


def frame_of(photo, **changes):
    return replace(video.Frame(video.Still(photo), np.zeros(3), np.zeros(3), 0, 1, 0), **changes)


def watch(shutter, frame, count=8):
    small = frame.small()
    return [shutter.judge(small, 1920) for _ in range(count)]


def takes(verdicts):
    return sum(verdict.take for verdict in verdicts)


def test_a_steady_sheet_is_outlined_and_taken_once():
    verdicts = watch(Shutter(), frame_of(finished(1)[1]), 12)
    assert takes(verdicts) == 1 and verdicts[-1].hint is Hint.UNCHANGED
    assert 0.2 < cv2.contourArea(verdicts[0].outline.astype(np.float32)) < 0.7


def board(seed, by_hand):
    rng = np.random.default_rng(seed)
    page = sheets.played_board(games.play(rng), Player({}, rng, False), rng, Split.TUNE, by_hand=by_hand)
    return frame_of(photograph(page, rng, video.VIDEO))


def test_a_board_without_markers_is_taken_too():
    assert takes(watch(Shutter(), board(0, by_hand=True), PATIENT_FRAMES + 4)) == 1


def test_a_board_with_gaps_in_its_lines_is_taken_after_a_clear_one():
    shutter = Shutter()
    assert takes(watch(shutter, board(0, by_hand=True), PATIENT_FRAMES + 4)) == 1
    with_gaps = watch(shutter, board(51, by_hand=False), PATIENT_FRAMES + 4)
    assert with_gaps[5].hint is Hint.COVERED and takes(with_gaps) == 1


def test_a_board_with_crosses_for_lines_is_covered_only_by_a_hand():
    frame = board(1, by_hand=False)
    seen = tracking.by_grid(frame.small(), tracking.GRID_SEARCH_PX[0])
    hand = video.Hand(seen.outline_px.mean(0) / tracking.FRAME_PX - (0.15, 0), 0, video.SKINS[0])
    assert seen.hidden_lines == 0
    assert replace(seen, frame=replace(frame, hand=hand).small()).hidden_lines > 0


@pytest.mark.parametrize("seed", [21, 64])
def test_a_border_that_passes_for_an_inner_line_adds_no_cells(seed):
    seen = tracking.by_grid(board(seed, by_hand=True).small(), tracking.GRID_SEARCH_PX[0])
    assert (seen.columns, seen.rows, seen.hidden_lines) == (6, 5, 0)


def test_a_soft_lens_is_waited_for_only_once_in_a_game():
    _, turns = from_above(1)
    shutter, soft = Shutter(), 0.0012
    first = watch(shutter, frame_of(turns[3][-1], defocus=soft), PATIENT_FRAMES + 2)
    assert takes(first[:10]) == 0 and takes(first) == 1
    assert takes(watch(shutter, frame_of(turns[4][0], defocus=1.3 * soft))) == 0
    assert takes(watch(shutter, frame_of(turns[4][0], defocus=soft), 4)) == 1


def test_a_lens_that_cannot_focus_is_named_and_its_best_frame_is_taken_in_the_end():
    _, turns = from_above(1)
    shutter = Shutter()
    poor, best = (frame_of(turns[3][-1], defocus=blur) for blur in (0.0023, 0.0021))
    verdicts = watch(shutter, poor, 10) + watch(shutter, best, 1)
    verdicts += watch(shutter, poor, LONGEST_WAIT_FRAMES - len(verdicts))
    assert verdicts[-2].hint is Hint.BLURRED
    assert verdicts[-1].take and takes(verdicts) == 1
    assert [place for place, verdict in enumerate(verdicts) if verdict.hold][-1] == 10
    # The same sheet is not taken again, and the next turn is taken without the long wait.
    assert takes(watch(shutter, poor)) == 0
    assert takes(watch(shutter, frame_of(turns[4][-1], defocus=0.0021))) == 1


def test_a_hand_that_cannot_keep_still_gets_its_picture_in_the_end():
    shutter = Shutter()
    swings = [frame_of(finished(1)[1], pose=np.array([side, 0, 0])) for side in (-0.015, 0.015)]
    verdicts = [watch(shutter, swings[place % 2], 1)[0] for place in range(LONGEST_WAIT_FRAMES)]
    assert {verdict.hint for verdict in verdicts} == {Hint.STILL}
    assert verdicts[-1].take and takes(verdicts) == 1


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        ({"brightness": 0.25}, Hint.LIGHT),
        ({"defocus": 0.0015}, Hint.STILL),
        ({"pose": np.array([0.22, 0.22, 0])}, Hint.WHOLE),
    ],
)
def test_a_poor_view_is_not_taken_and_is_told_what_to_do(changes, hint):
    verdicts = watch(Shutter(), frame_of(finished(1)[1], **changes))
    assert (takes(verdicts), verdicts[-1].hint) == (0, hint)


def test_a_small_sheet_is_asked_closer_and_in_the_end_taken_as_it_is():
    small = cv2.copyMakeBorder(frame_of(finished(1)[1]).small(), *[150] * 4, cv2.BORDER_REPLICATE)
    small, shutter = cv2.resize(small, None, fx=0.68, fy=0.68, interpolation=cv2.INTER_AREA), Shutter()
    verdicts = [shutter.judge(small, 1280) for _ in range(PATIENT_FRAMES + 2)]
    assert verdicts[5].hint is Hint.CLOSER and takes(verdicts[:10]) == 0 and takes(verdicts) == 1


def test_the_sharpest_frame_of_a_focus_hunt_is_the_one_held():
    shutter, blurs = Shutter(), [0.002, 0.0012, 0.0006, 0, 0.0006]
    verdicts = [watch(shutter, frame_of(finished(1)[1], defocus=blur), 1)[0] for blur in blurs + [0.0006] * 3]
    assert takes(verdicts) == 1 and max(place for place, verdict in enumerate(verdicts) if verdict.hold) == 3


def test_a_new_drawing_is_taken_only_once_the_hand_has_left_however_long_it_rests():
    _, turns = from_above(1)
    before, after, shutter = turns[3][-1], turns[4][0], Shutter()
    verdicts = watch(shutter, frame_of(before))
    assert takes(verdicts) == 1
    top_left, top_right, _, bottom_left = verdicts[0].outline * before.image().shape[1::-1] / 1920
    on_the_village = top_left + 0.6 * (top_right - top_left) + 0.15 * (bottom_left - top_left)
    hand = video.Hand(on_the_village, np.arctan2(*(bottom_left - top_left)[::-1]), video.SKINS[0])
    assert takes(watch(shutter, frame_of(after, hand=hand), 2 * PATIENT_FRAMES)) == 0
    assert takes(watch(shutter, frame_of(before, brightness=0.9, pose=np.array([0.004, 0, 0.5])))) == 0
    assert takes(watch(shutter, frame_of(after))) == 1


@pytest.mark.parametrize(
    ("query", "size", "status"),
    [
        ("width=64&height=64&whole=1920", 64 * 64 * 4, 200),
        ("width=64&height=64&whole=1920", 100, 400),
        ("width=64&height=64&whole=1920", 10**6, 413),
        ("width=9000&height=64&whole=1920", 100, 400),
        ("width=x", 100, 400),
    ],
)
def test_the_route_takes_only_a_small_whole_frame(room, query, size, status):
    assert room.request("POST", f"/viewfinder/key?{query}", bytes(size)).status == status
