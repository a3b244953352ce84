"""A file is known by what it holds, whatever it is called and wherever it is given."""

import io
import json
import subprocess
import sys
import zipfile

import pillow_heif
import pytest
from conftest import SAMPLES, truth
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

import village
from village import VillageError
from village.file_kind import FileKind, kind_of
from village.formats.input_entries import entries_of
from village.formats.zip_files import files_in
from village.limits import MAX_RECORD_BYTES
from village.terminal.folders import expand
from village.terminal.options import read_rolls

LOG = "35 22 61 14 56 33 21 45 66 13"
RECORD = json.dumps({"sheets": [truth("turn-numbers")]})
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "AVIF", "HEIC", "PDF")
TEXT_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def blank_picture(file_format):
    image, out = Image.new("RGB", (160, 160), "white"), io.BytesIO()
    if file_format == "HEIC":
        pillow_heif.from_pillow(image).save(out)
    else:
        image.save(out, file_format)
    return out.getvalue()


def with_exif_of_length(jpeg, length):
    """The length of a JPEG's block includes the two bytes that state it."""
    block = b"Exif\0\0II*\0\x08\0\0\0".ljust(length - 2, b"\0")
    return jpeg[:2] + b"\xff\xe1" + length.to_bytes(2) + block + jpeg[2:]


def pdf(**options):
    out = io.BytesIO()
    canvas = Canvas(out, **options)
    canvas.showPage()
    canvas.save()
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def complaint(data, name):
    try:
        (entry,) = entries_of(data, name)
    except VillageError as error:
        return str(error)
    return str(VillageError(entry.failure))


def test_a_jpeg_is_a_picture_whatever_the_length_of_its_exif_block():
    jpeg = blank_picture("JPEG")
    for length in range(32, 2**16):
        assert kind_of(with_exif_of_length(jpeg, length), "photo.json") is FileKind.PILLOW_PICTURE, hex(length)


def test_a_photo_whose_exif_length_spells_a_bracket_is_scored(tmp_path):
    photo = with_exif_of_length((SAMPLES / "turn-numbers.jpg").read_bytes(), int.from_bytes(b"[ "))
    (tmp_path / "photo.jpg").write_bytes(photo)
    (sheet,) = village.score(tmp_path / "photo.jpg")["sheets"]
    assert (sheet["status"], sheet["total"]) == ("scored", 68)


@pytest.mark.parametrize("file_format", FORMATS)
def test_every_picture_format_reaches_the_scanner_from_everywhere(tmp_path, monkeypatch, file_format):
    data = blank_picture(file_format)
    (tmp_path / "scan").write_bytes(data)
    assert "no village was found" in complaint(data, "scan.json")

    monkeypatch.setattr("village.scanner.typed_log.read_typed_log", lambda *_: None)
    with pytest.raises(VillageError, match="could be read in this photo"):
        read_rolls(str(tmp_path / "scan"))

    assert list(files_in(zipped({"scan": data, "notes": b"BM was here"}), "zip")) == [("zip/scan", data)]

    notes = []
    expand([str(tmp_path)], notes.append)
    assert [note.key for note in notes] == ["report.passed_over"]


@pytest.mark.parametrize("file_format", FORMATS)
def test_a_picture_that_is_cut_short_is_called_damaged(tmp_path, file_format):
    data = blank_picture(file_format)[:24]
    assert "cut short" in complaint(data, "scan")
    (tmp_path / "scan").write_bytes(data)
    with pytest.raises(VillageError, match="cut short"):
        read_rolls(str(tmp_path / "scan"))


@pytest.mark.parametrize("encoding", TEXT_ENCODINGS)
@pytest.mark.parametrize("title", ["BM et Zoé", "GIF8", "GIF89a", "PK", "My ftypheic", "%PDF- notes", "# not %PDF-1.4"])
def test_a_log_that_starts_like_a_picture_is_text(tmp_path, title, encoding):
    (tmp_path / "log").write_bytes(f"{title}\n{LOG}\n".encode(encoding))
    assert read_rolls(str(tmp_path / "log")) == read_rolls(LOG)


@pytest.mark.parametrize("encoding", TEXT_ENCODINGS)
def test_a_record_is_read_in_any_encoding_even_if_it_mentions_a_pdf(encoding):
    text = json.dumps({"sheets": [{**truth("turn-numbers"), "player": "Zoé"}]}, ensure_ascii=False)
    (entry,) = entries_of(text.replace("{", '\n{"comment": "%PDF-1.4", ', 1).encode(encoding), "game")
    assert (entry.failure, entry.player) == (None, "Zoé")


@pytest.mark.parametrize(
    ("make", "name", "words"),
    [
        (lambda: b"", "game.json", "is empty"),
        (lambda: b"\xff\xd8\xff\xe0", "photo.jpg", "cut short"),
        (lambda: b"BM is a friend of mine", "photo.bmp", "not a photo"),
        (lambda: b"\xff\x0a\xfa[\0\0", "photo.jxl", "not a photo"),
        (lambda: RECORD[:-9].encode(), "game", "not valid JSON"),
        (lambda: f"game = {RECORD}".encode(), "game.json", "not valid JSON"),
        (lambda: b"[" + b" " * MAX_RECORD_BYTES, "game", "10 MB"),
        (lambda: b"Saved by a mail program\n" + pdf(), "scan", "no village was found"),
        (lambda: b"Saved by a mail program\n" + pdf(encrypt=StandardEncryption("secret")), "scan", "encrypted"),
        (lambda: blank_picture("JPEG") + zipped({"a.txt": b""}), "photo.jpg", "no village was found"),
    ],
)
def test_each_unusable_file_gets_its_true_message(make, name, words):
    assert words in complaint(make(), name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_typed_game_loads_no_picture_library(tmp_path, encoding):
    (tmp_path / "game.json").write_text(RECORD, encoding)
    (tmp_path / "dice.txt").write_text((SAMPLES / "dice.txt").read_text(), encoding)
    arguments = ["score", tmp_path / "game.json", "--rolls", tmp_path / "dice.txt"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "village", *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0
    assert [name for name in ("PIL", "pillow_heif", "pypdfium2", "numpy", "cv2") if name in done.stderr] == []


def test_the_static_site_opens_a_zip_without_the_picture_libraries(monkeypatch):
    jpeg = blank_picture("JPEG")
    archive = zipped({"a.jpg": jpeg, "b": jpeg, "Thumbs.db": b"\xd0\xcf\0\0\1"})
    for library in ("PIL", "pillow_heif", "pypdfium2"):
        monkeypatch.setitem(sys.modules, library, None)
    assert list(files_in(jpeg, "photo", jpeg.startswith)) == [("photo", jpeg)]
    assert [name for name, _ in files_in(archive, "zip", jpeg.startswith)] == ["zip/a.jpg", "zip/b"]
