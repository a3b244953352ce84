"""The browser's `cv2`, in Chromium, against the native one."""

import ast
import base64
import io
from pathlib import Path

import numpy as np
import pytest

from browser.bundle import own_files

SOURCE = Path(__file__).with_name("opencv_calls.py").read_text(encoding="utf-8")
NATIVE = {}
exec(SOURCE, NATIVE)


@pytest.fixture(scope="module")
def inside(site_python):
    site_python(f"{SOURCE}\nimport base64, io")
    return site_python


def names_used():
    """Every `cv2.x` and `cv2.x.y` in the part of village that the site carries."""
    sources = (source for name, source in own_files().items() if name.startswith("village/") and name.endswith(".py"))
    nodes = (node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute))
    return {name for name in map(ast.unparse, nodes) if name.startswith("cv2.") and "(" not in name}


def test_the_stand_in_has_all_that_village_uses_and_each_function_is_compared(inside):
    used = names_used()
    assert len(used) > 30
    for name in sorted(used):
        if isinstance(eval(name, NATIVE), int):
            assert inside(name) == eval(name, NATIVE), name
        else:
            assert inside(f"bool({name})") and name.split(".")[1] in NATIVE["CALLS"], name


@pytest.mark.parametrize("name", NATIVE["CALLS"])
def test_each_function_agrees_with_native_opencv(inside, name):
    saved = inside(f"np.save(out := io.BytesIO(), result_of({name!r})); base64.b64encode(out.getvalue()).decode()")
    found, native = np.load(io.BytesIO(base64.b64decode(saved))), NATIVE["result_of"](name)
    assert found.shape == native.shape
    assert np.abs(found - native).max() <= NATIVE["CALLS"][name][1]


COUNT_OBJECTS = """
import js
import host
cv = host.scanner.cv
live = js.Function.new("cv", '''
  const live = new Set(), base = Object.getPrototypeOf(cv.Mat.prototype), [create, free] = [Object.create, base.delete];
  // Every object of OpenCV.js is made from its class's prototype, with its pointer under `$$`.
  Object.create = (...given) => { const made = create(...given); if (given[1]?.$$) live.add(made); return made; };
  base.delete = function () { live.delete(this); return free.call(this); };
  return live;
''')(cv)
"""


def test_whatever_is_allocated_is_freed_even_after_an_error(inside):
    every_call = "for name in CALLS: result_of(name)"
    inside(every_call)
    inside(COUNT_OBJECTS)
    assert inside("kept = cv.Mat.new(); live.size") == 1, "the count sees nothing"
    inside(every_call)
    inside("try: cv2.divide(GREY, GREY[1:], scale=1)\nexcept Exception: failed = True")
    assert inside("failed") and inside("kept.delete(); live.size") == 0
