"""The pinned packages of `packages.toml`, fetched by the user's own npm and pip, checked, and kept in `.cache`."""

from __future__ import annotations

import hashlib
import io
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
from pathlib import Path

PINS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("packages.toml").read_text(encoding="utf-8"))
CACHE = Path(__file__).parent.with_name(".cache") / "packages"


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
    npm = shutil.which("npm")
    if not npm:
        raise BuildError(f"Fetching {name} needs npm. Install Node.js, and run this again.")
    with tempfile.TemporaryDirectory() as folder:
        command = [npm, "pack", "--ignore-scripts", pin["npm"]]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            raise BuildError(
                f"{done.stderr[-1000:]}\n{name} could not be fetched. Check the connection, and try again."
            )
        return next(Path(folder).iterdir()).read_bytes()


def npm_files(name: str) -> dict[str, bytes]:
    """By their paths within the package."""
    with tarfile.open(fileobj=io.BytesIO(archive(name))) as tar:
        opened = ((member.name.partition("/")[2], tar.extractfile(member)) for member in tar if member.isfile())
        return {path: file.read() for path, file in opened if file}
