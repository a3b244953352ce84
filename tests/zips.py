"""Looking into a misreading report as its receiver would, without our own reader."""

import io
import json
import zipfile

import numpy as np
from PIL import Image

from village.scanner.recognise.crops import cut


def files_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def sheets_of(data):
    return json.loads(files_of(data)["village-report.json"])["misread"]


def pictures_of(data):
    return [Image.open(io.BytesIO(file)) for name, file in files_of(data).items() if name.endswith(".jpg")]


def words_of(data):
    """The names of all files, and the text of all but the pictures, with JSON's escapes undone."""
    texts = []
    for name, file in files_of(data).items():
        texts.append(name)
        if name.endswith(".json"):
            texts.append(json.dumps(json.loads(file), ensure_ascii=False))
        elif not name.endswith(".jpg"):
            texts.append(file.decode())
    return "\n".join(texts)


def is_blank(picture, box_mm):
    """Whether a box of a flattened sheet is white."""
    return cut(np.asarray(picture.convert("L")), box_mm).min() > 240
