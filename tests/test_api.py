import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from conftest import SAMPLES
from PIL import Image

import village

PHOTO = SAMPLES / "turn-numbers.jpg"


def test_scoring_from_threads_changes_nothing_in_the_process(monkeypatch):
    village.score(PHOTO)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10**7)
    filters, seen = list(warnings.filters), set()
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(village.score, PHOTO) for _ in range(8)]
        while not all(job.done() for job in jobs):
            seen.add((warnings.filters == filters, Image.MAX_IMAGE_PIXELS))
            wait(jobs, timeout=0.002)
    assert [job.result()["sheets"][0]["total"] for job in jobs] == [68] * 8
    assert seen | {(warnings.filters == filters, Image.MAX_IMAGE_PIXELS)} == {(True, 10**7)}


@pytest.mark.parametrize(
    ("inputs", "options", "name"),
    [
        ([3], {}, "each input"),
        ([[PHOTO]], {}, "each input"),
        (["a\0b"], {}, "each input"),
        ([PHOTO], {"rolls": 35}, "rolls"),
        ([PHOTO], {"scores": [1] * 9}, "scores"),
        ([PHOTO], {"corrections": "B4=lake"}, "corrections"),
        ([PHOTO], {"corrections": None}, "corrections"),
        ([PHOTO], {"corrections": [("B4", "lake")]}, "each correction"),
        ([PHOTO], {"separate": "no"}, "separate"),
        ([PHOTO], {"lang": ["fr"]}, "language"),
        ([np.zeros((4, 4, 3), np.uint8)], {}, "each input .* not numpy.ndarray"),
        ([PHOTO], {"rolls": np.array([3, 5])}, "rolls"),
        ([PHOTO], {"scores": np.ones(9)}, "scores"),
        ([PHOTO], {"corrections": np.array("B4=lake")}, "corrections"),
        ([PHOTO], {"corrections": np.ones((2, 2))}, "each correction"),
        ([PHOTO], {"coach": np.array([True, False])}, "coach"),
        ([PHOTO], {"hindsight": np.True_}, "a bool, not numpy.bool"),
        ([PHOTO], {"lang": np.array(["fr", "en"])}, "language"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(inputs, options, name):
    with pytest.raises(village.VillageError, match=name):
        village.score(*inputs, **options)


def test_importing_the_package_loads_neither_numpy_nor_the_scorer():
    code = "import sys, village; village.Position().roll(3, 5).play(('A3', 'house')).groups(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "village.scoring", "village.table", "village.analysis"} & set(loaded)
