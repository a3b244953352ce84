"""The Python that the site carries: the packages, compiled by the very interpreter that will run them."""

from __future__ import annotations

import io
import json
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from browser import packages
from browser.imports import module_at, needs_of
from village.sheet.typefaces import Typeface

ROOT = Path(__file__).parent.parent
Files = dict[str, bytes]

WHEELS = ("numpy", "starlette", "anyio", "typing_extensions", "jinja2", "markupsafe", "reportlab")
# The parts of village that need a terminal, a network or a library that no browser has. `inside` stands in for `easel`.
NATIVE_ONLY = re.compile(
    r"village/(cli|__main__|tuning|terminal/.*|web/(server|network)|scanner/(decode/photo_file|decode/pixels|typed_log)"
    r"|reports/(easel|as_text|text/.*))\.py"
)
# No file of these kinds is of use on the site. A "linux-gnu.so" is an extension module for another platform.
UNUSED = re.compile(r".*(\.dist-info/|/tests?/|__pycache__/).*|.*\.(typed|md|linux-gnu\.so)")
# Editors and linters leave hidden files in a checkout. Some of those files hold the checkout's path, which must not
# be published with the site.
OF_TOOLS = re.compile(r".*/\..*|village/ruff\.toml")
# Without its source it imports all its parts at once, and one of them cannot run in a browser.
READS_ITS_SOURCE = "anyio/__init__.py"


def own_files() -> Files:
    folders = ("village", "browser/inside")
    paths = [path for folder in folders for path in sorted((ROOT / folder).rglob("*")) if path.is_file()]
    files = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
    left_out = (NATIVE_ONLY, UNUSED, OF_TOOLS)
    return {name: data for name, data in files.items() if not any(kind.fullmatch(name) for kind in left_out)}


def bundles(pyodide: Files) -> Files:
    """Return the archives of Python and of the networks.

    `library.zip` is imported from as it is. The others are unpacked, for whatever opens files of its own. They are
    apart so that a change to our code downloads neither NumPy nor the networks again.
    """
    library, app = _unzipped(pyodide["python_stdlib.zip"]), own_files()
    for wheel in WHEELS:
        (app if wheel == "numpy" else library).update(packages.wheel_files(wheel))
    with _laid_out(pyodide, _own_needs()) as folder:
        for name, files in (("library", library), ("app", app)):
            write(folder / name, {path: data for path, data in files.items() if not UNUSED.fullmatch(path)})
        advice = "If one of our modules cannot run in a browser, add it to NATIVE_ONLY in browser/bundle.py."
        _run_step("compiling", folder, f"Python could not be compiled. That needs Node.js 20 or later. {advice}")
        extensions = json.loads((folder / "extensions.json").read_bytes())
        archives = {"library.zip": _shipped(folder / "library", extensions)}
        for path, data in _shipped(folder / "app", extensions).items():
            archives.setdefault(_archive_for(path), {})[path] = data
    return {archive: _zipped(files) for archive, files in archives.items()}


def rehearse(pyodide: Files, archives: Files) -> Files:
    """Start the program from these archives, and return its recorded answers to a newcomer's first requests.

    This raises BuildError if the archives lack a module that our code or any module in them needs.
    """
    app = _unzipped(archives["app.zip"]) | _unzipped(archives["numpy.zip"])
    compiled = [path for path in (*_unzipped(archives["library.zip"]), *app) if path.endswith(".pyc")]
    # Some of the text encodings exist only on Windows.
    imports = [f"import {module_at(path)}" for path in compiled if not path.startswith("encodings/")]
    with _laid_out(pyodide | {"python_stdlib.zip": archives["library.zip"]}, _own_needs() + imports) as folder:
        write(folder / "app", app)
        advice = "If a module is missing, correct the lists in browser/under_node/modules.toml."
        _run_step("rehearsal", folder, f"The program does not start from the site's archives. {advice}")
        return {f"recorded/{path.name}": path.read_bytes() for path in sorted((folder / "recorded").iterdir())}


def _own_needs() -> list[str]:
    return needs_of(own_files(), {*sys.stdlib_module_names, *WHEELS})


@contextmanager
def _laid_out(pyodide: Files, needs: list[str]) -> Iterator[Path]:
    """Yield a temporary folder for a step under Node.js. The step runs each import statement in `needs`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder / "pyodide", pyodide)
        write(folder, {f"{typeface}.ttf": typeface.read() for typeface in Typeface})
        (folder / "needs.json").write_text(json.dumps(needs))
        yield folder


def _run_step(step: str, folder: Path, complaint: str) -> None:
    script = Path(__file__).with_name("under_node") / "run.mjs"
    packages.run([packages.program("node"), str(script), step, str(folder)], folder, complaint)


def _archive_for(path: str) -> str:
    if path.startswith("numpy"):
        return "numpy.zip"
    return "networks.zip" if path.startswith("village/scanner/models/") else "app.zip"


def write(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _shipped(folder: Path, extensions: list[str]) -> Files:
    """Return the compiled modules in the folder, the extension modules that are used, and our own data files."""
    shipped = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        is_module = path.suffix == ".pyc" or f"/{folder.name}/{name}" in extensions or name == READS_ITS_SOURCE
        is_own_data = name.startswith(("village/", "browser/")) and path.suffix != ".py" and path.is_file()
        if is_module or is_own_data:
            shipped[name] = path.read_bytes()
    return shipped


def _zipped(files: Files) -> bytes:
    """Return a zip with no dates, so that the same sources give the same bytes.

    The files are not compressed one by one, because the whole zip then compresses to two thirds of that size.
    """
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return out.getvalue()


def _unzipped(data: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
