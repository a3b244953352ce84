"""The scanner's libraries, which a first visit downloads while the player is already playing.

Our own Python is all there from the start. Any use of one of these libraries before it has been loaded raises
`ScannerNotLoaded`. program.py then drops the request's changes, and the page asks again once the scanner has arrived.
"""

from __future__ import annotations

from typing import Any

import host

from browser.inside.not_loaded import ScannerNotLoaded


class _Library:
    """Stands for the member of this name in `scanner`, which `static/runtime.js` fills."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, member_name: str) -> Any:
        if not hasattr(host.scanner, self._name):
            raise ScannerNotLoaded
        member = getattr(getattr(host.scanner, self._name), member_name)
        # Python now finds the member without calling this method, which saves a trip to JavaScript each time.
        setattr(self, member_name, member)
        return member


# This is OpenCV.js.
cv: Any = _Library("cv")
# These are the functions that decode and encode photos.
codecs: Any = _Library("codecs")
# This is the assembled `browser/convolve.wat`.
convolver: Any = _Library("convolver")
