"""The site ships only the library modules that it uses, and its build notices if one of those is missing."""

import io
import zipfile

import pytest

from browser.bundle import rehearse
from browser.imports import needs_of
from browser.packages import BuildError, npm_files


def test_our_needs_include_imports_within_functions_and_the_lazy_parts_of_numpy():
    source = b"import numpy as np\nimport typer\ndef spectrum():\n    from decimal import Decimal\n    np.fft.fft([])"
    assert needs_of({"village/sound/__init__.py": source}, ["numpy", "decimal"]) == [
        "from decimal import Decimal",
        "from numpy import fft",
        "import numpy",
        "import village.sound",
    ]


def without(path, prefixes):
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(out := io.BytesIO(), "w") as fewer:
        for name in whole.namelist():
            if not name.startswith(prefixes):
                fewer.writestr(name, whole.read(name))
    return out.getvalue()


def test_the_build_names_each_needed_module_that_is_missing(built_site):
    # The program starts without either of these. The computer player needs the first, and printing needs the second.
    missing = ("numpy/random/", "reportlab/pdfbase/ttfonts")
    archives = {path.name: without(path, missing) for path in built_site.glob("*/*.zip")}
    with pytest.raises(BuildError, match=r"(?s)No module named 'numpy\.random'.*modules\.toml") as refusal:
        rehearse(npm_files("pyodide"), archives)
    assert "No module named 'reportlab.pdfbase.ttfonts'" in str(refusal.value)


def test_modules_that_nothing_imports_are_left_out(built_site):
    names = {name for path in built_site.glob("*/*.zip") for name in zipfile.ZipFile(path).namelist()}
    assert {"json/decoder.pyc", "numpy/ma/core.pyc"} <= names
    assert not {"smtplib.pyc", "configparser.pyc", "numpy/fft/__init__.pyc", "numpy/lib/recfunctions.pyc"} & names
