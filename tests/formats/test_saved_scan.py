import json

from conftest import SAMPLES

from village.formats.saved_scan import scan_from_json, scan_to_json
from village.formats.sheets import entries_of


def test_a_scan_comes_back_whole():
    for name in ("turn-numbers.jpg", "other-board.jpg"):
        scan = entries_of((SAMPLES / name).read_bytes(), name)[0].content
        again = scan_from_json(json.loads(json.dumps(scan_to_json(scan))), [None] * len(scan.views))
        assert (again.views, again.own_sheet, again.advice) == (scan.views, scan.own_sheet, scan.advice)
        assert any(seen.look and seen.colour for seen in again.views[0].drawings)
