"""The pinned packages of `packages.toml`, fetched by the user's own npm and pip, checked, and kept in `.cache`."""

from __future__ import annotations

import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

PINS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("packages.toml").read_text(encoding="utf-8"))
CACHE = Path(__file__).parent.with_name(".cache") / "packages"
# What the pinned Pyodide runs.
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"


class BuildError(Exception):
    """The message says what to do next."""


def archive(name: str) -> bytes:
    pin = PINS[name]
    kept = CACHE / pin["sha256"]
    data = kept.read_bytes() if kept.exists() else b""
    if hashlib.sha256(data).hexdigest() != pin["sha256"]:
        data = _download(name, pin)
        if (found := hashlib.sha256(data).hexdigest()) != pin["sha256"]:
            raise BuildError(f"{name} has the checksum {found}, not the one in packages.toml. Check your registry.")
        CACHE.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(data)
    return data


def _download(name: str, pin: dict[str, str]) -> bytes:
    if "npm" in pin:
        command = [program("npm"), "pack", "--ignore-scripts", pin["npm"]]
    else:
        target = ["--python-version", pin.get("python", PYTHON), "--platform", pin.get("platform", PLATFORM)]
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:", *target, pin["pip"]]
    with tempfile.TemporaryDirectory() as folder:
        run(command, Path(folder), f"{name} could not be fetched. Check the connection, and run this again.")
        return next(Path(folder).iterdir()).read_bytes()


def program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise BuildError(f"This needs {name}. Install Node.js 20 or later, and run this again.")


def run(command: list[str], folder: Path, complaint: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise BuildError(f"{done.stderr[-2000:]}\n{complaint}")


def wheel_files(name: str) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(archive(name))) as wheel:
        return {member.filename: wheel.read(member) for member in wheel.infolist() if not member.is_dir()}


def npm_files(name: str) -> dict[str, bytes]:
    """By their paths within the package."""
    with tarfile.open(fileobj=io.BytesIO(archive(name))) as tar:
        opened = ((member.name.partition("/")[2], tar.extractfile(member)) for member in tar if member.isfile())
        return {path: file.read() for path, file in opened if file}
