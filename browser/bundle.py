"""The Python that the site carries: the packages, compiled by the very interpreter that will run them."""

from __future__ import annotations

import io
import re
import tempfile
import zipfile
from pathlib import Path

from browser import packages

ROOT = Path(__file__).parent.parent
Files = dict[str, bytes]

WHEELS = ("numpy", "starlette", "anyio", "typing_extensions", "jinja2", "markupsafe", "reportlab")
# The parts of village that need a terminal, a network or a library that no browser has. `inside` stands in for `easel`.
NATIVE_ONLY = re.compile(
    r"village/(cli|__main__|tuning|terminal/.*|web/(server|network)|scanner/(decode/photo_file|decode/pixels|typed_log)"
    r"|reports/easel)\.py"
)
UNUSED = re.compile(
    r".*(\.dist-info/|/tests?/|__pycache__/).*|.*\.(pyi|pxd|typed|h|c|a|pc|ini|md|linux-gnu\.so)"
    r"|numpy/(f2py|testing|_pyinstaller|random/_examples|fft|polynomial)/.*"
    r"|(multiprocessing|xml|xmlrpc|_pyrepl|unittest|wsgiref|dbm|venv)/.*|(pdb|doctest|pydoc|imaplib|mailbox)\.py"
)
# The site prints with ReportLab's canvas. These are the modules which that canvas imports, and we leave out the rest.
USED_OF_REPORTLAB = re.compile(
    r"reportlab/(\w+/)?__init__\.py|reportlab/(rl_config|rl_settings"
    r"|pdfgen/(canvas|pathobject|pdfgeom|textobject)"
    r"|pdfbase/(_fontdata\w*|pdfdoc|pdfmetrics|pdfutils|rl_codecs|ttfonts)"
    r"|lib/(abag|boxstuff|colors|fonts|logger|pagesizes|rl_accel|rl_safe_eval|rltempfile|units|utils))\.py"
)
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
    """`library.zip` is imported from as it is. The others are unpacked, for whatever opens files of its own.

    They are apart so that a change to our code downloads neither NumPy nor the networks again.
    """
    with zipfile.ZipFile(io.BytesIO(pyodide["python_stdlib.zip"])) as standard:
        library = {name: standard.read(name) for name in standard.namelist() if not name.endswith("/")}
    app = own_files()
    for wheel in WHEELS:
        (app if wheel == "numpy" else library).update(packages.wheel_files(wheel))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder / "pyodide", pyodide)
        write(folder / "library", _used(library))
        write(folder / "app", _used(app))
        command = [packages.program("node"), str(Path(__file__).with_name("compile.mjs")), str(folder)]
        packages.run(command, folder, "Python could not be compiled under Node.js. It needs version 20 or later.")
        archives = {"library.zip": _compiled(folder / "library")}
        for path, data in _compiled(folder / "app").items():
            archives.setdefault(_archive_for(path), {})[path] = data
    return {archive: _zipped(files) for archive, files in archives.items()}


def _archive_for(path: str) -> str:
    if path.startswith("numpy"):
        return "numpy.zip"
    return "networks.zip" if path.endswith(".onnx") else "app.zip"


def _used(files: Files) -> Files:
    return {name: data for name, data in files.items() if _is_used(name)}


def _is_used(name: str) -> bool:
    if name.startswith("reportlab/"):
        return bool(USED_OF_REPORTLAB.fullmatch(name))
    return not UNUSED.fullmatch(name)


def write(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _compiled(folder: Path) -> Files:
    """Its files, without the sources that have been compiled."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if path.suffix != ".py" or name == READS_ITS_SOURCE}


def _zipped(files: Files) -> bytes:
    """With no dates, so that the same sources give the same bytes."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=9)
    return out.getvalue()
