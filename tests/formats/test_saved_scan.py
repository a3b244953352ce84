import json
from dataclasses import replace

from conftest import SAMPLES, SAVED

from village.formats.input_entries import entries_of
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.game.marks import Field, Mark
from village.reading.mark_classes import Cover
from village.table.entry import Entry
from village.table.table_scoring import score_table


def test_a_reading_saved_in_format_3_still_scores():
    scan = scan_from_json(json.loads((SAVED / "reading-3.json").read_text()), [None])
    (result,) = score_table([Entry("saved", scan)])
    assert (result.status, result.total) == ("scored", 68)
    assert [note.say() for note in result.notes] == ["Hidden by a pencil, wholly or in part: B2."]


def test_a_scan_comes_back_whole():
    for name in ("turn-numbers.jpg", "other-board.jpg"):
        scan = entries_of((SAMPLES / name).read_bytes(), name)[0].content
        covers = {Mark(Field.DRAWING, 7): Cover.DIE, Mark(Field.TURN, 7): Cover.EDGE, Mark(Field.ROLL, 3): Cover.FINGER}
        scan = replace(scan, views=tuple(replace(view, covers=covers) for view in scan.views))
        again = scan_from_json(json.loads(json.dumps(scan_to_json(scan))), [None] * len(scan.views))
        assert (again.views, again.is_our_layout, again.advice) == (scan.views, scan.is_our_layout, scan.advice)
        assert any(seen.embedding and seen.colour for seen in again.views[0].drawings)
