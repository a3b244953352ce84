"""How a browser downloads the site: which part each file belongs to, and which files come packed."""

from __future__ import annotations

import hashlib
import lzma
import re
from typing import TypedDict

from browser.bundle import Files

# These files arrive in the second part, while the player can already play. `static/download.js` describes the parts.
SCANNER_PART = re.compile(
    r"\w+/(networks\.zip|opencv\..*|libheif\..*|jpeg-turbo\.wasm|mozjpeg/.*|convolve\.wasm"
    r"|(scanner|jpeg|png|heic|shrunk)\.js)|licences\.txt|icon-512\.png"
)
# These large files are downloaded as xz, which is a quarter smaller than a host's gzip, and unpacked as they are kept.
# The site has each of them unpacked too, for a page that the service worker does not serve.
PACKED = re.compile(r".*\.(wasm|zip|asm\.mjs)")


class Listed(TypedDict):
    """What `top/keep.js` knows of a file."""

    name: str
    part: str
    checksum: str
    address: str
    size: int


def downloads_for(kept: Files, version: str) -> tuple[Files, list[Listed]]:
    """Return the files that a browser downloads in order to keep the `kept` files, and the list for keep.js."""
    downloads: Files = {}
    listed = []
    for name, data in kept.items():
        # A service worker of an earlier release would answer for a file at the top with its own version's copy.
        address = name if "/" in name else f"{version}/top/{name}"
        download = data
        if PACKED.fullmatch(name):
            address += ".xz"
            download = lzma.compress(data, check=lzma.CHECK_CRC32)
        downloads[address] = download
        part = "scanner" if SCANNER_PART.fullmatch(name) else "play"
        checksum = hashlib.sha256(data).hexdigest()
        listed.append(Listed(name=name, part=part, checksum=checksum, address=address, size=len(download)))
    return downloads, listed
