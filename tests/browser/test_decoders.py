"""The site's own decoders for PNG and HEIC, in Chromium, against the native ones."""

import base64
import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from tables import PHOTO

from village.scanner.decode.photo_file import open_pictures

# Neither side is a multiple of a tile, of a byte's pixels, or of the factor by which the picture is shrunk.
SIZE = (598, 454)
OPEN = """
import base64, io
import numpy as np
from browser.inside.decoding import opened
from village.words import VillageError

async def decoded(text, long_side_px):
    try:
        async with opened(base64.b64decode(text), "photo") as picture:
            pixels = picture.decode(long_side_px)
            np.save(out := io.BytesIO(), pixels[:, :])
            assert (pixels[5:9, 7:20] == pixels[:, :][5:9, 7:20]).all()
            return f"{type(pixels).__name__} {base64.b64encode(out.getvalue()).decode()}"
    except VillageError as error:
        return error.text.key
"""


@pytest.fixture(scope="module")
def decode(site_python):
    site_python(OPEN)
    return lambda data, long_side_px: site_python(f"await decoded({base64.b64encode(data)!r}, {long_side_px})")


def picture(mode):
    image = Image.open(io.BytesIO(PHOTO)).resize(SIZE)
    if "A" in mode:
        image.putalpha(Image.linear_gradient("L").resize(SIZE))
    return image.quantize(200) if mode in ("P", "PA") else image.convert(mode)


def png(image, **options):
    image.save(out := io.BytesIO(), "PNG", **options)
    return out.getvalue()


def handmade_png(depth, colour_type, bytes_per_pixel):
    """Random rows with each of the five filters in turn, in many small chunks. Pillow writes no such file."""
    rows = np.random.default_rng(0).integers(0, 256, (SIZE[1], 1 + SIZE[0] * bytes_per_pixel), np.uint8)
    rows[:, 0] = np.arange(SIZE[1]) % 5
    stream = zlib.compress(rows.tobytes())
    chunks = [b"IHDR" + struct.pack(">II5B", *SIZE, depth, colour_type, 0, 0, 0)]
    chunks += [b"IDAT" + stream[start : start + 50_000] for start in range(0, len(stream), 50_000)]
    framed = [struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in [*chunks, b"IEND"]]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def heic(mode="RGB", orientation=1, tile_size=128):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image = picture(mode)
    file = pillow_heif.from_bytes(mode, image.size, image.tobytes())
    file.save(out := io.BytesIO(), exif=exif.tobytes(), tile_size=tile_size, enc_params={"preset": "ultrafast"})
    return out.getvalue()


FILES = {
    **{f"PNG {mode}": lambda mode=mode: png(picture(mode)) for mode in ("RGB", "RGBA", "L", "LA", "1", "P", "PA")},
    "PNG of 4 bits": lambda: png(picture("RGB").quantize(13), bits=4),
    "PNG with every filter": lambda: handmade_png(8, 2, 3),
    "PNG of 16 bits": lambda: handmade_png(16, 6, 8),
    **{f"HEIC, orientation {way}": lambda way=way: heic(orientation=way) for way in range(1, 9)},
    "HEIC in one piece": lambda: heic(orientation=6, tile_size=0),
    "HEIC with alpha": lambda: heic("RGBA"),
}


@pytest.mark.parametrize("name", FILES)
def test_our_decoder_gives_the_pixels_that_the_native_one_gives(decode, name):
    data = FILES[name]()
    # The two builds of libheif spread the colours between pixels in different ways.
    allowed_mean = 1 if name.startswith("HEIC") else 0.3
    for long_side_px in (1900, 190):
        kind, saved = decode(data, long_side_px).split()
        found = np.load(io.BytesIO(base64.b64decode(saved)))
        native = open_pictures(data, "photo")[0].pixels(long_side_px)
        assert (kind, found.shape) == ("DecodedRows", native.shape)
        assert np.abs(found.astype(int) - native).mean() <= allowed_mean


def test_a_rare_kind_of_png_is_left_to_the_browser(decode):
    mirrored = Image.Exif()
    mirrored[0x0112] = 2
    for options in ({"exif": mirrored}, {"transparency": (0, 0, 0)}):
        assert decode(png(picture("RGB"), **options), 1900).startswith("_ScaledBitmap")


def test_a_file_that_is_cut_short_is_called_damaged(decode):
    for data in (png(picture("RGB"))[:20], png(picture("RGB"))[:40], heic()[:100], heic()[:-3000]):
        assert decode(data, 1900) == "page.not_decoded"
