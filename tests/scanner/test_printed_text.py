"""A `tesseract` that is installed but broken costs only the text that it would have read."""

import sys

import numpy as np
import pytesseract
import pytest
from PIL import Image

from village.scanner.printed_text import block_of_text, scattered_words, why_tesseract_fails
from village.scanner.typed_log import why_no_log

INK = np.zeros((40, 40), np.uint8)
# For each way to be broken: the program's text, its permissions, and the cause that we should give.
BROKEN = {
    "not executable": ("#!/bin/sh\n", 0o644, "Permission denied"),
    "for another processor": ("\x7fELF nonsense", 0o755, "Exec format error"),
    "lacks a library": ("#!/bin/sh\necho no liblept >&2\nexit 127\n", 0o755, "no liblept"),
    "writes no result": ("#!/bin/sh\necho hello\n", 0o755, "No such file"),
}


@pytest.fixture(params=BROKEN)
def cause(request, tmp_path, monkeypatch):
    """Puts a broken program in the place of tesseract, and returns what is wrong with it."""
    if sys.platform == "win32":
        pytest.skip("the stand-ins are shell scripts")
    text, mode, cause = BROKEN[request.param]
    program = tmp_path / "tesseract"
    program.write_text(text)
    program.chmod(mode)
    monkeypatch.setattr(pytesseract.pytesseract, "tesseract_cmd", str(program))
    # pytesseract remembers the version of the first program that it ran.
    version = pytesseract.pytesseract.get_tesseract_version
    monkeypatch.setattr(version, "_result", version)
    return cause


def test_a_broken_tesseract_reads_nothing_and_is_named(cause):
    assert (block_of_text(INK), scattered_words(INK)) == ("", [])
    message = str(why_no_log("dice.jpg"))
    assert message.startswith("dice.jpg: ") and "tesseract is installed but cannot be run" in message
    assert cause in message


def test_a_broken_tesseract_is_not_a_failure_to_print(cause, cli, record, tmp_path):
    Image.new("RGB", (400, 300), "white").save(tmp_path / "dice.jpg")
    result = cli("score", record({"village": ["HF....", *["......"] * 4]}), "--rolls", "dice.jpg")
    assert result.exit_code == 2 and result.stderr.startswith("dice.jpg: ")


def test_a_missing_tesseract_is_not_called_broken(monkeypatch):
    monkeypatch.setattr(pytesseract.pytesseract, "tesseract_cmd", "no-such-program")
    assert why_tesseract_fails() is None


def test_a_working_tesseract_is_not_called_broken(tesseract):
    assert why_tesseract_fails() is None
