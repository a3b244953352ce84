import json
from dataclasses import replace

from conftest import SAMPLES, SAVED

from village.formats.input_entries import entries_of
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.game.marks import Field, Mark
from village.reading.mark_classes import Cover
from village.sheet.printed_layouts import LAYOUT_1, LAYOUT_2
from village.table.entry import Entry
from village.table.table_scoring import score_table


def test_a_reading_saved_in_format_3_still_scores():
    scan = scan_from_json(json.loads((SAVED / "reading-3.json").read_text()), [None])
    (result,) = score_table([Entry("saved", scan)])
    assert (result.status, result.total, scan.layout, scan.printed_name) == ("scored", 68, LAYOUT_1, None)
    assert [note.say() for note in result.notes] == ["Hidden by a pencil, wholly or in part: B2."]


def test_a_reading_saved_in_format_5_still_scores_and_has_its_name():
    scan = scan_from_json(json.loads((SAVED / "reading-5.json").read_text()), [None])
    (result,) = score_table([Entry("saved", scan)])
    assert (result.status, result.total, scan.layout, scan.printed_name) == ("scored", 68, LAYOUT_2, "Zoé")


def test_a_scan_comes_back_whole():
    for path in (SAVED / "layout-1/turn-numbers.jpg", SAVED / "layout-2/named.jpg", SAMPLES / "other-board.jpg"):
        scan = entries_of(path.read_bytes(), path.name)[0].content
        covers = {Mark(Field.DRAWING, 7): Cover.DIE, Mark(Field.TURN, 7): Cover.EDGE, Mark(Field.ROLL, 3): Cover.FINGER}
        scan = replace(scan, views=tuple(replace(view, covers=covers) for view in scan.views))
        again = scan_from_json(json.loads(json.dumps(scan_to_json(scan))), [None] * len(scan.views))
        assert vars(again) == vars(scan)
        assert any(seen.embedding and seen.colour for seen in again.views[0].drawings)
