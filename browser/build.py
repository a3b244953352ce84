"""The site's files: a page and a service worker at the top, and the rest in a folder that is named by its contents."""

from __future__ import annotations

import base64
import hashlib
import io
import json
import os
import re
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from browser import packages
from browser.bundle import ROOT, WHEELS, Files, bundles, rehearse, write
from browser.downloads import downloads_for
from browser.packages import PINS, BuildError
from village.game.board import PROJECTS
from village.reports.easel import Canvas
from village.sheet import art
from village.sheet.typefaces import Typeface
from village.words import Lang, catalogue

HERE = Path(__file__).parent
# It lists the files of a build, which the next build in the same folder may delete.
LISTING = "village-site.json"
PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
MOZJPEG = ("meta.js", "codec/enc/mozjpeg_enc.js", "codec/enc/mozjpeg_enc.wasm")
ICON_SIDES_PX = (192, 512)


def build(folder: Path) -> None:
    earlier = _earlier_build(folder)
    pyodide = packages.npm_files("pyodide")
    archives = bundles(pyodide)
    assets = _assets(pyodide) | archives
    recorded = rehearse(pyodide, archives)
    unpacker = _unpacker()
    version = _version(assets | recorded, unpacker)
    kept = {f"{version}/{name}": data for name, data in assets.items()} | _icons() | _licences()
    kept |= {name: _rendered(name, version=version) for name in ("manifest.webmanifest", "index.html")}
    downloads, listed = downloads_for(kept, version)
    # The recorded answers serve only until the program has arrived, so no browser keeps them.
    files = kept | downloads | {f"{version}/{name}": data for name, data in recorded.items()}
    files["keep.js"] = unpacker + _rendered("keep.js", version=version, files=listed)
    files["sw.js"] = _rendered("sw.js", version=version)
    for name in earlier:
        shutil.rmtree(folder / name) if (folder / name).is_dir() else (folder / name).unlink()
    write(folder, {LISTING: json.dumps(sorted({name.partition("/")[0] for name in files})).encode()} | files)


def _version(assets: Files, unpacker: bytes) -> str:
    """Return a name that changes whenever the site does."""
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(assets.items())}
    tops = b"".join(path.read_bytes() for path in sorted((HERE / "top").iterdir()))
    return hashlib.sha256(json.dumps(digests).encode() + unpacker + tops).hexdigest()[:12]


def _unpacker() -> bytes:
    """Return the library that reads xz. It defines itself on `this`, which a module does not have."""
    library = packages.npm_files("xz")["dist/package/xz-decompress.min.js"]
    return b"(function () {\n" + library + b"\n}).call(self);\n"


def _earlier_build(folder: Path) -> list[str]:
    """What the folder holds, if it is all of an earlier build. Hidden files, such as `.git`, are left alone."""
    names = [path.name for path in folder.iterdir() if not path.name.startswith(".")] if folder.exists() else []
    try:
        ours = {LISTING, *json.loads((folder / LISTING).read_bytes())}
    except (OSError, ValueError, TypeError):
        ours = set()
    if others := sorted(set(names) - ours):
        raise BuildError(f"{folder} holds {others[0]}, which is not part of the site. Choose a new or empty folder.")
    return names


def _assets(pyodide: Files) -> Files:
    jpeg = packages.npm_files("mozjpeg")
    heif = packages.npm_files("libheif")
    # The site's own scripts come last, so that its `host.js` replaces the server's.
    folders = (ROOT / "village/reports/static", ROOT / "village/web/static", HERE / "static")
    return {
        **{path.name: path.read_bytes() for folder in folders for path in sorted(folder.iterdir())},
        **{f"pyodide/{name}": pyodide[name] for name in PYODIDE},
        **_opencv(),
        "convolve.wasm": _assembled(HERE / "convolve.wat"),
        "jpeg-turbo.wasm": packages.npm_files("jpeg-turbo")["jpeg-turbo.wasm"],
        "libheif.js": heif["libheif-wasm/libheif.js"] + b"\nexport default libheif;\n",
        "libheif.wasm": heif["libheif-wasm/libheif.wasm"],
        **{f"mozjpeg/{path.rpartition('/')[2]}": jpeg[path] for path in MOZJPEG},
        **{f"{typeface}.ttf": typeface.read() for typeface in Typeface},
    }


def _opencv() -> Files:
    """Its WebAssembly comes as text within its script. As a file it is smaller, and takes far less memory to load."""
    script = packages.npm_files("opencv")["lib/opencv_js.js"]
    (encoded,) = re.findall(rb"base64,(AGFzbQ[\w+/=]+)", script)
    return {"opencv.js": script.replace(encoded, b""), "opencv.wasm": base64.b64decode(encoded)}


def _assembled(source: Path) -> bytes:
    """Return the WebAssembly module that a file gives in the text format."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, {"wat2wasm.cjs": packages.npm_files("wabt")["bin/wat2wasm"], "source.wat": source.read_bytes()})
        command = [packages.program("node"), "wat2wasm.cjs", "source.wat", "-o", "module.wasm"]
        packages.run(command, folder, f"{source.name} could not be assembled.")
        return (folder / "module.wasm").read_bytes()


def _rendered(name: str, **values: object) -> bytes:
    words = catalogue("page") | tomllib.loads((HERE / "inside/words.toml").read_text(encoding="utf-8"))
    templates = Environment(loader=FileSystemLoader(HERE / "top"), autoescape=True, undefined=StrictUndefined)
    return templates.get_template(name).render(values, words=words, langs=list(Lang), icons=ICON_SIDES_PX).encode()


def _icons() -> Files:
    """The four projects, within the part of an icon that no phone cuts off."""
    canvas = Canvas(1024, 1024, art.GRASS)
    for place, project in enumerate(PROJECTS):
        for patch in art.PICTURES[project]:
            canvas.patch(patch.placed(212 + place % 2 * 310, 212 + place // 2 * 310, 290), 12)
    image, icons = Image.fromarray(canvas.rgb(1024)), {}
    for side in ICON_SIDES_PX:
        image.resize((side, side), Image.Resampling.LANCZOS).save(out := io.BytesIO(), "PNG")
        icons[f"icon-{side}.png"] = out.getvalue()
    return icons


def _licences() -> Files:
    texts = {"village": (ROOT / "LICENSE").read_bytes(), "Python, within Pyodide": _python_licence()}
    # Pyodide's package names the Mozilla Public License 2.0 but has no copy of it. axe-core's has.
    texts[f"{PINS['pyodide']['npm']}; its source is at https://github.com/pyodide/pyodide"] = packages.npm_files(
        "axe-core"
    )["LICENSE"]
    texts |= {PINS[name]["npm"]: packages.npm_files(name)["LICENSE"] for name in ("opencv", "mozjpeg")}
    codecs = "MozJPEG, within @jsquash/jpeg; and libjpeg-turbo, within @cwasm/jpeg-turbo"
    texts[codecs] = packages.npm_files("mozjpeg")["codec/LICENSE.codec.md"]
    heif = f"libheif and libde265, within {PINS['libheif']['npm']}; their source is at https://github.com/strukturag"
    texts[heif] = packages.npm_files("libheif")["libheif-wasm/LICENSE"]
    # This package has no licence file. Its script opens with a comment that gives the terms of each of its parts.
    xz_script = packages.npm_files("xz")["dist/package/xz-decompress.js"]
    texts[f"{PINS['xz']['npm']}, under the MIT License"] = xz_script.partition(b"*/")[0]
    texts |= {typeface.package: typeface.licence() for typeface in Typeface}
    for wheel in WHEELS:
        files = packages.wheel_files(wheel)
        found = {
            f"{PINS[wheel]['pip']}: {path.partition('/licenses/')[2]}": files[path]
            for path in files
            if ".dist-info/licenses/" in path
        }
        if not found:
            raise BuildError(f"{wheel} has no licence where it was looked for. Teach browser/build.py where it is.")
        texts |= found
    return {"licences.txt": b"\n\n".join(f"===== {name} =====\n\n".encode() + text for name, text in texts.items())}


def _python_licence() -> bytes:
    for folder in (Path(os.__file__).parent, Path(sys.base_prefix)):
        if (folder / "LICENSE.txt").exists():
            return (folder / "LICENSE.txt").read_bytes()
    raise BuildError("This Python has no LICENSE.txt to put in the site. Build it with a Python from python.org.")
