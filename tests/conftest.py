import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from training.benchmarks.serving import Server
from village.cli import app

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

SAMPLES = Path(__file__).parent.with_name("sample_sheets")
SAVED = Path(__file__).with_name("saved")


def truth(name):
    return json.loads((SAMPLES / f"{name}.json").read_text())["sheets"][0]


def need(present, what):
    """CI installs everything, so there a missing program is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.fixture
def tesseract():
    need(shutil.which("tesseract"), "tesseract")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def record(tmp_path):
    def write(*sheets, name="game.json", **top):
        (tmp_path / name).write_text(json.dumps({"format": 1, "sheets": sheets, **top}))
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("tables"))
    yield running
    running.kill()
