"""Simulated photos of numbers that are written outside our boxes."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from tables import with_lists

from training.benchmarks.scenes import scene
from training.simulator.library import Split
from village.formats.input_entries import entries_of
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.game.marks import Field, Mark
from village.reports import photo_crops
from village.table.entry import Entry
from village.table.table_scoring import score_table


def sheet_of(result):
    return json.loads(result.stdout)["sheets"][0]


def test_a_board_with_its_dice_and_scores_beside_it_needs_nothing_typed(cli, tmp_path):
    game, photo, _ = with_lists()
    (tmp_path / "board.jpg").write_bytes(photo)
    sheet = sheet_of(cli("score", "board.jpg", "--json", "--picture", "card.png"))
    assert (sheet["status"], sheet["total"], sheet["written_scores"]) == ("scored", game.total, list(game.scores[1:]))
    assert sheet["rolls"] == list(map(list, game.rolls))
    card = np.array(Image.open(tmp_path / "card.png").convert("RGB"))[:, 540:]
    assert all((card == colour).all(2).sum() > 500 for colour in ((0x1F, 0x6F, 0xB8), (0x25, 0x70, 0x3C)))


def test_a_saved_reading_keeps_its_lists_and_their_places():
    game, photo, _ = with_lists()
    scan = entries_of(photo, "board.jpg", keep_pictures=True)[0].content
    again = scan_from_json(json.loads(json.dumps(scan_to_json(scan))), [view.picture for view in scan.views])
    (result,) = score_table([Entry("board.jpg", again)])
    assert result.total == game.total
    crop = photo_crops.snippet(result, photo_crops.box_of(result, Mark(Field.ROLL, 4)))
    assert crop.min() < 160 and crop.shape[0] < crop.shape[1] < 200


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_handwritten_list_of_dice_is_read_any_way_up(cli, record, tmp_path, quarter_turns):
    game, _, dice = with_lists()
    (tmp_path / "dice.jpg").write_bytes(dice)
    Image.open(tmp_path / "dice.jpg").rotate(90 * quarter_turns, expand=True).save(tmp_path / "dice.png")
    typed = record({"village": str(game.village).split(), "written_scores": game.scores[1:]})
    sheet = sheet_of(cli("score", typed, "--rolls", "dice.png", "--json"))
    assert (sheet["total"], sheet["rolls"]) == (game.total, list(map(list, game.rolls)))


def test_a_photo_with_no_list_of_dice_is_refused(cli, record, tmp_path):
    Image.new("RGB", (900, 700), "white").save(tmp_path / "dice.jpg")
    result = cli("score", record({"village": ["HF....", *["......"] * 4]}), "--rolls", "dice.jpg")
    assert result.exit_code == 2 and "dice.jpg: no list of nine or ten rolls" in result.stderr


def test_a_sum_in_a_score_box_is_added_up():
    shown = scene("sums", 1, {}, Split.TUNE)
    (result,) = score_table(entries_of(shown.jpeg, "sums.jpg"))
    assert any(len(figures) > 2 for mark, figures in result.view.figures.items() if mark.field is Field.SCORE)
    assert (result.status, result.game.scores) == ("scored", shown.truth.scores)


def test_a_gap_in_a_list_of_scores_shifts_no_other_score():
    game, photo, _ = with_lists()
    scan, gap = entries_of(photo, "board.jpg")[0].content, Mark(Field.SCORE, 1)
    view = score_table([Entry("board.jpg", scan)])[0].view
    kept = {mark: seen for mark, seen in view.figures.items() if mark not in (gap, Mark(Field.TOTAL))}
    entry = Entry("board.jpg", replace(scan, views=(replace(view, figures=kept),)))
    (result,) = score_table([entry])
    assert result.total == game.total and result.game.scores == game.with_mark(gap, None).scores
    (answered,) = score_table([replace(entry, answers={gap: game.scores[1]})])
    assert answered.total == game.total and answered.game.scores == game.scores
